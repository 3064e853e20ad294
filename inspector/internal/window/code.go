package window

import (
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/glossary"
	"github.com/loopscope/loopscope/inspector/internal/window/loopcode"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	gaugeHeight = 58
	codeWidth   = 490 // The code has this width while the diagram is beside it.
	// In a tab that is narrower than this, the diagram is left out.
	codeAndDiagramWidth = 760
	mostDiagramHeight   = 260
)

// codePanel shows the loop as code with its live values, and as a diagram of time.
type codePanel struct {
	run   *session.Run
	views *views

	inJavaScript bool // The code is shown in JavaScript, and not in Go.
	surface      widgets.Surface
}

func (p *codePanel) applies() bool { return !p.views.selected().Status.OwnLoop }

func (p *codePanel) drawWithDiagram(r ui.Rect) {
	if r.Width >= codeAndDiagramWidth {
		p.drawDiagram(r.CutRight(r.Width - codeWidth))
	}
	p.draw(r)
}

func (p *codePanel) draw(r ui.Rect) {
	v := p.views.selected()
	status := &v.Status
	if !status.Paused {
		status = &v.slowStatus // The newest values would be a blur.
	}
	lines, rule := loopcode.Of(v.Status.Settings.Loop)
	ui.Scroll("code", r, func() {
		if lines == nil {
			ui.Body.Paragraph(v.Status.Settings.Loop+": "+rule, ui.Ink)
			ui.Table{ID: "state", Rows: plainRows(loopcode.State(status))}.Draw()
			return
		}
		p.drawButtons(lines)
		stepping := status.Paused && p.run.Can().StepLine.OK()
		p.drawListing(lines, status, stepping)
		if stepping {
			ui.Body.Paragraph(loopcode.Explain(status.Phase), ui.Muted)
		}
		room := ui.Room()
		if gaugeFits := room.Height >= 2*loopcore.TextHeight; gaugeFits && loopcode.HasAccumulator(lines) {
			gameTimePerFrame := max(chart.Budget(status.Settings), status.Frame.Interval).Seconds() / status.Settings.Slow
			p.surface.Draw("##gauge", room.Width, min(gaugeHeight, room.Height), func(c *loopcore.Canvas, _ widgets.Pointer) {
				chart.Gauge(c, status.Account.Held, status.Account.Step, gameTimePerFrame)
			})
			widgets.Hint(glossary.Accumulator.String())
		}
	})
}

func (p *codePanel) drawButtons(lines []loopcode.Line) {
	row := ui.Reserve(ui.ControlHeight)
	step := ui.Button{Label: "Step line", Hint: "Run the lit line (L)", Icon: ui.StepOn}
	if p.run.Can().StepLine.OK() && step.DrawIn(row.CutLeft(step.Width())) {
		p.run.Send(loopcore.StepLine)
		p.views.showPresent()
	}
	copyCode := ui.Button{Label: "Copy", Hint: "Put the loop on the clipboard", Kind: ui.Quiet}
	if copyCode.DrawIn(row.CutRight(copyCode.Width())) {
		imgui.SetClipboardText(loopcode.Text(lines, p.inJavaScript))
	}
	for _, language := range []string{"JavaScript", "Go"} {
		chip := ui.Button{Label: language, Hint: "Show the loop in " + language, Kind: ui.Chip, On: p.inJavaScript == (language == "JavaScript")}
		if chip.DrawIn(row.CutRight(chip.Width()).Centered(ui.RowHeight)) {
			p.inJavaScript = language == "JavaScript"
		}
	}
}

func (p *codePanel) drawListing(lines []loopcode.Line, status *loopcore.Status, stepping bool) {
	const lineHeight = loopcore.TextHeight + 1
	listing := ui.Reserve(float64(len(lines)) * lineHeight)
	for _, line := range lines {
		row := listing.CutTop(lineHeight)
		code, value := strings.ReplaceAll(line.Go, "\t", "  "), line.Value(status)
		if p.inJavaScript {
			code = strings.ReplaceAll(line.JS, "\t", " ")
		}
		isLit := stepping && line.Phase == status.Phase
		ui.PaintRow(row, isLit, false)
		if mark := row.CutLeft(ui.Pad); isLit {
			ui.Folded.Draw(mark, ui.Accent)
		}
		ui.Code.WriteIn(row.CutLeft(ui.Code.Width(code)), ui.Left, code, ui.Ink)
		if ui.Code.Width(value)+ui.Gap <= row.Width {
			ui.Code.WriteIn(row, ui.Right, value, loopcore.Orange)
		}
	}
}

func (p *codePanel) drawDiagram(r ui.Rect) {
	v := p.views.selected()
	r = r.Inset(ui.Gap, ui.Gap)
	var unfinished *loopcore.Frame
	if s := &v.Status; s.Phase != loopcore.PhaseMeasure {
		f := s.Frame
		f.Step = s.Account.Step
		f.Slow = s.Settings.Slow
		f.Held = time.Duration(s.Account.Held * 1e9)
		switch s.Phase {
		case loopcore.PhaseAdd:
			// The time is measured, but it is not yet in the accumulator.
			f.Held += time.Duration(float64(f.Interval) / f.Slow)
		case loopcore.PhaseSubtract:
			// The update has run, but its step is still in the accumulator.
			f.Held -= time.Duration(s.DT * 1e9)
		default:
		}
		unfinished = &f
	}
	now, _ := v.Now()
	ui.MoveTo(r)
	p.surface.Draw("##diagram", r.Width, min(r.Height, mostDiagramHeight), func(c *loopcore.Canvas, _ widgets.Pointer) {
		chart.Diagram(c, &v.History, now, unfinished)
	})
	widgets.Hint("Each line joins a frame to an update that it ran. Lower fps, or play a modelled display at 1/20x, to follow it by eye")
}
