package trial

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// This file tells two causes of change apart. A step that is too long changes a speed at the low rates, but the
// error fades at the high rates. Code that ignores the step, such as "x += 2", keeps changing the speed at every
// rate. The speed is then proportional to a power of the rate.

const (
	// minPower is the smallest exponent that counts as depending on the rate. An exponent of 0 means no change,
	// and 1 means proportional to the rate, so this is just over halfway.
	minPower = 0.6
	// A number is travelling if its range is at least minMovesAcross times its typical move. A number that
	// jitters in place has a smaller range.
	minMovesAcross = 5
)

const speedHeadline = "The game's speed changes with the update rate. "

// trend holds a measurement at each rate. Both are logarithms, so the slope is the exponent of a power law.
type trend struct{ rates, values []float64 }

func trendOf(paths []path, figure func(path) float64) (t trend) {
	for _, p := range paths {
		if value := figure(p); value > 0 {
			t.rates = append(t.rates, math.Log(p.hz))
			t.values = append(t.values, math.Log(value))
		}
	}
	return t
}

// slope returns the median slope over all pairs of points (the Theil-Sen estimator), so one outlier cannot change it.
func (t trend) slope(from, to int) float64 {
	var slopes []float64
	for i := from; i < to; i++ {
		for j := i + 1; j < to; j++ {
			slopes = append(slopes, (t.values[j]-t.values[i])/(t.rates[j]-t.rates[i]))
		}
	}
	return quantile.Median(slopes)
}

// power returns the exponent by which the measurement depends on the rate. It returns 0 unless the dependence
// shows in all four parts of the range: the low, middle, high and very highest rates.
func (t trend) power() float64 {
	n := len(t.rates)
	if n < minRuns {
		return 0
	}
	// The parts overlap, so that each has enough points.
	half := (n + 1) / 2
	slopes := []float64{t.slope(0, half), t.slope((n-half)/2, (n+half)/2), t.slope(n-half, n), t.slope(n-settledRuns-1, n)}
	if slices.Min(slopes) < minPower && slices.Max(slopes) > -minPower {
		return 0
	}
	return t.slope(0, n)
}

// isMoving reports whether the number travels at the game's own rate.
func (c channel) isMoving(ownHz float64) bool {
	own := slices.IndexFunc(c.paths, func(p path) bool { return p.hz == ownHz })
	if c.isText || own < 0 {
		return false
	}
	p := c.paths[own]
	return c.isVisible(p) && p.usualSpeed > 0 && p.width() >= minMovesAcross*p.usualMove
}

func (c channel) speedTrend() trend {
	return trendOf(c.paths, func(p path) float64 { return p.usualSpeed })
}

// speedFault is a way in which code can ignore the step.
type speedFault struct {
	// power returns the exponent by which the channel depends on the rate, or 0 if the channel does not have this fault.
	power func(channel) float64
	// The fault is reported only if more than minShare of the moving numbers have it. This excuses objects that
	// a collision pushes away: they also slow down as the step shrinks, but there are few of them.
	minShare     float64
	adverb, cure string
}

var speedFaults = []speedFault{
	{power: func(c channel) float64 { return max(c.speedTrend().power(), 0) }, adverb: "fast", cure: scaleByStep + "."},
	{power: func(c channel) float64 { return min(c.speedTrend().power(), 0) }, minShare: 0.5, adverb: "fast", cure: lookForCounts},
	{power: powerOfSlide, adverb: "far", cure: lookForCounts},
}

// powerOfSlide detects friction that is applied once per update, such as "speed *= 0.94". The object starts at
// the same speed at every rate, and stops after the same number of updates. So it slides half as far at twice
// the rate.
func powerOfSlide(c channel) float64 {
	const slack = 1 - minPower
	speeds := trendOf(c.paths, func(p path) float64 { return p.topSpeed })
	power := trendOf(c.paths, path.width).power()
	if len(speeds.rates) < len(c.paths) || math.Abs(speeds.slope(0, len(speeds.rates))) > minPower || math.Abs(power+1) > slack {
		return 0
	}
	return power
}

// followsFrames reports whether the number has the same value, frame by frame, in two runs. It compares the
// frames from time 0, when the simulated display takes over.
func (c channel) followsFrames(a, b run) bool {
	fromChange := func(r run) []float64 {
		first, _ := slices.BinarySearch(r.Times, 0)
		values := c.valuesIn(r)
		return values[min(first, len(values)):]
	}
	first, second := fromChange(a), fromChange(b)
	frames := min(len(first), len(second))
	isSame := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
	return frames > 0 && slices.EqualFunc(first[:frames], second[:frames], isSame)
}

// speedOf decides whether a page's speed changes with the update rate. own and slowed are both runs at the
// game's own rate. slowed is from playSlowed, and reveals a loop that has no accumulator.
func speedOf(channels []channel, ownHz float64, own, slowed run) Speed {
	moving := slices.DeleteFunc(slices.Clone(channels), func(c channel) bool { return !c.isMoving(ownHz) })
	if len(moving) == 0 {
		return Speed{Verdict: Unknown, Text: "Nothing moved, so it is not known whether the game's speed changes with the update rate. Give an input that gets past the menus and starts the game."}
	}
	tied := slices.DeleteFunc(slices.Clone(moving), func(c channel) bool { return !c.followsFrames(own, slowed) })
	if 2*len(tied) > len(moving) {
		return Speed{Verdict: Changes, Text: speedHeadline + "It runs one update in each frame, however long the frame takes, so its speed also depends on the display. Use a fixed-timestep loop with an accumulator."}
	}
	for _, fault := range speedFaults {
		faulty := slices.DeleteFunc(slices.Clone(moving), func(c channel) bool { return fault.power(c) == 0 })
		if float64(len(faulty)) <= fault.minShare*float64(len(moving)) {
			continue
		}
		ratio := math.Pow(2, fault.power(faulty[0]))
		text := fmt.Sprintf("At twice the rate, %s goes %s times as %s.", faulty[0].name, readable.Rounded(ratio, 1), fault.adverb)
		isClear := func(c channel) bool {
			return !slices.ContainsFunc(faulty, func(other channel) bool { return other.name == c.name })
		}
		if i := slices.IndexFunc(moving, isClear); i >= 0 {
			text += " No such change is seen in " + moving[i].name + "."
		}
		return Speed{Verdict: Changes, Text: speedHeadline + text + " " + fault.cure}
	}
	return Speed{Verdict: Same, Text: "The game runs at the same speed at every rate tried."}
}

const (
	scaleByStep   = "Write each speed in units per second, and multiply it by the step (delta time)"
	lookForCounts = "Look for friction or a timer that is applied once per update and ignores the step (delta time)."
)
