package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// collectedActivity is what activity.collect returns in the script. Its time slots count from the loading of the
// last document.
type collectedActivity struct {
	Parts []struct {
		// A part is either a place in the code (Site) or a draw call (Drawing).
		Site    int    `json:"site"`
		Drawing string `json:"drawing"`
		Frames  []byte `json:"frames"`
	} `json:"parts"`
	Scenes []uint32      `json:"scenes"`
	Offers *probe.Offers `json:"offers"`
}

var errBadActivity = errors.New("its code coverage data does not match its scripts")

// activity converts the script's report to a probe.Activity. scripts are the scripts that the run loaded, and
// firstSlot is the time slot in which the last document began.
func (c *collectedActivity) activity(catalog *code.Catalog, scripts []*code.Script, firstSlot int) (*probe.Activity, error) {
	if c == nil {
		return nil, errBadActivity
	}
	a := &probe.Activity{Lines: stateLinesOf(scripts), Scenes: append(make([]uint32, firstSlot), c.Scenes...), Offers: c.Offers}
	places := map[probe.PartID]int{}
	for _, heard := range c.Parts {
		id := probe.PartID{Kind: probe.Drawing, Name: heard.Drawing}
		if heard.Drawing == "" {
			site := catalog.Site(heard.Site)
			if site == nil {
				return nil, errBadActivity
			}
			if site.IsLibrary {
				continue
			}
			id = partOf(site)
		}
		if _, isKnown := places[id]; !isKnown {
			places[id] = len(a.Parts)
			a.Parts = append(a.Parts, probe.Part{PartID: id})
		}
		part := &a.Parts[places[id]]
		part.Frames = append(part.Frames, make([]uint8, max(firstSlot+len(heard.Frames)-len(part.Frames), 0))...)
		for slot, frames := range heard.Frames {
			part.Frames[firstSlot+slot] = max(part.Frames[firstSlot+slot], frames)
		}
	}
	if a.Offers != nil {
		a.Offers.Keys = keysNamedIn(scripts)
		for text := range a.Offers.Texts {
			a.Offers.Texts[text] += firstSlot
		}
		for i := range a.Offers.Targets {
			a.Offers.Targets[i].First += firstSlot
			a.Offers.Targets[i].Last += firstSlot
		}
	}
	return a, nil
}

func partOf(site *code.Site) probe.PartID {
	place := site.Place()
	id := probe.PartID{Kind: probe.CallLine, Name: place.File.Path, Line: place.Line}
	// A returned value does not count as a change of state. The line that stores it in the caller does.
	if site.Role.IsTerm() && !site.IsReturned {
		id.Kind = probe.StateLine
	}
	if place.IsMinified() {
		id.Column = place.Column
	}
	return id
}

func stateLinesOf(scripts []*code.Script) (lines []probe.PartID) {
	isListed := map[probe.PartID]bool{}
	for _, script := range scripts {
		for _, site := range script.OwnTerms() {
			if id := partOf(site); id.Kind == probe.StateLine && !isListed[id] {
				isListed[id] = true
				lines = append(lines, id)
			}
		}
	}
	return lines
}

func keysNamedIn(scripts []*code.Script) (keys []probe.Key) {
	for _, script := range scripts {
		for word := range strings.SplitSeq(strings.Join(script.KeyWords(), ","), ",") {
			if key, ok := probe.KeyMeantBy(word); ok && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
