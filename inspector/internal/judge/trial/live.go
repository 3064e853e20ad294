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

// A running game cannot be replayed, so its speed is tested in place. The game is paused. It then runs a few
// updates with its own step, a few with a very short step (0.1 ms), and finally none.
//
// If the game multiplies its motion by the step, the short updates change almost nothing. If they change the
// picture or a watch as much as the normal updates do, the game moves by a fixed amount per update.

const (
	// Updates is how many updates are run with each step. It is enough for a sprite's animation to advance.
	Updates = 8
	// Rounds is how many times the test is repeated, so that one unusual moment cannot decide the result.
	Rounds = 3
	// Rest is how long the game is left with no updates, to find what changes by itself. An fps counter changes
	// once a second.
	Rest = 1100 * time.Millisecond

	// The next two thresholds apply to a ratio: the change from a short update, divided by the change from a normal one.
	//
	// From minAlikeRatio to its inverse, the two changes count as equal. A value that only flickers seldom lands
	// in that range.
	minAlikeRatio = 0.6
	// Below maxTinyRatio, the short updates changed almost nothing. The threshold is generous, because even a
	// tiny move of a small object changes many of its pixels.
	maxTinyRatio = 0.3
)

// Sight is a snapshot of a paused game: its picture and its watches.
type Sight struct {
	Tick    int64
	Picture *image.RGBA // It may be nil.
	Watches map[string]float64
}

// Round has the four snapshots of one test: at the start, after the normal updates, after the short updates, and
// after the rest.
type Round struct{ Start, Own, Short, Rest Sight }

// UnseenSpeed returns the Unknown verdict. why completes the sentence "It is not known ..., because".
func UnseenSpeed(why string) Speed {
	return Speed{Verdict: Unknown, Text: "It is not known whether the game's speed changes with the update rate, because " + why + "."}
}

// NothingMoved is the verdict for a game in which nothing moved during the test.
var NothingMoved = UnseenSpeed("nothing moved steadily in its picture or its watches. Try again while something moves")

// gauge measures how much the picture, or one watch, changed between two snapshots.
type gauge struct {
	name   string
	change func(before, after Sight) float64
}

// gaugesOf returns a gauge for the picture and for each watch. It ignores the watches and the parts of the
// picture that changed while no update ran, because real time drives those.
func gaugesOf(rounds []Round) []gauge {
	timed := map[image.Point]bool{}
	for _, r := range rounds {
		for cell := range cellChanges(r.Short.Picture, r.Rest.Picture) {
			// Ignore the eight neighbouring cells too. A text such as an fps counter can grow into them when it
			// next changes.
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

// cellSize is the size of a JPEG colour block, in pixels. A change in one block causes no compression noise in
// the others.
const cellSize = 16

// cellChanges returns the total pixel difference in each cell that changed.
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

// SpeedIn decides from the rounds whether the game's speed changes with the update rate.
func SpeedIn(rounds []Round) Speed {
	var scaled, counted []string
	for _, g := range gaugesOf(rounds) {
		inUpdate := func(before, after Sight) float64 {
			return g.change(before, after) / float64(max(after.Tick-before.Tick, 1))
		}
		var alike, tiny int
		for _, r := range rounds {
			// If the normal updates changed nothing, this ratio is NaN or infinite, and neither branch below counts it.
			share := inUpdate(r.Own, r.Short) / inUpdate(r.Start, r.Own)
			if share >= minAlikeRatio && share <= 1/minAlikeRatio {
				alike++
			} else if math.Abs(share) < maxTinyRatio {
				tiny++
			}
		}
		// A majority of rounds is enough to fail, because a bounce can spoil one round. Passing needs every round.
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
