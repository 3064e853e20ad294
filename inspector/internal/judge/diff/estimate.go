package diff

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Frames are not independent, so the unit that is resampled is a long block of them, or a whole run.
// The resampling is the jackknife: each unit is left out in turn. With Student's t, that stays
// honest for two or three runs, where a bootstrap is far too sure of itself.

// tailDoubt makes the error of the 95th percentile at least 1.8 times the mean's, and that of the 99th 2.8 times.
const tailDoubt = 0.6

// estimate is one figure of one side.
type estimate struct {
	value, err float64 // The error is the standard one.
	freedom    float64 // These are its degrees of freedom.
	// bounds, if set, gives the values that lie so many errors below and above. They need not be as far from it.
	bounds func(errors float64) (low, high float64)
}

func (e estimate) within(errors float64) (low, high float64) {
	if e.bounds != nil {
		return e.bounds(errors)
	}
	return e.value - errors*e.err, e.value + errors*e.err
}

// ratio estimates one sum over another.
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
	// What both runs do at the same moment is the scene's, and no noise. The rest is shared between the two.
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

// jackknife returns a ratio, and what it is without each unit. It has none of those if one unit has all the weight.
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

// seriesOf picks the frames as they were drawn, or as they were shown.
type seriesOf func(*block) *series

func drawn(b *block) *series { return &b.series }
func shown(b *block) *series { return &b.shown }

func (s *side) meanTime(of seriesOf) estimate {
	return s.ratio(func(b *block) (float64, float64) { return of(b).ms, of(b).frames })
}

// percentile estimates the time that a share of frames passes. Frame times come in
// clumps, as with vsync, so it is the share that is resampled, and not the time.
func (s *side) percentile(of seriesOf, slowShare float64) estimate {
	frames := of(&s.all).frames
	count := frames - math.Ceil((1-slowShare)*frames) + 1
	key, ms := of(&s.all).times.slowest(count)
	e := s.ratio(func(b *block) (float64, float64) {
		slower, _ := of(b).times.above(key, ms)
		return slower, of(b).frames
	})
	countError := max(e.err*frames, math.Sqrt(count*(1-slowShare)))
	// A run that happened to have no slow patch shows no sign of how much those vary. But its
	// slowest frames are less sure than its mean, and the more so the fewer they are.
	mean := s.meanTime(of)
	least := ms * mean.err / mean.value * -math.Log(slowShare) * tailDoubt
	e.value = ms
	e.bounds = func(errors float64) (low, high float64) {
		_, low = of(&s.all).times.slowest(count + errors*countError)
		_, high = of(&s.all).times.slowest(count - errors*countError)
		// With so few frames that slow, a rerun might have had any time there.
		if count < errors*countError {
			high += (high - low) * (errors*countError/count - 1)
		}
		return min(low, ms-errors*least), max(high, ms+errors*least)
	}
	low, high := e.bounds(1)
	e.err = (high - low) / 2
	return e
}

// slowestMean estimates the mean time of a share of the slowest frames.
func (s *side) slowestMean(of seriesOf, share float64) estimate {
	count := math.Ceil(share * of(&s.all).frames)
	key, ms := of(&s.all).times.slowest(count)
	e := s.ratio(func(b *block) (float64, float64) {
		_, excess := of(b).times.above(key, ms)
		return excess, of(b).frames
	})
	scale := of(&s.all).frames / count
	// The mean of a few frames is no surer than the time at which they start.
	e.value = ms + e.value*scale
	e.err = max(e.err*scale, s.percentile(of, share).err)
	return e
}

// zoneTime is a zone's mean time in a frame. The other side's tells whether it has gone, or is new.
func (s *side) zoneTime(path string, other *side) estimate {
	e := s.ratio(func(b *block) (float64, float64) { return b.zoneMS[path], b.frames })
	if len(s.runs) > 1 || other.all.zoneMS[path] > 0 {
		return e
	}
	// A zone that runs on a timer is rare, but it is no matter of chance that a run has it.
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
	// A count of chance events varies by its square root at the least. A timer's varies by one, with where the run starts.
	var timers float64
	for _, run := range s.runs {
		timers += run.timers
	}
	const timerVariance = 0.25
	e.value = (s.all.chanceStalls + s.all.timedStalls) / minutes
	e.err = math.Sqrt(max(e.err*e.err, s.all.chanceStalls/minutes/minutes) + timers*timerVariance/minutes/minutes)
	return e
}

// change returns an interval for after less before, which misses the truth with a chance.
// As many runs of the same thing on each side scatter alike, so all their degrees of freedom count.
func change(before, after estimate, chance float64, isBalanced bool) (low, high float64) {
	a, b := before.err*before.err, after.err*after.err
	freedom := before.freedom + after.freedom
	if a+b > 0 && !isBalanced {
		// This is Welch's count.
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

// borrowing gives one run's estimate the scatter that several runs on the other side have shown.
func (e estimate) borrowing(other estimate, otherRuns int) estimate {
	err := other.err * math.Sqrt(float64(otherRuns))
	if err <= e.err {
		return e
	}
	return estimate{value: e.value, err: err, freedom: other.freedom}
}

// runsToTell returns how many runs on each side would bound a change within a width, or mostRuns if more are needed.
// The variance is that of the difference between one run before and one after.
func runsToTell(least int, variance, width, chance float64) int {
	// The new runs scatter too. They should still be enough this often.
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
