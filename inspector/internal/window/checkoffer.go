package window

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// checkOffer is the check's section among the live game's settings. It starts a check, and links to the check's full view.
type checkOffer struct {
	check    *session.Check
	game     *session.Game
	notices  *session.Notices
	views    *views
	commands *commands
}

func (p *checkOffer) applies() bool { return p.check.Can() }

// draw shows the button that starts a check, or the progress of a running check.
func (p *checkOffer) draw() {
	if p.check.Running() {
		drawCheckProgress(p.check)
	} else {
		about := "Play into a level first. A copy then plays your keys and clicks at 30 to 240 Hz."
		if p.check.IsOfSelection() {
			about = "A copy plays your keys and clicks, and the selected range is judged at 30 to 240 Hz."
		}
		if p.game.IsHomework() {
			about = "Edit loop.js, and save it. Its four stages are listed under Findings."
		}
		ui.Small.Paragraph(about, ui.Muted)
		if c := p.commands.checkDisplays(); (ui.Button{Label: c.label, Hint: c.hint}).Draw() {
			c.do()
		}
	}
	if c := p.commands.showCheck(); c.applies() && (ui.Button{Label: c.label, Kind: ui.Link}).Draw() {
		c.do()
	}
	if p.check.Playing() > 0 && (ui.Button{Label: "Back to the real display", Kind: ui.Link}).Draw() {
		p.play(0)
	}
	ui.Space(ui.Pad)
}

// title returns the heading of the section.
func (p *checkOffer) title() string {
	if p.game.IsHomework() {
		return "Homework"
	}
	return "Other displays"
}

// drawStages lists the homework's stages, with the mark that each got in the last check.
func (p *checkOffer) drawStages() {
	if !p.game.IsHomework() {
		return
	}
	for i, instruction := range homework.Instructions() {
		title := fmt.Sprintf("%d. %s", i+1, instruction.Title)
		if result := p.check.Result(); result != nil && result.IsAssignment() {
			title += ": " + result.Stages[i].Mark()
		}
		ui.Tile(fmt.Sprint("instruction", i), 0, func() {
			ui.Strong.Paragraph(title, ui.Ink)
			ui.Small.Paragraph(instruction.Text, ui.Muted)
		})
	}
}

func drawCheckProgress(check *session.Check) {
	share, doing := check.Progress()
	ui.Small.Line("Checking a copy: "+doing, ui.Muted)
	ui.Progress(share)
	ui.Small.Paragraph("That takes CPU time, so the live game is not judged meanwhile.", ui.Muted)
	if (ui.Button{Label: "Stop the check"}).Draw() {
		check.Cancel()
	}
}

// drawOnSlide gives the last check's verdict, if there is one.
func (p *checkOffer) drawOnSlide() {
	result := p.check.Result()
	if result == nil || result.IsAssignment() {
		return
	}
	ui.Rule()
	ui.Heading.Paragraph(result.Headline(), ui.Ink)
	ui.Body.Paragraph(result.Summary, ui.Ink)
}

// play runs the live game on a simulated display, and leaves the check's view. A refresh of 0 restores the real display.
func (p *checkOffer) play(refresh float64) {
	if failed := p.notices.Report(p.check.Play(refresh)); !failed && refresh > 0 {
		p.views.isOnCheck = false
		p.notices.Tell(fmt.Sprintf("The game now plays as on a %g Hz display. Look at its own window.", refresh))
	}
}

// found returns the last check's findings. It returns none while the game is patched, because they describe the unpatched game.
func (p *checkOffer) found() []findings.Finding {
	if result := p.check.Result(); result != nil && !p.game.IsPatched() {
		return result.Findings
	}
	return nil
}
