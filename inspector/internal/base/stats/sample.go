package stats

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore/packed"
)

// exactUpTo is how many values a sample stores exactly. Above that, it counts them in bins.
const exactUpTo = 1 << 20

// quickUpTo replaces exactUpTo for a live game. It is nine minutes at 60 fps, and sorts in under a millisecond.
const quickUpTo = 1 << 15

// An octave is a range from one power of two to the next. With binsPerOctave bins in each, a bin is at most 0.1% wide.
const (
	binBits       = 10
	binsPerOctave = 1 << binBits
)

// The layout of a float64. Its exponent picks the octave, and the top of its
// fraction picks the bin.
const (
	fractionBits = 52
	exponentBias = 1023
)

// sample is a set of durations in bounded memory. It stores them exactly at first. When there are too many, it counts
// them in logarithmic bins instead.
type sample struct {
	count       int64
	sum         float64
	least, most time.Duration
	exactLimit  int64 // It is used in place of exactUpTo, unless it is 0.

	runs    []packed.Table
	exact   []time.Duration // These are the newest values, which are not in a run yet.
	binned  bool
	octaves [64]*[binsPerOctave]bin
}

type bin struct {
	count int64
	sum   float64
}

func (s *sample) add(d time.Duration) {
	d = max(d, 0)
	if s.count == 0 || d < s.least {
		s.least = d
	}
	s.count++
	s.sum += float64(d)
	s.most = max(s.most, d)
	if !s.binned && s.count > cmp.Or(s.exactLimit, exactUpTo) {
		for earlier := range s.exactDescending {
			s.bin(earlier)
		}
		s.runs = nil
		s.exact = nil
		s.binned = true
	}
	if s.binned {
		s.bin(d)
		return
	}
	if len(s.exact) == runLength {
		s.packRun()
	}
	s.exact = append(s.exact, d)
}

func (s *sample) bin(d time.Duration) {
	bits := math.Float64bits(float64(d) + 1)
	octave := &s.octaves[(bits>>fractionBits)-exponentBias]
	if *octave == nil {
		*octave = new([binsPerOctave]bin)
	}
	b := &(*octave)[(bits>>(fractionBits-binBits))%binsPerOctave]
	b.count++
	b.sum += float64(d)
}

// sort sorts s.exact with a radix sort. On a long run, slices.Sort would add a fifth to the time of modelling, and its
// cost per frame grows with the number of frames.
func (s *sample) sort() {
	if slices.IsSorted(s.exact) {
		return
	}
	const digitBits = 9 // Three passes are enough for times of up to 134 ms.
	const radix = 1 << digitBits
	other := make([]time.Duration, len(s.exact))
	for shift := 0; s.most>>shift > 0; shift += digitBits {
		var starts [radix + 1]int
		for _, d := range s.exact {
			digit := (d >> shift) & (radix - 1)
			starts[digit+1]++
		}
		for i := range radix {
			starts[i+1] += starts[i]
		}
		for _, d := range s.exact {
			digit := (d >> shift) & (radix - 1)
			other[starts[digit]] = d
			starts[digit]++
		}
		s.exact, other = other, s.exact
	}
}

// descending yields each value in ns with the number of times it occurred, from largest to smallest.
func (s *sample) descending(yield func(value float64, count int64) bool) {
	for d := range s.exactDescending {
		if !yield(float64(d), 1) {
			return
		}
	}
	for _, octave := range slices.Backward(s.octaves[:]) {
		if octave == nil {
			continue
		}
		for _, b := range slices.Backward(octave[:]) {
			if b.count > 0 && !yield(b.sum/float64(b.count), b.count) {
				return
			}
		}
	}
}

// largest returns the n'th largest value and the mean of the n largest, in ms.
func (s *sample) largest(n int64) (nth, mean float64) {
	left := n
	var sum float64
	for value, count := range s.descending {
		count = min(count, left)
		nth = value
		sum += value * float64(count)
		left -= count
		if left == 0 {
			break
		}
	}
	return nth / 1e6, ratio(sum/1e6, float64(n))
}

// percentile returns the smallest value that the given percentage of values are at or below, in ms. This is the
// nearest-rank method.
func (s *sample) percentile(percent int64) float64 {
	rank := (s.count*percent + 99) / 100 // The rank counts from the smallest value, and is rounded up.
	nth, _ := s.largest(s.count - rank + 1)
	return nth
}

// low returns the frame rate of the slowest 1/oneIn of the frames. For example, low(100) is the "1% low". The number of
// those frames is rounded up.
func (s *sample) low(oneIn int64) float64 {
	_, mean := s.largest((s.count + oneIn - 1) / oneIn)
	return ratio(1000, mean)
}

func (s *sample) spread() Spread {
	return Spread{
		Min:  float64(s.least) / 1e6,
		Mean: ratio(s.sum/1e6, float64(s.count)),
		Max:  float64(s.most) / 1e6,
		P50:  s.percentile(50),
		P95:  s.percentile(95),
		P99:  s.percentile(99),
	}
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
