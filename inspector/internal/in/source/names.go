package source

import (
	"encoding/json"
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

// mostLabels is twice as many as a page's probe sends in one run.
const mostLabels = 2000

// Namer replaces the code locations in a game's text with locations in the author's source files. It is called on the
// goroutine that receives the game's messages. If isFinal is false, a source map is still loading, and a later call may
// give a better result.
type Namer func(text string) (named string, isFinal bool)

func keepText(text string) (named string, isFinal bool) { return text, true }

// unnamed holds the texts for which the Namer has not given a final result yet.
type unnamed[K comparable] map[K]string

func (u unnamed[K]) add(texts map[K]string, limit int) {
	for key, text := range texts {
		if _, isKnown := u[key]; isKnown || len(u) < limit {
			u[key] = text
		}
	}
}

// take runs the Namer on every text, and returns the results. Texts with no final result stay in u for the next call.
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

// runNames translates the code locations of one run.
type runNames struct {
	namer  Namer
	series unnamed[int64]
	zones  unnamed[string]
	// labels maps a zone's name in the game's frames to the text that is shown for the zone.
	labels map[string]string
	// lastError is the latest error as the game sent it. namedError is the same error after the Namer.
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

// readLabels handles a "labels" message. A page sends its zones' labels once, because they are too long to send in
// every frame.
func (b *inbox) readLabels(data []byte) {
	var isPage bool
	b.locked(func() { isPage = b.newNamer != nil })
	var m struct {
		Labels map[string]string `json:"labels"`
	}
	// A game that is not a page may use this type for a message of its own, which is ignored.
	if isPage && json.Unmarshal(data, &m) == nil {
		b.names.zones.add(m.Labels, mostLabels-len(b.names.labels))
	}
}

func (n *runNames) labelZones(zones []loopcore.Zone) {
	if len(n.zones) > 0 {
		for name, label := range n.zones.take(n.namer) {
			// 200 characters hold a function's name and a long path, and still fit in a recording.
			n.labels[name] = fmt.Sprintf("%.200s", label)
		}
	}
	for i, zone := range zones {
		if label, ok := n.labels[zone.Name]; ok {
			zones[i].Name = label
		}
	}
}

// nameError runs the Namer on an error only once. Otherwise a repeated error could get a different text, and look like
// a new error.
func (n *runNames) nameError(text string) string {
	if text != n.lastError {
		n.lastError = text
		n.namedError, _ = n.namer(text)
	}
	return n.namedError
}
