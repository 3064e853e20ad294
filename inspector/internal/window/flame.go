package window

import (
	"fmt"
	"math"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	// These are the heights of a flame chart's title and axis, and of each of its rows.
	flameHeading, flameRow = 2*loopcore.TextHeight + 4, loopcore.TextHeight + 4
	// leastFlameHeight has room for the frame's own row, and one of zones.
	leastFlameHeight = flameHeading + 2*flameRow
)

// flamePane shows the zones of the chosen frame, and zooms and pans.
type flamePane struct {
	view chart.FlameView
	lane *laneView
	// deepest is the most rows that a frame of this lane has needed, so that the layout holds still.
	deepest  int
	position int64 // The zoom is for this frame.
	surface  widgets.Surface
}

func (f *flamePane) height(v *laneView) float64 {
	if f.lane != v {
		*f = flamePane{lane: v}
	}
	report, _ := v.chosen()
	for _, z := range report.Zones {
		f.deepest = max(f.deepest, z.Depth)
	}
	return leastFlameHeight + float64(f.deepest)*flameRow
}

func (f *flamePane) draw(r ui.Rect, v *laneView) {
	hidden := max(f.height(v)-r.Height, 0)
	position, ok := v.chosenPosition()
	if !ok {
		return
	}
	if position != f.position {
		f.position = position
		f.view = chart.FlameView{}
	}
	report := v.History.Report(position)
	f.view.Scrolled = min(max(f.view.Scrolled, 0), hidden)
	title := fmt.Sprint("Zones of frame ", report.Index)
	if len(report.Zones) == 0 {
		ui.Body.WriteIn(r.CutTop(loopcore.TextHeight).Inset(2, 0), ui.Left, title, ui.Ink)
		ui.Empty(r, "No zone ran in this frame.")
		return
	}
	ui.Panel("flame", r, func() {
		ui.MoveTo(r)
		f.surface.Draw("##flame", r.Width, r.Height, func(c *loopcore.Canvas, p widgets.Pointer) {
			pointedAt := f.view.Draw(c, &report, title, p.X, p.Y)
			f.takePointer(p, pointedAt)
		})
		ui.Spot("flame")
		tip := "Scroll to zoom, drag to pan"
		if !v.graph.HasSelected && !v.Status.Paused {
			tip = "Select a frame to zoom in"
		}
		if ui.Body.Width(title)+ui.Small.Width(tip)+2*ui.Wide < r.Width {
			ui.Small.WriteIn(r.CutTop(loopcore.TextHeight).Inset(ui.Gap, 0), ui.Right, tip, ui.Muted)
		}
	})
}

func (f *flamePane) takePointer(p widgets.Pointer, pointedAt *loopcore.Zone) {
	f.view.Pan(p.DragX)
	f.view.Scrolled -= p.DragY
	if !p.Hovered {
		return
	}
	imgui.SetItemKeyOwner(imgui.KeyMouseWheelY)
	if p.Wheel != 0 {
		f.view.Zoom(p.X, math.Pow(zoomPerNotch, p.Wheel))
	}
	switch {
	case p.Clicked && pointedAt != nil:
		f.view.From, f.view.Span = pointedAt.Start, pointedAt.Length
	case p.Clicked:
		f.view = chart.FlameView{}
	case pointedAt != nil && !imgui.IsItemActive():
		widgets.Tooltip(fmt.Sprintf("%s\n%.3f ms\n\nClick to zoom to it. Click beside the zones to zoom out.", pointedAt.Name, readable.MS(pointedAt.Length)))
	}
}
