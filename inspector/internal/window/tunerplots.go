package window

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// This file has the tuner's pictures.

const heatMapRowHeight = 22

// drawRange draws a cell for each rate. The rates that work are tinted, and the recommended rate is solid.
func (t *tunerPanel) drawRange() {
	all := t.result.Candidates
	// In a narrow tab, wrap the cells onto several rows, so that each has room for its number.
	lines := math.Ceil(float64(len(all)) * (ui.Small.Width("000") + ui.Tight) / max(ui.Room().Width, 1))
	perLine := int(math.Ceil(float64(len(all)) / lines))
	width := ui.Room().Width / float64(perLine)
	var row ui.Rect
	for i, c := range all {
		if i%perLine == 0 {
			row = ui.Reserve(ui.ControlHeight)
		}
		cell := row.CutLeft(width).Inset(1, 0)
		fill, ink := ui.Well(), ui.Muted
		if choice := t.result.Choice; choice != nil && choice.RateHz == c.RateHz {
			fill, ink = ui.Accent, ui.Card
		} else if c.Works {
			fill, ink = ui.Accent.Fade(0.22), ui.Ink
		}
		ui.Fill(cell, fill, ui.Tight)
		rate := fmt.Sprintf("%.6g", c.RateHz)
		if ui.Small.Width(rate) <= cell.Width {
			ui.Small.WriteIn(cell, ui.Center, rate, ink)
		}
		ui.HintOver(cell, rate+" Hz: "+c.Verdict())
	}
}

// drawTrial plots how the game's outcomes, such as a jump's height, changed with the update rate.
func (t *tunerPanel) drawTrial(tried *trial.Trial) {
	ui.Space(ui.Gap)
	ui.Strong.Paragraph(fmt.Sprintf("Tried on the game, whose own rate is %.6g Hz", tried.OwnHz), ui.Ink)
	for i, outcome := range tried.Outcomes {
		ui.Body.Paragraph(outcome.Text, ui.Ink)
		t.surface.Draw(fmt.Sprint("##outcome", i), ui.Room().Width, diagrams.OutcomeHeight, func(c *loopcore.Canvas, _ widgets.Pointer) {
			diagrams.Outcome(c, outcome, tried.Tolerance)
		})
	}
	if tried.HasOutcomesCompared() && len(tried.Outcomes) == 0 {
		ui.Body.Paragraph(trial.NoOutcome, ui.Ink)
	}
	for _, note := range tried.Notes {
		ui.Small.Paragraph(note, ui.Muted)
	}
	if tried.Input != "" {
		ui.Small.Paragraph("The input was: "+tried.Input, ui.Muted)
	}
}

// drawJudder draws the heat map of judder. If every cell would show 0, it writes a sentence instead.
func (t *tunerPanel) drawJudder() {
	candidates := slices.DeleteFunc(slices.Clone(t.result.EveryBlend), func(c tune.Candidate) bool { return c.Blend != t.blend })
	const leastShown = 0.05 // The map has one decimal.
	if slices.ContainsFunc(candidates, func(c tune.Candidate) bool { return c.JudderMS >= leastShown }) {
		t.drawHeatMap(candidates)
	} else {
		ui.Small.Paragraph("With blend "+string(t.blend)+", no rate judders in the model.", ui.Muted)
	}
	for i, blend := range t.result.Options.Blends {
		chip := ui.Button{Label: "blend " + string(blend), Hint: "Show the judder with this blend", Kind: ui.Chip, On: blend == t.blend, Beside: i > 0}
		if chip.Draw() {
			t.blend = blend
		}
	}
}

func (t *tunerPanel) drawHeatMap(candidates []tune.Candidate) {
	heat := chart.HeatMap{
		Title: "Judder with blend " + string(t.blend) + ", ms", Across: "step, Hz", Down: "display, Hz",
		Value: func(column, row int) float64 { return candidates[column].Displays[row].JudderMS },
	}
	if choice := t.result.Choice; choice != nil && choice.Patch["blend"] == string(t.blend) {
		heat.Chosen = choice.RateHz
	}
	for _, c := range candidates {
		heat.Columns = append(heat.Columns, c.RateHz)
	}
	for _, cell := range candidates[0].Displays {
		heat.Rows = append(heat.Rows, cell.Refresh)
	}
	height := float64(len(heat.Rows))*heatMapRowHeight + 2*ui.Body.LineHeight() + ui.Tight
	t.surface.Draw("##heat", ui.Room().Width, height, func(c *loopcore.Canvas, p widgets.Pointer) {
		column, row, ok := heat.Draw(c, p.X, p.Y)
		if !ok || !p.Hovered {
			return
		}
		cell := candidates[column].Displays[row]
		widgets.Tooltip(fmt.Sprintf("%g Hz steps with the %s loop: judder %.2f ms, latency %.1f ms, %.1f%% of a core.\nClick to try it.",
			heat.Columns[column], candidates[column].Loop, cell.JudderMS, cell.LatencyMS, cell.CPUPercent))
		if p.Clicked {
			t.notices.Report(t.tuner.Try(candidates[column], cell.Refresh))
		}
	})
	ui.Spot("heat map")
}
