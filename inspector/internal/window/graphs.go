package window

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

const (
	leastPlot = 46   // px, for a plot with a title
	allFrames = 1e12 // a span that any history fits in
)

func (a *app) bottomTabs() []tab {
	return []tab{
		{"Frames", "Frame time, updates per frame and the accumulator", func() { a.frameGraphs(true, true) }},
		{"Judder", "Each frame's error in motion, and a histogram of frame times", a.judderGraphs},
		{"Zones", "Where the selected frame's time went", a.zonesPanel},
		{"Watches", "The game's own numbers over time", a.watchGraphs},
		{"Code", "The loop as code to step through, and a diagram of its time", a.codeTab},
		{"Diagram", "Real time and game time, with the frame that ran each update", a.diagramPanel},
		{"Tune", "Search for the best step", a.tunePanel},
	}
}

func (a *app) graphsPanel() {
	t := a.tabs(&a.bottomTab, a.bottomTabs())
	g := &a.view().graph
	if width, _ := room(); width > 560 {
		label("   zoom:", loopcore.Muted)
	}
	if a.button(widgets.Button{Label: "All frames", Hint: "Zoom out to the whole history; each column shows its worst frame", Beside: true}) {
		for _, v := range a.views {
			v.graph.Timeline, v.whole = chart.Timeline{}, true
		}
	}
	if (g.Pinned || a.view().whole || g.Span > 1000) && a.button(widgets.Button{Label: "Newest", Hint: "Follow the newest frames again", Beside: true}) {
		for _, v := range a.views {
			v.graph.Timeline, v.whole = chart.Timeline{}, false
		}
	}
	a.pastBar()
	rest(t.name, false, t.draw)
}

// sideBySide lays out each lane's timeline, and then draws a column for each.
// Scale gives each lane's wish for the top of an axis; all get the highest.
func (a *app) sideBySide(scale func(*laneView) float64, draw func(v *laneView, prefix string, width, height, top float64)) {
	a.syncViews()
	width, height := room()
	width /= float64(len(a.views))
	top := 0.0
	for _, v := range a.views {
		v.layOut(width)
		top = max(top, scale(v))
	}
	for i, v := range a.views {
		prefix := ""
		if i > 0 {
			imgui.SameLineV(0, 0)
		}
		if len(a.views) > 1 {
			prefix = strconv.Itoa(i+1) + ": "
		}
		child("graphs"+strconv.Itoa(i), width, height, false, func() { draw(v, prefix, width, height, top) })
	}
}

func (a *app) plot(v *laneView, id string, width, height float64, draw func(*loopcore.Canvas)) {
	selected := v.graph.Plot("##"+id, &v.History, width, height, draw)
	a.spot(id)
	if selected {
		a.Run.Select(slices.Index(a.views, v))
		a.sideTab = "Frame"
		a.Run.Source().Visit(a.Run.Selected(), v.graph.Selected)
	}
}

// layOut fits the timeline, and marks the frame on view if that is not the newest.
func (v *laneView) layOut(width float64) {
	_, end := v.History.Bounds()
	if now, ok := v.Now(); ok && (now < end-1 || v.marked) && now != v.shown {
		v.graph.Selected = now
		v.graph.HasSelected = now < end-1
		v.marked = now < end-1
		if g := &v.graph; float64(now) < g.Right-g.Span || float64(now) >= g.Right {
			g.Right, g.Pinned = float64(now)+g.Span/4, true
		}
	}
	v.shown, _ = v.Now()
	v.whole = v.whole && (v.graph.Span == 0 || v.graph.Span == v.wholeSpan)
	if v.whole { // until the user zooms
		v.graph.Span = allFrames
	}
	v.graph.Layout(&v.History, width)
	v.wholeSpan = v.graph.Span
}

func (a *app) axis(v *laneView, width float64) {
	a.surface.Draw("##axis", width, loopcore.TextHeight, func(c *loopcore.Canvas, _ widgets.Pointer) { v.graph.Axis(c) })
}

// frameGraphs draws frame time, or the updates and the accumulator, or both.
func (a *app) frameGraphs(times, updates bool) {
	scale := func(v *laneView) float64 { return v.graph.FrameTop(chart.Budget(v.Budgeted())) }
	a.sideBySide(scale, func(v *laneView, prefix string, width, height, top float64) {
		height -= textRow
		small := 0.0 // the height of each of the lower plots
		if updates && v.figures.HasUpdates() {
			small = max(height*0.25, leastPlot)
			if !times {
				small = height / 2
			}
		}
		// A game's own accumulator shows only through its alpha.
		unknown := v.Status.OwnLoop && v.Status.Frame.Flags&loopcore.Blended == 0 && v.Status.Account.Held == 0
		both := !unknown && (!times || height-2*small >= 1.3*leastPlot)
		if !both && height-small < 1.3*leastPlot {
			small = 0
		}
		if times {
			height -= small
			if both {
				height -= small
			}
			a.plot(v, "frame times", width, height-rowGap, func(c *loopcore.Canvas) {
				v.graph.FrameTimes(c, prefix+"Frame time, ms", chart.Budget(v.Budgeted()), top)
			})
		}
		if small > 0 {
			a.plot(v, "updates", width, small-rowGap, v.graph.Updates)
		}
		if small > 0 && both {
			a.plot(v, "accumulator", width, small-rowGap, func(c *loopcore.Canvas) {
				v.graph.Accumulator(c, v.Status.Account.Held, v.Status.Account.Step)
			})
		}
		a.axis(v, width)
	})
}

func (a *app) judderGraphs() {
	a.sideBySide(func(v *laneView) float64 { return v.graph.JudderTop() }, func(v *laneView, prefix string, width, height, top float64) {
		if v.figures.HasJudder() {
			upper := (height - textRow) * 0.45
			a.plot(v, "judder", width, upper-rowGap, func(c *loopcore.Canvas) { v.graph.Judder(c, prefix+"Judder, ms", top) })
			a.axis(v, width)
			height -= upper + textRow
		}
		a.surface.Draw("##histogram", width, height, func(c *loopcore.Canvas, _ widgets.Pointer) {
			h := v.histogram
			chart.Histogram(c, prefix+"Frame times", h.From, h.Width, h.Counts, h.Over)
		})
	})
}

func (a *app) watchGraphs() {
	report, _ := a.view().chosen()
	if len(report.Watches) == 0 {
		widgets.Paragraph(`No watches. Embed loopcore.Probe in the game, and call Watch("name", value).`, loopcore.Muted)
		return
	}
	var names []string
	for i, w := range report.Watches {
		imgui.PushIDInt(int32(i))
		if a.button(widgets.Button{Label: fmt.Sprintf("%.24s", w.Name), Hint: "Show or hide this plot", On: !a.hiddenWatches[w.Name], Beside: i > 0}) {
			a.hiddenWatches[w.Name] = !a.hiddenWatches[w.Name]
		}
		imgui.PopID()
		if !a.hiddenWatches[w.Name] {
			names = append(names, w.Name)
		}
	}
	a.sideBySide(func(*laneView) float64 { return 0 }, func(v *laneView, _ string, width, height, _ float64) {
		child("plots", width, height-textRow, true, func() {
			each := max((height-textRow)/float64(max(len(names), 1))-rowGap, leastPlot)
			for i, name := range names {
				a.plot(v, "watch"+strconv.Itoa(i), width, each, func(c *loopcore.Canvas) { v.graph.Watch(c, name) })
			}
		})
		a.axis(v, width)
	})
}
