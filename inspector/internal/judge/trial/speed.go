package trial

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// A step that is too coarse changes a figure at the coarse rates, and less and less at the
// fine ones. Code that ignores the step keeps on changing it, as a power of the rate.

const (
	// leastPower is over halfway from no change to being in proportion to the rate.
	leastPower = 0.6
	// smoothMoves is how many of its moves a path must be wide. What trembles in place is narrower.
	smoothMoves = 5
)

const speedHeadline = "The game's speed changes with the update rate. "

// trend is a figure at each rate at which it is known, as logarithms.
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

// slope is the median over all pairs of points, which one odd run does not move.
func (t trend) slope(from, to int) float64 {
	var slopes []float64
	for i := from; i < to; i++ {
		for j := i + 1; j < to; j++ {
			slopes = append(slopes, (t.values[j]-t.values[i])/(t.rates[j]-t.rates[i]))
		}
	}
	return quantile.Median(slopes)
}

// power returns 0 unless the figure follows the rate among the coarse rates, the middle ones, the fine ones and the very finest.
func (t trend) power() float64 {
	n := len(t.rates)
	if n < leastRuns {
		return 0
	}
	// The parts overlap, so that each has enough points.
	half := (n + 1) / 2
	slopes := []float64{t.slope(0, half), t.slope((n-half)/2, (n+half)/2), t.slope(n-half, n), t.slope(n-settledRuns-1, n)}
	if slices.Min(slopes) < leastPower && slices.Max(slopes) > -leastPower {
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
	return c.isVisible(p) && p.usualSpeed > 0 && p.width() >= smoothMoves*p.usualMove
}

func (c channel) speedTrend() trend {
	return trendOf(c.paths, func(p path) float64 { return p.usualSpeed })
}

// speedFault is a way in which code can ignore the step.
type speedFault struct {
	// power is how the channel's figure follows the rate, or 0 if it does not have the fault.
	power func(channel) float64
	// leastShare is of the moving numbers. What a collision throws also slows down as the step shrinks, but only a few things are thrown.
	leastShare   float64
	adverb, cure string
}

var speedFaults = []speedFault{
	{power: func(c channel) float64 { return max(c.speedTrend().power(), 0) }, adverb: "fast", cure: scaleByStep + "."},
	{power: func(c channel) float64 { return min(c.speedTrend().power(), 0) }, leastShare: 0.5, adverb: "fast", cure: lookForCounts},
	{power: powerOfSlide, adverb: "far", cure: lookForCounts},
}

// powerOfSlide is for a thing that sets off as fast at any rate, and stops in as many updates. It then goes half as far at twice the rate.
func powerOfSlide(c channel) float64 {
	const slack = 1 - leastPower
	speeds := trendOf(c.paths, func(p path) float64 { return p.topSpeed })
	power := trendOf(c.paths, path.width).power()
	if len(speeds.rates) < len(c.paths) || math.Abs(speeds.slope(0, len(speeds.rates))) > leastPower || math.Abs(power+1) > slack {
		return 0
	}
	return power
}

// followsFrames reports whether the number has the same value in each frame of two runs, from their change of display on.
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

// speedOf takes two runs with the game's own step. The second is on a slower display, and has its input as much later.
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
		if float64(len(faulty)) <= fault.leastShare*float64(len(moving)) {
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
