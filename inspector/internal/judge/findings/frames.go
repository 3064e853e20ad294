package findings

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

// This file decides whether a frame is late, or the frame rate is only low or noisy.

const (
	// blockLength is the number of frames in a block. The usual frame time is the median of a block.
	blockLength = 64
	// longestBurst is the longest slow period that counts as stalls, in blocks. A longer period is a new frame rate.
	longestBurst = 3
	// A slow period counts as stalls only if its frames take burstRatio times as long as those on both sides. That is
	// more than one missed refresh would cause.
	burstRatio = 2.5

	// One missed refresh doubles a frame's time, and stallRatio is a little under that.
	stallRatio = 1.85
	// Among noisy frames, a stall must also pass one of three tests. It is noiseDeviations standard deviations above
	// the usual time, or noisiestRatio times that time, or longestSwingMS longer.
	noiseDeviations = 6
	noisiestRatio   = 4
)

// frames is a list of consecutive samples.
type frames []sample

func (w frames) around(i, before, after int) frames {
	return w[max(i-before, 0):min(i+after+1, len(w))]
}

// isLateNear reports whether any frame within reach frames of frame i is late.
func (w frames) isLateNear(i, reach int) bool {
	near := w.around(i, reach, reach)
	for n := range near {
		if near[n].isLate {
			return true
		}
	}
	return false
}

// sortedAround returns one field of the blockLength frames around frame i, sorted.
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

// markLate sets each frame's typical time and isLate. The typical time is the median of the nearby 64 frames or so.
//
// A frame is late if it takes at least 20 ms, 1.85 times the typical time, and 8 ms more than the typical time. It must
// also stand out from the noise; see noiseDeviations. Time in which the game chose not to draw does not count.
func (w frames) markLate() {
	var medians, noises []float64
	times := make([]float64, 0, blockLength)
	for start := 0; start < len(w); start += blockLength {
		end := min(start+blockLength, len(w))
		times = times[:0]
		// If the last block is short, extend it backwards into the previous block.
		for i := max(end-blockLength, 0); i < end; i++ {
			times = append(times, float64(w[i].interval))
		}
		medians = append(medians, quantile.Median(times))
		noises = append(noises, noiseOf(times))
	}
	flattenBursts(medians)
	for block := range medians {
		// Use the highest of three medians, so that a drop in frame rate is not mistaken for a series of stalls.
		typical := slices.Max(medians[max(block-1, 0):min(block+2, len(medians))])
		// A block in which the frame rate changes looks noisy, so use the median noise of several blocks.
		noise := quantile.Median(slices.Clone(noises[max(block-longestBurst, 0):min(block+longestBurst+1, len(noises))]))
		beyondNoise := min(math.Exp(noiseDeviations*noise)*typical, noisiestRatio*typical, typical+longestSwingMS)
		lateMS := float32(max(pacing.ShortestStallMS, typical+pacing.StallExcessMS, stallRatio*typical, beyondNoise))
		for i := block * blockLength; i < min((block+1)*blockLength, len(w)); i++ {
			w[i].typical = float32(typical)
			w[i].isLate = w[i].held() >= lateMS && typical > 0 && !w[i].isStepped
		}
	}
}

// noiseOf estimates the standard deviation of the logarithm of sorted frame times. Noise spreads to both sides of the
// median, but stalls and missed refreshes spread to one side only. So noiseOf measures both sides, and uses the
// smaller.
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

// flattenBursts replaces the medians of a short, very slow period with the median beside it, so that its frames count as
// stalls. The period must last at most longestBurst blocks (about 200 frames), be burstRatio times slower than both
// sides, and run under slowFPS.
func flattenBursts(medians []float64) {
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
