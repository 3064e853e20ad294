package motion

import (
	"math"
	"slices"
	"sort"
)

// A series is compared with its reference by warping time: the value at t should
// be the reference's at speed * t + offset.

const (
	// fitSamples is enough to follow a path that turns several times, and keeps the search quick.
	fitSamples = 64
	// A fit needs so many samples that the reference covers, and so many different
	// values among them. A sprite's few frames would fit almost any speed.
	leastSamples  = 10
	leastDistinct = 6

	// A cost is the mean miss, as a share of how far the series itself strays from its mean.
	// Under goodCost the two paths are plainly one.
	goodCost = 0.15
	// ExactCost is that of two paths which differ by about a step.
	ExactCost = 0.04
	// hopelessCost ends the reckoning of a warp early.
	hopelessCost = 0.6

	// Fastest ends the search, which covers a game at a fifth to five times its speed, in steps of 2%.
	Fastest   = 5
	slowest   = 0.2
	speedStep = 1.02
	// mostOffset, in seconds, allows for an engine that smooths its dt over ten frames, or a camera's lag.
	mostOffset = 0.12
	offsetStep = 0.02
	// Two speeds that are further apart than this are two answers, and not one that is unsure.
	distinctSpeeds = 1.15
)

// Reference is a series as it went on the reference display.
type Reference struct {
	start, interval float64
	values          []float64
}

// NewReference takes a series up to a time. Its frames come at a steady rate, but
// for any that the game missed.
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

// at is NaN outside the reference.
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

// thinned keeps up to fitSamples of the drawn frames, evenly.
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
	// spreads has, for each count of leading samples, their mean distance from their
	// mean. It is 0 where they are too few or too alike to fit.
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

// warp reckons the cost on the samples that the reference reaches. No miss counts
// for more than the spread, so that a jump one frame early spoils nothing.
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
			sum += spread // So does a frame in which the reference drew nothing.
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

// refine walks downhill from a warp of the coarse search, in ever smaller steps.
func (f *fitter) refine(w Warp) Warp {
	// Turning about the middle sample keeps the two unknowns from working against each other.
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

// FitSpeed finds how fast a series goes against its reference. Of the likely
// speeds, the first that fits as well as any is taken exactly. It returns false
// if the fit is poor, or has two answers.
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

// FitLeap finds how far ahead of its reference a series is, at the same speed.
// A path that repeats has several answers, so it returns the least and the most
// of those that fit, and the best.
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

// IsRepeatedBy reports whether a series has the very values of the reference, each
// within a frame or so of its time. A game with steps of its own does that on any
// display, even where its path is too jagged to fit.
func (r Reference) IsRepeatedBy(s Series) bool {
	// A step between two of the reference's frames is missed by it.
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

// IsRepeatedNearlyBy is IsRepeatedBy for a series that may be as early or as late as a fit allows.
func (r Reference) IsRepeatedNearlyBy(s Series) bool {
	for offset := -mostOffset; offset <= mostOffset; offset += r.interval {
		if r.IsRepeatedBy(s.Shifted(offset)) {
			return true
		}
	}
	return false
}

// IsKeptTo reports whether a series is so near the reference, at the same speed, that no other speed need be tried.
func (r Reference) IsKeptTo(s Series) bool {
	f := newFitter(r, s)
	return f.atSpeed(1, offsetStep/8).Cost < tiedPieceCost
}

// MovesThroughout reports whether the reference moves in nearly every frame, from the change up to a time.
func (r Reference) MovesThroughout(until float64) bool {
	// This allows for steps that are a little rarer than frames.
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
