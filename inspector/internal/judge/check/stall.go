package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// stallLength is about what a glance at another tab takes.
	stallLength = 5 * time.Second
	// smallLeap, in seconds, is a little more than the usual limit on one frame's time, a quarter of a second.
	smallLeap = 0.3
	// leapingShare is how many of the series that tell must leap, for the game to be said to.
	leapingShare = 0.25
	// rushing is a speed well past any error of the fit.
	rushing = 1.2
)

// Outcome is what a game does after a stall.
type Outcome string

// The outcomes.
const (
	Resumes      Outcome = "resumes" // It goes on from where it was.
	Leaps        Outcome = "leaps"
	Behind       Outcome = "behind" // It has not caught up by the end of the watch.
	StallUnknown Outcome = "unknown"
)

// Stall is what came of one. Its JSON is a promise to users.
type Stall struct {
	Outcome Outcome `json:"outcome"`
	LeapS   float64 `json:"leap_s,omitempty"` // Things leapt by so many seconds of motion, if that is known.
	Text    string  `json:"text"`
}

func stallResult(outcome Outcome, format string, args ...any) *Stall {
	return &Stall{Outcome: outcome, Text: fmt.Sprintf("After a stall of %.0f s, ", stallLength.Seconds()) + fmt.Sprintf(format, args...)}
}

func (c *checker) tryStall(ctx context.Context, usualFPS float64) (*Stall, error) {
	plan := probe.Plan{Refresh: probe.ReferenceRate, Stall: stallLength, Watch: c.options.Duration, Follow: c.followed()}
	trace, err := c.play(ctx, "a stall", plan)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return stallResult(StallUnknown, "%s.", undecided.Reason), nil
	}
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(trace.Times, func(t float64) bool { return t > 0 })
	if first < 1 {
		return stallResult(StallUnknown, "the game could not be watched."), nil
	}
	for i := first; i < len(trace.Times); i++ {
		trace.Times[i] -= stallLength.Seconds()
	}
	// A game that merely stops drawing, as when it is lost, still meets its refreshes.
	metRefreshes := float64(len(trace.Times)-first) / c.options.Duration.Seconds()
	if fps := c.drawnRate(trace); metRefreshes < usualFPS/2 && trace.Times[len(trace.Times)-1] > c.options.Duration.Seconds()/2 {
		return stallResult(Behind, "the game never catches up: it draws %.0f frames a second, and not %.0f.", fps, usualFPS), nil
	}
	return c.judgeStall(trace, first), nil
}

// judgeStall takes a trace whose times leave the stall out. Its row first is the one after it.
func (c *checker) judgeStall(trace probe.Trace, first int) *Stall {
	var leaps, speeds []float64
	var resuming, leaping, jumping int
	for i, s := range trace.Series {
		reference, watched := c.subjects[i].reference, c.watched(trace, s)
		least, best, most, ok := motion.FitLeap(reference, watched, stallLength.Seconds())
		switch {
		case ok && best <= smallLeap && most <= 2*smallLeap:
			resuming++
		case ok && least > smallLeap:
			leaping++
			// A path that repeats fits a shorter leap too, so a length needs a reference that shows them all.
			if most-least <= smallLeap && reference.End() >= (stallLength+c.options.Duration).Seconds() {
				leaps = append(leaps, best)
			}
		case jumpsAt(s.Values, first):
			jumping++
		case ok:
			resuming++ // Its path repeats, but it made no jump.
		default:
			if warp, ok := motion.FitSpeed(reference, watched); ok && warp.Speed > rushing {
				speeds = append(speeds, warp.Speed)
			}
		}
	}
	told := float64(resuming + leaping + jumping + len(speeds))
	switch {
	case told == 0:
		return stallResult(StallUnknown, "what the game does cannot be told from what it draws.")
	case float64(len(speeds)) >= leapingShare*told:
		return stallResult(Behind, "the game runs at %.1f times its speed, and has not caught up %v later. Drop the time that is still owed.",
			motion.Median(speeds), c.options.Duration)
	case float64(leaping) >= leapingShare*told && len(leaps) > 0:
		leap := math.Round(motion.Median(leaps)*10) / 10
		result := stallResult(Leaps, "things leap ahead by %g s of their motion. To avoid that, limit one frame's time to about 0.1 s.", leap)
		result.LeapS = leap
		return result
	case float64(leaping+jumping) >= leapingShare*told && (leaping > 0 || resuming == 0):
		return stallResult(Leaps, "things leap to another place. If one frame's time has no limit yet, give it one of about 0.1 s.")
	}
	return stallResult(Resumes, "the game goes on from where it was: nothing leaps, and the time is never made up.")
}

// jumpsAt reports whether a series moves further into one row than it does in the smallLeap after it.
func jumpsAt(values []float64, row int) bool {
	var usual float64
	for i := row + 1; i < min(row+1+int(smallLeap*probe.ReferenceRate), len(values)); i++ {
		usual += math.Abs(values[i] - values[i-1])
	}
	return usual > 0 && math.Abs(values[row]-values[row-1]) > usual
}
