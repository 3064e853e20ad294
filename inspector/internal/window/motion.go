package window

import (
	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// The judder plot takes this fraction of the tab's height, and the histogram takes the rest.
const judderShare = 0.5

// motionPanel shows how even the frames are. It has a plot of each frame's judder, and a histogram of frame times.
type motionPanel struct {
	plots   *plots
	surface widgets.Surface
}

func (p *motionPanel) draw(r ui.Rect) {
	judderTop := func(v *laneView) float64 { return v.graph.JudderTop() }
	p.plots.sideBySide(r.Inset(ui.Gap, ui.Gap), judderTop, func(c column) {
		if c.figures.HasJudder() {
			upper := c.CutTop(c.Height * judderShare)
			// A short tab has room for only one plot, so the judder plot takes the histogram's space.
			if c.Height < leastFrameTimes {
				upper.Height += c.CutTop(c.Height).Height
			}
			p.drawJudder(c, upper)
		}
		if c.Height == 0 {
			return
		}
		h, title := c.histogram, "Frame times"
		if diagnosis := p.plots.diagnosis; !diagnosis.Selection().IsEmpty() && c.laneView == p.plots.views.selected() {
			h, title = diagnosis.Findings().Histogram, "Frame times of the selection"
		}
		ui.MoveTo(c.Rect)
		p.surface.Draw("##histogram", c.Width, c.Height, func(canvas *loopcore.Canvas, _ widgets.Pointer) {
			chart.Histogram(canvas, c.prefix+title, h.From, h.Width, h.Counts, h.Over)
		})
	})
}

func (p *motionPanel) drawJudder(c column, r ui.Rect) {
	title := "Judder, ms"
	if c.figures.HasAssumedJudder() {
		title += ", assuming that Render uses alpha"
	}
	p.plots.axis(c.laneView, r.CutBottom(axisHeight+ui.Tight))
	p.plots.plot(c.laneView, "judder", glossary.Judder.String(), r, func(canvas *loopcore.Canvas) { c.graph.Judder(canvas, c.prefix+title, c.top) })
}
