package window

import (
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

const (
	// allFrames is a span that is larger than any history. A graph with this span shows every frame.
	allFrames = 1e12
	// A graph that spans more frames than this counts as zoomed out.
	zoomedOutSpan = 1000
	// A jump to a frame shows this many frames on each side of it. That is one second at 60 fps.
	framesAround = 60
)

// These tabs have constants for their names, because other panels switch to them.
const (
	timelineTab = "Timeline"
	zonesTab    = "Zones"
	outputTab   = "Output"
	tuneTab     = "Tune"
	findingsTab = "Findings"
	frameTab    = "Frame"
)

// views holds the viewing state that all panels share: each lane's zoom and selected frame, and the open tabs.
type views struct {
	run       *session.Run
	diagnosis *session.Diagnosis

	mainTab, sideTab string
	// isOnCheck is set while the user looks at the check, in place of the live game.
	isOnCheck bool

	runNumber   int // The lanes belong to this run.
	lanes       []*laneView
	lastRefresh time.Time
	wasOwnRun   bool
}

// all returns a view for each lane. It rebuilds the views if the source has changed, which any control can cause
// in the middle of a frame.
func (vs *views) all() []*laneView {
	if vs.runNumber == vs.run.Number() {
		return vs.lanes
	}
	vs.runNumber = vs.run.Number()
	vs.lanes = nil
	vs.isOnCheck = false
	about := vs.run.About()
	for _, lane := range vs.run.Lanes() {
		vs.lanes = append(vs.lanes, &laneView{Lane: lane, showsAll: about.Complete, series: newSeries()})
	}
	// Keep the open tabs if our own lanes have only restarted. For another game or file, go back to the first tabs.
	if !about.RunsSetup || !vs.wasOwnRun {
		vs.mainTab, vs.sideTab = "", ""
	}
	vs.wasOwnRun = about.RunsSetup
	vs.refresh()
	return vs.lanes
}

func (vs *views) selected() *laneView { return vs.all()[vs.run.Selected()] }

func (vs *views) update() {
	for _, v := range vs.all() {
		// The selected frame may have been dropped from the history. A visible graph would notice that, but none may be visible.
		if first, end := v.History.Bounds(); v.graph.Selected < first || v.graph.Selected >= end {
			v.graph.HasSelected = false
		}
		// A frame from before a restart must not pass for one of the changed game.
		if arrivals := vs.run.About().Arrivals; arrivals != v.arrivals {
			v.arrivals = arrivals
			vs.follow()
		}
		breakpoint := ""
		if v.Status.AtBreakpoint {
			breakpoint = v.Status.Reason
		}
		if v.Status.AtBreakpoint && breakpoint != v.breakpoint {
			vs.showPresent() // Clear the selection, so that an older frame is not mistaken for the one that hit the breakpoint.
			v.selectSlowFrame(vs.run.Breakpoints().Slower)
		}
		v.breakpoint = breakpoint
	}
	if time.Since(vs.lastRefresh) >= slides.ReadingInterval {
		vs.refresh()
	}
}

func (vs *views) refresh() {
	vs.lastRefresh = time.Now()
	for i, v := range vs.lanes {
		v.refresh(vs.run.About().Builtin)
		if i == vs.run.Selected() {
			v.markStalls(vs.diagnosis.Stalls())
		}
	}
}

func (vs *views) resetFigures() {
	for _, v := range vs.all() {
		v.ResetMeter()
	}
	vs.refresh()
}

// follow clears the selected frame, and makes the graphs scroll with the newest frame again.
func (vs *views) follow() {
	for _, v := range vs.all() {
		v.graph.Pinned = false
		v.graph.HasSelected = false
	}
}

// zoomTo shows every frame if all is set. Otherwise it shows the newest frames at the default zoom.
func (vs *views) zoomTo(all bool) {
	for _, v := range vs.all() {
		v.graph.Span = 0
		v.graph.Pinned = false
		v.showsAll = all
		v.graph.HasSelected = v.graph.HasSelected && (all || v.Status.Paused)
	}
}

// showPresent clears the selected frame, so that every panel shows the loop's current frame.
func (vs *views) showPresent() {
	for _, v := range vs.all() {
		v.graph.HasSelected = false
		if !v.Status.Rewound && !vs.run.About().Complete {
			v.graph.Pinned = false
		}
	}
}

// selectFrame shows a frame of the selected lane in every panel.
func (vs *views) selectFrame(position int64) {
	v := vs.selected()
	if first, end := v.History.Bounds(); position < first || position >= end {
		return
	}
	v.graph.Selected = position
	v.graph.HasSelected = true
	v.graph.Pinned = true
	vs.run.Source().Visit(vs.run.Selected(), position)
}

// jumpTo selects a frame, and zooms the timeline to it.
func (vs *views) jumpTo(position int64) {
	v := vs.selected()
	v.graph.Show(position-framesAround, position+framesAround)
	v.showsAll = false
	vs.selectFrame(position)
}

// jumpToStall goes to the next or previous stall from the selected frame. It wraps around at either end.
func (vs *views) jumpToStall(stalls []int64, forwards bool) {
	if len(stalls) == 0 {
		return
	}
	graph := &vs.selected().graph
	// With no frame selected, it starts from the edge of the view.
	here := int64(graph.Right)
	if graph.HasSelected {
		here = graph.Selected
	} else if forwards {
		here = int64(graph.Right-graph.Span) - 1
	}
	i, isOnOne := slices.BinarySearch(stalls, here)
	if !forwards {
		i += len(stalls) - 1
	} else if isOnOne {
		i++
	}
	vs.jumpTo(stalls[i%len(stalls)])
	if vs.mainTab != zonesTab {
		vs.mainTab = timelineTab
	}
}

// stalls returns the positions of the selected lane's stalls.
func (vs *views) stalls() (positions []int64) {
	for _, s := range vs.diagnosis.Stalls() {
		positions = append(positions, s.Position)
	}
	return positions
}
