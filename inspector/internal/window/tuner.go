package window

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	limitsWidth      = 300
	heatMapRowHeight = 22
)

// tunerPanel offers the search for the best step, and shows the rates that work.
type tunerPanel struct {
	tuner    *session.Tuner
	run      *session.Run
	settings *session.Settings
	presets  *session.Presets
	notices  *session.Notices
	dialogs  *dialogs

	rows    numberRows
	result  *session.Tuning // This is the one that was last drawn.
	blend   loopcore.Blend  // The heat map shows this blend.
	surface widgets.Surface
}

// followResult starts the heat map of a new result at the blend of its choice.
func (t *tunerPanel) followResult() {
	result := t.tuner.Tuning()
	if result != nil && result != t.result {
		t.blend = result.Options.Blends[0]
		if result.Choice != nil {
			t.blend = loopcore.Blend(result.Choice.Patch["blend"])
		}
	}
	t.result = result
}

func (t *tunerPanel) draw(r ui.Rect) {
	t.followResult()
	ui.Scroll("tuner", r, func() {
		if t.result == nil {
			t.drawOffer()
			return
		}
		if t.tuner.IsOutOfDate() {
			ui.Heading.Paragraph("Out of date: the game or the limits have changed", ui.Notice)
			if (ui.Button{Label: "Search again", Hint: "Model the game as it is now", Kind: ui.Primary}).Draw() {
				t.tuner.Start()
				return
			}
		} else {
			t.drawChoice()
		}
		t.drawResult()
		if ui.Section("Limits", "", false) {
			t.drawLimits()
		}
		if ui.Section("Every rate", "", false) {
			header, rows := t.result.Options.Table(t.result.Result)
			widgets.Table("candidates", header, rows)
		}
	})
}

func (t *tunerPanel) drawOffer() {
	ui.Heading.Line("Which step should this game have?", ui.Ink)
	if t.tuner.IsMeasuring() {
		t.drawProgress("Reading the frames...", 0)
		return
	}
	if shareDone, isSearching := t.tuner.Progress(); isSearching {
		t.drawProgress("Modelling every rate, loop and blend...", shareDone)
		return
	}
	ui.Body.Paragraph("The search models every step from 20 to 480 Hz, with each loop and blend, on displays of 60, 59.94, 120 and 144 Hz, "+
		"or on a file's frames. It gives the rates that have no finding and meet your limits, and the one to ship.", ui.Muted)
	if (ui.Button{Label: "Search", Hint: "Model every choice, on all cores", Kind: ui.Primary}).Draw() {
		t.tuner.Start()
	}
	ui.Space(ui.Gap)
	t.drawLimits()
}

func (t *tunerPanel) drawProgress(activity string, shareDone float64) {
	ui.Body.Paragraph(activity, ui.Muted)
	ui.Progress(shareDone)
	if (ui.Button{Label: "Stop", Hint: "Cancel the search"}).Draw() {
		t.tuner.Stop()
	}
}

func (t *tunerPanel) drawLimits() {
	const rows = 4
	r := ui.Room()
	r.Width = min(r.Width, limitsWidth)
	// The spare row is for a refusal.
	r.Height = (rows + 1) * (ui.ControlHeight + ui.Tight)
	limits := &t.tuner.Limits
	ui.Panel("limits", r, func() {
		limits.UpdateCostMS = t.rows.draw(numberRow{title: "Cost of an update", unit: "ms", placeholder: "measured", most: 1000}, limits.UpdateCostMS)
		limits.MaxCPUPercent = t.rows.draw(numberRow{title: "CPU limit", unit: "%", placeholder: "50 %", most: 100}, limits.MaxCPUPercent)
		limits.MaxLatencyMS = t.rows.draw(numberRow{title: "Latency limit", unit: "ms", placeholder: "50 ms", most: 1e6}, limits.MaxLatencyMS)
		if ui.Checkbox("It is a server", "Leave displays out, and look at overruns of the tick", limits.Server) {
			limits.Server = !limits.Server
		}
	})
}

func (t *tunerPanel) drawChoice() {
	choice := t.result.Choice
	if choice == nil {
		ui.Heading.Paragraph("No rate works", ui.Fault)
		return
	}
	row := ui.Reserve(ui.ControlHeight + ui.Tight).Centered(ui.ControlHeight)
	if rightButton(&row, ui.Button{Label: "Save it", Hint: "Save it as a preset"}) {
		preset := t.result.Options.Preset(choice.Patch, choice.Reason)
		t.dialogs.askForName("Save the choice", "It goes in "+t.presets.Dir(), "tuned",
			func(name string, replace bool) error { return t.presets.Save(preset, name, replace) })
	}
	if t.run.Can().Settings.OK() && rightButton(&row, ui.Button{Label: "Use it", Hint: "Apply these settings", Kind: ui.Primary}) {
		t.notices.Report(t.settings.Edit(choice.Patch))
	}
	title := fmt.Sprintf("Ship %.6g Hz", choice.RateHz)
	ui.SlideTitle.WriteIn(row.CutLeft(ui.SlideTitle.Width(title)+ui.Pad), ui.Left, title, ui.Ink)
	if settings := findings.Describe(choice.Patch); ui.Body.Width(settings) <= row.Width {
		ui.Body.WriteIn(row, ui.Left, settings, ui.Muted)
	} else {
		ui.Body.Paragraph(settings, ui.Muted)
	}
}

// drawResult gives the range and the reason for the choice, or says what would make a rate work.
func (t *tunerPanel) drawResult() {
	r := t.result
	if r.Choice == nil {
		ui.Body.Paragraph(r.Obstacle, ui.Ink)
	} else {
		ui.Body.Paragraph(r.Range.Headline(), ui.Ink)
	}
	t.drawRange()
	if r.Choice != nil {
		ui.Body.Paragraph(r.Choice.Reason, ui.Ink)
		ui.Small.Paragraph(r.Range.Below.Reason+" "+r.Range.Above.Reason, ui.Muted)
		ui.Small.Paragraph(tune.StepCaution, ui.Notice)
	}
	ui.Small.Paragraph(t.result.Options.Cost(), ui.Muted)
	if len(r.Changes) > 0 {
		ui.Strong.Paragraph(tune.ChangesHeadline, ui.Ink)
	}
	for _, change := range r.Changes {
		ui.Body.Paragraph(change.Text, ui.Proved)
	}
	if !t.result.Options.Server {
		ui.Space(ui.Gap)
		t.drawHeatMap()
	}
}

// drawRange has a cell for each rate. Those that work are lit, and the choice is solid.
func (t *tunerPanel) drawRange() {
	all := t.result.Candidates
	// In a narrow tab they take several rows, so that each has room for its number.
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

func (t *tunerPanel) drawHeatMap() {
	candidates := slices.DeleteFunc(slices.Clone(t.result.EveryBlend), func(c tune.Candidate) bool { return c.Blend != t.blend })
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
	for i, blend := range t.result.Options.Blends {
		chip := ui.Button{Label: "blend " + string(blend), Hint: "Show the judder with this blend", Kind: ui.Chip, On: blend == t.blend, Beside: i > 0}
		if chip.Draw() {
			t.blend = blend
		}
	}
}
