package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// These limits keep the list of lines to change to about one screen. The JSON output has every line.
const (
	mostDiagnostics = 5
	mostShortLines  = 5
	// mostShortCode is the most characters of code in a one-line entry. It leaves room for the file name and line
	// number.
	mostShortCode = 60
)

// print prints one game's result. JSON is printed on a single line, so that a program can read each result as it
// arrives.
func (f *checkFlags) print(r summary.Check, afterAnother bool) error {
	if f.printer.json {
		data, err := json.Marshal(r)
		if err == nil {
			_, err = f.cmd.OutOrStdout().Write(jsonLine(data))
		}
		return err
	}
	var s sheet
	if afterAnother {
		s.row()
	}
	if r.IsAssignment() {
		s.stages(r)
	} else {
		s.checked(r, f.patch == "" && !f.isProgram)
	}
	return s.flush(f.cmd)
}

var styleOfVerdict = map[check.Verdict]style{check.Same: passStyle, check.Partly: faultStyle, check.Differs: faultStyle, check.Unknown: doubtStyle}

func (s *sheet) checked(r summary.Check, offersPatch bool) {
	verdict := string(r.Verdict)
	if r.Verdict == check.Same && r.Covered != nil && r.Covered.MayMissPlay {
		verdict += ", but play may not have been reached"
	}
	s.styled(styleOfVerdict[r.Verdict], func() { s.row(r.Title() + ": " + verdict) })
	s.paragraph("", r.Summary)
	s.linesToChange(r)
	s.outcomes(r.Outcomes)
	if len(r.LinesToChange()) > 0 && offersPatch {
		s.row()
		s.row("To get the changes as a tested diff, check this game with --patch FILE.")
	}
	s.displays(r.Table())
	if r.Verdict == check.Unknown {
		if r.Covered != nil {
			s.row()
		}
		s.warnings(r.Warnings)
		s.coverage(r.Result)
		return
	}
	// Leave out the frame-dependent finding if lines or outcomes were printed above. They describe the same fault in
	// more detail.
	others := slices.DeleteFunc(slices.Clone(r.Findings), func(f findings.Finding) bool {
		return f.ID == findings.FrameDependent && len(r.LinesToChange())+len(r.Outcomes) > 0
	})
	s.row()
	if len(others) > 0 || len(r.Findings) == 0 {
		s.findings(others)
	}
	if len(others) > 0 {
		s.row()
	}
	if r.Stall != nil && !findings.Has(r.Findings, findings.Leap) {
		s.paragraph("", r.Stall.Text)
	}
	s.warnings(r.Warnings)
	s.coverage(r.Result)
}

func (s *sheet) coverage(r check.Result) {
	if r.Covered == nil {
		return
	}
	s.paragraph("", r.Covered.Text)
	if r.Covered.MayMissPlay && r.Verdict == check.Same {
		s.paragraph("", "To judge your own play, run attach, play, and press Check every display. Or give --input a recording from attach --record.")
	}
	if r.Covered.Picture != "" {
		s.row("A picture of what was judged: " + r.Covered.Picture)
	}
	if r.TriedInput == "" {
		return
	}
	flags := "  --input " + shellWord(r.TriedInput)
	if r.TriedUntilS > 0 {
		flags += fmt.Sprintf(" --until %gs", r.TriedUntilS)
	}
	s.row("This play was found by trying keys and clicks. To repeat it, give:")
	s.row(flags)
}

func (s *sheet) linesToChange(r summary.Check) {
	fold := r.FoldLines(mostDiagnostics)
	for _, line := range fold.Unfolded {
		s.row()
		s.diagnostic(line)
	}
	if len(fold.Folded) == 0 {
		return
	}
	if r.Loop == nil {
		s.row()
	}
	s.row(fold.Title + ":")
	s.shortLines(fold.Folded)
}

// diagnostic prints a faulty line like a compiler error (file:line:column), so that an editor can jump to it. The text
// is not wrapped.
func (s *sheet) diagnostic(line lines.Line) {
	if line.Accepted != "" {
		line.Text = fmt.Sprintf("accepted (%s): %s", strings.TrimSuffix(line.Accepted, "."), line.Text)
		line.Replacement = ""
	}
	s.styled(boldStyle, func() { s.row(line.Where() + ": " + line.Text) })
	margin := fmt.Sprintf("%5d", line.Line)
	quote := func(code string) {
		for text := range strings.Lines(code) {
			s.row(margin + " |     " + strings.TrimRight(text, "\r\n"))
			margin = strings.Repeat(" ", len(margin))
		}
	}
	quote(line.Code)
	s.styled(addedStyle, func() { quote(line.Replacement) })
}

// shortLines prints the location and the code of the first few faulty lines, one row for each.
func (s *sheet) shortLines(all []lines.Line) {
	for _, line := range all[:min(len(all), mostShortLines)] {
		code := readable.Shortened(line.Code, mostShortCode)
		if line.Accepted != "" {
			code = "(accepted) " + code
		}
		s.row("  "+line.Where(), code)
	}
	if more := len(all) - mostShortLines; more > 0 {
		s.row(fmt.Sprintf("  and %d more; --json has them all", more))
	}
}

func (s *sheet) outcomes(outcomes []lines.Outcome) {
	if len(outcomes) > 0 {
		s.row()
	}
	for _, outcome := range outcomes {
		s.paragraph("", outcome.Text)
	}
}

func (s *sheet) displays(table check.Table) {
	if len(table.Rows) == 0 {
		return
	}
	s.row()
	s.row(table.Titles()...)
	for _, row := range table.Rows {
		s.row(row.Texts()...)
	}
}

func (s *sheet) warnings(warnings []string) {
	for _, warning := range warnings {
		s.paragraph("", "Warning: "+warning)
	}
}
