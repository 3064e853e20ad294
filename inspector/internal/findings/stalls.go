package findings

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// These tell a stall from a frame rate that is merely low or uneven.

// farLate is how many times the usual a frame takes when it has missed more than one refresh.
const farLate = 2.5

// typical is the usual frame time around a frame: the highest median of three
// blocks, so that a change of frame rate does not pass for a run of stalls.
func (s *stretch) typical(frame int) float32 {
	const block = 64
	if s.typicals == nil {
		var intervals []float32
		for from := 0; from < len(s.frames); from += block {
			intervals = intervals[:0]
			for _, f := range s.frames[max(min(from, len(s.frames)-block), 0):min(from+block, len(s.frames))] {
				intervals = append(intervals, f.interval)
			}
			slices.Sort(intervals)
			s.typicals = append(s.typicals, intervals[(len(intervals)-1)/2])
		}
		levelBursts(s.typicals)
	}
	i := frame / block
	return slices.Max(s.typicals[max(i-1, 0):min(i+2, len(s.typicals))])
}

// levelBursts lowers a few far slower blocks to the rate on both sides of them.
// They are a run of stalls, and no new frame rate.
func levelBursts(medians []float32) {
	const longest = 3 // blocks
	for from := 1; from < len(medians); from++ {
		for to := from + 1; to <= from+longest && to < len(medians); to++ {
			if around := max(medians[from-1], medians[to]); slices.Min(medians[from:to]) >= farLate*around {
				for i := from; i < to; i++ {
					medians[i] = around
				}
			}
		}
	}
}

// stalled reports whether a frame came far later than those around it.
func (s *stretch) stalled(i int) bool {
	interval := s.frames[i].interval
	if interval < 20 {
		return false
	}
	typical := s.typical(i)
	return interval >= 1.85*typical && interval >= typical+8 && !s.heldBack(i)
}

// heldBack reports whether a frame is late only because the cap skipped a
// refresh, as one a little under the display's rate does now and then.
func (s *stretch) heldBack(i int) bool {
	if s.last.FPS == 0 {
		return false
	}
	capped, refresh, margin := 1000/s.last.FPS, float64(s.typical(i)), 1.01
	if s.known && s.settings.Refresh > 0 {
		refresh, margin = 1000/s.settings.Refresh, 1
	}
	if kind, _ := timestep.Lookup(s.settings.Loop); s.known && kind.OwnCap { // it can miss even at the display's rate
		capped, margin = max(capped*s.last.Slow, refresh), 0
	}
	before := s.frames[max(i-1, 0)]
	return capped > refresh*margin && float64(before.update+before.render) < capped &&
		float64(s.frames[i].interval) < capped+1.25*refresh+2*plain.MS(s.settings.Jitter)
}

// stalls lists the stalled frames. If over a third are, a single missed refresh
// is the game's cadence, and only worse counts.
func (s *stretch) stalls() (late []int) {
	for i := range s.frames {
		if s.stalled(i) {
			late = append(late, i)
		}
	}
	if len(late) > len(s.frames)/3 {
		late = slices.DeleteFunc(late, func(i int) bool { return s.frames[i].interval < farLate*s.typical(i) })
	}
	return late
}

func hitch(s *stretch) *Finding {
	stalls := s.stalls()
	if len(stalls) == 0 {
		return nil
	}
	worst, dropped := stalls[0], 0.0
	for _, i := range stalls {
		if dropped += float64(s.frames[i].dropped); s.frames[i].interval > s.frames[worst].interval {
			worst = i
		}
	}
	late := s.frames[worst]
	f := &Finding{From: int64(max(worst-1, 0)), To: int64(worst), weight: float64(late.interval)}
	f.Evidence = fmt.Sprintf("%s came late. The worst, frame %d, took %s ms, where %s ms is usual.",
		plain.Count(len(stalls), "frame"), s.first.Index+int64(worst), round1(late.interval), round1(s.typical(worst)))
	if dropped > 0 {
		f.Evidence += fmt.Sprintf(" In all, %s s was dropped.", plain.Rounded(dropped/1000, 2))
	}
	switch before := s.frames[f.From]; {
	case s.captured():
		f.Cause = "Something held the game up; a capture does not show what."
	case before.update > late.interval/2:
		f.Cause = fmt.Sprintf("The frame before it spent %s ms updating.", round1(before.update))
	case before.render > late.interval/2:
		f.Cause = fmt.Sprintf("The frame before it spent %s ms rendering, or stalled there.", round1(before.render))
	case before.collected || late.collected:
		f.Cause = "The time went outside update and render, and a garbage collection ended then."
	default:
		f.Cause = "The time went outside update and render: to loading, the driver, a debugger or the system."
	}
	return f
}
