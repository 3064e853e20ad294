package trial

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// This file finds a move that the player starts, such as a jump, and that shrinks as the update rate rises. The usual
// cause is a force that acts for one update, so its effect depends on the step. An outcome cannot show that: the move
// vanishes at the reference rate, and any larger move of the same object hides it.

const (
	// A move is a reaction if it starts within reactionTime seconds of a press. That is two steps at 20 Hz.
	reactionTime = 0.1
	// minReactionRates is the fewest rates at which a reaction must show, for a trend to be fitted.
	minReactionRates = 4
	// mostPresses bounds the work for a long script. A game's jump is among the first presses.
	mostPresses = 40
)

// pressTimes returns when keys and buttons go down, in seconds from the start of a run.
func pressTimes(plan probe.Plan) (times []float64) {
	for _, input := range plan.Script {
		if input.Action == probe.KeyDown || input.Action == probe.MouseDown {
			times = append(times, (input.At - plan.Start).Seconds())
		}
	}
	return times[:min(len(times), mostPresses)]
}

// reaction returns how far a number goes in one direction after a press, until it turns or stops. It is 0 if the number
// was going that way already, does not start soon, or only teleports.
func reaction(changes []change, press, direction float64) (distance float64) {
	// goesOn reports whether the change at an index is a move in the direction.
	goesOn := func(i int) bool { return changes[i].move > 0 && direction*(changes[i].value-changes[i-1].value) > 0 }
	start := slices.IndexFunc(changes, func(c change) bool { return c.time >= press })
	for start >= 0 && start < len(changes) && !goesOn(start) {
		start++
	}
	if start < 0 || start == len(changes) || changes[start].time > press+reactionTime {
		return 0
	}
	if goesOn(start-1) && changes[start].time-changes[start-1].time <= longestGap {
		return 0
	}
	end := start + 1
	for end < len(changes) && goesOn(end) && changes[end].time-changes[end-1].time <= longestGap {
		end++
	}
	if end-start < minMoves {
		return 0
	}
	return math.Abs(changes[end-1].value - changes[start-1].value)
}

// shrinkingReaction describes the first reaction that shrinks with the rate, or returns "". The runs are sorted by
// rate, and start with the game's own.
func shrinkingReaction(channels []channel, runs []run, presses []float64) string {
	for _, c := range channels {
		if c.isText {
			continue
		}
		var changes [][]change
		for _, r := range runs {
			changes = append(changes, changesIn(r.Times, c.valuesIn(r)))
		}
		for _, press := range presses {
			for _, direction := range []float64{-1, 1} {
				if power, shrinks := reactionPower(runs, changes, press, direction); shrinks {
					return fmt.Sprintf("The game's moves change with the update rate. After a press, %s goes %s times as far at twice the rate. "+
						"Look for a force that acts for only one update, as in a jump, and set the velocity directly instead.",
						c.name, readable.Rounded(math.Pow(2, power), 2))
				}
			}
		}
	}
	return ""
}

// reactionPower returns the exponent by which a reaction's distance depends on the rate. Only the rates up to the first
// at which the reaction is too small to see are fitted.
func reactionPower(runs []run, changes [][]change, press, direction float64) (power float64, shrinks bool) {
	var t trend
	for i, r := range runs {
		distance := reaction(changes[i], press, direction)
		if distance == 0 {
			break
		}
		t.rates = append(t.rates, math.Log(r.hz))
		t.values = append(t.values, math.Log(distance))
	}
	n := len(t.rates)
	if n < minReactionRates {
		return 0, false
	}
	// A break, such as a bullet through a wall, is large at the low rates and then level. So the high rates must shrink too.
	power = t.slope(0, n)
	return power, power < -minPower && t.slope(n-settledRuns, n) < -minPower
}
