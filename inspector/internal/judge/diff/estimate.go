package diff

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// This file estimates each figure and its error. Frames are not independent, because a slow frame is likely to follow a slow
// frame. So the error comes from larger units: long blocks of frames, or whole runs.
//
// The method is the jackknife: the figure is worked out again with each unit left out in turn, and the spread of the results gives
// the error. With Student's t distribution, the interval is valid for as few as two or three runs. A bootstrap's interval would be
// far too narrow there.

// percentileErrorFactor sets the smallest relative error of a percentile. It is 1.8 times the mean's for p95, and 2.8 times for
// p99.
const percentileErrorFactor = 0.6

// estimate is one figure of one side, with its uncertainty.
type estimate struct {
	value, err float64 // err is the standard error.
	freedom    float64 // This is the number of degrees of freedom of err.
	// bounds, if set, returns the values that lie a given number of standard errors below and above value. It is for an interval
	// that is not symmetric.
	bounds func(errors float64) (low, high float64)
}

func (e estimate) within(errors float64) (low, high float64) {
	if e.bounds != nil {
		return e.bounds(errors)
	}
	return e.value - errors*e.err, e.value + errors*e.err
}

// ratio estimates a figure that is one sum divided by another, such as total time divided by frames. The function of returns one
// block's numerator and denominator.
func (s *side) ratio(of func(*block) (above, below float64)) estimate {
	value, without := s.jackknife(of)
	count := float64(len(s.units))
	e := estimate{value: value, err: math.Inf(1), freedom: count - 1}
	if len(without) < 2 {
		return e
	}
	scale := (count - 1) / math.Sqrt(count)
	e.err = stat.StdDev(without, nil) * scale
	if s.partner == nil {
		return e
	}
	// The two runs show the same scenes. A slowdown that both have at the same moment comes from the scene, so it is subtracted.
	// What remains is noise, and half of its variance is given to each side.
	partnerValue, partnerWithout := s.partner.jackknife(of)
	if len(partnerWithout) == len(without) && partnerValue > 0 {
		for i := range without {
			without[i] -= partnerWithout[i] * value / partnerValue
		}
		e.err = min(e.err, stat.StdDev(without, nil)*scale/math.Sqrt2)
		e.freedom /= 2
	}
	return e
}

// jackknife returns a ratio over all the units, and the same ratio with each unit left out. The second result is nil if one unit
// holds the whole denominator.
func (s *side) jackknife(of func(*block) (above, below float64)) (value float64, without []float64) {
	var allAbove, allBelow float64
	aboves, belows := make([]float64, len(s.units)), make([]float64, len(s.units))
	for i := range s.units {
		aboves[i], belows[i] = of(&s.units[i])
		allAbove += aboves[i]
		allBelow += belows[i]
	}
	for i := range s.units {
		if belows[i] >= allBelow {
			return allAbove / allBelow, nil
		}
		without = append(without, (allAbove-aboves[i])/(allBelow-belows[i]))
	}
	return allAbove / allBelow, without
}

// seriesOf picks a block's frame times (drawn) or its display times (shown).
type seriesOf func(*block) *series

func drawn(b *block) *series { return &b.series }
func shown(b *block) *series { return &b.shown }

func (s *side) meanTime(of seriesOf) estimate {
	return s.ratio(func(b *block) (float64, float64) { return of(b).ms, of(b).frames })
}

// percentile estimates the time that the slowest slowShare of frames exceed. With vsync, frame times cluster at a few values, and
// the jackknife would see no variation in the time. So it is applied to the count of slow frames instead.
func (s *side) percentile(of seriesOf, slowShare float64) estimate {
	frames := of(&s.all).frames
	count := frames - math.Ceil((1-slowShare)*frames) + 1
	key, ms := of(&s.all).times.slowest(count)
	e := s.ratio(func(b *block) (float64, float64) {
		slower, _ := of(b).times.above(key, ms)
		return slower, of(b).frames
	})
	countError := max(e.err*frames, math.Sqrt(count*(1-slowShare)))
	// A run that happened to have no slow period would get an error that is too small. So the error has a lower limit: the mean's
	// relative error, scaled up more for a rarer percentile.
	mean := s.meanTime(of)
	least := ms * mean.err / mean.value * -math.Log(slowShare) * percentileErrorFactor
	e.value = ms
	e.bounds = func(errors float64) (low, high float64) {
		_, low = of(&s.all).times.slowest(count + errors*countError)
		_, high = of(&s.all).times.slowest(count - errors*countError)
		// There are too few slow frames to give an upper bound, so the bound is extended past the slowest frame.
		if count < errors*countError {
			high += (high - low) * (errors*countError/count - 1)
		}
		return min(low, ms-errors*least), max(high, ms+errors*least)
	}
	low, high := e.bounds(1)
	e.err = (high - low) / 2
	return e
}

// slowestMean estimates the mean time of the slowest frames. A share of 0.01 gives the 1% low.
func (s *side) slowestMean(of seriesOf, share float64) estimate {
	count := math.Ceil(share * of(&s.all).frames)
	key, ms := of(&s.all).times.slowest(count)
	e := s.ratio(func(b *block) (float64, float64) {
		_, excess := of(b).times.above(key, ms)
		return excess, of(b).frames
	})
	scale := of(&s.all).frames / count
	// The mean of the slowest frames cannot be more certain than the percentile at which they start.
	e.value = ms + e.value*scale
	e.err = max(e.err*scale, s.percentile(of, share).err)
	return e
}

// zoneTime estimates a zone's mean time in a frame. The other side is needed to know whether only this side has the zone.
func (s *side) zoneTime(path string, other *side) estimate {
	e := s.ratio(func(b *block) (float64, float64) { return b.zoneMS[path], b.frames })
	if len(s.runs) > 1 || other.all.zoneMS[path] > 0 {
		return e
	}
	// A zone that runs on a timer, such as an autosave, is in few blocks, so the jackknife gives it a large error. But every run
	// would have that zone, so its error is limited by how much one call may vary.
	const spreadOfOneCall = 0.35
	root, _, _ := strings.Cut(path, " > ")
	for _, f := range s.runs[0].Findings {
		if timedRoot, _, _ := strings.Cut(f.Zone, " > "); f.PeriodS > 0 && timedRoot == root {
			e.err = min(e.err, e.value*spreadOfOneCall/math.Sqrt(float64(len(f.Stalls))))
		}
	}
	return e
}

const msPerMinute = 60_000

func (s *side) stallRate() estimate {
	minutes := s.minutes()
	e := s.ratio(func(b *block) (float64, float64) { return b.chanceStalls, b.ms / msPerMinute })
	if len(s.runs) > 1 {
		e = s.ratio(func(b *block) (float64, float64) { return b.chanceStalls + b.timedStalls, b.ms / msPerMinute })
	}
	// The variance of a count of random stalls is at least the count itself (Poisson). The count of stalls on a timer varies only
	// by one, depending on when the run starts.
	var timers float64
	for _, run := range s.runs {
		timers += run.timers
	}
	const timerVariance = 0.25
	e.value = (s.all.chanceStalls + s.all.timedStalls) / minutes
	e.err = math.Sqrt(max(e.err*e.err, s.all.chanceStalls/minutes/minutes) + timers*timerVariance/minutes/minutes)
	return e
}

// change returns a t interval for after minus before. chance is the probability that it misses the true change. isBalanced means
// that both sides have the same number of runs. They are then assumed to vary equally, and their degrees of freedom are added.
func change(before, after estimate, chance float64, isBalanced bool) (low, high float64) {
	a, b := before.err*before.err, after.err*after.err
	freedom := before.freedom + after.freedom
	if a+b > 0 && !isBalanced {
		// This is the Welch-Satterthwaite formula, for sides that may vary by different amounts.
		freedom = (a + b) * (a + b) / (a*a/before.freedom + b*b/after.freedom)
	}
	if !(freedom > 0) {
		return math.Inf(-1), math.Inf(1)
	}
	errors := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - chance/2)
	beforeLow, beforeHigh := before.within(errors)
	afterLow, afterHigh := after.within(errors)
	difference := after.value - before.value
	return difference - math.Hypot(after.value-afterLow, beforeHigh-before.value), difference + math.Hypot(afterHigh-after.value, before.value-beforeLow)
}

// withScatterOf widens a single run's error to the run-to-run variation of the other side, which has several runs.
func (e estimate) withScatterOf(other estimate, otherRuns int) estimate {
	err := other.err * math.Sqrt(float64(otherRuns))
	if err <= e.err {
		return e
	}
	return estimate{value: e.value, err: err, freedom: other.freedom}
}

// runsNeeded returns how many runs on each side would detect a change of the size width. It returns mostRuns if even more are
// needed. variance is the variance of the difference between one run before and one run after.
func runsNeeded(least int, variance, width, chance float64) int {
	// The new runs will be noisy too. power is the probability that they are still enough.
	const power = 0.8
	for runs := least; runs < mostRuns; runs++ {
		student := distuv.StudentsT{Sigma: 1, Nu: float64(2*runs - 2)}
		errors := student.Quantile(1-chance/2) + student.Quantile(power)
		if errors*math.Sqrt(variance/float64(runs)) <= width {
			return runs
		}
	}
	return mostRuns
}
