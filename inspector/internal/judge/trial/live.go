package trial

import (
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// A running game cannot be played twice, so its speed is tested where it stands. It is
// paused, and given a few updates with its own step, a few with the shortest step, and none.
// If it scales its motion by the step, the short updates change almost nothing.

const (
	// Updates is how many are given. A sprite's animation has moved on by then.
	Updates = 8
	// Rounds are so many that one odd moment does not decide.
	Rounds = 3
	// Rest is how long no update is given. A text with the frame rate changes once a second.
	Rest = 1100 * time.Millisecond

	// The short updates' change is a share of the others'. From leastAlike, the two are alike, as they seldom are in a number that only flickers.
	leastAlike = 0.6
	// Small things change a picture by far more than in proportion to their move, so mostTiny is no small share.
	mostTiny = 0.3
)

// Sight is what can be seen of a paused game.
type Sight struct {
	Tick    int64
	Picture *image.RGBA // It may be nil.
	Watches map[string]float64
}

// Round is four sights of a game: at the start, after updates with its own step, after as many short ones, and after none.
type Round struct{ Start, Own, Short, Rest Sight }

// UnseenSpeed is for a game that cannot be tested, for a reason.
func UnseenSpeed(why string) Speed {
	return Speed{Verdict: Unknown, Text: "It is not known whether the game's speed changes with the update rate, because " + why + "."}
}

// NothingMoved is the speed of a game that stood still.
var NothingMoved = UnseenSpeed("nothing moved steadily in its picture or its watches. Try again while something moves")

// gauge is one thing in a sight that updates can change.
type gauge struct {
	name   string
	change func(before, after Sight) float64
}

// gaugesOf leaves out what changes with no update, and so follows the clock.
func gaugesOf(rounds []Round) []gauge {
	timed := map[image.Point]bool{}
	for _, r := range rounds {
		for cell := range cellChanges(r.Short.Picture, r.Rest.Picture) {
			// A text that has changed there may reach into the next cells when it changes again.
			for near := range 9 {
				timed[cell.Add(image.Pt(near%3-1, near/3-1))] = true
			}
		}
	}
	gauges := []gauge{{name: "its picture", change: func(before, after Sight) (sum float64) {
		for cell, change := range cellChanges(before.Picture, after.Picture) {
			if !timed[cell] {
				sum += change
			}
		}
		return sum
	}}}
	for _, name := range slices.Sorted(maps.Keys(rounds[0].Start.Watches)) {
		change := func(before, after Sight) float64 { return after.Watches[name] - before.Watches[name] }
		if !slices.ContainsFunc(rounds, func(r Round) bool { return change(r.Short, r.Rest) != 0 }) {
			gauges = append(gauges, gauge{name: fmt.Sprintf("the watch %q", name), change: change})
		}
	}
	return gauges
}

// cellSize is that of a JPEG's blocks of colour, so a change in one cell leaves the others as they were.
const cellSize = 16

// cellChanges has the sum of the differences in each cell that has any.
func cellChanges(before, after *image.RGBA) map[image.Point]float64 {
	changes := map[image.Point]float64{}
	if before == nil || after == nil || before.Rect != after.Rect {
		return changes
	}
	const bytesInPixel = 4
	for i, level := range after.Pix {
		if level != before.Pix[i] {
			cell := image.Pt(i%after.Stride/bytesInPixel, i/after.Stride).Div(cellSize)
			changes[cell] += math.Abs(float64(level) - float64(before.Pix[i]))
		}
	}
	return changes
}

// SpeedIn judges the rounds.
func SpeedIn(rounds []Round) Speed {
	var scaled, counted []string
	for _, g := range gaugesOf(rounds) {
		inUpdate := func(before, after Sight) float64 {
			return g.change(before, after) / float64(max(after.Tick-before.Tick, 1))
		}
		var alike, tiny int
		for _, r := range rounds {
			// With no change in the own updates this is not a number, or is infinite, and so counts for neither.
			share := inUpdate(r.Own, r.Short) / inUpdate(r.Start, r.Own)
			if share >= leastAlike && share <= 1/leastAlike {
				alike++
			} else if math.Abs(share) < mostTiny {
				tiny++
			}
		}
		// One round may have a bounce in it. But a game passes only on all of them.
		if 2*alike > len(rounds) {
			counted = append(counted, g.name)
		} else if tiny == len(rounds) {
			scaled = append(scaled, g.name)
		}
	}
	const mostNamed = 3
	switch {
	case len(counted) > 0:
		return Speed{Verdict: Changes, Text: fmt.Sprintf("%sAn update with a step of only %g ms changes %s about as much as a normal update does. %s. In Ebitengine, the step is 1 / float64(ebiten.TPS()).",
			speedHeadline, 1000.0/HighestHz, readable.List(counted[:min(len(counted), mostNamed)]), scaleByStep)}
	case len(scaled) > 0:
		return Speed{Verdict: Same, Text: fmt.Sprintf("The game runs at the same speed at another update rate, judging by %s.", readable.List(scaled[:min(len(scaled), mostNamed)]))}
	}
	return NothingMoved
}
