package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// comparedBins is roughly how many bins each side's histogram has.
const comparedBins = 24

// comparedGraphs is the graphs of two files, which share every axis.
type comparedGraphs struct {
	*session.Comparison
	timelines  [2]chart.Timeline
	histograms [2]stats.Histogram
}

func newComparedGraphs(c *session.Comparison, both []*source.Lane) *comparedGraphs {
	g := &comparedGraphs{Comparison: c}
	least, most := math.Inf(1), 0.0
	for side := range c.Sides {
		g.timelines[side] = chart.Timeline{Span: allFrames, Marks: stallMarks(&c.Sides[side], &both[side].History)}
		times := c.Sides[side].Runs[0].FrameMS
		g.timelines[side].Usual = time.Duration(times.P50 * float64(time.Millisecond))
		least = min(least, times.Min)
		// One stall must not squeeze all the rest into the first bin.
		most = max(most, min(times.Max, 1.5*times.P99))
	}
	// Set a minimum bin width. Otherwise tiny differences between steady frames would look like a wide spread.
	const finestShare, finestMS = 0.005, 0.001
	width := readable.RoundUp(max((most-least)/comparedBins, finestShare*most, finestMS))
	from := math.Floor(least/width) * width
	for side, lane := range both {
		g.histograms[side] = countTimes(&lane.History, from, width, int((most-from)/width)+1)
	}
	// If only one side has an overflow bar for longer frames, give the other side an empty bin there. The two
	// histograms then line up.
	for side := range g.histograms {
		if h := &g.histograms[side]; h.Over == 0 && g.histograms[1-side].Over > 0 {
			h.Counts = append(h.Counts, 0)
		}
	}
	return g
}

func countTimes(history *loopcore.History, from, width float64, bins int) stats.Histogram {
	h := stats.Histogram{From: from, Width: width, Counts: make([]int64, bins)}
	first, end := history.Bounds()
	for at := first; at < end; at++ {
		interval := history.Frame(at).Interval
		if bin := max((readable.MS(interval)-from)/width, 0); bin >= float64(bins) {
			h.Over++
		} else if interval > 0 {
			h.Counts[int(bin)]++
		}
	}
	return h
}

// stallMarks returns a mark for each stall, at the first time slot that shows its frame.
func stallMarks(side *session.ComparedSide, history *loopcore.History) (marks []chart.Mark) {
	for _, f := range side.Runs[0].Findings {
		for _, stall := range f.Stalls {
			slot, _ := slices.BinarySearch(side.Positions, stall.Position)
			mark := markOf(session.Stall{Stall: stall, Where: f.Where}, history)
			mark.Position = int64(slot)
			marks = append(marks, mark)
		}
	}
	slices.SortFunc(marks, func(a, b chart.Mark) int { return cmp.Compare(a.Position, b.Position) })
	return marks
}

func (g *comparedGraphs) title(side int, what string) string {
	if runs := len(g.Sides[side].Runs); runs > 1 {
		return fmt.Sprintf("%s, the first of %d runs: %s", sideNames[side], runs, what)
	}
	return sideNames[side] + ": " + what
}

// layOut lays out both timelines, and returns the top of their shared frame-time axis, in ms.
func (g *comparedGraphs) layOut(width float64) (top float64) {
	for side := range g.timelines {
		graph := &g.timelines[side]
		graph.Pinned = true
		graph.Layout(&g.Sides[side].BySlot, width)
		top = max(top, graph.FrameTop(0))
	}
	return top
}

func (g *comparedGraphs) drawAxis(c *loopcore.Canvas) {
	const labelPitch, halfLabel = 90, 24 // px
	graph, slot := &g.timelines[0], g.Slot.Seconds()
	c.Text(2, 0, "time", ui.Muted)
	start, end := (graph.Right-graph.Span)*slot, graph.Right*slot
	every := readable.RoundUp((end - start) * labelPitch / max(c.Width, labelPitch))
	for n := math.Ceil(start / every); n*every <= end; n++ {
		if x := graph.X(n * every / slot); x < c.Width-halfLabel {
			c.AlignedText(x, 0, ui.Center, readable.Rounded(n*every, 4)+" s", ui.Muted)
		}
	}
}
