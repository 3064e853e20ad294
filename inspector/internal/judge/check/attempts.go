package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Attempt is an input to try, and how long the game then plays before it is watched.
type Attempt struct {
	Script string
	Wait   time.Duration
}

const noInputWorks = "by itself, or after the keys and clicks that were tried; play it yourself with attach and check it there, or give it --input"

// findMotion plays the reference, and returns an Undecided error if nothing moves in it. If there is no script yet, it
// tries each attempt, and keeps the script and start time of the first one that makes the game move.
func (c *checker) findMotion(ctx context.Context) (*reference, error) {
	if c.script != nil {
		ref, err := c.playReference(ctx, nil)
		switch {
		case err != nil || ref.hasMotion():
			return ref, err
		case c.options.Script == nil:
			return ref, c.standsStill(ref.found, noInputWorks)
		}
		return ref, c.standsStill(ref.found, "with that input")
	}
	var liveliest *reference
	for _, a := range append([]Attempt{{Wait: AfterInput}}, c.options.Attempts...) {
		var err error
		if c.script, err = probe.ParseScript(a.Script); err != nil {
			return nil, err
		}
		c.start = cmp.Or(c.options.Start, c.script.End()+a.Wait)
		c.from = c.start
		c.until = c.start + c.duration
		ref, err := c.playReference(ctx, nil)
		if err != nil || ref.hasMotion() {
			c.tried = a.Script
			return ref, err
		}
		if liveliest == nil || len(ref.found.Series) > len(liveliest.found.Series) {
			liveliest = ref
		}
	}
	return liveliest, c.standsStill(liveliest.found, noInputWorks)
}

// standsStill marks the game as still, and returns an Undecided error with the likeliest reason.
func (c *checker) standsStill(found run, when string) error {
	c.isStill = true
	movesBy := func(until float64) bool {
		for i := range found.Series {
			if found.whole(i).Between(settling, until).Moves() {
				return true
			}
		}
		return false
	}
	switch {
	case len(c.unseen) > 0 && !movesBy(math.Inf(1)):
		return probe.Undecided{Reason: "nothing else was seen to move"}
	case movesBy(c.duration.Seconds()):
		return probe.Undecided{Reason: "all its motion is random or follows the real clock, so two runs cannot be compared"}
	case movesBy(math.Inf(1)):
		return probe.Undecided{Reason: fmt.Sprintf("things move too seldom to be judged in %v; give a longer --duration", c.duration)}
	case slices.Contains(found.Drawn, true) || c.options.PacesItself:
		return probe.Undecided{Reason: "nothing that it draws was seen to move " + when}
	}
	return probe.Undecided{Reason: "it draws nothing with canvas 2D, WebGL or styles " + when}
}
