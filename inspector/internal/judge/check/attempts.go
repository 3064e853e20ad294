package check

import (
	"cmp"
	"context"
	"errors"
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

// findMotion settles the script and the start, and plays the reference.
func (c *checker) findMotion(ctx context.Context, r *Result) (*reference, error) {
	if c.options.Script != nil {
		c.script = c.options.Script
		c.start = cmp.Or(c.options.Start, c.script.End()+AfterInput)
		ref, err := c.playReference(ctx, nil)
		if err == nil && !ref.hasMotion() {
			err = c.standsStill(ref.found, "with that input")
		}
		return ref, err
	}
	var liveliest *reference
	var liveliestScript probe.Script
	var liveliestStart time.Duration
	for _, a := range append([]Attempt{{Wait: AfterInput}}, c.options.Attempts...) {
		var err error
		if c.script, err = probe.ParseScript(a.Script); err != nil {
			return nil, err
		}
		c.start = cmp.Or(c.options.Start, c.script.End()+a.Wait)
		c.done = 0
		ref, err := c.playReference(ctx, nil)
		if undecided, ok := errors.AsType[probe.Undecided](err); ok && undecided.InputMissed {
			continue
		}
		if err != nil || ref.hasMotion() {
			r.TriedInput = a.Script
			return ref, err
		}
		if liveliest == nil || len(ref.found.Series)+len(ref.Texts) > len(liveliest.found.Series)+len(liveliest.Texts) {
			liveliest = ref
			liveliestScript = c.script
			liveliestStart = c.start
		}
	}
	// Its state may still change, so the play that showed most is kept.
	c.reference = liveliest
	c.script = liveliestScript
	c.start = liveliestStart
	return liveliest, c.standsStill(liveliest.found,
		"by itself, or after the usual keys and clicks; give it --input, which for a page can be a recording of your own play, from attach --record")
}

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
	case movesBy(c.options.Duration.Seconds()):
		return probe.Undecided{Reason: "all that moves does so by chance or in real time, so two runs cannot be compared"}
	case movesBy(math.Inf(1)):
		return probe.Undecided{Reason: fmt.Sprintf("things move too seldom to be judged in %v; give a longer --duration", c.options.Duration)}
	case slices.Contains(found.Drawn, true) || c.options.PacesItself:
		return probe.Undecided{Reason: "nothing that it draws was seen to move " + when}
	}
	return probe.Undecided{Reason: "it draws nothing with canvas 2D, WebGL or styles " + when}
}
