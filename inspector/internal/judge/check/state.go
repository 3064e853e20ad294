package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

const (
	// leastStateWatch has ten changes of display in each direction, and several rounds of a meter that counts for a second.
	leastStateWatch = 3500 * time.Millisecond
	// longestStateWatch bounds the memory. Of a longer play, only the end is watched.
	longestStateWatch = 25 * time.Second
	// A run has gone another way if over this share of its drawn numbers differ. A few may follow a clock that is not ours.
	mostChangedShare = 0.1
	// leastStateRatio is how far from 60 Hz a display must be, for amounts on it to tell one power of the frame time from the next.
	leastStateRatio = 1.5
)

// watcher plays the runs in which a page's state is watched. It works beside the checker's own runs, and shares nothing with them that changes.
type watcher struct {
	player   probe.Player
	displays []float64
	plan     probe.Plan
	// reference is the run with no hooks. It has no subjects if nothing was seen to move.
	reference *reference
}

// watched is what a watcher found.
type watched struct {
	// analysis is nil if the state could not be watched.
	analysis *lines.Analysis
	suspects []*lines.Suspect
	// untested has the counters that may or may not matter, in a game of which no two runs show the same.
	untested []*lines.Suspect
	// hasHarmless is set if a suspect was found not to matter.
	hasHarmless bool
	runs        []lines.Run
	warnings    []string
}

// startWatching returns a function that waits for the result.
func (c *checker) startWatching(ctx context.Context, ref *reference) func() (watched, error) {
	watch := max(c.options.Duration, leastStateWatch-c.start)
	w := watcher{player: c.player, displays: c.options.Displays, reference: ref}
	w.plan = probe.Plan{
		Script: c.script, Start: c.start, Watch: watch, Follow: []probe.SeriesID{}, Patch: c.patch,
		State: &probe.StatePlan{From: min(max(c.start+watch-longestStateWatch, 0), c.start)},
	}
	var result watched
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = w.watch(ctx)
	}()
	return func() (watched, error) {
		<-done
		return result, err
	}
}

func (w *watcher) watch(ctx context.Context) (watched, error) {
	result, err := w.analyse(ctx)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok && undecided.InputMissed && w.plan.State.From < w.plan.Start {
		// A menu that is tied to frames is not where the script expects it, so the displays part only after the input.
		w.plan.State = &probe.StatePlan{From: w.plan.Start}
		result, err = w.analyse(ctx)
	}
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return watched{warnings: []string{"Its state could not be watched, so it is judged only by what it draws: " + undecided.Reason + "."}}, nil
	}
	return result, err
}

func (w *watcher) analyse(ctx context.Context) (result watched, err error) {
	reference, err := w.playReference(ctx)
	if err != nil {
		return result, err
	}
	other, err := w.play(ctx, w.otherRate(), *w.plan.State, nil)
	if err != nil {
		return result, err
	}
	alternating, err := w.play(ctx, probe.ReferenceRate, probe.StatePlan{From: w.plan.State.From, Alternates: true}, nil)
	if err != nil {
		return result, err
	}
	result = watched{analysis: lines.Analyse(reference, other, alternating.State), warnings: reference.State.Unwatched, runs: []lines.Run{reference, other}}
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

// otherRate is the display whose figures the lines are told with.
func (w *watcher) otherRate() float64 {
	furthest := furthestRate(w.displays)
	if slices.Contains(w.displays, commonFastRate) || wrongness(furthest/probe.ReferenceRate) < wrongness(leastStateRatio) {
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
	trace, err := w.player.Play(ctx, plan)
	if err == nil && len(trace.State.Frames) < probe.BlockFrames {
		err = probe.Undecided{Reason: "it ends too soon"}
	}
	return lines.Run{Rate: rate, Trace: trace}, err
}

// playReference also proves that watching does not change the game.
func (w *watcher) playReference(ctx context.Context) (r lines.Run, err error) {
	for range mostTries {
		r, err = w.play(ctx, probe.ReferenceRate, *w.plan.State, w.reference.followed())
		if err != nil || w.reference.isDrawnAgainBy(r.Trace) {
			return r, err
		}
	}
	return r, probe.Undecided{Reason: "it draws something else when its scripts have our hooks in them"}
}

// isDrawnAgainBy compares the subjects that repeat with the same series in another run at 60 Hz.
func (ref *reference) isDrawnAgainBy(trace probe.Trace) bool {
	var compared, changed float64
	for i, s := range trace.Series {
		if ref.subjects[i].nature == unrepeatable {
			continue
		}
		compared++
		for row := ref.changeRow(); row < min(len(trace.Times), len(ref.Times)); row++ {
			// A search has no value for a series until that has moved.
			if known := ref.Series[i].Values[row]; !math.IsNaN(known) && known != s.Values[row] {
				changed++
				break
			}
		}
	}
	return changed <= mostChangedShare*compared
}

// withOtherDisplays leaves out a display on which the play does not reach its end.
func (w *watcher) withOtherDisplays(ctx context.Context, runs []lines.Run) ([]lines.Run, error) {
	for _, rate := range w.displays {
		if slices.ContainsFunc(runs, func(r lines.Run) bool { return r.Rate == rate }) {
			continue
		}
		r, err := w.play(ctx, rate, *w.plan.State, nil)
		if _, isUndecided := errors.AsType[probe.Undecided](err); isUndecided {
			continue
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	return runs, nil
}
