package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

const (
	// stallLength is how long the game is frozen. It is about as long as a quick look at another browser tab.
	stallLength = 5 * time.Second
	// smallLeap, in seconds, is the largest leap that counts as resuming. Games often clamp delta time to 0.25 s, and
	// this is a little more.
	smallLeap = 0.3
	// leapingShare is the fraction of the measurable series that must leap, for the result to say that the game leaps.
	leapingShare = 0.25
	// leastCatchUpSpeed is the speed above which a thing counts as running fast to catch up. It is well above the error
	// of a fit.
	leastCatchUpSpeed = 1.2
	// harmfulLeap, in seconds, is the leap above which there is a finding. The longest common clamp on delta time is 1
	// s, and this is more.
	harmfulLeap = 1.5
	leapCure    = "To avoid that, limit one frame's time to about 0.1 s."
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

// Stall is what the game did after a simulated stall. Its JSON is a public format, and must stay compatible.
type Stall struct {
	Outcome Outcome `json:"outcome"`
	LeapS   float64 `json:"leap_s,omitempty"` // This is how many seconds of motion were skipped, if known.
	Text    string  `json:"text"`

	seen string // This is Text without the cure.
	// madeUp is how many seconds of the stall the game was seen to make up.
	madeUp float64
	// breaksGame is set if the game did not play to the end after the stall, for example because it crashed.
	breaksGame bool
}

// finding returns the leap finding. It applies only if the game makes up more than harmfulLeap of the stall, at once or
// by running fast. One thing that makes up the whole stall is enough. So is a number in a drawn text, unless the number
// is a clock.
func (s *Stall) finding() (findings.Finding, bool) {
	return findings.Finding{
		ID: findings.Leap, RefreshHz: probe.ReferenceRate,
		Title:    findings.TitleOf(findings.Leap),
		Evidence: s.seen,
		Cause:    "The game does not limit its delta time. A hidden tab, a breakpoint or a slow load then moves things on while the player cannot react.",
		Advice:   "Limit one frame's time to about 0.1 s, and drop the rest.",
	}, s.madeUp > harmfulLeap
}

func stallResult(outcome Outcome, format string, args ...any) *Stall {
	seen := fmt.Sprintf("After a stall of %.0f s, ", stallLength.Seconds()) + fmt.Sprintf(format, args...)
	return &Stall{Outcome: outcome, Text: seen, seen: seen}
}

func (c *checker) playStall(ctx context.Context, ref *reference) (probe.Trace, error) {
	return c.play(ctx, "a stall", probe.Plan{Refresh: probe.ReferenceRate, Stall: stallLength, Watch: c.duration, Follow: ref.followed()})
}

// startStall returns a function that waits for the stall run. For a page, the run starts now, in parallel with the
// displays. For a program, it is played when the function is first called.
func (c *checker) startStall(ctx context.Context, ref *reference) (await func() (probe.Trace, error)) {
	// Work on a copy, because judgeWhenWarm may change c.start during the run.
	asNow := *c
	work := func() (probe.Trace, error) {
		if ctx.Err() != nil {
			return probe.Trace{}, ctx.Err()
		}
		return asNow.playStall(ctx, ref)
	}
	if c.options.WatchesState {
		return inBackground(work)
	}
	return sync.OnceValues(work)
}

func (c *checker) judgeStall(o comparedRuns, await func() (probe.Trace, error)) (*Stall, error) {
	trace, err := await()
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		broken := stallResult(StallUnknown, "%s.", undecided.Reason)
		broken.breaksGame = true
		return broken, nil
	}
	if err != nil {
		return nil, err
	}
	c.keepNotes(trace)
	first := slices.IndexFunc(trace.Times, func(t float64) bool { return t > 0 })
	if first < 1 {
		return stallResult(StallUnknown, "the game could not be watched."), nil
	}
	for i := first; i < len(trace.Times); i++ {
		trace.Times[i] -= stallLength.Seconds()
	}
	stalled := run{Trace: trace, rate: probe.ReferenceRate, duration: o.reference.duration}
	// Count refreshes instead of drawn frames. A game that only stops drawing, as at game over, still keeps up with the
	// refreshes.
	metRefreshes := float64(len(trace.Times)-first) / stalled.duration
	if usualFPS := referenceIn(o.displays).FPS; metRefreshes < usualFPS/2 && stalled.end() > stalled.duration/2 {
		return stallResult(Behind, "the game never catches up: it draws %.0f frames a second, and not %.0f.", stalled.fps(), usualFPS), nil
	}
	stall := o.reference.tallyStall(stalled, first).result(o.reference)
	if inText, ok := o.reference.leapInText(trace); ok && stall.madeUp <= harmfulLeap {
		return inText, nil
	}
	return stall, nil
}

// stallTally counts what each subject did after the stall.
type stallTally struct {
	resuming, leaping, jumping int
	leaps                      []float64 // These are the leaps whose length is known, in seconds.
	leastLeaps                 []float64 // These are lower bounds, in seconds, for each subject that leapt or jumped.
	speeds                     []float64 // These are the speeds of the subjects that run fast to catch up.
	wholeLeapers               []int     // These subjects leapt by the whole length of the stall.
}

// tallyStall classifies what each subject did after the stall. The stall's length must already be subtracted from the
// run's times. first is the first row after the stall.
func (ref *reference) tallyStall(stalled run, first int) (t stallTally) {
	isWhole := func(leap float64) bool { return math.Abs(leap-stallLength.Seconds()) <= smallLeap }
	for i, s := range ref.subjects {
		if s.seriesKind != fittable || s.isTrail {
			continue
		}
		values, watched := stalled.Series[i].Values, stalled.watched(i)
		jumps := jumpsAt(values, first)
		var jumped float64 // This is the length of a forward jump, in seconds of the thing's usual motion.
		if move := values[first] - values[first-1]; jumps && s.pace > 0 && move*(values[first-1]-values[max(first-2, 0)]) > 0 {
			jumped = math.Abs(move) / s.pace
		}
		least, best, most, ok := motion.FitLeap(s.reference, watched, stallLength.Seconds())
		switch {
		case ok && best <= smallLeap && most <= 2*smallLeap:
			t.resuming++
		case ok && least > smallLeap:
			t.leaping++
			t.leastLeaps = append(t.leastLeaps, least)
			// A repeating path fits several leaps. The length is known only if one leap fits, and the reference is long
			// enough to have tested them all.
			if most-least <= smallLeap && s.reference.End() >= stallLength.Seconds()+stalled.duration {
				t.leaps = append(t.leaps, best)
			}
			if jumps && isWhole(most) {
				t.wholeLeapers = append(t.wholeLeapers, i)
			}
		case jumps:
			t.jumping++
			t.leastLeaps = append(t.leastLeaps, min(jumped, stallLength.Seconds()))
			if isWhole(jumped) {
				t.wholeLeapers = append(t.wholeLeapers, i)
			}
		case ok:
			t.resuming++ // Its path repeats, but it made no jump.
		default:
			if warp, ok := motion.FitSpeed(s.reference, watched); ok && warp.Speed > leastCatchUpSpeed {
				t.speeds = append(t.speeds, warp.Speed)
			}
		}
	}
	return t
}

func (t stallTally) result(ref *reference) (result *Stall) {
	cure := leapCure
	told := float64(t.resuming + t.leaping + t.jumping + len(t.speeds))
	switch {
	case told == 0:
		return stallResult(StallUnknown, "what the game does cannot be told from what it draws.")
	case float64(len(t.speeds)) >= leapingShare*told:
		speed := quantile.Median(t.speeds)
		result = stallResult(Behind, "the game runs at %.1f times its speed, and has not caught up %gs later.", speed, ref.duration)
		cure = "Drop the time that is still owed."
		result.madeUp = min((speed-1)*ref.duration, stallLength.Seconds())
	case float64(t.leaping) >= leapingShare*told && len(t.leaps) > 0:
		leap := math.Round(quantile.Median(t.leaps)*10) / 10
		result = stallResult(Leaps, "things leap ahead by %g s of their motion.", leap)
		result.LeapS = leap
		result.madeUp = leap
	case len(t.wholeLeapers) > 0:
		result = stallResult(Leaps, "%s leaps over all of it.", ref.commonestPlace(t.wholeLeapers).thing(true))
		result.madeUp = stallLength.Seconds()
	case float64(t.leaping+t.jumping) >= leapingShare*told && (t.leaping > 0 || t.resuming == 0):
		result = stallResult(Leaps, "things leap to another place.")
		cure = "If one frame's time has no limit yet, give it one of about 0.1 s."
		result.madeUp = quantile.Median(t.leastLeaps)
	default:
		return stallResult(Resumes, "the game goes on from where it was: nothing leaps, and the time is never made up.")
	}
	result.Text += " " + cure
	return result
}

// jumpsAt reports whether a series moves further in the one frame at row than in all of the next smallLeap seconds.
func jumpsAt(values []float64, row int) bool {
	var usual float64
	for i := row + 1; i < min(row+1+int(smallLeap*probe.ReferenceRate), len(values)); i++ {
		usual += math.Abs(values[i] - values[i-1])
	}
	return usual > 0 && math.Abs(values[row]-values[row-1]) > usual
}
