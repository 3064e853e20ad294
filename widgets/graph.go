package widgets

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// zoomPerNotch multiplies the span for each notch that the wheel turns forward.
const zoomPerNotch = 0.7

// Graph is a timeline that the user can hover, click, zoom and pan. All its
// plots move together. The zero value is ready.
type Graph struct {
	chart.Timeline
	surface Surface
}

// Plot draws one plot of the timeline. First call Layout with the same history and width. Plot reports whether
// the user has just selected a frame.
func (g *Graph) Plot(id string, h *loopcore.History, width, height float64, draw func(*loopcore.Canvas)) (selected bool) {
	g.surface.Draw(id, width, height, func(c *loopcore.Canvas, p Pointer) {
		draw(c)
		if p.Hovered {
			imgui.SetItemKeyOwner(imgui.KeyMouseWheelY)
		}
		if p.Wheel != 0 {
			g.Zoom(p.X, math.Pow(zoomPerNotch, p.Wheel))
		}
		if p.DragX != 0 {
			g.Pan(p.DragX)
		}
		at, ok := g.FrameAt(p.X)
		if !ok || !p.Hovered || imgui.IsMouseDown(imgui.MouseButtonLeft) {
			return
		}
		r := h.Report(at)
		var lines []string
		for _, fact := range FrameFacts(&r) {
			lines = append(lines, fact[0]+": "+fact[1])
		}
		Tooltip(strings.Join(lines, "\n") + "\n\nClick to select, drag to pan, scroll to zoom")
		if p.Clicked {
			g.Selected = at
			g.HasSelected = true
			g.Pinned = true
			selected = true
		}
	})
	return selected
}

// FrameFacts lists a frame's numbers, as names and values with their units.
//
// Deprecated: FrameFacts is plumbing for loopscope's own window. It goes on working.
func FrameFacts(r *loopcore.Report) [][]string {
	var facts [][]string
	add := func(name, format string, args ...any) {
		facts = append(facts, []string{name, fmt.Sprintf(format, args...)})
	}
	ms := func(name string, d time.Duration) { add(name, "%.3f ms", d.Round(time.Microsecond).Seconds()*1000) }
	add("frame", "%d, at %.3f s", r.Index, r.Time.Seconds())
	if r.Flags&loopcore.Captured != 0 {
		ms("frame time", r.Interval)
		return facts
	}
	ms("delta time", r.Interval)
	add("updates", "%d (%d so far)", r.Updates, r.Tick)
	ms("update time", r.Update)
	ms("render time", r.Render)
	ms("idle time", r.Idle)
	add("alpha", "%.3f", r.Alpha)
	ms("judder", r.Judder)
	if r.Dropped != 0 {
		ms("time dropped", r.Dropped)
	}
	if changes := chart.Changes(r); changes != "" {
		add("changed", "%s", changes)
	}
	if r.Missed > 0 {
		add("lost before it", "%d frames", r.Missed)
	}
	if r.Flags&loopcore.Collected != 0 {
		add("garbage", "was collected")
	}
	if r.Flags&loopcore.Stepped != 0 {
		add("made by", "stepping")
	}
	return facts
}
