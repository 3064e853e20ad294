package window

import (
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/window/loopcode"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	gaugeHeight = 58
	codeWidth   = 470 // The code has this width while the diagram is beside it.
	// In a tab that is narrower than this, the diagram is left out.
	codeAndDiagramWidth = 700
	mostDiagramHeight   = 260
)

// codeTab has the code, and if there is room the time diagram beside it.
func (a *app) codeTab() {
	width, height := room()
	if width < codeAndDiagramWidth {
		rest("code", true, a.codePanel)
		return
	}
	child("code", codeWidth, height, true, a.codePanel)
	imgui.SameLine()
	rest("diagram", false, a.diagramPanel)
}

func (a *app) codePanel() {
	v := a.view()
	if v.Status.OwnLoop {
		widgets.Paragraph("This game's loop is not one that loopscope knows, so there is no code to show.", loopcore.Muted)
		return
	}
	status := &v.Status
	if !status.Paused {
		status = &v.slowStatus // The newest values would be a blur.
	}
	lines, rule := loopcode.Of(v.Status.Settings.Loop)
	if lines == nil {
		widgets.Paragraph(v.Status.Settings.Loop+": "+rule, loopcore.Ink)
		widgets.Table("state", nil, loopcode.State(status))
		return
	}
	if a.button(widgets.Button{Label: "Step line", Hint: "Run the lit line (L)", Disabled: a.Run.Can().StepLine.WhyNot()}) {
		a.step(loopcore.StepLine)
	}
	if a.button(widgets.Button{Label: "Go", Hint: "Show the loop in Go", On: !a.inJavaScript, Beside: true}) {
		a.inJavaScript = false
	}
	if a.button(widgets.Button{Label: "JavaScript", Hint: "Show the loop in JavaScript", On: a.inJavaScript, Beside: true}) {
		a.inJavaScript = true
	}
	if a.button(widgets.Button{Label: "Copy code", Hint: "Put the loop on the clipboard", Beside: true}) {
		imgui.SetClipboardText(loopcode.Text(lines, a.inJavaScript))
	}
	stepping := status.Paused && a.Run.Can().StepLine.OK()
	a.drawListing(lines, status, stepping)
	if stepping {
		widgets.Paragraph(loopcode.Explain(status.Phase), loopcore.Muted)
	}
	width, height := room()
	gaugeFits := height >= 2*loopcore.TextHeight
	if gaugeFits && loopcode.HasAccumulator(lines) {
		gameTimePerFrame := max(chart.Budget(status.Settings), status.Frame.Interval).Seconds() / status.Settings.Slow
		a.surface.Draw("##gauge", width, min(gaugeHeight, height), func(c *loopcore.Canvas, _ widgets.Pointer) {
			chart.Gauge(c, status.Account.Held, status.Account.Step, gameTimePerFrame)
		})
	}
}

func (a *app) drawListing(lines []loopcode.Line, status *loopcore.Status, stepping bool) {
	const (
		lineHeight = loopcore.TextHeight + 1
		margin     = 10 // The mark of the lit line goes in it.
		valueGap   = 10 // A value is shown only if it is this far from its code.
	)
	codeOf := func(line loopcode.Line) string {
		if a.inJavaScript {
			return strings.ReplaceAll(line.JS, "\t", " ")
		}
		return strings.ReplaceAll(line.Go, "\t", "  ")
	}
	width, _ := room()
	if a.mono != nil {
		imgui.PushFont(a.mono, 0)
		defer imgui.PopFont()
	}
	measure := func(text string) float64 { return float64(widgets.TextWidth(text) / widgets.Scale()) }
	a.surface.Draw("##listing", width, float64(len(lines))*lineHeight, func(c *loopcore.Canvas, _ widgets.Pointer) {
		for i, line := range lines {
			y := float64(i) * lineHeight
			code := codeOf(line)
			value := line.Value(status)
			if stepping && line.Phase == status.Phase {
				c.Rect(0, y, width, lineHeight, loopcore.Blue.Fade(0.25))
				c.Text(0, y, ">", loopcore.Ink)
			}
			c.Text(margin, y, code, loopcore.Ink)
			if margin+valueGap+measure(code)+measure(value) < width {
				c.AlignedText(width-2, y, 1, value, loopcore.Orange)
			}
		}
	})
}

func (a *app) diagramPanel() {
	v := a.view()
	width, height := room()
	if !v.figures.HasUpdates() {
		widgets.Paragraph("These frames tell of no updates to draw.", loopcore.Muted)
		return
	}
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
	a.surface.Draw("##diagram", width, min(height, mostDiagramHeight), func(c *loopcore.Canvas, _ widgets.Pointer) {
		chart.Diagram(c, &v.History, now, unfinished)
	})
	widgets.Hint("Each line joins a frame to an update that it ran. Lower fps, or play a modelled display at 1/20x, to follow it by eye")
}
