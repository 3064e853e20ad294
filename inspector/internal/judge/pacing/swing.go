package pacing

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// A longer cycle is felt as separate stalls.
	longestCycle = 8
	// outlierShare leaves stalls out, and keeps the one long frame of the longest cycle in.
	outlierShare = 0.06
	// In a cycle, frames differ from those a cycle earlier by under this share of how much nearer frames do.
	cycleLikeness = 0.55
	// A swing can be seen from both of these.
	leastSwingMS    = 2
	leastSwingShare = 0.3
	// With no cycle, frames are rough if each differs from the last by this share, in the mean.
	// Real captures that look even in a plot reach 0.1, and those that look rough start at 0.3.
	roughShare = 0.25
	// A spike takes half as long again as the usual frame, and half a refresh of 60 Hz longer.
	spikeRatio = 1.5
	spikeMS    = 8
)

// No stall is shorter than ShortestStallMS, or less than StallExcessMS longer than a usual frame.
// So a small slip at a high frame rate is none.
const (
	ShortestStallMS = 20
	StallExcessMS   = 8
)

// Swing is how frame times change from one frame to the next, with a few outliers left out.
type Swing struct {
	Short, Long, Mean float64
	// Jump is by how much a frame differs from the last, in the mean.
	Jump float64
	// Cycle is the number of frames after which the times repeat, or 0.
	Cycle int
	// isSpiky is set if the long frames are spikes that keep coming.
	isSpiky bool
}

// IsSpike reports whether a frame stands out from the usual ones, stall or not.
func IsSpike(ms, usualMS float64) bool { return ms >= max(spikeRatio*usualMS, usualMS+spikeMS) }

// IsWide reports whether a player could tell the long frames from the short.
func (w Swing) IsWide() bool { return w.Long-w.Short >= max(leastSwingMS, leastSwingShare*w.Mean) }

// IsVisible reports whether the times also change often enough to be seen as uneven, and not as a new rate.
func (w Swing) IsVisible() bool {
	return w.Cycle > 0 || w.isSpiky || w.Jump >= max(leastSwingMS, roughShare*w.Mean)
}

// Swing finds a cycle as the shortest lag at which the times are far more alike than at a shorter one.
func (s Series) Swing() Swing {
	w := Swing{Short: quantile.Of(s.sorted, outlierShare), Long: quantile.Of(s.sorted, 1-outlierShare)}
	clipped := make([]float64, len(s.times))
	for i, t := range s.times {
		clipped[i] = min(max(t, w.Short), w.Long)
	}
	w.Mean = stat.Mean(clipped, nil)
	w.Jump = meanDifference(clipped, 1)
	mostUnlike := w.Jump
	w.isSpiky = IsSpike(w.Long, s.Median()) && s.turns((s.Median()+w.Long)/2) >= 2*leastTurns
	for lag := 2; w.IsWide() && lag <= longestCycle && w.Cycle == 0; lag++ {
		unlike := meanDifference(clipped, lag)
		// One frame in the cycle stands out, at the least, and makes two large steps.
		if mostUnlike >= (w.Long-w.Short)/float64(lag) && unlike < cycleLikeness*mostUnlike {
			w.Cycle = lag
		}
		mostUnlike = max(mostUnlike, unlike)
	}
	return w
}

// Jump is by how much a frame differs from the last, in the mean, with no outlier left out.
func (s Series) Jump() float64 { return meanDifference(s.times, 1) }

// turns counts how often the times cross a border.
func (s Series) turns(border float64) (count int) {
	for i := 1; i < len(s.times); i++ {
		if s.times[i] > border != (s.times[i-1] > border) {
			count++
		}
	}
	return count
}

func meanDifference(times []float64, lag int) (sum float64) {
	for i := lag; i < len(times); i++ {
		sum += math.Abs(times[i] - times[i-lag])
	}
	return sum / float64(max(len(times)-lag, 1))
}
