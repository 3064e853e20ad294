package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// An accepted line must not fail the game, and must not hide another fault either. The drawn numbers do not show which
// line causes a wrong speed. So the game is judged again with the accepted lines temporarily fixed, and that second
// verdict is the one reported.

// mostAcceptRounds limits how often the game is judged again. Fixing one accepted line can let the game reach another,
// so one round is not always enough.
const mostAcceptRounds = 3

// judgeAccepting judges the play, and judges it again if any accepted line is faulty. The result's Lines do not include
// the accepted lines; addAccepted adds them.
func (c *playCheck) judgeAccepting(ctx context.Context) (judgedPlay, error) {
	unmodified, err := c.judge(ctx)
	last, accepted := unmodified, unmodified.accepted
	var fixedEdits int
	for round := 0; err == nil && round < mostAcceptRounds && len(accepted.Edits) > fixedEdits; round++ {
		fixedEdits = len(accepted.Edits)
		again := *c
		again.patch = slices.Concat(c.patch, accepted.Edits)
		last, err = again.judge(ctx)
		accepted = accepted.With(last.accepted)
	}
	if err != nil {
		return unmodified, err
	}
	// Patches and films must be made from the unmodified game, so only the Result is taken from the last round.
	whole := unmodified
	whole.accepted = accepted
	whole.Result = last.Result
	whole.Played.Patch = c.patch
	if fixedEdits > 0 && last.Verdict == Same {
		whole.Displays = unmodified.Displays
	}
	whole.hasAcceptedFixed = fixedEdits > 0
	return whole, nil
}

// addAccepted shows the accepted lines after the others, and says how the verdict was reached.
func (r *Result) addAccepted(whole judgedPlay, accepts []lines.Accept) {
	accepted := whole.accepted
	r.Lines = append(slices.Clip(r.Lines), accepted.Lines...)
	r.Warnings = append(r.Warnings, accepted.Warnings...)
	r.UnusedAccepts = slices.DeleteFunc(slices.Clone(accepts), func(a lines.Accept) bool { return slices.Contains(accepted.Used, a.Where) })
	if len(accepted.Lines) == 0 {
		return
	}
	are, them := "One line is", "it"
	if len(accepted.Lines) > 1 {
		are, them = fmt.Sprint(len(accepted.Lines), " lines are"), "them"
	}
	switch {
	case r.Verdict == Same && whole.hasAcceptedFixed:
		r.Summary = fmt.Sprintf("%s accepted, so the game was judged again with %s cured. %s The figures are for the unchanged game.", are, them, r.Summary)
	case whole.hasAcceptedFixed:
		r.Summary += fmt.Sprintf(" %s also accepted, and these figures are with %s cured.", are, them)
	case r.Verdict == Same:
		r.Summary = fmt.Sprintf("%s accepted. %s", are, r.Summary)
	}
	if r.Verdict != Same && len(accepted.Unfixable) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"No cure is known for %s. Accepted code with no cure still counts, because its effects cannot be separated from other faults.", readable.List(accepted.Unfixable)))
	}
}

// WarnOfUnusedAccepts adds a warning for each [[accept]] entry that matches no faulty line. It adds none if the verdict
// is Unknown, because the check may then have missed the line.
func (r *Result) WarnOfUnusedAccepts() {
	if r.Verdict == Unknown {
		return
	}
	for _, accept := range r.UnusedAccepts {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			`%s accepts "%.80s" in %s, but that matches no faulty line that was played. If the line has been cured, take the entry out. If not, copy its file and its code as they are printed.`,
			accept.Where, accept.Code, accept.Files[0]))
	}
}

// LinesToChange returns the faulty lines that are not accepted.
func (r Result) LinesToChange() []lines.Line {
	return slices.DeleteFunc(slices.Clone(r.Lines), func(line lines.Line) bool { return line.Accepted != "" })
}
