package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/presets"
)

// tuning is the result of a finished search, with the details needed to print it.
type tuning struct {
	tune.Result
	options *tune.Options
	// target is the game's likely language or engine, as "loopscope code" names it. It is empty if that is unknown.
	target string
}

// tuningJSON is the output of "tune --json". Users' scripts rely on its fields, so keep them compatible.
type tuningJSON struct {
	Assumed     bool             `json:"assumed"`
	ToMeasure   *tune.Remedy     `json:"to_measure,omitempty"`
	Game        *trial.Trial     `json:"game,omitempty"`
	Range       *tune.Range      `json:"range"`
	Choice      *tune.Choice     `json:"choice"`
	Obstacle    string           `json:"obstacle,omitempty"`
	Changes     []tune.Change    `json:"changes"`
	Recommended map[string]any   `json:"recommended"`
	Reason      string           `json:"reason"`
	Candidates  []tune.Candidate `json:"candidates"`
}

func (t tuning) print(p *printer) error {
	value := tuningJSON{
		Assumed: t.options.IsCostAssumed(), Game: t.options.Trial,
		Range: t.Range, Choice: t.Choice, Obstacle: t.Obstacle, Changes: t.Changes, Reason: t.Reason, Candidates: t.Candidates,
	}
	if value.Assumed {
		value.ToMeasure = &t.options.Remedy
	}
	var unavoidableFindings []string
	if t.Recommended != nil {
		value.Recommended = presets.Values(t.Recommended)
	} else {
		for _, c := range t.Candidates {
			unavoidableFindings = append(unavoidableFindings, c.Findings...)
		}
	}
	return errors.Join(p.emit(value, t.write), p.failOnError(unavoidableFindings))
}

const paragraphIndent = "  "

func (t tuning) write(s *sheet) {
	o := t.options
	if warning := o.SpeedWarning(); warning != "" {
		s.paragraph("", warning)
		s.row()
	}
	if o.IsCostAssumed() {
		t.writeRemedy(s)
	} else {
		t.writeAnswer(s)
	}
	if len(t.Changes) > 0 {
		s.row()
		s.row(tune.ChangesHeadline)
	}
	for _, change := range t.Changes {
		s.paragraph(paragraphIndent, change.Text)
	}
	if o.Trial != nil {
		s.trial(o.Trial)
	}
	if o.IsCostAssumed() {
		return // The update cost is unknown and was assumed to be 0, so the table would mislead.
	}
	s.row()
	header, rows := o.Table(t.Result)
	for _, row := range slices.Insert(rows, 0, header) {
		s.row(row...)
	}
	if t.Recommended == nil {
		return
	}
	s.row()
	if t.Choice == nil {
		s.row("Recommended: " + findings.Describe(t.Recommended))
		s.paragraph("", readable.Line(t.Reason))
		return
	}
	// The long table scrolls the answer off the screen, so it is repeated last.
	if t.Choice.Patch["step"] != t.Recommended["step"] {
		s.paragraph("", "For the least CPU time, --save writes "+findings.Describe(t.Recommended)+".")
	}
	s.row(fmt.Sprintf("The rate to ship is %.6g Hz. --save-choice writes it to a preset.", t.Choice.RateHz))
}

func (t tuning) writeRemedy(s *sheet) {
	remedy := t.options.Remedy
	s.row(tune.NoRateHeadline + ".")
	s.paragraph(paragraphIndent, remedy.Text)
	if remedy.Line != "" {
		s.row(paragraphIndent + paragraphIndent + remedy.Line)
	}
	if t.target != "" {
		s.paragraph(paragraphIndent, "If the game has no fixed step yet, this prints a loop to use instead: "+loopcode.Command(t.target, nil))
	}
	if limit := t.WhateverTheCost(); limit != "" {
		s.row()
		s.paragraph("", limit)
	}
}

// writeAnswer prints the rate to ship and the range of rates that work. If no rate works, it prints why.
func (t tuning) writeAnswer(s *sheet) {
	o := t.options
	if t.Choice == nil {
		s.paragraph("", t.Obstacle)
	} else {
		s.row(t.Choice.Headline())
	}
	if warning := o.OutcomeWarning(); warning != "" {
		s.paragraph(paragraphIndent, warning)
	}
	if t.Choice == nil {
		s.paragraph(paragraphIndent, o.Cost())
		return
	}
	s.paragraph(paragraphIndent, t.Choice.Reason+" "+o.Cost())
	if caution, _ := o.Caution(); caution != "" {
		s.paragraph(paragraphIndent, caution)
	}
	if !o.Server {
		s.codeOffer(t.target, o.Preset(t.Choice.Patch, "").Settings)
	}
	s.row()
	s.paragraph("", t.Range.Headline())
	s.paragraph(paragraphIndent, t.Range.Below.Reason)
	s.paragraph(paragraphIndent, t.Range.Above.Reason)
}

func (s *sheet) trial(t *trial.Trial) {
	s.row()
	s.row(fmt.Sprintf("Tried on the game, whose own rate is %.6g Hz:", t.OwnHz))
	for _, outcome := range t.Outcomes {
		s.paragraph(paragraphIndent, outcome.Text)
		s.row(paragraphIndent + paragraphIndent + sparkline(outcome.Points))
	}
	if t.HasOutcomesCompared() && len(t.Outcomes) == 0 {
		s.paragraph(paragraphIndent, trial.NoOutcome)
	}
	for _, note := range t.Notes {
		s.paragraph(paragraphIndent, note)
	}
	if t.Input != "" {
		s.row(paragraphIndent + "The input was: --input " + process.Quote(t.Input))
	}
}

// sparkline draws a bar for each rate. A bar's height shows how much the outcome differs at that rate.
func sparkline(points []trial.Point) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	largest := math.SmallestNonzeroFloat64
	for _, p := range points {
		largest = max(largest, math.Abs(p.Percent))
	}
	var line strings.Builder
	for _, p := range points {
		line.WriteRune(bars[int(math.Round(math.Abs(p.Percent)/largest*float64(len(bars)-1)))])
	}
	return fmt.Sprintf("%.6g Hz %s %.6g Hz (the highest bar is %.0f%% off)", points[0].Hz, line.String(), points[len(points)-1].Hz, largest)
}
