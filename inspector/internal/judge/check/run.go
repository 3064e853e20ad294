package check

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// settling, in seconds, is left out after the change of display. Engines smooth their dt over some frames.
const settling = 0.35

// run is a trace, and the display that it was played on.
type run struct {
	probe.Trace
	rate     float64
	duration float64 // So many seconds after the change are judged. The trace may be longer.
	// fromStart is a run on the same display that had no lead-in at 60 Hz. It is nil unless that was needed.
	fromStart *run
}

// frameRatio is the speed of a thing that moves as far at each refresh, whatever the display.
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

// changeRow is the first row that is not before the change.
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

// drawn leaves out the refreshes at which the game did not draw, and all outside the watch.
func (r run) drawn(values []float64) (drawn motion.Series) {
	for row, at := range r.Times {
		if r.Drawn[row] && at >= 0 && at <= r.duration {
			drawn.Times = append(drawn.Times, at)
			drawn.Values = append(drawn.Values, values[row])
		}
	}
	return drawn
}

// fps is the frames a second while the game draws. It may stop, as when it is lost.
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

// sameValue takes a number that is not drawn to be the same as another that is not.
func sameValue(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
