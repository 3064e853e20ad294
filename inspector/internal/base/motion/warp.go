package motion

import (
	"math"
	"slices"
	"sort"
)

// A series is compared with its reference by warping time. The fit looks for the speed and offset at which the series'
// value at time t equals the reference's value at speed * t + offset.

const (
	// fitSamples is enough to follow a path that turns several times, and keeps the search quick.
	fitSamples = 64
	// A fit needs leastSamples samples that the reference covers, with leastDistinct different values among them. The
	// few frames of a sprite animation would fit almost any speed.
	leastSamples  = 10
	leastDistinct = 6

	// A fit's cost is its mean error, divided by the series' mean distance from its own mean. Below goodCost, the two
	// paths are clearly the same.
	goodCost = 0.15
	// ExactCost is the cost of two paths that differ by about one update.
	ExactCost = 0.04
	// Once a cost is sure to exceed hopelessCost, its calculation stops early.
	hopelessCost = 0.6

	// Fastest is the highest speed that is tried. The search covers 0.2 to 5, in steps of 2%.
	Fastest   = 5
	slowest   = 0.2
	speedStep = 1.02
	// mostOffset, in seconds, allows for an engine that smooths its delta time over ten frames, or for a camera's lag.
	mostOffset = 0.12
	offsetStep = 0.02
	// If two speeds both fit and differ by more than this factor, the fit is ambiguous.
	distinctSpeeds = 1.15
)

// Reference is a series as it went on the reference display.
type Reference struct {
	start, interval float64
	values          []float64
}

// NewReference makes a Reference from a series at a steady refresh rate, up to the time until. If the game missed a
// refresh, the previous value is repeated.
func NewReference(s Series, rate, until float64) Reference {
	r := Reference{start: s.Times[0], interval: 1 / rate}
	for i, t := range s.Times {
		if t > until {
			break
		}
		for len(r.values) < int(math.Round((t-r.start)*rate)) {
			r.values = append(r.values, s.Values[i-1])
		}
		r.values = append(r.values, s.Values[i])
	}
	return r
}

// End returns the time of the reference's last frame.
func (r Reference) End() float64 { return r.start + float64(len(r.values)-1)*r.interval }

// at returns the interpolated value at time t. It is NaN outside the reference.
func (r Reference) at(t float64) float64 {
	place := (t - r.start) / r.interval
	i := int(place)
	if place < 0 || i+1 >= len(r.values) {
		return math.NaN()
	}
	return r.values[i] + (r.values[i+1]-r.values[i])*(place-float64(i))
}

// Between returns the frames from one time up to another.
func (s Series) Between(from, to float64) Series {
	first := sort.SearchFloat64s(s.Times, from)
	end := sort.SearchFloat64s(s.Times, to)
	end = max(first, end)
	return Series{s.Times[first:end], s.Values[first:end]}
}

// Moves reports whether the series takes enough different values to be fitted.
func (s Series) Moves() bool {
	var seen []float64
	for _, v := range s.Values {
		if !math.IsNaN(v) && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
		if len(seen) == leastDistinct {
			return true
		}
	}
	return false
}

// thinned returns up to fitSamples evenly spaced frames, skipping those in which the number was not drawn.
func (s Series) thinned() (kept Series) {
	count := min(len(s.Times), fitSamples)
	for n := range count {
		if i := n * len(s.Times) / count; !math.IsNaN(s.Values[i]) {
			kept.Times = append(kept.Times, s.Times[i])
			kept.Values = append(kept.Values, s.Values[i])
		}
	}
	return kept
}

// Warp is a speed and an offset, and how well they fit.
type Warp struct {
	Speed, Offset, Cost float64
}

// fitter holds the samples of one series.
type fitter struct {
	reference Reference
	samples   Series
	// spreads[n] is the mean distance of the first n samples from their mean. It is 0 if those samples are too few or
	// too similar to fit.
	spreads []float64
}

func newFitter(reference Reference, s Series) *fitter {
	f := &fitter{reference: reference, samples: s.thinned()}
	f.spreads = make([]float64, len(f.samples.Values)+1)
	for count := leastSamples; count < len(f.spreads); count++ {
		leading := Series{Values: f.samples.Values[:count]}
		if !leading.Moves() {
			continue
		}
		middle := mean(leading.Values)
		for _, v := range leading.Values {
			f.spreads[count] += math.Abs(v-middle) / float64(count)
		}
	}
	return f
}

// warp computes the cost of one speed and offset, over the samples that the reference covers. Each sample's error is
// capped at the spread, so that a jump that comes one frame early does not ruin the fit.
func (f *fitter) warp(speed, offset float64) Warp {
	w := Warp{Speed: speed, Offset: offset, Cost: 1}
	count := sort.SearchFloat64s(f.samples.Times, (f.reference.End()-offset)/speed)
	spread := f.spreads[count]
	if spread == 0 {
		return w
	}
	var sum float64
	for i := count - 1; i >= 0; i-- {
		miss := math.Abs(f.samples.Values[i] - f.reference.at(speed*f.samples.Times[i]+offset))
		if miss < spread {
			sum += miss
		} else {
			sum += spread // This also covers NaN, where the reference drew nothing.
		}
		if sum > hopelessCost*spread*float64(count) {
			return w
		}
	}
	w.Cost = sum / spread / float64(count)
	return w
}

func better(a, b Warp) Warp {
	if b.Cost < a.Cost {
		return b
	}
	return a
}

// atSpeed finds the best offset for a speed, to the nearest step.
func (f *fitter) atSpeed(speed, step float64) Warp {
	best := f.warp(speed, 0)
	for offset := step; offset <= mostOffset; offset += step {
		best = better(best, better(f.warp(speed, offset), f.warp(speed, -offset)))
	}
	return best
}

// refine improves a result of the coarse search, by trying nearby speeds and offsets in smaller and smaller steps.
func (f *fitter) refine(w Warp) Warp {
	// Changing the speed also shifts the path. Adjusting the offset to hold the middle sample still lets the two be
	// improved independently.
	pivot := f.samples.Times[len(f.samples.Times)/2]
	const halvings, stepsAtEachSize = 6, 8
	for size := range halvings {
		faster := w.Speed * (speedStep - 1) / float64(int(1)<<size)
		later := offsetStep / float64(int(1)<<size)
		for range stepsAtEachSize {
			before := w
			for _, move := range [][2]float64{{faster, -faster * pivot}, {-faster, faster * pivot}, {faster, 0}, {-faster, 0}, {0, later}, {0, -later}} {
				if offset := before.Offset + move[1]; math.Abs(offset) <= mostOffset {
					w = better(w, f.warp(before.Speed+move[0], offset))
				}
			}
			if w == before {
				break
			}
		}
	}
	return w
}

// fitsAsWell reports whether a cost is no worse than the best, but for noise.
func fitsAsWell(cost, best float64) bool { return cost <= 1.5*best+0.01 }

// isRival reports whether a cost is so near the best that the two cannot be told apart.
func isRival(cost, best float64) bool { return cost <= 2*best+0.03 }

// FitSpeed finds a series' speed relative to its reference. If one of the likely speeds fits about as well as the best,
// the first such speed is returned exactly. It returns false if the fit is poor, or if two clearly different speeds
// fit.
func FitSpeed(reference Reference, s Series, likely ...float64) (Warp, bool) {
	f := newFitter(reference, s)
	if len(f.samples.Times) < leastSamples {
		return Warp{}, false
	}
	var tried []Warp
	for _, speed := range likely {
		tried = append(tried, f.atSpeed(speed, offsetStep/8))
	}
	for speed := slowest; speed <= Fastest; speed *= speedStep {
		tried = append(tried, f.atSpeed(speed, offsetStep))
	}
	best := tried[0]
	for _, w := range tried {
		best = better(best, w)
	}
	best = f.refine(best)
	for _, w := range tried[:len(likely)] {
		if fitsAsWell(w.Cost, best.Cost) {
			best = w
			break
		}
	}
	hasRival := slices.ContainsFunc(tried, func(w Warp) bool {
		return max(w.Speed/best.Speed, best.Speed/w.Speed) > distinctSpeeds && isRival(w.Cost, best.Cost)
	})
	return best, best.Cost < goodCost && !hasRival
}

// FitLeap finds how many seconds a series is ahead of its reference, assuming the same speed. A repeating path has
// several answers, so it returns the smallest, the best and the largest offset that fit.
func FitLeap(reference Reference, s Series, mostLeap float64) (least, best, most float64, ok bool) {
	f := newFitter(reference, s)
	var tried []Warp
	winner := Warp{Cost: 1}
	for offset := -mostOffset; offset <= mostLeap+mostOffset; offset += offsetStep / 4 {
		tried = append(tried, f.warp(1, offset))
		winner = better(winner, tried[len(tried)-1])
	}
	if winner.Cost >= goodCost {
		return 0, 0, 0, false
	}
	tried = slices.DeleteFunc(tried, func(w Warp) bool { return !isRival(w.Cost, winner.Cost) })
	return tried[0].Offset, winner.Offset, tried[len(tried)-1].Offset, true
}

// IsRepeatedBy reports whether a series has exactly the reference's values, each within about one frame of the same
// time. A game with a fixed timestep does that on every display, even if its path is too jagged to fit.
func (r Reference) IsRepeatedBy(s Series) bool {
	// The reference misses any value that lasted less than one of its frames, so a few values may not match.
	const repeatedShare = 0.95
	covered := s.Between(r.start+r.interval, r.End()-2*r.interval)
	var repeated int
	for i, t := range covered.Times {
		frame := int((t - r.start) / r.interval)
		if slices.Contains(r.values[max(frame-1, 0):min(frame+3, len(r.values))], covered.Values[i]) {
			repeated++
		}
	}
	count := len(covered.Times)
	return count >= leastSamples && covered.Moves() && float64(repeated) >= repeatedShare*float64(count)
}

// IsRepeatedNearlyBy is like IsRepeatedBy, but the series may be up to mostOffset early or late.
func (r Reference) IsRepeatedNearlyBy(s Series) bool {
	for offset := -mostOffset; offset <= mostOffset; offset += r.interval {
		if r.IsRepeatedBy(s.Shifted(offset)) {
			return true
		}
	}
	return false
}

// IsKeptTo reports whether a series fits the reference so closely at speed 1 that no other speed needs to be tried.
func (r Reference) IsKeptTo(s Series) bool {
	f := newFitter(r, s)
	return f.atSpeed(1, offsetStep/8).Cost < tiedPieceCost
}

// MovesThroughout reports whether the reference moves in nearly every frame, from the change up to a time.
func (r Reference) MovesThroughout(until float64) bool {
	// This allows for an update rate a little below the frame rate.
	const movingShare = 0.75
	var frames, moves float64
	for t := 0.0; t < until; t += r.interval {
		frames++
		if math.Abs(r.at(t+r.interval)-r.at(t)) > 0 {
			moves++
		}
	}
	return moves >= movingShare*frames
}
