package check

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// checker judges one stretch.
type checker struct {
	player   probe.Player
	options  Options
	progress *progress

	stretch
	script probe.Script
	patch  []code.Edit
	// tried is the script of the attempt that made the game move.
	tried string
	// reference is the 60 Hz run from the latest search for moving numbers.
	reference *reference
	// isStill is set if the game played to the end, but drew nothing whose speed can be measured.
	isStill bool
	// These collect Trace.Unseen and Trace.Hints from the runs that decide the verdict.
	unseen, hints []string
}

func (c *playCheck) checkerOf(s stretch) *checker {
	return &checker{player: c.player, options: c.options, progress: c.progress, stretch: s, script: c.script, patch: c.patch}
}

// played returns the part of the plan that is the same for all runs of the stretch.
func (c *checker) played() probe.Plan {
	// The recorded frame times stop a little before the displays diverge. An engine that smooths its delta time has
	// then forgotten the uneven recorded frames.
	recorded, _ := slices.BinarySearch(c.options.Refreshes, c.from-probe.Lead)
	return probe.Plan{Script: c.script, Refreshes: c.options.Refreshes[:recorded], Start: c.start, Watch: c.duration, Patch: c.patch}
}

// play plays one run, after adding the stretch's script, frame times, start and patch to the plan.
func (c *checker) play(ctx context.Context, doing string, plan probe.Plan) (probe.Trace, error) {
	c.progress.begin(doing)
	shared := c.played()
	plan.Script = afterStall(shared.Script, shared.Start, plan.Stall)
	plan.Refreshes = shared.Refreshes
	plan.Start = shared.Start
	plan.Patch = shared.Patch
	trace, err := c.player.Play(ctx, plan)
	if err == nil && trace.Untimed != nil {
		err = probe.Undecided{Reason: trace.Untimed.Error()}
	}
	return trace, err
}

// judgedStretch is what one stretch shows.
type judgedStretch struct {
	*checker
	// drawn is the result of comparing what the game draws. If doubt is set, it says why that comparison gave no
	// verdict.
	drawn Result
	doubt *probe.Undecided
	state judgedState
}

// judge compares what the game draws and, in parallel, watches its variables.
func (c *checker) judge(ctx context.Context) (judgedStretch, error) {
	j := judgedStretch{checker: c, drawn: newResult()}
	if c.skipsDrawing {
		state, err := c.startWatching(ctx, func() *reference { return &reference{} })()
		j.state = state.judged(false, c.options.Accepts)
		return j, err
	}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var first *reference
	var finding sync.WaitGroup
	finding.Add(1)
	awaitState := func() (watched, error) { return watched{}, nil }
	if c.options.WatchesState && c.canShowFault() {
		awaitState = c.startWatching(watching, func() *reference {
			finding.Wait()
			return first
		})
	}
	first, err := c.findMotion(ctx)
	finding.Done()
	if err != nil && !c.isStill {
		stopWatching() // A game that does not play has no state to judge.
	}
	j.drawn.StartS = c.start.Seconds()
	j.drawn.DurationS = c.duration.Seconds()
	if err == nil {
		err = c.judgeDrawing(ctx, &j.drawn, first)
	}
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		j.doubt = &undecided
		j.drawn.Verdict = Unknown
	} else if err != nil {
		stopWatching()
		_, _ = awaitState() // The state's runs must end before the check returns.
		return j, err
	}
	state, err := awaitState()
	if watching.Err() != nil {
		return j, ctx.Err()
	}
	if err != nil {
		return j, err
	}
	areLinesWatched := state.analysis != nil && len(state.warnings) == 0
	if c.hasInputInWatch() && j.mayBeInputTiming(areLinesWatched) && !state.judged(false, c.options.Accepts).isFaulty() {
		if err := j.judgeWithoutLaterInput(ctx); err != nil {
			return j, err
		}
	}
	j.state = state.judged(slices.ContainsFunc(j.drawn.Displays, Display.isOff), c.options.Accepts)
	return j, c.findLeap(ctx, &j.drawn, first, state)
}

func (j judgedStretch) isDrawnWrong() bool {
	return j.drawn.Verdict == Partly || j.drawn.Verdict == Differs
}

func (j judgedStretch) isFaulty() bool { return j.isDrawnWrong() || j.state.isFaulty() }

// rank orders the stretches: the one with the highest rank decides the verdict on what is drawn. A stretch in which
// nothing moves, such as a menu, ranks below every stretch whose motion was compared.
func (j judgedStretch) rank() int {
	switch {
	case j.isDrawnWrong():
		return 4
	case j.doubt != nil && !j.isStill:
		return 3
	case j.drawn.Verdict == Same:
		return 2
	case j.isStill:
		return 1
	}
	return 0
}

// asStretch returns the stretch's entry for Result.Stretches. A stretch whose drawing was skipped normally passes if it
// has no faulty line. But if a speed was wrong elsewhere in the play, such a stretch is Unknown.
func (j judgedStretch) asStretch(isSpeedWrong bool) Stretch {
	s := Stretch{StartS: j.from.Seconds(), DurationS: (j.until - j.from).Seconds(), Verdict: j.drawn.Verdict}
	switch {
	case j.state.report.Loop != nil:
		s.Verdict = Differs
	case j.state.isFaulty() && !j.isDrawnWrong():
		s.Verdict = Partly
	case j.skipsDrawing && j.state.activity != nil && !isSpeedWrong:
		s.Verdict = Same
	case j.skipsDrawing:
		s.Verdict = Unknown
	}
	return s
}
