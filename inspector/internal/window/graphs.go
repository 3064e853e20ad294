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
	// A plot with a title needs this height, in our pixels.
	leastPlot = 46
	// The plots below the frame times are left out before it gets less height than this.
	leastFramePlot = 1.3 * leastPlot
	// Each plot below the frame times takes this share of the height.
	lowerPlotShare = 0.25
	// The judder takes this share of its tab's height, and the histogram the rest.
	judderShare = 0.45

	// Any history fits in this span of frames.
	allFrames = 1e12
	// A graph that spans more frames than this counts as zoomed out.
	zoomedOutSpan = 1000
	// The zoom buttons get their label only if more than this width is left.
	zoomLabelRoom = 560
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
	current := a.tabs(&a.bottomTab, a.bottomTabs())
	graph := &a.view().graph
	if width, _ := room(); width > zoomLabelRoom {
		label("   zoom:", loopcore.Muted)
	}
	if a.button(widgets.Button{Label: "All frames", Hint: "Zoom out to the whole history; each column shows its worst frame", Beside: true}) {
		for _, v := range a.views {
			v.graph.Timeline = chart.Timeline{}
			v.showsAll = true
		}
	}
	awayFromNewest := graph.Pinned || a.view().showsAll || graph.Span > zoomedOutSpan
	if awayFromNewest && a.button(widgets.Button{Label: "Newest", Hint: "Follow the newest frames again", Beside: true}) {
		for _, v := range a.views {
			v.graph.Timeline = chart.Timeline{}
			v.showsAll = false
		}
	}
	a.pastBar()
	rest(current.name, false, current.draw)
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
	graph := &v.graph
	now, hasFrame := v.Now()
	inPast := now < end-1
	moved := hasFrame && now != v.lastShown
	if moved && (inPast || v.marksPast) {
		graph.Selected = now
		graph.HasSelected = inPast
		v.marksPast = inPast
		outOfView := float64(now) < graph.Right-graph.Span || float64(now) >= graph.Right
		if outOfView {
			graph.Right = float64(now) + graph.Span/4
			graph.Pinned = true
		}
	}
	v.lastShown = now

	userZoomed := graph.Span != 0 && graph.Span != v.lastSpan
	if userZoomed {
		v.showsAll = false
	}
	if v.showsAll {
		graph.Span = allFrames
	}
	graph.Layout(&v.History, width)
	v.lastSpan = graph.Span
}

func (a *app) axis(v *laneView, width float64) {
	a.surface.Draw("##axis", width, loopcore.TextHeight, func(c *loopcore.Canvas, _ widgets.Pointer) { v.graph.Axis(c) })
}

// frameGraphs draws frame time, or the updates and the accumulator, or both.
func (a *app) frameGraphs(times, updates bool) {
	scale := func(v *laneView) float64 { return v.graph.FrameTop(chart.Budget(v.Budgeted())) }
	a.sideBySide(scale, func(v *laneView, prefix string, width, height, top float64) {
		height -= textRow
		lowerHeight := 0.0 // Each lower plot has this height. With 0, there are none.
		if updates && v.figures.HasUpdates() {
			lowerHeight = max(height*lowerPlotShare, leastPlot)
			if !times {
				lowerHeight = height / 2
			}
		}
		// A game's own accumulator shows only through its alpha.
		blended := v.Status.Frame.Flags&loopcore.Blended != 0
		accumulatorKnown := !v.Status.OwnLoop || blended || v.Status.Account.Held != 0
		accumulatorFits := !times || height-2*lowerHeight >= leastFramePlot
		withAccumulator := accumulatorKnown && accumulatorFits
		if !withAccumulator && height-lowerHeight < leastFramePlot {
			lowerHeight = 0
		}
		if times {
			height -= lowerHeight
			if withAccumulator {
				height -= lowerHeight
			}
			a.plot(v, "frame times", width, height-rowGap, func(c *loopcore.Canvas) {
				v.graph.FrameTimes(c, prefix+"Frame time, ms", chart.Budget(v.Budgeted()), top)
			})
		}
		if lowerHeight > 0 {
			a.plot(v, "updates", width, lowerHeight-rowGap, v.graph.Updates)
		}
		if lowerHeight > 0 && withAccumulator {
			a.plot(v, "accumulator", width, lowerHeight-rowGap, func(c *loopcore.Canvas) {
				v.graph.Accumulator(c, v.Status.Account.Held, v.Status.Account.Step)
			})
		}
		a.axis(v, width)
	})
}

func (a *app) judderGraphs() {
	scale := func(v *laneView) float64 { return v.graph.JudderTop() }
	a.sideBySide(scale, func(v *laneView, prefix string, width, height, top float64) {
		if v.figures.HasJudder() {
			upper := (height - textRow) * judderShare
			title := "Judder, ms"
			if v.figures.HasAssumedJudder() {
				title += ", assuming that Render uses alpha"
			}
			a.plot(v, "judder", width, upper-rowGap, func(c *loopcore.Canvas) { v.graph.Judder(c, prefix+title, top) })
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
		toggle := widgets.Button{Label: fmt.Sprintf("%.24s", w.Name), Hint: "Show or hide this plot", On: !a.hiddenWatches[w.Name], Beside: i > 0}
		if a.button(toggle) {
			a.hiddenWatches[w.Name] = !a.hiddenWatches[w.Name]
		}
		imgui.PopID()
		if !a.hiddenWatches[w.Name] {
			names = append(names, w.Name)
		}
	}
	noSharedScale := func(*laneView) float64 { return 0 }
	a.sideBySide(noSharedScale, func(v *laneView, _ string, width, height, _ float64) {
		child("plots", width, height-textRow, true, func() {
			plotHeight := max((height-textRow)/float64(max(len(names), 1))-rowGap, leastPlot)
			for i, name := range names {
				a.plot(v, "watch"+strconv.Itoa(i), width, plotHeight, func(c *loopcore.Canvas) { v.graph.Watch(c, name) })
			}
		})
		a.axis(v, width)
	})
}
