package motion

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// A jump under another gravity has another height too, so no warp of time fits it.
// These figures tell of such a path.

const (
	// fallSpan, in seconds, is a little under a frame of the slowest usual display.
	fallSpan = 0.03
	// A fall is so many spans, and this share of all that move, with one acceleration.
	leastFallSpans = 5
	leastFallShare = 0.5
	fallTolerance  = 0.1
	// leastFall, in units a second squared, is more than rounding in a 32-bit float makes.
	leastFall = 1
	// largestSmoothMove is the share of its reach that a thing covers in a frame without jumping there.
	largestSmoothMove = 0.25
)

// Fall returns the acceleration of a series that mostly has one, as a jump has.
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

// afterSpan returns the first frame that is fallSpan after another, or one past the last.
func (s Series) afterSpan(frame int) int {
	next := frame
	for next < len(s.Times) && s.Times[next]-s.Times[frame] < fallSpan {
		next++
	}
	return next
}

// Reach returns how far apart the ends of a path lie. It returns false if the series
// jumps or is not always drawn, as then it may be several things in turn.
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
