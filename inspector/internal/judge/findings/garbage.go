package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// Go's collector hardly stops a game. It marks beside it, and takes its processors
// meanwhile. So the frames that it makes late come before a collection ends.

const (
	// Garbage is blamed for at least garbageStalls, and garbageShare of those that no zone explains.
	garbageStalls = 3
	garbageShare  = 0.6
	// So many stalls must meet a collection by chance in under garbageChance of runs.
	garbageChance = 0.01
)

// markingMS lists how long marking may last. With a heap of 100 MB it took up to about 200 ms.
// Where collections come so often that every frame is that near one, the shorter time still tells.
var markingMS = [...]float32{250, 60}

// garbageTally sums up what the collector did.
type garbageTally struct {
	collections int
	framesNear  [len(markingMS)]int
	allocated   float64
}

// untilCollection is the time from a frame of the window to the end of the next collection.
func (w frames) untilCollection(i int) (ms float32) {
	// A collection that ends in the wait after a frame is told by the next.
	const free = 1
	for n := i; n < min(i+contextLength, len(w)) && ms <= markingMS[0]; n++ {
		if n > i+free {
			ms += w[n].interval
		}
		if w[n].collected {
			return ms
		}
	}
	return math.MaxFloat32
}

func (t *garbageTally) read(w frames, from, to int) {
	for i := from; i < to; i++ {
		f := w[i]
		if f.excuse != noExcuse {
			continue
		}
		t.allocated += float64(f.allocated)
		if f.collected {
			t.collections++
		}
		until := w.untilCollection(i)
		for n, reach := range markingMS {
			if until <= reach {
				t.framesNear[n]++
			}
		}
	}
}

// garbageTest returns what tells the collector's stalls, or nil if late frames do not go with collections.
func garbageTest(s *stretch) func(stall) bool {
	if !s.tellsOfMemory {
		return nil // The collections may be those of an inspector in the same process.
	}
	stalls := s.playStalls()
	for n, reach := range markingMS {
		// A zone that allocates far more than usual has brought its collection on itself.
		isGarbage := func(late stall) bool {
			return late.untilCollection <= reach && (!late.allocatesFar || late.culprit != inZone)
		}
		var suspects, guilty int
		for _, late := range stalls {
			if isGarbage(late) {
				guilty++
			}
			if isGarbage(late) || late.culprit != inZone {
				suspects++
			}
		}
		chance := float64(s.garbage.framesNear[n]) / float64(max(s.frames, 1))
		if guilty >= garbageStalls && float64(guilty) >= garbageShare*float64(suspects) && isBeyondChance(guilty, len(stalls), chance) {
			return isGarbage
		}
	}
	return nil
}

// isBeyondChance uses Chernoff's bound on the odds of so many hits.
func isBeyondChance(hits, tries int, chance float64) bool {
	share := float64(hits) / float64(tries)
	surprise := share * math.Log(share/chance)
	if share < 1 {
		surprise += (1 - share) * math.Log((1-share)/(1-chance))
	}
	return share > chance && math.Exp(-float64(tries)*surprise) < garbageChance
}

func garbage(s *stretch) *Finding {
	isGarbage := garbageTest(s)
	if isGarbage == nil {
		return nil
	}
	g := group{cause: cause{culprit: outsideTheLoop}, stalls: slices.DeleteFunc(s.playStalls(), func(late stall) bool { return !isGarbage(late) })}
	cause := fmt.Sprintf("These frames came while the garbage collector was at work. It ran %s, about every %s s. The game allocates %s in a frame.",
		readable.Count(s.garbage.collections, "time"), readable.Rounded(s.elapsed.Seconds()/float64(max(s.garbage.collections, 1)), 2),
		readable.Bytes(s.garbage.allocated/float64(s.frames)))
	return &Finding{
		Cause: cause, weight: totalMS(g.stalls),
		split: func(model Finding, _ *totals) []Finding { return []Finding{g.finding(model)} },
	}
}
