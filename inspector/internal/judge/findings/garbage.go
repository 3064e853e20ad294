package findings

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
)

const (
	// Garbage is blamed for at least garbageStalls, and garbageShare of those that have no other known cause.
	garbageStalls = 3
	garbageShare  = 0.6
	// A stall must meet a collection this many times as often as any frame does.
	garbageOdds = 2
)

// garbageTally sums up what the collector did.
type garbageTally struct {
	collections, framesNear int
	allocated               float64
}

func (s *stretch) readGarbage(from, to int) {
	for i := from; i < to; i++ {
		f := s.window[i]
		s.garbage.allocated += float64(f.allocated)
		if f.collected {
			s.garbage.collections++
		}
		if s.collectsNear(i) {
			s.garbage.framesNear++
		}
	}
}

// mayBeGarbage is false for a zone that allocates far more than usual. Its collection is only a part of its cost.
func mayBeGarbage(late stall) bool { return !late.allocatesFar || late.culprit != inZone }

func isGarbage(late stall) bool { return late.collected && mayBeGarbage(late) }

// blamesGarbage reports whether late frames go with collections, far more often than by chance.
func (s *stretch) blamesGarbage() bool {
	var suspects, guilty float64
	for _, late := range s.playStalls() {
		if isGarbage(late) {
			guilty++
		}
		if isGarbage(late) || late.culprit != inZone {
			suspects++
		}
	}
	chance := float64(s.garbage.framesNear) / float64(max(s.frames, 1))
	return guilty >= garbageStalls && guilty >= max(garbageShare, garbageOdds*chance)*suspects && guilty >= garbageOdds*chance*float64(len(s.playStalls()))
}

func garbage(s *stretch) *Finding {
	if !s.blamesGarbage() {
		return nil
	}
	g := group{cause: cause{culprit: outsideTheLoop}, stalls: slices.DeleteFunc(s.playStalls(), func(late stall) bool { return !isGarbage(late) })}
	seconds := s.elapsed.Seconds()
	cause := fmt.Sprintf("The garbage collector ran %s, once in %s s, and these frames came with it.",
		readable.Count(s.garbage.collections, "time"), readable.Rounded(seconds/float64(s.garbage.collections), 2))
	if perFrame := s.garbage.allocated / float64(s.frames); perFrame > 0 {
		cause += fmt.Sprintf(" The game allocates %s KB in a frame.", readable.Number(perFrame/1000))
	}
	return &Finding{
		Cause: cause, weight: totalMS(g.stalls),
		split: func(model Finding, _ *totals) []Finding { return []Finding{g.finding(model)} },
	}
}
