package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const limitsWidth = 300

// tunerPanel offers the search for the best step, and shows the rates that work.
type tunerPanel struct {
	tuner   *session.Tuner
	run     *session.Run
	game    *session.Game
	presets *session.Presets
	notices *session.Notices
	dialogs *dialogs
	paste   *codeOffer

	rows    numberRows
	result  *session.Tuning // This is the one that was last drawn.
	blend   loopcore.Blend  // The heat map shows this blend.
	surface widgets.Surface
}

// followResult notices a new result, and sets the heat map to the blend that the result recommends.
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
		if warning := t.result.Options.SpeedWarning(); warning != "" {
			ui.Strong.Paragraph(warning, ui.Fault)
			ui.Space(ui.Gap)
		}
		if t.result.Options.IsCostAssumed() {
			t.drawRemedy()
			return
		}
		if t.tuner.IsOutOfDate() {
			ui.Heading.Paragraph("Out of date: the game or the limits have changed", ui.Notice)
			if t.offerSearchAgain(ui.Primary) {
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
		if !t.tuner.IsOutOfDate() {
			t.offerSearchAgain(ui.Plain)
		}
	})
}

// offerSearchAgain draws the "Search again" button, and reports whether it started a search.
func (t *tunerPanel) offerSearchAgain(kind ui.Kind) bool {
	isClicked := ui.Button{Label: "Search again", Hint: "Measure the game as it is now", Kind: kind}.Draw()
	if isClicked {
		t.tuner.Start()
	}
	return isClicked
}

// drawRemedy tells the user how to get the cost of an update measured. It is shown instead of a result while
// that cost is unknown.
func (t *tunerPanel) drawRemedy() {
	remedy := t.result.Options.Remedy
	ui.Heading.Paragraph(tune.NoRateHeadline, ui.Ink)
	ui.Body.Paragraph(remedy.Text, ui.Ink)
	if remedy.Line != "" {
		ui.Code.Paragraph(remedy.Line, ui.Ink)
		if (ui.Button{Label: "Copy the line", Name: "Copy the tuner's line", Hint: "Put it on the clipboard", Kind: ui.Primary}).Draw() {
			imgui.SetClipboardText(remedy.Line)
			t.notices.Tell("Copied. Add it, start the game again, and search again.")
		}
		if t.paste.button(true).Draw() {
			t.paste.show(nil)
		}
		ui.Small.Paragraph("If the game has no fixed step yet, the code is a loop that has one. If you know the cost, type it below.", ui.Muted)
	}
	if limit := t.result.WhateverTheCost(); limit != "" {
		ui.Small.Paragraph(limit, ui.Muted)
	}
	ui.Space(ui.Gap)
	if !t.offerSearchAgain(ui.Plain) {
		t.drawLimits()
	}
}

func (t *tunerPanel) drawOffer() {
	ui.Heading.Line("Which step should this game have?", ui.Ink)
	switch shareDone, trying, isBusy := t.tuner.Progress(); {
	case trying != "":
		t.drawProgress("Testing the game: "+trying+"...", shareDone)
		return
	case t.tuner.IsMeasuring():
		t.drawProgress("Measuring the game...", shareDone)
		return
	case isBusy:
		t.drawProgress("Modelling every rate, loop and blend...", shareDone)
		return
	}
	switch {
	case t.tuner.TriesTheGame() && t.game.IsPage():
		ui.Body.Paragraph("First play the hard part, such as a jump, or a few shots at a thin wall. "+
			"Search then repeats your play at each update rate, and compares the results.", ui.Ink)
	case t.tuner.TriesTheGame():
		ui.Body.Paragraph("Search tries each update rate on the running game, for about half a minute in all. "+
			"Start it when something moves by itself, and do not play meanwhile.", ui.Ink)
	}
	ui.Body.Paragraph("It tries 20 to 480 updates a second, and picks a rate that meets the limits below.", ui.Muted)
	if (ui.Button{Label: "Search", Hint: "Try each rate with each loop and blend, on displays of 60, 59.94, 120 and 144 Hz, or on a file's frames", Kind: ui.Primary}).Draw() {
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
	const rows = 5
	r := ui.Room()
	r.Width = min(r.Width, limitsWidth)
	// The extra row is for an error message about a typed value.
	r.Height = (rows + 1) * (ui.ControlHeight + ui.Tight)
	limits := &t.tuner.Limits
	ui.Panel("limits", r, func() {
		limits.UpdateCostMS = t.rows.draw(numberRow{title: "Cost of an update", unit: "ms", placeholder: "measured", most: 1000}, limits.UpdateCostMS)
		limits.MaxCPUPercent = t.rows.draw(numberRow{title: "CPU limit", unit: "%", placeholder: "50 %", most: 100}, limits.MaxCPUPercent)
		limits.MaxLatencyMS = t.rows.draw(numberRow{title: "Latency limit", unit: "ms", placeholder: "50 ms", most: 1e6}, limits.MaxLatencyMS)
		if t.game.IsPage() && t.tuner.TriesTheGame() {
			limits.MaxChangePercent = t.rows.draw(numberRow{title: "Allowed change in results", unit: "%", placeholder: "5 %", most: 1e6}, limits.MaxChangePercent)
		}
		if ui.Checkbox("It is a server", "Ignore displays, and look for ticks that overrun", limits.Server) {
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
	takesStep := t.run.Source().Takes("step").OK()
	code := t.paste.button(false)
	if !takesStep {
		code.Kind = ui.Primary
	}
	if rightButton(&row, code) {
		t.paste.show(t.result.Options.Preset(choice.Patch, "").Settings)
	}
	if takesStep && rightButton(&row, ui.Button{Label: "Use it", Hint: "Give the running game these settings", Kind: ui.Primary}) {
		t.notices.Report(t.tuner.Use())
	}
	title := fmt.Sprintf("Ship %.6g Hz", choice.RateHz)
	ui.SlideTitle.WriteIn(row.CutLeft(ui.SlideTitle.Width(title)+ui.Pad), ui.Left, title, ui.Ink)
	if settings := findings.Describe(choice.Patch); ui.Body.Width(settings) <= row.Width {
		ui.Body.WriteIn(row, ui.Left, settings, ui.Muted)
	} else {
		ui.Body.Paragraph(settings, ui.Muted)
	}
}

// drawResult shows the range of rates that work, and why one is recommended. If no rate works, it says what
// would have to change.
func (t *tunerPanel) drawResult() {
	r := t.result
	if warning := r.Options.OutcomeWarning(); warning != "" {
		ui.Body.Paragraph(warning, ui.Notice)
	}
	if r.Choice == nil {
		ui.Body.Paragraph(r.Obstacle, ui.Ink)
	} else {
		ui.Body.Paragraph(r.Range.Headline(), ui.Ink)
	}
	t.drawRange()
	if r.Choice != nil {
		ui.Body.Paragraph(r.Choice.Reason, ui.Ink)
		ui.Small.Paragraph(r.Range.Below.Reason+" "+r.Range.Above.Reason, ui.Muted)
		if caution, isAssumed := r.Options.Caution(); isAssumed {
			ui.Small.Paragraph(caution, ui.Notice)
		} else {
			ui.Small.Paragraph(caution, ui.Muted)
		}
	}
	ui.Small.Paragraph(t.result.Options.Cost(), ui.Muted)
	if len(r.Changes) > 0 {
		ui.Strong.Paragraph(tune.ChangesHeadline, ui.Ink)
	}
	for _, change := range r.Changes {
		ui.Body.Paragraph(change.Text, ui.Proved)
	}
	if r.Options.Trial != nil {
		t.drawTrial(r.Options.Trial)
	}
	if !t.result.Options.Server {
		ui.Space(ui.Gap)
		t.drawJudder()
	}
}
