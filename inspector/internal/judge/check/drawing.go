package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

const (
	// warmUp is the later start for an engine that clamps its delta time at first. Phaser, for example, does so for 120
	// frames.
	warmUp = 3 * time.Second
	// mostTries is how many times a run is played, if its lead-in does not reach the same scene as the reference. A
	// busy machine can cause that, but seldom twice in a row.
	mostTries = 3
)

// comparedRuns holds the reference, the runs on the other displays, and the result of comparing them.
type comparedRuns struct {
	reference *reference
	runs      []run
	displays  []Display // This includes the 60 Hz display.
	survey    survey
}

func (c *checker) judgeDrawing(ctx context.Context, r *Result, first *reference) error {
	ctx, stop := context.WithCancel(ctx)
	awaitStall := c.startStall(ctx, first)
	defer func(await func() (probe.Trace, error)) {
		stop()
		_, _ = await() // The stall run must end before the check returns.
	}(awaitStall)
	o, err := c.compareAll(ctx, first)
	if err != nil {
		return err
	}
	if o.reference != first {
		awaitStall = sync.OnceValues(func() (probe.Trace, error) { return c.playStall(ctx, o.reference) })
	}
	r.StartS = c.start.Seconds()
	r.DurationS = o.watchedSeconds()
	r.Displays = o.displays
	if r.Verdict, err = verdictOf(o.displays); err != nil {
		return err
	}
	var stall *Stall
	var found []findings.Finding
	runs := c.options.newGroup()
	runs.Go(func() (err error) {
		stall, err = c.judgeStall(o, awaitStall)
		return err
	})
	runs.Go(func() (err error) {
		found, err = c.diagnose(ctx, o)
		return err
	})
	if err := runs.Wait(); err != nil {
		return err
	}
	if err := c.whyNoPass(o, stall); err != nil && r.Verdict == Same {
		return err
	}
	r.Stall = stall
	r.Summary = summarise(r.Verdict, o.displays)
	r.Warnings = o.warnings(r.Verdict)
	r.Findings = found
	return nil
}

// compareAll plays every display. It plays them again from a later start if only slow displays are wrong, unless the
// user chose the start. If nothing is wrong, it goes on to the numbers that were not followed.
func (c *checker) compareAll(ctx context.Context, ref *reference) (comparedRuns, error) {
	o, err := c.playDisplays(ctx, ref)
	if err == nil && c.options.Start == 0 && c.start < warmUp && offOnlyWhenSlower(o.displays) {
		o, err = c.judgeWhenWarm(ctx)
	}
	if err != nil {
		return o, err
	}
	o.survey = o.reference.survey(o.furthestRun())
	if slices.ContainsFunc(o.displays, Display.isOff) {
		return o, nil
	}
	return c.followSuspects(ctx, o)
}

var errPartUnseen = probe.Undecided{Reason: "part of the game could not be judged, so it cannot pass; everything else keeps its speed"}

// whyNoPass returns the reason why a game cannot pass even though no fault was seen, or nil. A game does not pass while
// a part of it is not judged.
func (c *checker) whyNoPass(o comparedRuns, stall *Stall) error {
	if stall.breaksGame {
		return probe.Undecided{Reason: stall.Text}
	}
	if len(c.unseen) > 0 {
		return errPartUnseen
	}
	if r, ok := o.endsEarly(); ok {
		return probe.Undecided{Reason: fmt.Sprintf("at %g Hz it ends after %.1f s, sooner than at 60 Hz. Look for something that counts frames", r.rate, r.end())}
	}
	if !c.canShowFault() {
		return probe.Undecided{Reason: "rates so near 60 Hz cannot show a fault; add one such as 144 to --displays"}
	}
	return nil
}

// canShowFault reports whether any display is more than 10% from 60 Hz. Closer rates change a speed too little to
// measure reliably.
func (c *checker) canShowFault() bool {
	return ratioError(furthestRate(c.options.Displays)/probe.ReferenceRate) > ratioError(1+2*tolerance)
}

// judgeWhenWarm plays everything again, starting at warmUp. Some engines clamp their delta time at first, so they are
// too slow on a slow display only in their first seconds.
func (c *checker) judgeWhenWarm(ctx context.Context) (comparedRuns, error) {
	c.start = warmUp
	c.until = max(c.until, c.start+c.duration)
	ref, err := c.playReference(ctx, nil)
	if err != nil {
		return comparedRuns{}, err
	}
	if !ref.hasMotion() {
		return comparedRuns{}, probe.Undecided{Reason: fmt.Sprintf(
			"it is slower on a slow display in its first seconds, which may be its engine warming up, and stands still after %v", warmUp)}
	}
	return c.playDisplays(ctx, ref)
}

// keepNotes collects the Unseen and the Hints of a run that decides the verdict.
func (c *checker) keepNotes(trace probe.Trace) {
	c.unseen = withNew(c.unseen, trace.Unseen)
	c.hints = withNew(c.hints, trace.Hints)
}

func withNew(known, sentences []string) []string {
	for _, sentence := range sentences {
		if !slices.Contains(known, sentence) {
			known = append(known, sentence)
		}
	}
	return known
}

func (c *checker) playDisplays(ctx context.Context, ref *reference) (comparedRuns, error) {
	rates := slices.DeleteFunc(slices.Clone(c.options.Displays), func(rate float64) bool { return rate == probe.ReferenceRate })
	o := comparedRuns{reference: ref, runs: make([]run, len(rates))}
	failures := make([]error, len(rates))
	var hasFailed atomic.Bool
	runs := c.options.newGroup()
	for i, rate := range rates {
		runs.Go(func() error {
			// A game that hangs would otherwise be waited for on each display in turn.
			if !hasFailed.Load() {
				o.runs[i], failures[i] = c.playDisplay(ctx, ref, rate, 0)
				hasFailed.CompareAndSwap(false, failures[i] != nil)
			}
			return nil
		})
	}
	_ = runs.Wait() // The failure of the slowest display is reported, whichever run failed first.
	for i, played := range o.runs {
		c.keepNotes(played.Trace)
		if failures[i] != nil {
			return o, failures[i]
		}
	}
	others, err := c.judgeWithRetrials(ctx, ref, o.runs)
	if err != nil {
		return o, err
	}
	place := slices.Index(c.options.Displays, probe.ReferenceRate)
	o.displays = slices.Insert(slices.Clone(others), place, ref.display(others))
	return o, nil
}

// playDisplay plays one display, and records the reference's subjects. limit is a frame cap in fps, or 0 for none.
func (c *checker) playDisplay(ctx context.Context, ref *reference, rate, limit float64) (run, error) {
	duration := c.duration
	plan := probe.Plan{Refresh: rate, Cap: limit, Search: duration, Watch: max(duration, timeToSettle(rate)), Follow: ref.followed()}
	if rate == furthestRate(c.options.Displays) && limit == 0 {
		plan.SnapshotsAt = snapshotTimes(duration)
	}
	played := run{rate: rate, duration: duration.Seconds()}
	for range mostTries {
		var err error
		played.Trace, err = c.play(ctx, fmt.Sprintf("%g Hz", rate), plan)
		if undecided, ok := errors.AsType[probe.Undecided](err); ok {
			undecided.Reason = fmt.Sprintf("at %g Hz %s", rate, undecided.Reason)
			return played, undecided
		}
		if err != nil {
			return played, err
		}
		played = ref.withTrails(played)
		if !ref.isRepeatable() || ref.beginsAs(played) {
			break
		}
	}
	return played, nil
}
