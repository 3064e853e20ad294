package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

const (
	// leastStateRuns counts the runs that watching the state always needs: 60 Hz, another refresh rate, and a run that
	// alternates between 60 and 240 Hz.
	leastStateRuns = 3
	// The hooks have changed the game if more than this fraction of its drawn numbers differ. A few may differ anyway,
	// because they follow a clock that we do not control.
	mostChangedShare = 0.1
	// leastStateRatio is the smallest ratio between a refresh rate and 60 Hz that can show whether an amount is
	// multiplied by delta time once, twice or not at all.
	leastStateRatio = 1.5
)

// watcher plays the runs in which a page's variables are watched. It runs in parallel with the checker, so the two
// share no data that changes.
type watcher struct {
	player   probe.Player
	progress *progress
	displays []float64
	plan     probe.Plan
	// plain waits for the reference run, which has no hooks. That run has no subjects if nothing moved.
	plain func() *reference
}

// watched is what a watcher found.
type watched struct {
	// analysis is nil if the state could not be watched.
	analysis *lines.Analysis
	suspects []*lines.Suspect
	// untested has the frame counters whose effect could not be tested, because the game never draws the same twice.
	untested []*lines.Suspect
	// hasHarmless is set if a suspect was found not to matter.
	hasHarmless bool
	runs        []lines.Run
	warnings    []string
	// activity records which code ran at 60 Hz. isCompared has the code that also ran in both other runs.
	activity   *probe.Activity
	isCompared map[probe.PartID]bool
}

// startWatching starts the watcher's runs in the background, and returns a function that waits for the result.
func (c *checker) startWatching(ctx context.Context, plain func() *reference) func() (watched, error) {
	w := watcher{player: c.player, progress: c.progress, displays: c.options.Displays, plain: plain, plan: c.played()}
	w.plan.Watch = c.until - c.start
	w.plan.Follow = []probe.SeriesID{}
	w.plan.State = &probe.StatePlan{From: c.from}
	return inBackground(func() (watched, error) { return w.watch(ctx) })
}

func (w *watcher) watch(ctx context.Context) (watched, error) {
	result, err := w.analyse(ctx)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok && undecided.InputMissed && w.plan.State.From < w.plan.Start {
		// A click missed, perhaps because a menu is tied to frames and was elsewhere on the other display. Try again,
		// staying at 60 Hz until the scene starts.
		w.plan.State = &probe.StatePlan{From: w.plan.Start}
		result, err = w.analyse(ctx)
	}
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return watched{warnings: []string{"Its variables could not be watched, so it is judged only by what it draws: " + undecided.Reason + "."}}, nil
	}
	return result, err
}

func (w *watcher) analyse(ctx context.Context) (result watched, err error) {
	var reference, other, alternating lines.Run
	var failures [leastStateRuns]error
	var runs sync.WaitGroup
	runs.Go(func() { reference, failures[0] = w.playReference(ctx) })
	runs.Go(func() { other, failures[1] = w.play(ctx, w.otherRate(), *w.plan.State, nil) })
	runs.Go(func() {
		alternating, failures[2] = w.play(ctx, probe.ReferenceRate, probe.StatePlan{From: w.plan.State.From, Alternates: true}, nil)
	})
	runs.Wait()
	if err := cmp.Or(failures[:]...); err != nil {
		return result, err
	}
	result = watched{analysis: lines.Analyse(reference, other, alternating.State), warnings: reference.State.Unwatched, runs: []lines.Run{reference, other}}
	result.activity = reference.Activity
	result.isCompared = w.runningInBoth(other.Activity, alternating.Activity)
	result.suspects = result.analysis.Suspects()
	if err := w.dropHarmless(ctx, &result); err != nil {
		return result, err
	}
	if result.analysis.WantsOtherDisplays(result.suspects) {
		result.runs, err = w.withOtherDisplays(ctx, result.runs)
	}
	slices.SortFunc(result.runs, func(a, b lines.Run) int { return cmp.Compare(a.Rate, b.Rate) })
	return result, err
}

func (w *watcher) runningInBoth(a, b *probe.Activity) map[probe.PartID]bool {
	until := w.plan.Start + w.plan.Watch + probe.Slot
	isInFirst, isInBoth := map[probe.PartID]bool{}, map[probe.PartID]bool{}
	for _, id := range newlyRunning(a, w.plan.State.From, until, nil) {
		isInFirst[id] = true
	}
	for _, id := range newlyRunning(b, w.plan.State.From, until, nil) {
		if isInFirst[id] {
			isInBoth[id] = true
		}
	}
	return isInBoth
}

// otherRate returns the refresh rate at which the lines are compared with 60 Hz. It is 144 Hz if the user's displays
// include that, or are all too close to 60 Hz. Otherwise it is the one furthest from 60 Hz.
func (w *watcher) otherRate() float64 {
	furthest := furthestRate(w.displays)
	if slices.Contains(w.displays, commonFastRate) || ratioError(furthest/probe.ReferenceRate) < ratioError(leastStateRatio) {
		return commonFastRate
	}
	return furthest
}

func (w *watcher) play(ctx context.Context, rate float64, state probe.StatePlan, follow []probe.SeriesID) (lines.Run, error) {
	plan := w.plan
	plan.Refresh = rate
	plan.HasNoLeadIn = state.From == 0
	plan.State = &state
	plan.Follow = append(plan.Follow, follow...)
	w.progress.begin("its lines")
	trace, err := w.player.Play(ctx, plan)
	if err == nil && len(trace.State.Frames) < probe.BlockFrames {
		err = probe.Undecided{Reason: "it ends too soon"}
	}
	return lines.Run{Rate: rate, Trace: trace}, err
}

// playReference plays the 60 Hz run with hooks. It fails if the game then draws something different than without hooks,
// because the watched state could not be trusted.
func (w *watcher) playReference(ctx context.Context) (r lines.Run, err error) {
	for range mostTries {
		r, err = w.play(ctx, probe.ReferenceRate, *w.plan.State, w.plain().followed())
		if err != nil || w.plain().isDrawnAgainBy(r.Trace) {
			return r, err
		}
	}
	return r, probe.Undecided{Reason: "it draws something different when its scripts are instrumented"}
}

// isDrawnAgainBy reports whether another 60 Hz run draws nearly all the repeatable subjects exactly as the reference
// does.
func (ref *reference) isDrawnAgainBy(trace probe.Trace) bool {
	var compared, changed float64
	for i, s := range trace.Series {
		if ref.subjects[i].seriesKind == unrepeatable {
			continue
		}
		compared++
		for row := ref.changeRow(); row < min(len(trace.Times), len(ref.Times)); row++ {
			// A search records NaN until a series first moves, so those rows are skipped.
			if known := ref.Series[i].Values[row]; !math.IsNaN(known) && known != s.Values[row] {
				changed++
				break
			}
		}
	}
	return changed <= mostChangedShare*compared
}

// withOtherDisplays plays the remaining displays, and appends their runs. It skips a display on which the game does not
// play to the end.
func (w *watcher) withOtherDisplays(ctx context.Context, runs []lines.Run) ([]lines.Run, error) {
	others := make([]lines.Run, len(w.displays))
	var playing errgroup.Group
	for i, rate := range w.displays {
		if slices.ContainsFunc(runs, func(r lines.Run) bool { return r.Rate == rate }) {
			continue
		}
		playing.Go(func() error {
			r, err := w.play(ctx, rate, *w.plan.State, nil)
			if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
				return nil
			}
			others[i] = r
			return err
		})
	}
	err := playing.Wait()
	return append(runs, slices.DeleteFunc(others, func(r lines.Run) bool { return r.State == nil })...), err
}
