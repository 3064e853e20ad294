package check

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// findLeap adds the leap finding if the game makes up too much time after a stall. Where it can, it names the line that
// computes the unclamped delta time. If only text changes in the game, no stall has been played yet, so findLeap plays
// one.
func (c *checker) findLeap(ctx context.Context, r *Result, first *reference, state watched) error {
	mayLeapInText := r.Stall == nil && first != nil && len(first.Texts) > 0
	leaps := r.Stall != nil && r.Stall.madeUp > harmfulLeap
	var stalled probe.Trace
	if state.analysis != nil && (leaps || mayLeapInText) {
		var err error
		stalled, err = c.play(ctx, "a stall", probe.Plan{
			Refresh: probe.ReferenceRate, Stall: stallLength, Watch: probe.Lead, Follow: []probe.SeriesID{}, State: &probe.StatePlan{From: c.start - probe.Lead},
		})
		if _, isUndecided := errors.AsType[probe.Undecided](err); err != nil && !isUndecided {
			return err
		}
	}
	if mayLeapInText {
		r.Stall, _ = c.reference.leapInText(stalled)
	}
	if r.Stall == nil {
		return nil
	}
	leap, ok := r.Stall.finding()
	if !ok {
		return nil
	}
	if place, ok := state.analysis.FindUnclampedDelta(stalled.State, harmfulLeap); ok {
		leap.Advice += fmt.Sprintf(" The frame's time is measured at %s:%d.", place.File.Path, place.Line)
	}
	r.Findings = append(r.Findings, leap)
	return nil
}

// leapInText looks for a number on the screen that jumps ahead after a stall, such as money that is earned per second.
func (ref *reference) leapInText(stalled probe.Trace) (*Stall, bool) {
	for _, text := range stalled.Texts {
		usual := ref.TextOf(text.Key)
		if !lines.IsRunning(usual) {
			continue
		}
		before, wasShown := text.At(stalled.ChangedAt)
		after, _ := text.At(stalled.ChangedAt + stallLength.Seconds() + smallLeap/2)
		if seconds, ok := timeToRun(usual, ref.ChangedAt, after); wasShown && ok && seconds > harmfulLeap {
			stall := stallResult(Leaps, "the number in %q leaps from %g to %g.", text.Label, before, after)
			stall.Text += " " + leapCure
			stall.madeUp = min(seconds, stallLength.Seconds())
			return stall, true
		}
	}
	return nil, false
}

// timeToRun returns how many seconds a number in a text takes to reach goal, starting at time from. ok is false if the
// number changes direction or gets there in only a few changes. It is also false for a clock, which should keep running
// during a stall.
func timeToRun(text probe.Text, from, goal float64) (seconds float64, ok bool) {
	start, _ := text.At(from)
	last := start
	var changes int
	for i := range min(len(text.Times), len(text.Values)) {
		if text.Times[i] <= from {
			continue
		}
		if (text.Values[i]-last)*(goal-start) <= 0 {
			return 0, false
		}
		last = text.Values[i]
		changes++
		if (last-goal)*(goal-start) >= 0 {
			seconds = text.Times[i] - from
			pace := math.Abs(last-start) / seconds
			// A clock that shows whole seconds can be almost 1 s off, which is 20% of the stall.
			isClock := math.Abs(pace-1) < 0.25 || alike(pace, 1000)
			return seconds, changes >= leastChanges && !isClock
		}
	}
	return 0, false
}
