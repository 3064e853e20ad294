package findings

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

// This file tells a late frame from a frame rate that is merely low or noisy.

const (
	// blockLength is how many nearby frames give one median of the frame time.
	blockLength = 64
	// longestBurst, in blocks, is the longest slow patch that counts as stalls. A longer one is a new frame rate.
	longestBurst = 3
	// burstRatio is how many times the usual a frame takes when it has missed more than one refresh.
	burstRatio = 2.5

	// One missed refresh doubles a frame's time, and stallRatio is a little under that.
	stallRatio = 1.85
	// Among noisy frames, a stall is also noiseDeviations standard deviations out, or else noisiestRatio times the usual, or longestSwingMS over it.
	noiseDeviations = 6
	noisiestRatio   = 4
)

// frames is some samples in a row.
type frames []sample

func (w frames) around(i, before, after int) frames {
	return w[max(i-before, 0):min(i+after+1, len(w))]
}

// isLateNear reports whether a frame within reach of this one is late.
func (w frames) isLateNear(i, reach int) bool {
	near := w.around(i, reach, reach)
	for n := range near {
		if near[n].isLate {
			return true
		}
	}
	return false
}

// sortedAround gives a field of the block of frames around one.
func (w frames) sortedAround(i int, field func(*sample) float32) (values []float64) {
	near := w.around(i, blockLength/2, blockLength/2)
	for n := range near {
		values = append(values, float64(field(&near[n])))
	}
	slices.Sort(values)
	return values
}

func (w frames) usualOf(i int, field func(*sample) float32) float32 {
	return float32(quantile.Median(w.sortedAround(i, field)))
}

// markLate sets each frame's typical time, and whether it came far later than that.
func (w frames) markLate() {
	var medians, noises []float64
	times := make([]float64, 0, blockLength)
	for start := 0; start < len(w); start += blockLength {
		end := min(start+blockLength, len(w))
		times = times[:0]
		// A short last block borrows from the one before.
		for i := max(end-blockLength, 0); i < end; i++ {
			times = append(times, float64(w[i].interval))
		}
		medians = append(medians, quantile.Median(times))
		noises = append(noises, noiseOf(times))
	}
	levelBursts(medians)
	for block := range medians {
		// The highest of three medians is taken, so that a change of frame rate does not pass for a run of stalls.
		typical := slices.Max(medians[max(block-1, 0):min(block+2, len(medians))])
		// One block in which the rate changes seems noisy, so the median of several is taken.
		noise := quantile.Median(slices.Clone(noises[max(block-longestBurst, 0):min(block+longestBurst+1, len(noises))]))
		beyondNoise := min(math.Exp(noiseDeviations*noise)*typical, noisiestRatio*typical, typical+longestSwingMS)
		lateMS := float32(max(pacing.ShortestStallMS, typical+pacing.StallExcessMS, stallRatio*typical, beyondNoise))
		for i := block * blockLength; i < min((block+1)*blockLength, len(w)); i++ {
			w[i].typical = float32(typical)
			w[i].isLate = w[i].held() >= lateMS && typical > 0 && !w[i].isStepped
		}
	}
}

// noiseOf is the standard deviation of the logarithm of sorted times. Noise lies on both sides of
// the median. Stalls lie on one, and so does a second number of refreshes, so the nearer side is taken.
func noiseOf(sorted []float64) float64 {
	// In a normal distribution, this share of values is one deviation or more under the median.
	const oneUnder = 0.16
	median := quantile.Of(sorted, 0.5)
	quick, slow := quantile.Of(sorted, oneUnder), quantile.Of(sorted, 1-oneUnder)
	if quick <= 0 {
		return 0
	}
	return math.Log(min(median/quick, slow/median))
}

// levelBursts lowers a few far slower blocks to the rate on both sides of them.
// They are a run of stalls, and no new frame rate, unless they come at a rate that can be played.
func levelBursts(medians []float64) {
	for from := 1; from < len(medians); from++ {
		for to := from + 1; to <= from+longestBurst && to < len(medians); to++ {
			around := max(medians[from-1], medians[to])
			if slices.Min(medians[from:to]) < max(burstRatio*around, 1000.0/slowFPS) {
				continue
			}
			for i := from; i < to; i++ {
				medians[i] = around
			}
		}
	}
}
