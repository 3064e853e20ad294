package window

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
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

// flamePane is the flame chart of the chosen frame. It shows the frame's zones or its sampled stacks. The wheel or a click zooms
// it, and a drag pans it, also down to deeper rows.
type flamePane struct {
	view chart.FlameView
	lane *laneView
	// deepest is the greatest depth seen in this lane so far. The chart keeps that height, so the layout does
	// not jump between frames.
	deepest  int
	position int64 // The zoom is for this frame.
	surface  widgets.Surface

	prefersZones bool
	// sampled caches the zones that were decoded from stacks.
	stacks  []byte
	sampled []loopcore.Zone
}

// sampledIn returns a frame's sampled stacks as zones, or none if the frame has no stacks.
func (f *flamePane) sampledIn(r *loopcore.Report) []loopcore.Zone {
	if !bytes.Equal(r.Stacks, f.stacks) {
		f.stacks = bytes.Clone(r.Stacks)
		profile, _ := stacks.Decode(r.Stacks)
		f.sampled = profile.BriefZones()
	}
	return f.sampled
}

// firstScroll returns the initial scroll position. It shows the deepest function that took over a third of the frame's time.
func firstScroll(sampled []loopcore.Zone, height float64) float64 {
	var length time.Duration
	times := map[loopcore.Zone]time.Duration{}
	for _, z := range sampled {
		length = max(length, z.Start+z.Length)
		times[loopcore.Zone{Name: z.Name, Depth: z.Depth}] += z.Length
	}
	deepest := 0
	for z, total := range times {
		if total > length/3 {
			deepest = max(deepest, z.Depth)
		}
	}
	return math.Ceil((leastFlameHeight+float64(deepest)*flameRow-height)/flameRow) * flameRow
}

func (f *flamePane) height(v *laneView) float64 {
	if f.lane != v {
		*f = flamePane{lane: v}
	}
	report, _ := v.chosen()
	for _, z := range slices.Concat(report.Zones, f.sampledIn(&report)) {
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
	report := v.History.Report(position)
	sampled := f.sampledIn(&report)
	showsSampled := len(sampled) > 0 && !f.prefersZones
	title := fmt.Sprint("Where the time went in frame ", report.Index)
	if showsSampled {
		title = fmt.Sprint("Sampled call stacks of frame ", report.Index)
		report = loopcore.Report{Zones: sampled}
	}
	if position != f.position {
		f.position = position
		f.view = chart.FlameView{}
		if showsSampled {
			f.view.Scrolled = firstScroll(sampled, r.Height)
		}
	}
	f.view.Scrolled = min(max(f.view.Scrolled, 0), hidden)
	if len(report.Zones) == 0 && len(sampled) == 0 {
		ui.Body.WriteIn(r.CutTop(loopcore.TextHeight).Inset(2, 0), ui.Left, title, ui.Ink)
		ui.Empty(r, "No zone ran in this frame.")
		return
	}
	ui.Panel("flame", r, func() {
		heading := r
		heading = heading.CutTop(loopcore.TextHeight).Inset(ui.Gap, 0)
		if len(sampled) > 0 {
			f.drawSwitch(&heading)
		}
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
		if ui.Body.Width(title)+ui.Small.Width(tip)+2*ui.Wide < heading.Width {
			ui.Small.WriteIn(heading, ui.Right, tip, ui.Muted)
		}
	})
}

// drawSwitch draws the link that switches between zones and stacks. Call it before the chart is drawn, or the
// chart would take the click.
func (f *flamePane) drawSwitch(heading *ui.Rect) {
	link := ui.Button{Label: "Show zones", Hint: "Zones are timed exactly. Stacks are sampled about every 4 ms", Kind: ui.Link}
	if f.prefersZones {
		link.Label = "Show stacks"
	}
	if link.DrawIn(heading.CutRight(link.Width())) {
		f.prefersZones = !f.prefersZones
		f.view = chart.FlameView{}
	}
	heading.CutRight(ui.Gap)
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
