package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// An accepted line must not fail the game, and must not hide another fault either. What is drawn cannot tell
// whose fault a wrong speed is. So the game is judged again with those lines evened out, and that verdict counts.

// mostEvenings allows for accepted lines that are reached only once others have been evened out.
const mostEvenings = 3

// judgeAccepting is judge for a game that may have accepted lines. Those are not among the result's Lines yet.
func (c *course) judgeAccepting(ctx context.Context) (judgedPlay, error) {
	asItIs, err := c.judge(ctx)
	last, aside := asItIs, asItIs.aside
	var evened int
	for round := 0; err == nil && round < mostEvenings && len(aside.Edits) > evened; round++ {
		evened = len(aside.Edits)
		again := *c
		again.patch = slices.Concat(c.patch, aside.Edits)
		last, err = again.judge(ctx)
		aside = aside.With(last.aside)
	}
	if err != nil {
		return asItIs, err
	}
	// A patch is made from the scripts as they are, and a film is of the game as it is.
	whole := asItIs
	whole.aside = aside
	whole.Result = last.Result
	whole.Played.Patch = c.patch
	if evened > 0 && last.Verdict == Same {
		whole.Displays = asItIs.Displays
	}
	whole.isEvened = evened > 0
	return whole, nil
}

// addAccepted shows the accepted lines after the others, and says how the verdict was reached.
func (r *Result) addAccepted(whole judgedPlay, accepts []lines.Accept) {
	aside := whole.aside
	r.Lines = append(slices.Clip(r.Lines), aside.Lines...)
	r.Warnings = append(r.Warnings, aside.Warnings...)
	r.UnusedAccepts = slices.DeleteFunc(slices.Clone(accepts), func(a lines.Accept) bool { return slices.Contains(aside.Used, a.Where) })
	if len(aside.Lines) == 0 {
		return
	}
	are, them := "One line is", "it"
	if len(aside.Lines) > 1 {
		are, them = fmt.Sprint(len(aside.Lines), " lines are"), "them"
	}
	switch {
	case r.Verdict == Same && whole.isEvened:
		r.Summary = fmt.Sprintf("%s accepted, so the game was judged again with %s cured. %s The figures are of the game as it is.", are, them, r.Summary)
	case whole.isEvened:
		r.Summary += fmt.Sprintf(" %s accepted besides, and these figures are with %s cured.", are, them)
	case r.Verdict == Same:
		r.Summary = fmt.Sprintf("%s accepted. %s", are, r.Summary)
	}
	if r.Verdict != Same && len(aside.Uneven) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"No cure is known for %s. So though that is accepted, what it causes cannot be told from another fault, and still counts.", readable.List(aside.Uneven)))
	}
}

// WarnOfUnusedAccepts tells of each entry that names no faulty line. With no verdict, lines may have been missed.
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

// LinesToChange leaves out those that are accepted.
func (r Result) LinesToChange() []lines.Line {
	return slices.DeleteFunc(slices.Clone(r.Lines), func(line lines.Line) bool { return line.Accepted != "" })
}
