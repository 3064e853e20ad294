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

const (
	mostZoneRows = 30
	// The flame chart makes room for zones down to this depth.
	mostZoneDepth  = 64
	zoneTableWidth = 340
	// The frame times take this share of the tab's height.
	zonePlotShare = 0.3
)

func (a *app) zonesPanel() {
	v := a.view()
	width, height := room()
	v.layOut(width)
	if plotHeight := height * zonePlotShare; plotHeight >= leastPlot {
		budget := chart.Budget(v.Budgeted())
		a.plot(v, "frame times", width, plotHeight, func(c *loopcore.Canvas) {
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
	tableWidth := min(zoneTableWidth, width*0.45)
	child("flame", width-tableWidth-gutter, height, true, func() {
		deepest := 0
		for _, z := range r.Zones {
			deepest = max(deepest, min(z.Depth, mostZoneDepth))
		}
		flameWidth, _ := room()
		flameHeight := max(height, float64(deepest+4)*textRow)
		a.surface.Draw("##flame", flameWidth, flameHeight, func(c *loopcore.Canvas, p widgets.Pointer) {
			pointedAt := chart.Flame(c, &r, fmt.Sprintf("Zones of frame %d", r.Index), p.X, p.Y)
			if pointedAt != nil && p.Hovered {
				widgets.Tooltip(fmt.Sprintf("%s\n%.3f ms", pointedAt.Name, readable.MS(pointedAt.Length)))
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
			c.total += z.Length
			c.worst = max(c.worst, z.Length)
			c.calls++
			costs[z.Name] = c
		}
	}
	names := slices.SortedFunc(maps.Keys(costs), func(a, b string) int {
		return cmp.Or(cmp.Compare(costs[b].total, costs[a].total), cmp.Compare(a, b))
	})
	rows := [][]string{}
	for _, name := range names[:min(len(names), mostZoneRows)] {
		c := costs[name]
		rows = append(rows, []string{
			fmt.Sprintf("%.40s", name),
			fmt.Sprintf("%.3f", readable.MS(c.total)/float64(end-first)),
			fmt.Sprintf("%.3f", readable.MS(c.worst)),
			fmt.Sprint(c.calls),
		})
	}
	return rows
}
