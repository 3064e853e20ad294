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
	// tried is the attempt that made the game move.
	tried string
	// reference is that of the latest search for what moves.
	reference *reference
	// isStill is set for a game that plays to the end, and draws nothing that can be given a speed.
	isStill bool
	// These are what the probe said of the runs that decide the verdict.
	unseen, hints []string
}

func (c *course) checkerOf(s stretch) *checker {
	return &checker{player: c.player, options: c.options, progress: c.progress, stretch: s, script: c.script, patch: c.patch}
}

// played has what all runs of the stretch share.
func (c *checker) played() probe.Plan {
	// A recording's frames end a little before the displays part, so that an engine's smoothing has forgotten them.
	recorded, _ := slices.BinarySearch(c.options.Refreshes, c.from-probe.Lead)
	return probe.Plan{Script: c.script, Refreshes: c.options.Refreshes[:recorded], Start: c.start, Watch: c.duration, Patch: c.patch}
}

// play fills in what all runs share.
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
	// drawn is the result by what is drawn. With a doubt, that gives no verdict.
	drawn Result
	doubt *probe.Undecided
	state judgedState
}

// judge compares what is drawn and the state side by side.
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
		_, _ = awaitState() // Its runs must not outlast the check.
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
		if err := j.judgeQuietly(ctx); err != nil {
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

// rank is highest for the stretch whose drawing decides the verdict. One in which nothing moves, as on a menu, decides nothing.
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

// told is the stretch as a result tells of it. Where a wrong speed has been seen, having no line clears no stretch.
func (j judgedStretch) told(isSpeedWrong bool) Stretch {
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
