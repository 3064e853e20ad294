package check

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// judgedState is what was learned from watching the game's variables, in one stretch or in several.
type judgedState struct {
	report   lines.Report
	accepted lines.AcceptedLines
	outcomes []lines.Outcome
	// smallErrors describes the outcomes that differ too little to fail the check. Each is also in warnings.
	warnings, smallErrors []string
	// otherRate is the refresh rate that the messages about lines compare with 60 Hz.
	otherRate float64

	// These are nil if the state could not be watched.
	activity   *probe.Activity
	isCompared map[probe.PartID]bool
}

func (state watched) judged(isSpeedWrong bool, accepts []lines.Accept) judgedState {
	j := judgedState{warnings: state.warnings, activity: state.activity, isCompared: state.isCompared}
	if state.analysis == nil {
		return j
	}
	if len(state.suspects) == 0 && isSpeedWrong {
		state.suspects = state.untested // No other line explains the wrong speed.
	} else if len(state.untested) > 0 {
		j.warnings = append(j.warnings, fmt.Sprintf(
			"Frames are counted at %s. The effect could not be tested, because the game draws something different on each run.", state.untested[0].Where()))
	}
	j.otherRate = state.analysis.OtherRate()
	j.report, j.accepted = state.analysis.ReportAccepting(state.suspects, isSpeedWrong, accepts)
	j.outcomes, j.smallErrors = j.report.Outcomes(state.runs, state.hasHarmless)
	j.warnings = append(j.warnings, j.smallErrors...)
	return j
}

func (j judgedState) isFaulty() bool { return len(j.report.Lines)+len(j.outcomes) > 0 }

// with returns j plus the lines, outcomes and warnings that are new in a later stretch.
func (j judgedState) with(later judgedState) judgedState {
	j.report = j.report.With(later.report)
	j.accepted = j.accepted.With(later.accepted)
	for _, outcome := range later.outcomes {
		if !slices.ContainsFunc(j.outcomes, func(known lines.Outcome) bool { return known.Name == outcome.Name && known.What == outcome.What }) {
			j.outcomes = append(j.outcomes, outcome)
		}
	}
	j.warnings = withNew(j.warnings, later.warnings)
	j.smallErrors = withNew(j.smallErrors, later.smallErrors)
	j.otherRate = max(j.otherRate, later.otherRate)
	return j
}

// addState adds the faulty lines and the outcomes to the result. If there are any, the game fails, even if everything
// that it draws keeps its speed.
func (r *Result) addState(state judgedState) {
	r.Warnings = append(r.Warnings, state.warnings...)
	r.Lines = append(r.Lines, state.report.Lines...)
	r.Loop = state.report.Loop
	r.Outcomes = append(r.Outcomes, state.outcomes...)
	r.smallErrors = state.smallErrors
	if !state.isFaulty() {
		return
	}
	cause := r.describeCause()
	if r.Verdict == Partly || r.Verdict == Differs {
		r.explainByLines(cause, state.otherRate)
		return
	}
	r.Summary = cause
	r.Verdict = Differs
	keepsSpeed := func(d Display) bool {
		return d.Refresh == probe.ReferenceRate || slices.ContainsFunc(d.Groups, Group.KeepsSpeed)
	}
	if r.Loop == nil && len(r.Displays) > 0 && !slices.ContainsFunc(r.Displays, func(d Display) bool { return !keepsSpeed(d) }) {
		r.Verdict = Partly
	}
	r.Findings = slices.Insert(r.Findings, 0, r.findingOfState(state.otherRate))
}

// explainByLines rewrites the summary of a game that has both a wrong drawn speed and a fault in its state. The lines
// are more precise than the drawn speed, so they lead the summary and replace any finding of unknown cause.
func (r *Result) explainByLines(cause string, rate float64) {
	hasNamedSpeed := slices.ContainsFunc(r.Displays, func(d Display) bool {
		return slices.ContainsFunc(d.offGroups(), func(g Group) bool { return g.Name != "" })
	})
	// An engine draws everything in one unnamed batch. A reader would think that the batch's speed applies to every
	// line, so the summary describes the first line instead.
	if len(r.Lines) > 1 && r.Loop == nil && !hasNamedSpeed {
		r.Summary = r.findingOfState(rate).Evidence
	}
	r.Summary = cause + " " + r.Summary
	unexplainedAt := slices.IndexFunc(r.Findings, func(f findings.Finding) bool { return f.Cause == unknownCause })
	if unexplainedAt >= 0 && len(r.Lines) > 0 {
		r.Findings[unexplainedAt] = r.findingOfState(rate)
	}
}

func (r *Result) describeCause() string {
	switch {
	case r.Loop != nil:
		return "The whole game depends on the frame rate."
	case len(r.Lines) == 1:
		return "One line depends on the frame rate."
	case len(r.Lines) > 1:
		return fmt.Sprintf("%d lines depend on the frame rate.", len(r.Lines))
	}
	return "No faulty line was found, but the same input gives different outcomes on different displays."
}

func (r *Result) findingOfState(rate float64) findings.Finding {
	f := findings.Finding{ID: findings.FrameDependent, RefreshHz: rate}
	if len(r.Lines) == 0 {
		f.Title = "The game has a different outcome at " + readable.Hertz(rate)
		f.Evidence = r.Outcomes[0].Text
		f.Cause = "What happens depends on the length of a frame."
		f.Advice = "Update in fixed steps from an accumulator."
		return f
	}
	f.Title = fmt.Sprintf("%s:%d depends on the frame rate", r.Lines[0].File, r.Lines[0].Line)
	if len(r.Lines) > 1 {
		f.Title = fmt.Sprintf("%d lines depend on the frame rate, the worst at %s:%d", len(r.Lines), r.Lines[0].File, r.Lines[0].Line)
	}
	f.Evidence = fmt.Sprintf("At %s:%d, %s.", r.Lines[0].File, r.Lines[0].Line, r.Lines[0].Text)
	f.Cause = "What it does in a frame is not in proportion to the frame's time."
	f.Advice = "Scale each such change by the frame's delta time. Or update in fixed steps from an accumulator."
	return f
}
