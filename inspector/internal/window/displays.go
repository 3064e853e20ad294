package window

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/glossary"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// displaysPanel checks an attached game on every display, and plays it as on one of them.
type displaysPanel struct {
	check    *session.Check
	notices  *session.Notices
	commands *commands
}

func (p *displaysPanel) applies() bool { return p.check.Can() }

// drawOffer starts a check, or shows how far it has got.
func (p *displaysPanel) drawOffer() {
	if p.check.Running() {
		share, doing := p.check.Progress()
		ui.Small.Line("Checking a copy: "+doing, ui.Muted)
		ui.Progress(share)
		ui.Small.Paragraph("That takes CPU time, so the game on view is not judged meanwhile.", ui.Muted)
		if (ui.Button{Label: "Stop the check"}).Draw() {
			p.check.Cancel()
		}
	} else {
		ui.Small.Paragraph("Play a copy of this game at 30 to 240 Hz, and compare what moves.", ui.Muted)
		if c := p.commands.checkDisplays(); (ui.Button{Label: c.label, Hint: c.hint}).Draw() {
			c.do()
		}
	}
	ui.Space(ui.Pad)
}

var verdictWords = map[check.Verdict]string{
	check.Same:    "It runs at the same speed on every display",
	check.Partly:  "Part of it depends on the display",
	check.Differs: "It depends on the display",
	check.Unknown: "The check could not tell",
}

func (p *displaysPanel) draw(r ui.Rect) {
	result := p.check.Result()
	ui.Scroll("displays", r, func() {
		if result == nil || p.check.Running() {
			ui.Heading.Line("Does it run the same on every display?", ui.Ink)
			p.drawOffer()
			return
		}
		if result.IsAssignment() {
			p.drawStages(result)
			return
		}
		color := ui.Fault
		switch result.Verdict {
		case check.Same:
			color = ui.Ink
		case check.Unknown:
			color = ui.Notice
		default:
		}
		ui.Heading.Paragraph(verdictWords[result.Verdict], color)
		ui.Body.Paragraph(result.Summary, ui.Ink)
		p.drawButtons(result)
		p.drawLines(result)
		p.drawTable()
		p.drawNotes(result)
	})
}

// drawOnSlide gives the last check's verdict, if there is one.
func (p *displaysPanel) drawOnSlide() {
	result := p.check.Result()
	if result == nil || result.IsAssignment() {
		return
	}
	ui.Rule()
	ui.Heading.Paragraph(verdictWords[result.Verdict], ui.Ink)
	ui.Body.Paragraph(result.Summary, ui.Ink)
}

func (p *displaysPanel) drawStages(result *summary.Check) {
	ui.Heading.Paragraph("Homework: "+result.Outcome(), ui.Ink)
	p.drawButtons(result)
	for i, stage := range result.Stages {
		mark := fmt.Sprintf("Stage %d, %s: %s", i+1, stage.Name, stage.Mark())
		switch {
		case stage.Met:
			ui.Strong.Paragraph(mark, ui.Ink)
		case stage.NotJudged:
			ui.Strong.Paragraph(mark, ui.Muted)
			ui.Body.Paragraph(stage.Why, ui.Muted)
		default:
			ui.Strong.Paragraph(mark, ui.Fault)
			ui.Body.Paragraph(stage.Why, ui.Ink)
		}
	}
	p.drawTable()
	ui.Small.Paragraph("This is the result of the last check. After you save loop.js, check again.", ui.Muted)
}

var rowHints = map[string]string{
	check.MovesLabel:  "Frames in each second in which things moved",
	check.JudderLabel: glossary.Judder.String(),
}

func (p *displaysPanel) drawTable() {
	measured := p.check.Table()
	if len(measured.Rows) == 0 {
		return
	}
	table := ui.Table{ID: "displays", WrapsNames: true}
	for _, title := range measured.Titles() {
		table.Columns = append(table.Columns, ui.Column{Title: title})
	}
	for _, each := range measured.Rows {
		row := ui.Row{Cells: each.Texts(), Hint: rowHints[each.Label], CellColors: map[int]loopcore.Color{}}
		for n, cell := range each.Cells {
			if cell.IsWrong {
				row.CellColors[1+n] = ui.Fault
			}
		}
		table.Rows = append(table.Rows, row)
	}
	table.Draw()
	for i, rate := range measured.Rates {
		chip := ui.Button{Label: fmt.Sprintf("Play at %g Hz", rate), Kind: ui.Chip, On: rate == p.check.Playing(), Beside: i > 0}
		chip.Hint = "Play the attached game as on a display of this rate"
		if chip.Draw() {
			p.play(rate)
		}
	}
}

func (p *displaysPanel) play(refresh float64) {
	if failed := p.notices.Report(p.check.Play(refresh)); !failed && refresh > 0 {
		p.notices.Tell(fmt.Sprintf("The game now plays as on a %g Hz display. Look at its own window.", refresh))
	}
}

func (p *displaysPanel) drawButtons(result *summary.Check) {
	if (ui.Button{Label: "Check again"}).Draw() {
		p.check.Start()
	}
	if (ui.Button{Label: "Export", Hint: "Write this check as a report", Beside: true}).Draw() {
		p.commands.files.askToExportCheck(*result)
	}
	if p.check.Playing() > 0 && (ui.Button{Label: "Back to the real display", Beside: true}).Draw() {
		p.play(0)
	}
}

func (p *displaysPanel) drawNotes(result *summary.Check) {
	if result.Verdict == check.Unknown {
		ui.Small.Paragraph(`To get past a menu, give it input on the command line: loopscope check GAME --input "0.2s press Space"`, ui.Muted)
		return
	}
	if result.TriedInput != "" {
		ui.Small.Paragraph("Nothing moved by itself, so the copy was given this input: "+result.TriedInput, ui.Muted)
	}
	for _, warning := range result.Warnings {
		ui.Small.Paragraph(warning, ui.Notice)
	}
	if result.Stall != nil {
		ui.Small.Paragraph("The copy was also stalled on purpose. "+result.Stall.Text, ui.Muted)
	}
	ui.Small.Paragraph(fmt.Sprintf("The check covers only the game from %.4g s to %.4g s.", result.StartS, result.StartS+result.DurationS), ui.Muted)
}

// found lists what the last check found.
func (p *displaysPanel) found() []findings.Finding {
	if result := p.check.Result(); result != nil {
		return result.Findings
	}
	return nil
}
