package code

import (
	"regexp"
	"slices"
	"strings"
)

var (
	ifOpening   = regexp.MustCompile(`^if\s*\(`)
	earlyReturn = regexp.MustCompile(`^(return;?|\{return;?\})$`)
)

// ReplaceCap replaces a frame rate cap with a fixed-step accumulator. The site must be a Gate whose if statement is
// directly in its function's body.
func (s *Site) ReplaceCap() (Change, bool) {
	f, file := s.Function, s.Script.Served
	place := f.StatementAt(s.Whole.Start)
	if place < 0 || s.Script.IsMapped() || s.Place().IsMinified() {
		return Change{}, false
	}
	start := f.Statements[place]
	opening := ifOpening.FindString(file.Text[start:])
	test := Span{start, endOfBlock(file.Text, start+len(opening)) + 1}
	if opening == "" || !test.Has(s.Whole.Start) || test.End > len(file.Text) || hasElse(file.Text, f.statement(place)) {
		return Change{}, false
	}
	edits := s.Script.withCode(start, fixedStepCode).Source
	part := s.Script.partAt(start)
	var action strings.Builder
	for _, token := range tokensFrom(file.Text[:f.statement(place).End], test.End) {
		action.WriteString(token)
	}
	switch {
	case !earlyReturn.MatchString(action.String()):
		edits = append(edits, Edit{File: file, Span: test, New: strings.TrimSuffix(styleOf(file.Text[part.Start:part.End]).applyTo(fixedStepLoop, ""), " {")})
	case place+1 < len(f.Statements):
		rest := file.inLoop(Span{f.Statements[place+1], f.End}, fixedStepLoop, part)
		removal := Edit{File: file, Span: Span{start, rest[0].Start}}
		if line := file.lineAt(rest[0].Start); rest[0].Start == line.Start {
			removal.Start = file.lineAt(start).Start
		}
		edits = slices.Concat(edits, []Edit{removal}, rest)
	}
	return Change{Source: edits, Served: edits}, len(edits) > 1
}

// hasElse reports whether an if statement has an else. Such a statement cannot be replaced by a loop.
func hasElse(text string, statement Span) bool {
	var depth int
	for _, token := range tokensFrom(text[:statement.End], statement.Start) {
		depth += depthChange(token)
		if depth == 0 && token == "else" {
			return true
		}
	}
	return false
}
