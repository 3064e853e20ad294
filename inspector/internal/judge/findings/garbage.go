package findings

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// Go's garbage collector hardly pauses a game. But it takes CPU time from the game while it marks objects. So the
// frames that it makes late come shortly before a collection ends.

const (
	// The collector is blamed only if it explains at least garbageStalls stalls, and garbageShare of the stalls that no
	// zone explains.
	garbageStalls = 3
	garbageShare  = 0.6
	// The probability that so many stalls fall near a collection by chance must be under garbageChance.
	garbageChance = 0.01
)

// markingMS lists how long before the end of a collection to look for stalls. With a heap of 100 MB, marking took up to
// about 200 ms. If collections are very frequent, every frame is within 250 ms of one, so 60 ms is tried too.
var markingMS = [...]float32{250, 60}

// garbageTally sums up what the collector did.
type garbageTally struct {
	collections int
	framesNear  [len(markingMS)]int
	allocated   float64
}

// untilCollection is the time from a frame of the window to the end of the next collection.
func (w frames) untilCollection(i int) (ms float32) {
	// If a collection ends in the wait after a frame, the next frame reports it. So that frame's time is not counted.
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

// garbageTest returns a function that reports whether the collector caused a stall. It returns nil if the stalls do not
// coincide with collections.
func garbageTest(s *stretch) func(stall) bool {
	if !s.reportsMemory {
		return nil // The collections may be those of an inspector in the same process.
	}
	stalls := s.playStalls()
	for n, reach := range markingMS {
		// If a zone allocated far more than usual, it triggered the collection. Blame the zone instead.
		isGarbage := func(late stall) bool {
			return late.untilCollection <= reach && (!late.allocatesHeavily || late.culprit != inZone)
		}
		var suspects, duringCollection int
		for _, late := range stalls {
			if isGarbage(late) {
				duringCollection++
			}
			if isGarbage(late) || late.culprit != inZone {
				suspects++
			}
		}
		chance := float64(s.garbage.framesNear[n]) / float64(max(s.frames, 1))
		if duringCollection >= garbageStalls && float64(duringCollection) >= garbageShare*float64(suspects) && isBeyondChance(duringCollection, len(stalls), chance) {
			return isGarbage
		}
	}
	return nil
}

// isBeyondChance reports whether so many hits are too unlikely to be luck, if each try hits with the given chance. It
// uses the Chernoff bound.
func isBeyondChance(hits, tries int, chance float64) bool {
	share := float64(hits) / float64(tries)
	surprise := share * math.Log(share/chance)
	if share < 1 {
		surprise += (1 - share) * math.Log((1-share)/(1-chance))
	}
	return share > chance && math.Exp(-float64(tries)*surprise) < garbageChance
}

// garbage reports three or more stalls that come shortly before a collection ends, if the probability of that by chance
// is under 1%. The game must report its memory use.
func garbage(s *stretch) *Finding {
	isGarbage := garbageTest(s)
	if isGarbage == nil {
		return nil
	}
	g := group{cause: cause{culprit: outsideTheLoop}, stalls: slices.DeleteFunc(s.playStalls(), func(late stall) bool { return !isGarbage(late) })}
	cause := fmt.Sprintf("These frames came while the garbage collector was at work. It ran %s, about every %s s. The game allocates %s per frame.",
		readable.Count(s.garbage.collections, "time"), readable.Rounded(s.elapsed.Seconds()/float64(max(s.garbage.collections, 1)), 2),
		readable.Bytes(s.garbage.allocated/float64(s.frames)))
	return &Finding{
		Cause: cause, weight: totalMS(g.stalls),
		split: func(model Finding, _ *totals) []Finding { return []Finding{g.finding(model)} },
	}
}
