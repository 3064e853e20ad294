package check

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// addState gives the result its lines and its outcomes. With either, the game does not pass, whatever it was seen to draw.
func (r *Result) addState(state watched) lines.Report {
	r.Warnings = append(r.Warnings, state.warnings...)
	if state.analysis == nil {
		return lines.Report{}
	}
	isSpeedWrong := slices.ContainsFunc(r.Displays, Display.isOff)
	if len(state.suspects) == 0 && isSpeedWrong {
		state.suspects = state.untested // Nothing else can explain that speed.
	} else if len(state.untested) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"Frames are counted at %s. Whether that matters is not known, as no two runs of the game show just the same.", state.untested[0].Where()))
	}
	report := state.analysis.Report(state.suspects, isSpeedWrong)
	r.Lines = report.Lines
	r.Loop = report.Loop
	r.Outcomes, r.smallErrors = report.Outcomes(state.runs, state.hasHarmless)
	r.Warnings = append(r.Warnings, r.smallErrors...)
	if len(r.Lines) == 0 && len(r.Outcomes) == 0 {
		return report
	}
	cause := r.describeCause()
	if r.Verdict == Partly || r.Verdict == Differs {
		r.Summary = cause + " " + r.Summary
		return report
	}
	r.Summary = cause
	r.Verdict = Differs
	keepsSpeed := func(d Display) bool {
		return d.Refresh == probe.ReferenceRate || slices.ContainsFunc(d.Groups, Group.KeepsSpeed)
	}
	if r.Loop == nil && len(r.Displays) > 0 && !slices.ContainsFunc(r.Displays, func(d Display) bool { return !keepsSpeed(d) }) {
		r.Verdict = Partly
	}
	r.Findings = slices.Insert(r.Findings, 0, r.findingOfState(state.analysis.OtherRate()))
	return report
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
	return "No faulty line was found, but the same play has another outcome on another display."
}

func (r *Result) findingOfState(rate float64) findings.Finding {
	f := findings.Finding{ID: findings.FrameDependent, RefreshHz: rate}
	if len(r.Lines) == 0 {
		f.Evidence = r.Outcomes[0].Text
		f.Cause = "What happens depends on the length of a frame."
		f.Advice = "Update in fixed steps from an accumulator."
		return f
	}
	f.Evidence = fmt.Sprintf("At %s:%d, %s.", r.Lines[0].File, r.Lines[0].Line, r.Lines[0].Text)
	f.Cause = "What it does in a frame is not in proportion to the frame's time."
	f.Advice = "Change the lines that are named, or update in fixed steps from an accumulator."
	return f
}
