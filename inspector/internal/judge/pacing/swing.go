package pacing

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// longestCycle is the longest repeating pattern to look for, in frames. A player feels a longer one as
	// separate stalls.
	longestCycle = 8
	// outlierShare of the frames are clamped at each end, to remove stalls. It is well below 1/longestCycle, so
	// a cycle's one long frame is kept.
	outlierShare = 0.06
	// In a cycle of n frames, frames that are n apart are alike. Their mean difference must be under
	// cycleLikeness times the largest mean difference at a shorter distance.
	cycleLikeness = 0.55
	// A player can see the gap between short and long frames if it is at least minSwingMS, and minSwingShare of
	// the mean.
	minSwingMS    = 2
	minSwingShare = 0.3
	// With no cycle, frames are uneven if the mean change from one frame to the next is roughShare of the mean
	// frame time. Real captures that look even in a plot reach 0.1, and those that look uneven start at 0.3.
	roughShare = 0.25
	// A spike takes at least spikeRatio times the typical frame time, and at least spikeMS longer. spikeMS is
	// half a refresh at 60 Hz.
	spikeRatio = 1.5
	spikeMS    = 8
)

// A stall takes at least ShortestStallMS, and at least StallExcessMS longer than a typical frame. So a slightly
// late frame at a high frame rate is not a stall.
const (
	ShortestStallMS = 20
	StallExcessMS   = 8
)

// Swing describes how much frame times vary from one frame to the next, ignoring a few outliers.
type Swing struct {
	Short, Long, Mean float64
	// Jump is the mean difference between consecutive frame times.
	Jump float64
	// Cycle is the number of frames after which the times repeat, or 0.
	Cycle int
	// isSpiky is set if the long frames are spikes that keep coming.
	isSpiky bool
}

// IsSpike reports whether a frame is much longer than the typical frame. A spike may be too short to count as a stall.
func IsSpike(ms, usualMS float64) bool { return ms >= max(spikeRatio*usualMS, usualMS+spikeMS) }

// IsWide reports whether a player could tell the long frames from the short.
func (w Swing) IsWide() bool { return w.Long-w.Short >= max(minSwingMS, minSwingShare*w.Mean) }

// IsVisible reports whether the frame times change often enough to look uneven. A single change of frame rate does not.
func (w Swing) IsVisible() bool {
	return w.Cycle > 0 || w.isSpiky || w.Jump >= max(minSwingMS, roughShare*w.Mean)
}

// Swing measures the variation in the frame times. To find a cycle, it compares each frame with the frame lag
// places earlier. The cycle is the smallest lag at which frames are much more alike than at a smaller lag.
func (s Series) Swing() Swing {
	w := Swing{Short: quantile.Of(s.sorted, outlierShare), Long: quantile.Of(s.sorted, 1-outlierShare)}
	clipped := make([]float64, len(s.times))
	for i, t := range s.times {
		clipped[i] = min(max(t, w.Short), w.Long)
	}
	w.Mean = stat.Mean(clipped, nil)
	w.Jump = meanDifference(clipped, 1)
	largestDifference := w.Jump
	w.isSpiky = IsSpike(w.Long, s.Median()) && s.crossings((s.Median()+w.Long)/2) >= 2*minCrossings
	for lag := 2; w.IsWide() && lag <= longestCycle && w.Cycle == 0; lag++ {
		difference := meanDifference(clipped, lag)
		// A real cycle has at least one frame that stands out, so the mean difference cannot be tiny. This
		// rejects cycles in mere noise.
		if largestDifference >= (w.Long-w.Short)/float64(lag) && difference < cycleLikeness*largestDifference {
			w.Cycle = lag
		}
		largestDifference = max(largestDifference, difference)
	}
	return w
}

// Jump returns the mean difference between consecutive frame times, including outliers.
func (s Series) Jump() float64 { return meanDifference(s.times, 1) }

// crossings counts how often the frame times cross from one side of border to the other.
func (s Series) crossings(border float64) (count int) {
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
