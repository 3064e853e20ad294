package motion

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// With the wrong gravity, a jump also has a different height, so no playback speed makes it match the reference. This
// file measures the acceleration and the range of such a path instead.

const (
	// fallSpan, in seconds, is the shortest time over which a speed is measured. It is just under one frame at 30 Hz.
	fallSpan = 0.03
	// A series is falling if at least leastFallSpans of its measured accelerations, and leastFallShare of them, are
	// within fallTolerance of their median.
	leastFallSpans = 5
	leastFallShare = 0.5
	fallTolerance  = 0.1
	// leastFall is the smallest acceleration that counts, in units per second squared. Rounding to 32-bit floats causes
	// less.
	leastFall = 1
	// largestSmoothMove is the largest fraction of its whole range that a thing can cover in one frame of smooth
	// motion.
	largestSmoothMove = 0.25
)

// Fall returns a series' acceleration, if that is constant most of the time, as it is in a jump.
func (s Series) Fall() (acceleration float64, ok bool) {
	var all []float64
	for first := range s.Times {
		second := s.afterSpan(first)
		third := s.afterSpan(second)
		if third >= len(s.Times) {
			break
		}
		early := (s.Values[second] - s.Values[first]) / (s.Times[second] - s.Times[first])
		late := (s.Values[third] - s.Values[second]) / (s.Times[third] - s.Times[second])
		if math.Abs(early) > 0 && math.Abs(late) > 0 {
			all = append(all, 2*(late-early)/(s.Times[third]-s.Times[first]))
		}
	}
	if len(all) == 0 {
		return 0, false
	}
	acceleration = quantile.Median(all)
	var falling float64
	for _, a := range all {
		if math.Abs(a-acceleration) <= fallTolerance*math.Abs(acceleration) {
			falling++
		}
	}
	return acceleration, math.Abs(acceleration) >= leastFall && falling >= max(leastFallSpans, leastFallShare*float64(len(all)))
}

// afterSpan returns the first frame at least fallSpan after the given frame, or len(s.Times) if there is none.
func (s Series) afterSpan(frame int) int {
	next := frame
	for next < len(s.Times) && s.Times[next]-s.Times[frame] < fallSpan {
		next++
	}
	return next
}

// Reach returns the series' highest value minus its lowest. ok is false if the series jumps suddenly or is not always
// drawn, because it may then switch from one thing to another.
func (s Series) Reach() (reach float64, ok bool) {
	if len(s.Values) == 0 {
		return 0, false
	}
	reach = slices.Max(s.Values) - slices.Min(s.Values)
	for i := 1; i < len(s.Values); i++ {
		if math.Abs(s.Values[i]-s.Values[i-1]) > largestSmoothMove*reach {
			return 0, false
		}
	}
	return reach, reach > 0
}
