package window

import (
	"math"
	"slices"
	"strconv"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	// A plot with a title needs this height.
	leastPlot  = 50
	axisHeight = loopcore.TextHeight + 2
	// zoomPerNotch multiplies the span for each notch that the wheel turns forward.
	zoomPerNotch = 0.7
	// One notch of a horizontal wheel pans by this many px.
	panPerNotch = 40
	// leastSelection is the fewest frames that can be selected. Statistics of one frame would mean nothing.
	leastSelection = 2
)

// plots draws the plots of a lane's timeline, and handles the mouse on them.
type plots struct {
	run       *session.Run
	diagnosis *session.Diagnosis
	views     *views

	surface widgets.Surface
	anchor  float64      // A drag began at this position.
	dragged session.Span // These frames are being selected, in the selected lane.
}

// column is one lane's part of a panel.
type column struct {
	*laneView
	ui.Rect
	prefix string  // This goes before each title, to tell the lanes apart.
	top    float64 // This is the top of the vertical axis, which all lanes share.
}

// sideBySide lays out each lane's timeline, and then draws a column for each. scale returns the axis top that a lane needs. All
// lanes get the highest, so that they can be compared.
func (p *plots) sideBySide(r ui.Rect, scale func(*laneView) float64, draw func(column)) {
	all := p.views.all()
	width := r.Width / float64(len(all))
	top := 0.0
	for _, v := range all {
		v.layOut(width)
		top = max(top, scale(v))
	}
	for i, v := range all {
		c := column{laneView: v, Rect: r.CutLeft(width), top: top}
		if len(all) > 1 {
			c.prefix = strconv.Itoa(i+1) + ": "
		}
		imgui.PushIDInt(int32(i))
		draw(c)
		imgui.PopID()
	}
}

func frameTop(v *laneView) float64 { return v.graph.FrameTop(v.budget()) }

// plot draws one plot. The hint is shown while the pointer is over its title.
func (p *plots) plot(v *laneView, name, hint string, r ui.Rect, draw func(*loopcore.Canvas)) {
	ui.MoveTo(r)
	p.surface.Draw("##"+name, r.Width, r.Height, func(c *loopcore.Canvas, pointer widgets.Pointer) {
		draw(c)
		p.shadeSelection(c, v)
		if pointer.Hovered && pointer.Y < loopcore.TextHeight && !imgui.IsItemActive() {
			widgets.Hint(hint)
		} else {
			p.takePointer(v, pointer)
		}
	})
	ui.Spot(name)
}

func (p *plots) frameTimes(c column, r ui.Rect) {
	p.plot(c.laneView, "frame times", glossary.FrameTime.String(), r, func(canvas *loopcore.Canvas) {
		c.graph.FrameTimes(canvas, c.prefix+"Frame time, ms", c.budget(), c.top)
	})
}

func (p *plots) axis(v *laneView, r ui.Rect) {
	ui.MoveTo(r)
	p.surface.Draw("##axis", r.Width, r.Height, func(c *loopcore.Canvas, _ widgets.Pointer) { v.graph.Axis(c) })
}

func (p *plots) shadeSelection(c *loopcore.Canvas, v *laneView) {
	frames := p.dragged
	if frames.IsEmpty() {
		frames = p.diagnosis.Selection()
	}
	if frames.IsEmpty() || v != p.views.selected() {
		return
	}
	graph := &v.graph
	left, right := graph.X(max(float64(frames.From), graph.Right-graph.Span)), graph.X(min(float64(frames.To), graph.Right))
	if right > left {
		const top = loopcore.TextHeight + 2
		c.Rect(left, top, right-left, c.Height-top, ui.Accent.Fade(0.16))
		c.Line(left, top, left, c.Height, 1, ui.Accent)
		c.Line(right, top, right, c.Height, 1, ui.Accent)
	}
}

// zoomAndPan zooms with the wheel, and pans with a drag of the right or middle button. With leftPans, a drag of
// the left button pans too.
func zoomAndPan(graph *chart.Timeline, pointer widgets.Pointer, leftPans bool) {
	input := imgui.CurrentIO()
	pan := 0.0
	if leftPans {
		pan = pointer.DragX
	}
	if pointer.Hovered {
		imgui.SetItemKeyOwner(imgui.KeyMouseWheelY)
		pan += float64(input.MouseWheelH()) * panPerNotch
		if imgui.IsMouseDragging(imgui.MouseButtonRight) || imgui.IsMouseDragging(imgui.MouseButtonMiddle) {
			pan += float64(input.MouseDelta().X / widgets.Scale())
		}
	}
	if pointer.Wheel != 0 {
		graph.Zoom(pointer.X, math.Pow(zoomPerNotch, pointer.Wheel))
	}
	if pan != 0 {
		graph.Pan(pan)
	}
}

func (p *plots) takePointer(v *laneView, pointer widgets.Pointer) {
	graph := &v.graph
	pans := imgui.CurrentIO().KeyShift()
	// A paused game zooms around the pointer. A running game keeps its newest frames in view.
	if pointer.Wheel != 0 && v.Status.Paused {
		graph.Pinned = true
	}
	zoomAndPan(graph, pointer, pans)
	if !pans {
		p.takeDrag(v, pointer)
	}
	at, ok := graph.FrameAt(pointer.X)
	if !ok || !pointer.Hovered || imgui.IsAnyMouseDown() {
		return
	}
	widgets.Tooltip(v.tooltipOf(at))
	if pointer.Clicked {
		p.run.Select(slices.Index(p.views.all(), v))
		p.views.selectFrame(at)
		p.views.sideTab = frameTab
	}
}

func (p *plots) takeDrag(v *laneView, pointer widgets.Pointer) {
	graph := &v.graph
	here := min(max(graph.PositionAt(pointer.X), graph.Right-graph.Span), graph.Right)
	switch {
	case imgui.IsItemActivated():
		p.anchor = here
	case imgui.IsItemActive() && imgui.IsMouseDragging(imgui.MouseButtonLeft):
		p.run.Select(slices.Index(p.views.all(), v))
		graph.Pinned = true
		first, end := v.History.Bounds()
		p.dragged = session.Span{From: max(int64(min(p.anchor, here)), first), To: min(int64(math.Ceil(max(p.anchor, here))), end)}
	case imgui.IsItemDeactivated() && p.dragged != (session.Span{}):
		if p.dragged.To-p.dragged.From >= leastSelection {
			p.diagnosis.Select(p.dragged)
			if p.views.sideTab == frameTab {
				p.views.sideTab = findingsTab
			}
		}
		p.dragged = session.Span{}
	}
}

// drawOverview draws the strip that shows the whole history. A click or drag on it moves the view.
func drawOverview(surface *widgets.Surface, graph *chart.Timeline, r ui.Rect) {
	ui.MoveTo(r)
	surface.Draw("##overview", r.Width, r.Height, func(c *loopcore.Canvas, pointer widgets.Pointer) {
		graph.Overview(c)
		if imgui.IsItemActive() {
			graph.CenterOn(pointer.X)
		} else {
			widgets.Hint("All frames, with the stalls in red. Click or drag to move the view")
		}
	})
	ui.Spot("overview")
}
