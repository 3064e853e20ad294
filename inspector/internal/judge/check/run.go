package check

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// settling is how many seconds after the change of display are not judged. Engines smooth their delta time over several
// frames, and need this time to adapt.
const settling = 0.35

// run is a trace, and the display that it was played on.
type run struct {
	probe.Trace
	rate     float64
	duration float64 // This many seconds after the change are judged. The trace may be longer.
	// fromStart is a second run on the same display, with no 60 Hz lead-in. It is nil unless retry played one.
	fromStart *run
}

// frameRatio is the run's refresh rate divided by 60. It is the speed of a thing that is tied to frames.
func (r run) frameRatio() float64 { return r.rate / probe.ReferenceRate }

func (r run) whole(i int) motion.Series {
	return motion.Series{Times: r.Times, Values: r.Series[i].Values}
}

// watched returns the part of a series that is judged.
func (r run) watched(i int) motion.Series { return r.whole(i).Between(settling, r.duration) }

// end is the time of the last refresh.
func (r run) end() float64 {
	if len(r.Times) == 0 {
		return 0
	}
	return r.Times[len(r.Times)-1]
}

// changeRow returns the first row at or after the change of display.
func (r run) changeRow() int {
	row, _ := slices.BinarySearch(r.Times, 0)
	return row
}

func (r run) valueAtChange(i int) float64 {
	if row, found := slices.BinarySearch(r.Times, 0); found {
		return r.Series[i].Values[row]
	}
	return math.NaN()
}

// drawn returns the values at the refreshes within the watch at which the game drew a frame.
func (r run) drawn(values []float64) (drawn motion.Series) {
	for row, at := range r.Times {
		if r.Drawn[row] && at >= 0 && at <= r.duration {
			drawn.Times = append(drawn.Times, at)
			drawn.Values = append(drawn.Values, values[row])
		}
	}
	return drawn
}

// fps returns the frame rate while the game is animating. Long gaps are ignored, because a game may stop drawing, for
// example at game over.
func (r run) fps() float64 {
	// A game that draws less than five times a second is not animating.
	const longestFrame = 0.2
	times := r.drawn(r.Times).Between(settling, math.Inf(1)).Times
	var frames, seconds, allSeconds float64
	for i := 1; i < len(times); i++ {
		interval := times[i] - times[i-1]
		allSeconds += interval
		if interval <= longestFrame {
			frames++
			seconds += interval
		}
	}
	if frames == 0 && allSeconds > 0 {
		return stats.Thousandths(float64(len(times)-1) / allSeconds)
	}
	if frames == 0 {
		return 0
	}
	return math.Round(frames/seconds*100) / 100
}

// sameValue is ==, except that two NaNs are equal. NaN means that the number was not drawn.
func sameValue(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
