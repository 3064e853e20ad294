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
	// warmUp is more than the 120 frames in which Phaser, for one, clamps its dt.
	warmUp = 3 * time.Second
	// mostTries is how often a run is played, if it does not begin as the reference did.
	// A busy machine seldom spoils the same run twice.
	mostTries = 3
)

// comparedRuns is a reference, and each display as compared with it.
type comparedRuns struct {
	reference *reference
	runs      []run
	displays  []Display // The reference's is among them.
	survey    survey
}

func (c *checker) judgeDrawing(ctx context.Context, r *Result, first *reference) error {
	ctx, stop := context.WithCancel(ctx)
	awaitStall := c.startStall(ctx, first)
	defer func(await func() (probe.Trace, error)) {
		stop()
		_, _ = await() // That run must not outlast the check.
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

// compareAll plays every display, and plays again where that leaves a doubt which another look can settle.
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
	return c.lookCloser(ctx, o)
}

var errPartUnseen = probe.Undecided{Reason: "all else keeps its speed, but the game cannot pass while a part of it is not judged"}

// whyNoPass is for a game in which nothing was seen to be wrong. Judging nothing is no pass.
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

// canShowFault is false if every rate is within twice the tolerance of the reference's, which changes a speed too little to be sure of.
func (c *checker) canShowFault() bool {
	return wrongness(furthestRate(c.options.Displays)/probe.ReferenceRate) > wrongness(1+2*tolerance)
}

// judgeWhenWarm plays everything again from a later start. An engine that clamps
// its dt while it warms up is slow on a slow display only until then.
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

// keepNotes keeps what the probe says of a run that decides the verdict.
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
	_ = runs.Wait() // The slowest display's failure is told, and not the one that came first.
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

// playDisplay follows the reference's subjects on one display, behind a cap unless that is 0.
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
