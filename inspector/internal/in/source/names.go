package source

import (
	"encoding/json"
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

// mostLabels is twice as many as a page's probe sends in one run.
const mostLabels = 2000

// Namer puts the author's own places into a text from a game. It is called on the goroutine that
// hears the game. If isFinal is false, it is still reading a source map, and may do better later.
type Namer func(text string) (named string, isFinal bool)

func keepText(text string) (named string, isFinal bool) { return text, true }

// unnamed has the texts that have no final name yet.
type unnamed[K comparable] map[K]string

func (u unnamed[K]) add(texts map[K]string, limit int) {
	for key, text := range texts {
		if _, isKnown := u[key]; isKnown || len(u) < limit {
			u[key] = text
		}
	}
}

// take names all the texts, and keeps those that must be named again.
func (u unnamed[K]) take(namer Namer) map[K]string {
	names := map[K]string{}
	for key, text := range u {
		name, isFinal := namer(text)
		names[key] = name
		if isFinal {
			delete(u, key)
		}
	}
	return names
}

// runNames names the places of one run.
type runNames struct {
	namer  Namer
	series unnamed[int64]
	zones  unnamed[string]
	// labels has what to print for a zone, by the name that the game's frames give it.
	labels map[string]string
	// lastError is as the game sent it, and namedError is as it was printed.
	lastError, namedError string
}

func (b *inbox) namePlaces(newNamer func() Namer) { b.locked(func() { b.newNamer = newNamer }) }

func (b *inbox) startNaming() {
	b.names = runNames{namer: keepText, series: unnamed[int64]{}, zones: unnamed[string]{}, labels: map[string]string{}}
	b.locked(func() {
		if b.newNamer != nil {
			b.names.namer = b.newNamer()
		}
	})
}

// readLabels takes the labels of a page's zones, which are too long to send in each frame.
func (b *inbox) readLabels(data []byte) {
	var isPage bool
	b.locked(func() { isPage = b.newNamer != nil })
	var m struct {
		Labels map[string]string `json:"labels"`
	}
	// Any other game may have a message of its own with this type, which is ignored.
	if isPage && json.Unmarshal(data, &m) == nil {
		b.names.zones.add(m.Labels, mostLabels-len(b.names.labels))
	}
}

func (n *runNames) labelZones(zones []loopcore.Zone) {
	if len(n.zones) > 0 {
		for name, label := range n.zones.take(n.namer) {
			// This holds a function's name and a long path, and a recording keeps all of it.
			n.labels[name] = fmt.Sprintf("%.200s", label)
		}
	}
	for i, zone := range zones {
		if label, ok := n.labels[zone.Name]; ok {
			zones[i].Name = label
		}
	}
}

// nameError names an error only once, so that it is not taken for a new one when the game tells of it again.
func (n *runNames) nameError(text string) string {
	if text != n.lastError {
		n.lastError = text
		n.namedError, _ = n.namer(text)
	}
	return n.namedError
}
