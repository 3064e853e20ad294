package window

import (
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// mostReadAtOnce is how many frames are scanned at a time, which takes a few milliseconds. A long file is scanned in parts, so
// the window stays responsive.
const mostReadAtOnce = 1 << 14

// laneView is the window's state for one lane: its zoom, its selected frame and its cached figures.
type laneView struct {
	*source.Lane
	graph                  chart.Timeline
	series                 series
	lastShown              int64   // This is the lane's current position at the last layOut.
	showsAll               bool    // The graph keeps all frames in view.
	lastSpan               float64 // This is the graph's span after the last layOut. If the span differs, the user has zoomed.
	selectionFollowsRewind bool    // The lane is rewound, and the selected frame follows its current position.
	breakpoint             string  // This describes the breakpoint that the lane was stopped at in the last window frame, or is "".
	// arrivals is how many times an attached game had started, as of the last window frame.
	arrivals int

	// These values change only in refresh, which runs slowly enough for a person to read them.
	reading    source.Reading
	recent     int64 // This is the lane's current position at the last refresh.
	slowStatus loopcore.Status
	figures    stats.Figures
	histogram  stats.Histogram

	has     contents
	scanned int64 // has covers the frames before this position.
}

// contents records which kinds of data a lane's frames have had. Panels with nothing to show are left out.
type contents struct {
	zones, memory, pictures bool
	watches                 []string
}

func (v *laneView) refresh(isOurScene bool) {
	v.reading = v.Reading()
	v.figures = v.Figures()
	if !isOurScene {
		v.figures = v.figures.OfUnseenDrawing()
	}
	v.histogram = v.Totals().Histogram(session.HistogramBins)
	v.recent, _ = v.Now()
	v.slowStatus = v.Status
	v.scan()
}

func (v *laneView) scan() {
	first, end := v.History.Bounds()
	from := min(max(v.scanned, first), end)
	v.scanned = min(end, from+mostReadAtOnce)
	for at := from; at < v.scanned; at++ {
		r := v.History.Report(at)
		v.has.zones = v.has.zones || len(r.Zones) > 0 || len(r.Stacks) > 0
		v.has.memory = v.has.memory || r.Memory.Known()
		v.has.pictures = v.has.pictures || len(r.Picture) > 0
		for _, w := range r.Watches {
			if len(v.has.watches) < loopcore.MaxWatches && !slices.Contains(v.has.watches, w.Name) {
				v.has.watches = append(v.has.watches, w.Name)
			}
		}
	}
}

// gamesWatches leaves out the watches that a probe adds for loopscope's own use.
func (v *laneView) gamesWatches() []string {
	return slices.DeleteFunc(slices.Clone(v.has.watches), motion.IsOwnWatch)
}

func (v *laneView) hasFrames() bool {
	first, end := v.History.Bounds()
	return end > first
}

func (v *laneView) markStalls(stalls []session.Stall) {
	v.graph.Marks = v.graph.Marks[:0]
	for _, s := range stalls {
		v.graph.Marks = append(v.graph.Marks, markOf(s, &v.History))
	}
}

func markOf(s session.Stall, h *loopcore.History) chart.Mark {
	// In a zone path such as "autosave > fsync", the last name is the most useful label.
	names := strings.Split(s.Where, " > ")
	mark := chart.Mark{Position: s.Position, Label: names[len(names)-1], Length: time.Duration(s.MS * float64(time.Millisecond))}
	if first, end := h.Bounds(); s.Position < first || s.Position >= end {
		return mark
	}
	// A capture's frame can be made on time, and reach the display late.
	const lateFactor = 1.5
	if f := h.Frame(s.Position); f.Flags&loopcore.Captured != 0 && s.MS > lateFactor*readable.MS(f.Span()) {
		mark.Label = "displayed late"
	}
	return mark
}

// chosenPosition returns the position of the selected frame. With no selection, it returns a recent frame, and changes slowly
// enough for its numbers to be read.
func (v *laneView) chosenPosition() (position int64, ok bool) {
	first, end := v.History.Bounds()
	now, ok := v.Now()
	selectedIsKept := v.graph.Selected >= first && v.graph.Selected < end
	recentIsKept := v.recent >= first && v.recent < now
	switch {
	case v.graph.HasSelected && selectedIsKept:
		return v.graph.Selected, true
	case !v.Status.Paused && recentIsKept:
		return v.recent, ok
	}
	return now, ok
}

func (v *laneView) chosen() (r loopcore.Report, ok bool) {
	position, ok := v.chosenPosition()
	if !ok {
		return r, false
	}
	return v.History.Report(position), true
}

// selectSlowFrame selects the frame that triggered a slow-frame breakpoint. A long delta time measures the previous frame's
// work, so the previous frame is selected.
func (v *laneView) selectSlowFrame(limit time.Duration) {
	first, end := v.History.Bounds()
	if limit == 0 || end-first < 2 {
		return
	}
	if newest := v.History.Frame(end - 1); newest.Interval > limit && newest.Interval > newest.Work() {
		v.graph.Selected = end - 2
		v.graph.HasSelected = true
	}
}

// isInFrame reports whether the loop is paused in the middle of a frame.
func (v *laneView) isInFrame() bool {
	return v.Status.Paused && v.Status.Phase != loopcore.PhaseMeasure
}

// layOut fits the timeline to a width. If the lane is showing a past frame, layOut selects that frame and keeps it in view.
func (v *laneView) layOut(width float64) {
	_, end := v.History.Bounds()
	graph := &v.graph
	now, hasFrame := v.Now()
	inPast := now < end-1
	moved := hasFrame && now != v.lastShown
	if moved && (inPast || v.selectionFollowsRewind) {
		graph.Selected = now
		graph.HasSelected = inPast
		v.selectionFollowsRewind = inPast
		outOfView := float64(now) < graph.Right-graph.Span || float64(now) >= graph.Right
		if outOfView {
			graph.Right = float64(now) + graph.Span/4
			graph.Pinned = true
		}
	}
	v.lastShown = now

	graph.Unfinished = nil
	if v.isInFrame() && !inPast {
		graph.Unfinished = &v.Status.Frame
	}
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

func (v *laneView) budget() time.Duration { return chart.Budget(v.Budgeted()) }

// blendIsAssumed reports whether the lane passes alpha to a game whose drawing we cannot see. Its judder figure then assumes
// that the game interpolates.
func (v *laneView) blendIsAssumed() bool {
	now, ok := v.Now()
	return ok && v.figures.HasAssumedJudder() && v.History.Frame(now).Flags&loopcore.Blended != 0
}

// hasAccumulator reports whether the lane's loop has an accumulator. A game with its own loop has one only if it reports an
// alpha or some leftover time.
func (v *laneView) hasAccumulator() bool {
	if !v.figures.HasUpdates() {
		return false
	}
	if v.Status.OwnLoop {
		return v.Status.Frame.Flags&loopcore.Blended != 0 || v.Status.Account.Held != 0
	}
	return lanes.HasAccumulator(v.Status.Settings)
}
