package window

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// zoneFrames is how many frames, up to the chosen one, the table covers.
const zoneFrames = 300

func (a *app) zonesPanel() {
	v := a.view()
	width, height := room()
	v.layOut(width)
	if upper := height * 0.3; upper >= leastPlot {
		budget := chart.Budget(v.Budgeted())
		a.plot(v, "frame times", width, upper, func(c *loopcore.Canvas) {
			v.graph.FrameTimes(c, "Frame time, ms: click a frame", budget, v.graph.FrameTop(budget))
		})
	}
	if a.zoneCosts == nil {
		a.zoneCosts = zoneCosts(v)
	}
	if len(a.zoneCosts) == 0 {
		widgets.Paragraph(`No zones. Embed loopcore.Probe in the game, and write: defer g.Zone("physics").End()`, loopcore.Muted)
		return
	}
	r, _ := v.chosen()
	_, height = room()
	table := min(340, width*0.45)
	child("flame", width-table-gutter, height, true, func() {
		deepest := 0
		for _, z := range r.Zones {
			deepest = max(deepest, min(z.Depth, 64))
		}
		inner, _ := room()
		a.surface.Draw("##flame", inner, max(height, float64(deepest+4)*textRow), func(c *loopcore.Canvas, p widgets.Pointer) {
			if z := chart.Flame(c, &r, fmt.Sprintf("Zones of frame %d", r.Index), p.X, p.Y); z != nil && p.Hovered {
				widgets.Tooltip(fmt.Sprintf("%s\n%.3f ms", z.Name, readable.MS(z.Length)))
			}
		})
	})
	imgui.SameLine()
	rest("costs", true, func() {
		widgets.Table("costs", []string{"costliest zones", "ms a frame", "worst ms", "calls"}, a.zoneCosts)
	})
}

func zoneCosts(v *laneView) [][]string {
	type cost struct {
		total, worst time.Duration
		calls        int
	}
	costs := map[string]cost{}
	first, end := v.History.Bounds()
	if v.graph.HasSelected {
		end = v.graph.Selected + 1
	}
	first = max(first, end-zoneFrames)
	for at := first; at < end; at++ {
		for _, z := range v.History.Report(at).Zones {
			c := costs[z.Name]
			costs[z.Name] = cost{c.total + z.Length, max(c.worst, z.Length), c.calls + 1}
		}
	}
	names := slices.SortedFunc(maps.Keys(costs), func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[b].total, costs[a].total), cmp.Compare(a, b))
	})
	rows := [][]string{}
	for _, name := range names[:min(len(names), 30)] {
		c := costs[name]
		rows = append(rows, []string{
			fmt.Sprintf("%.40s", name), fmt.Sprintf("%.3f", readable.MS(c.total)/float64(end-first)),
			fmt.Sprintf("%.3f", readable.MS(c.worst)), fmt.Sprint(c.calls),
		})
	}
	return rows
}
