package window

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const (
	codeWidth = 490 // The code has this width while the diagram is beside it.
	// In a tab that is narrower than this, the diagram is left out.
	codeAndDiagramWidth = 760
	mostDiagramHeight   = 260
	// On a slide, code grows to this size, which the back of a room can read.
	largestSlideCode = 30
	// codeLeading is the line spacing of code, as a multiple of the font size.
	codeLeading = 1.07
)

// codePanel shows the loop as code with its live values, and as a diagram of time.
type codePanel struct {
	run      *session.Run
	settings *session.Settings
	views    *views

	language loopcode.Language
	surface  widgets.Surface
}

func (p *codePanel) applies() bool { return !p.views.selected().Status.OwnLoop }

func (p *codePanel) drawWithDiagram(r ui.Rect) {
	if r.Width >= codeAndDiagramWidth {
		p.drawDiagram(r.CutRight(r.Width - codeWidth))
	}
	p.draw(r, p.unusedInGame(), true, ui.ProseCode)
}

// unusedInGame says which parts of the loop's code to hide. As in "loopscope code", the frame cap is hidden
// unless the user chose one.
func (p *codePanel) unusedInGame() loopcode.Unused {
	_, isCapChosen := p.settings.Setup().Given(p.run.Selected())["fps"]
	return loopcode.Unused{Cap: !isCapChosen && p.run.About().RunsSetup}
}

// unusedOnSlide says which parts of the loop's code to hide on a slide. A lesson shows only the parts that its page uses.
func (p *codePanel) unusedOnSlide(isLesson bool) loopcode.Unused {
	if !isLesson {
		return p.unusedInGame()
	}
	return loopcode.UnusedInLesson(p.views.selected().Status.Settings, p.settings.Setup().Given(p.run.Selected()))
}

func (p *codePanel) drawOnSlide(r ui.Rect, isLesson, withButtons bool) {
	p.draw(r, p.unusedOnSlide(isLesson), withButtons, ui.Code.Sized(largestSlideCode))
}

// heightOnSlide returns the height that the panel needs, with the largest font that fits this width.
func (p *codePanel) heightOnSlide(width float64, isLesson, withButtons bool) float64 {
	loop, hasCode := loopcode.Of(p.views.selected().Status.Settings, p.unusedOnSlide(isLesson))
	if !hasCode {
		return math.Inf(1)
	}
	lines := loop.Listing(p.language)
	text := p.typeFor(lines, ui.Rect{Width: width - 2*ui.Pad, Height: math.Inf(1)}, ui.Code.Sized(largestSlideCode))
	height := float64(len(lines))*text.Size*codeLeading + heightUnderCode(loop) + 2*ui.Pad
	if withButtons {
		height += ui.ControlHeight + ui.Gap
	}
	return height
}

// heightUnderCode returns the height below the code, for the explanation of the next line and the accumulator's bar.
func heightUnderCode(loop loopcode.Loop) float64 {
	if loop.HasAccumulator() {
		return ui.ControlHeight + slides.AccumulatorHeight
	}
	return ui.ControlHeight
}

func (p *codePanel) draw(r ui.Rect, unused loopcode.Unused, withButtons bool, largest ui.Type) {
	v := p.views.selected()
	status := &v.Status
	if !status.Paused {
		status = &v.slowStatus // Live values would change too fast to read.
	}
	loop, hasCode := loopcode.Of(v.Status.Settings, unused)
	ui.Scroll("code", r, func() {
		if !hasCode {
			ui.Body.Paragraph(loopcode.NamedRule(v.Status.Settings.Loop), ui.Ink)
			ui.Table{ID: "state", Rows: plainRows(loopcode.State(status))}.Draw()
			return
		}
		if !slices.Contains(loop.Languages(), p.language) {
			p.language = loopcode.JS
		}
		if withButtons {
			p.drawButtons(loop)
		}
		stepping := status.Paused && p.run.Can().StepLine.OK()
		lines, forCode := loop.Listing(p.language), ui.Room()
		forCode.CutBottom(heightUnderCode(loop))
		p.drawListing(lines, p.typeFor(lines, forCode, largest), status, stepping)
		if stepping {
			ui.Body.Paragraph(loopcode.Explain(status), ui.Muted)
		} else if !v.Status.Paused && withButtons {
			ui.Small.Paragraph(fmt.Sprintf("The values are those of frame %d. Pause to follow each one.", status.Frame.Index), ui.Muted)
		}
		room := ui.Room()
		if gaugeFits := room.Height >= 2*loopcore.TextHeight; gaugeFits && loop.HasAccumulator() {
			p.surface.Draw("##gauge", room.Width, min(slides.AccumulatorHeight, room.Height), func(c *loopcore.Canvas, _ widgets.Pointer) {
				slides.Accumulator(c, &v.Status) // Use the live status, to match the accumulator's bar under the scene.
			})
			widgets.Hint(glossary.Accumulator.String())
		}
	})
}

func (p *codePanel) drawButtons(loop loopcode.Loop) {
	row := ui.Reserve(ui.ControlHeight)
	step := ui.Button{Label: "Step line", Hint: "Run the highlighted line (L)", Icon: ui.StepOn}
	if p.run.Can().StepLine.OK() && step.DrawIn(row.CutLeft(step.Width())) {
		p.run.Send(loopcore.StepLine)
		p.views.showPresent()
	}
	copyCode := ui.Button{Label: "Copy", Hint: "Put the loop on the clipboard", Kind: ui.Quiet}
	if copyCode.DrawIn(row.CutRight(copyCode.Width())) {
		imgui.SetClipboardText(loop.Program(p.language))
	}
	// If the row is too narrow, the last languages are left out.
	row.CutLeft(ui.Gap)
	for _, language := range loop.Languages() {
		chip := ui.Button{Label: language.String(), Hint: "Show the loop in " + language.String(), Kind: ui.Chip, On: p.language == language}
		if chip.Width() <= row.Width && chip.DrawIn(row.CutLeft(chip.Width()).Centered(ui.RowHeight)) {
			p.language = language
		}
	}
}

// typeFor returns the largest font in which the code fits, with room for the values beside the lines.
func (p *codePanel) typeFor(lines []loopcode.Line, room ui.Rect, largest ui.Type) ui.Type {
	// imgui renders the glyphs again for each size, so try only every second size.
	const sizeStep = 2
	text := largest
	isTooWide := func(line loopcode.Line) bool {
		return text.Width(line.Shown(p.language)+strings.Repeat(" ", line.ValueLetters()))+ui.Pad > room.Width
	}
	for text.Size > ui.SmallCode.Size && (float64(len(lines))*text.Size*codeLeading > room.Height || slices.ContainsFunc(lines, isTooWide)) {
		text = text.Sized(text.Size - sizeStep)
	}
	return text
}

func (p *codePanel) drawListing(lines []loopcode.Line, text ui.Type, status *loopcore.Status, stepping bool) {
	listing := ui.Reserve(float64(len(lines)) * text.Size * codeLeading)
	for _, line := range lines {
		row := listing.CutTop(text.Size * codeLeading)
		code, value := line.Shown(p.language), line.Value(status)
		isLit := stepping && line.RunsIn(status.Phase)
		ui.PaintRow(row, isLit, false)
		if mark := row.CutLeft(ui.Pad); isLit {
			ui.Folded.Draw(mark, ui.Accent)
		}
		text.WriteIn(row.CutLeft(text.Width(code)+1), ui.Left, code, ui.Ink)
		if text.Width(value)+ui.Gap <= row.Width {
			text.WriteIn(row, ui.Right, value, loopcore.Orange)
		}
	}
}

func (p *codePanel) drawDiagram(r ui.Rect) {
	v := p.views.selected()
	r = r.Inset(ui.Gap, ui.Gap)
	ui.MoveTo(r)
	p.surface.Draw("##diagram", r.Width, min(r.Height, mostDiagramHeight), func(c *loopcore.Canvas, _ widgets.Pointer) {
		slides.Diagram(c, v.Lane)
	})
	widgets.Hint("Each line joins a frame to an update that it ran. Lower fps, or play a modelled display at 1/20x, to follow it by eye")
}
