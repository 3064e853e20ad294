package window

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// leastGaugeWidth fits any usual value, so that a changing number does not move its neighbours. A gauge is one of the header's
// large figures. Its caption says what period it covers, and it turns red when a finding is about it.
const leastGaugeWidth = 96

func widthOf(g slides.Gauge) float64 {
	return max(leastGaugeWidth, ui.Small.Width(g.Caption), ui.Figure.Width(g.Value)+ui.Tight+ui.Small.Width(g.Unit)) + ui.Wide
}

func (h *header) gauges() []slides.Gauge {
	if c := h.files.Comparison(); c != nil {
		return comparedGauges(c)
	}
	v := h.views.selected()
	if !v.hasFrames() && !h.run.About().RunsSetup {
		return nil
	}
	judgement := h.diagnosis.Findings()
	meter := slides.MeterOf(v.reading, v.figures)
	if v.MeterWasReset() {
		meter.Whole = "since reset"
	}
	switch {
	case !h.diagnosis.Selection().IsEmpty() && judgement.Frames > 0:
		meter.Recent, meter.Whole = "selection", "selection"
		meter.Figures = judgement.Figures
		meter.Reading = source.ReadingOf(judgement.Figures)
	case h.run.About().Complete:
		meter.Recent, meter.Whole = "whole file", "whole file"
	}
	for _, f := range judgement.Findings {
		meter.Found = append(meter.Found, f.ID)
	}
	if v.blendIsAssumed() {
		meter.UnblendedJudderMS = v.figures.UnblendedJudderMS
	}
	return meter.Gauges()
}

// comparedGauges returns the header's figures for a comparison. They are the figures that decided the verdict.
func comparedGauges(c *session.Comparison) (all []slides.Gauge) {
	const mostGauges, longestCaption = 3, 30
	for rank, f := range c.Reasons[:min(len(c.Reasons), mostGauges)] {
		all = append(all, slides.Gauge{
			Value: fmt.Sprintf("%.1f → %.1f", f.Before, f.After), Unit: f.Unit, Caption: readable.Shortened(f.Label, longestCaption),
			Hint: "The first figure is from before, and the second from after.", IsBad: f.Verdict == diff.Worse, Rank: rank,
		})
	}
	return all
}

func drawGauges(r ui.Rect, all []slides.Gauge, align float64) {
	total := func() (width float64) {
		for _, g := range all {
			width += widthOf(g)
		}
		return width - ui.Gap
	}
	for len(all) > 0 && total() > r.Width {
		last := slices.MaxFunc(all, func(a, b slides.Gauge) int { return a.Rank - b.Rank })
		all = slices.DeleteFunc(all, func(g slides.Gauge) bool { return g == last })
	}
	r.CutLeft((r.Width - total()) * align)
	r = r.Centered(ui.Figure.Size + ui.Small.Size + 2)
	for _, g := range all {
		place := r.CutLeft(widthOf(g))
		ui.HintOver(place, g.Hint)
		color := ui.Ink
		if g.IsBad {
			color = ui.Fault
		}
		ui.Figure.Write(place.X, place.Y, g.Value, color)
		// Move the smaller unit down, onto the number's baseline.
		const unitDrop = 10
		ui.Small.Write(place.X+ui.Figure.Width(g.Value)+ui.Tight, place.Y+unitDrop, g.Unit, ui.Muted)
		ui.Small.Write(place.X, place.Bottom()-ui.Small.Size, g.Caption, ui.Muted)
	}
}
