package stacks

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Zones lays the samples out as a flame chart. The row at depth -1 shows the activity, such as "computing".
func (p Profile) Zones() []loopcore.Zone {
	return p.layOut(func(stack []Function) []Function { return stack })
}

// BriefZones is like Zones, but leaves out most library functions, to fit a short chart.
func (p Profile) BriefZones() []loopcore.Zone { return p.layOut(brief) }

func (p Profile) layOut(shown func([]Function) []Function) (zones []loopcore.Zone) {
	var now time.Duration
	// open and activity are indexes into zones. open has the zone at each depth of the previous sample's stack.
	var open []int
	activity := -1
	for _, s := range p.Samples {
		length := time.Duration(s.MS * float64(time.Millisecond))
		doing := s.Activity
		if activity < 0 || zones[activity].Name != doing.String() {
			// Slices in a Chrome trace must nest, so end every function's zone when the activity changes.
			open = nil
			activity = len(zones)
			zones = append(zones, loopcore.Zone{Name: doing.String(), Start: now, Depth: -1})
		}
		zones[activity].Length += length
		stack := shown(s.Stack)
		for depth, f := range stack {
			if depth >= len(open) || zones[open[depth]].Name != f.String() {
				open = append(open[:depth], len(zones))
				zones = append(zones, loopcore.Zone{Name: f.String(), Start: now, Depth: depth})
			}
			zones[open[depth]].Length += length
		}
		open = open[:len(stack)]
		now += length
	}
	return zones
}

// brief shortens a stack. It keeps the author's functions, each function that they call directly, and the innermost
// function.
func brief(stack []Function) (kept []Function) {
	// Skip the outermost system functions, such as _start. They only launch the program.
	first := max(slices.IndexFunc(stack, func(f Function) bool { return f.Owner != System }), 0)
	for i := first; i < len(stack); i++ {
		if i == first || i == len(stack)-1 || stack[i].Owner == Author || stack[i-1].Owner == Author {
			kept = append(kept, stack[i])
		}
	}
	// A recursion is shown once.
	return slices.Compact(kept)
}
