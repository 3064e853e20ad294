package check

import (
	"context"
	"errors"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// A line counts only if it matters. So it is exaggerated at 60 Hz, and is kept if what is shown then changes.

// mostExperiments keeps the time that naming lines adds to a check under a half.
const mostExperiments = 4

// experimentsFor gives counters their runs first, as they are what most often does no harm.
// Where there are too many suspects of a kind to try one by one, they are tried together.
func experimentsFor(suspects []*lines.Suspect) (groups [][]*lines.Suspect) {
	var counters, others []*lines.Suspect
	for _, s := range suspects {
		switch {
		case s.IsSeen:
		case s.IsCounter:
			counters = append(counters, s)
		default:
			others = append(others, s)
		}
	}
	add := func(kind []*lines.Suspect, room int) {
		if len(kind) <= room {
			groups = slices.AppendSeq(groups, slices.Chunk(kind, 1))
		} else {
			groups = append(groups, kind)
		}
	}
	add(counters, mostExperiments-min(len(others), 1))
	add(others, mostExperiments-len(groups))
	return groups
}

func (w *watcher) dropHarmless(ctx context.Context, result *watched) error {
	var counters []*lines.Suspect
	for _, group := range experimentsFor(result.suspects) {
		matters, err := w.changesScene(ctx, result.analysis, group)
		if err != nil {
			return err
		}
		group[0].IsSeen = matters && len(group) == 1
		if !matters {
			result.hasHarmless = true
			result.drop(group)
		} else if group[0].IsCounter {
			counters = append(counters, group...)
		}
	}
	if len(counters) == 0 || result.hasHarmless {
		return nil
	}
	// No run has yet been seen to repeat the reference, so each change may have come by itself.
	changesAnyway, err := w.changesScene(ctx, result.analysis, nil)
	if changesAnyway {
		result.drop(counters)
		result.untested = counters
	}
	return err
}

func (result *watched) drop(group []*lines.Suspect) {
	result.suspects = slices.DeleteFunc(result.suspects, func(s *lines.Suspect) bool { return slices.Contains(group, s) })
}

func (w *watcher) changesScene(ctx context.Context, analysis *lines.Analysis, exaggerated []*lines.Suspect) (bool, error) {
	state := probe.StatePlan{From: w.plan.State.From}
	for _, s := range exaggerated {
		state.Exaggerated = append(state.Exaggerated, s.Terms()...)
	}
	// Which elements the probe reads depends on what it follows, so that must be as in the reference.
	r, err := w.play(ctx, probe.ReferenceRate, state, w.plain().followed())
	if _, isBroken := errors.AsType[probe.Undecided](err); isBroken {
		return true, nil
	}
	return err == nil && analysis.IsChangedIn(r.Trace), err
}
