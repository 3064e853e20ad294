package check

import (
	"context"
	"errors"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// A suspect line is reported only if a player could notice it. To find out, an experiment plays the game at 60 Hz with
// the line's effect made 20 times as strong. The line is kept if anything on the screen then changes. A line whose
// value is itself drawn needs no experiment.

// mostExperiments limits the runs, so that finding lines makes a check less than 50% slower.
const mostExperiments = 4

// experimentsFor returns the suspects to exaggerate in each run. Frame counters get runs first, because they are the
// suspects that are most often harmless. If there are too many suspects to try one by one, they share a run, and are
// all kept if the screen changes.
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
	// Every experiment changed the screen, so perhaps this game never draws the same twice. A run with nothing
	// exaggerated shows whether that is so.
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
	// The list of followed series decides which elements the probe reads, so it must be the same as in the reference.
	r, err := w.play(ctx, probe.ReferenceRate, state, w.plain().followed())
	if _, isBroken := errors.AsType[probe.Undecided](err); isBroken {
		return true, nil
	}
	return err == nil && analysis.IsChangedIn(r.Trace), err
}
