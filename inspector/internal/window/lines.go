package window

import (
	"fmt"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostUnfoldedLines fill the panel, in a window of the usual size.
	mostUnfoldedLines = 3
	// mostFoldedLines keeps a frame quick, as each line is a child window.
	mostFoldedLines = 100
	// codeTint is the opacity of the colour behind a line of code. It is faint, so that the code can be read.
	codeTint = 0.13
)

// drawLines shows the lines to change, and the outcomes that differ.
func (p *displaysPanel) drawLines(result *summary.Check) {
	ui.Space(ui.Gap)
	fold := result.FoldLines(mostUnfoldedLines)
	for i, line := range fold.Unfolded {
		p.drawLine(fmt.Sprint("line", i), line)
	}
	if len(fold.Folded) > 0 && ui.Section(fold.Title, "", false) {
		for i, line := range fold.Folded[:min(len(fold.Folded), mostFoldedLines)] {
			p.drawLine(fmt.Sprint("folded line", i), line)
		}
		if more := len(fold.Folded) - mostFoldedLines; more > 0 {
			ui.Small.Paragraph(fmt.Sprintf("And %d more. \"loopscope check --json\" has them all.", more), ui.Muted)
		}
	}
	for _, outcome := range result.Outcomes {
		ui.Body.Paragraph(outcome.Text, ui.Ink)
	}
}

func (p *displaysPanel) drawLine(id string, line lines.Line) {
	ui.Tile(id, ui.Fault, func() {
		ui.Strong.Paragraph(line.Text, ui.Ink)
		p.drawPlace(line.Where())
		mark := "-"
		if line.Replacement == "" {
			mark = "" // A minus alone would say that the line is to be deleted.
		}
		drawCode(mark, line.Code, ui.Fault)
		drawCode("+", line.Replacement, ui.Ink)
	})
}

// drawPlace writes a place, with a button that copies it for an editor.
func (p *displaysPanel) drawPlace(place string) {
	button := ui.Button{Label: "Copy", Name: "Copy " + place, Hint: "Put the file, line and column on the clipboard", Kind: ui.Link}
	r := ui.Room()
	buttonPlace := r.CutRight(button.Width())
	r.CutRight(ui.Gap)
	r.Height = max(ui.SmallCode.Height(place, r.Width), ui.SmallCode.LineHeight())
	buttonPlace.Height = r.Height
	ui.SmallCode.WriteWrapped(r, place, ui.Muted)
	if button.DrawIn(buttonPlace) {
		imgui.SetClipboardText(place)
		p.notices.Tell("Copied " + place)
	}
}

// drawCode writes code after a mark, as in a diff. Empty code takes no room.
func drawCode(mark, code string, tint loopcore.Color) {
	if code == "" {
		return
	}
	const markWidth = ui.Wide + ui.Tight
	r := ui.Reserve(ui.SmallCode.Height(code, ui.Room().Width-markWidth-ui.Tight) + ui.Tight)
	ui.Fill(r, tint.Fade(codeTint), ui.Tight)
	marked := r.CutLeft(markWidth)
	r.CutRight(ui.Tight)
	ui.SmallCode.WriteIn(marked.CutTop(ui.SmallCode.LineHeight()+ui.Tight), ui.Center, mark, ui.Muted)
	ui.SmallCode.WriteWrapped(r, code, ui.Ink)
}
