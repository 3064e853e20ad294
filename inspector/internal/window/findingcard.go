package window

import (
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// findingCard shows a finding's title and its fix. The rest is under "Details". The fix is green only if it has been tested.
type findingCard struct {
	findings.Finding
	lessons lessonLink
	// Either of these may be nil.
	drawButtons, drawStalls func()
}

func (c findingCard) draw(id string) {
	ui.Tile(id, ui.Fault, func() {
		ui.Heading.Paragraph(c.Title, ui.Ink)
		c.drawCure()
		if c.drawButtons != nil {
			ui.Space(ui.Gap - 2)
			c.drawButtons()
		}
		ui.Space(ui.Gap)
		if ui.Section("Details", "", false) {
			c.drawDetails()
		}
	})
}

func (c findingCard) drawCure() {
	color := ui.Ink
	if c.IsCureTested() {
		color = ui.Proved
	} else if c.FixAssumed {
		color = ui.Notice
	}
	ui.Body.Paragraph(c.CureLabel()+": "+c.Cure(), color)
}

func (c findingCard) drawDetails() {
	for _, detail := range c.Details() {
		ui.Small.Line(detail.Label, ui.Muted)
		ui.Body.Paragraph(detail.Text, ui.Ink)
	}
	c.lessons.draw(c.Lesson)
	ui.Small.Paragraph("Its ID for --fail-on is "+c.ID+".", ui.Muted)
	if c.drawStalls != nil {
		c.drawStalls()
	}
}
