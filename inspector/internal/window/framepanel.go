package window

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/stats"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// chosen returns the selected frame, or else a recent one that changes slowly
// enough to be read.
func (v *laneView) chosen() (r loopcore.Report, ok bool) {
	first, end := v.History.Bounds()
	at, ok := v.Now()
	selectedIsKept := v.graph.Selected >= first && v.graph.Selected < end
	recentIsKept := v.recent >= first && v.recent < at
	switch {
	case v.graph.HasSelected && selectedIsKept:
		return v.History.Report(v.graph.Selected), true
	case !v.Status.Paused && recentIsKept:
		at = v.recent
	}
	if !ok {
		return r, false
	}
	return v.History.Report(at), true
}

// selectSlowFrame is for a breakpoint that was hit by a long interval. That is the time of the frame before.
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

func (a *app) framePanel() {
	v := a.view()
	r, ok := v.chosen()
	if !ok {
		widgets.Paragraph("No frame yet.", loopcore.Muted)
		return
	}
	if !v.graph.HasSelected {
		widgets.Paragraph("The last finished frame. Click one in a graph to select it.", loopcore.Muted)
	} else if a.button(widgets.Button{Label: "Deselect", Hint: "Show the latest frame again"}) {
		v.graph.HasSelected = false
	}
	rows := append(widgets.FrameFacts(&r), memoryFacts(r.Memory)...)
	if v.figures.HasAssumedJudder() && r.Flags&loopcore.Blended != 0 {
		for _, row := range rows {
			if row[0] == "judder" {
				row[1] += ", assumed"
			}
		}
	}
	for _, w := range r.Watches {
		rows = append(rows, []string{w.Name, readable.Number(w.Value)})
	}
	widgets.Table("frame", nil, rows)
}

// memoryFacts has no rows for memory that is unknown.
func memoryFacts(m loopcore.Memory) [][]string {
	if !m.Known() {
		return nil
	}
	facts := [][]string{{"allocated", readable.Bytes(m.Allocated)}, {"heap", readable.Bytes(m.Heap)}}
	if m.Pause > 0 {
		facts = append(facts, []string{"GC pause", fmt.Sprintf("%.3f ms", readable.MS(m.Pause))})
	}
	return facts
}

func (a *app) figuresPanel() {
	a.syncViews()
	var header []string
	var rows [][]string
	row := func(name string, value func(stats.Figures) stats.Measure) {
		cells := []string{name}
		for _, v := range a.views {
			cell := "unknown"
			if m := value(v.figures); m.Known() {
				cell = readable.Number(float64(m))
			}
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	if len(a.views) > 1 {
		header = []string{"lane"}
		for i := range a.views {
			header = append(header, strconv.Itoa(i+1))
		}
	}
	firstLane := a.views[0].figures
	row("fps", func(f stats.Figures) stats.Measure { return f.FPS })
	if firstLane.LoopFigures != nil {
		row("updates/s", func(f stats.Figures) stats.Measure { return f.UPS })
		row("speed, x", func(f stats.Figures) stats.Measure { return rounded(f.Speed(), 2) })
		judder := func(f stats.Figures) stats.Measure { return rounded(f.JudderMS, 3) }
		if slices.ContainsFunc(a.views, func(v *laneView) bool { return v.figures.HasAssumedJudder() }) {
			row("assumed judder, ms", judder)
			row("if alpha is ignored", unblendedJudder)
		} else {
			row("judder, ms", judder)
		}
		row("dropped, s", func(f stats.Figures) stats.Measure { return f.DroppedS })
	}
	if firstLane.HasUpdates() {
		row("frames of 0", func(f stats.Figures) stats.Measure { return stats.Measure(f.UpdatesPerFrame[0]) })
		row("frames of 1", func(f stats.Figures) stats.Measure { return stats.Measure(f.UpdatesPerFrame[1]) })
		row("frames of 2+", func(f stats.Figures) stats.Measure {
			return stats.Measure(f.Frames - f.UpdatesPerFrame[0] - f.UpdatesPerFrame[1])
		})
	}
	if firstLane.LoopFigures != nil {
		for _, name := range slices.Sorted(maps.Keys(firstLane.Scene)) {
			cells := []string{name}
			for _, v := range a.views {
				cells = append(cells, readable.Number(float64(v.figures.Scene[name])))
			}
			rows = append(rows, cells)
		}
	}
	row("frames", func(f stats.Figures) stats.Measure { return stats.Measure(f.Frames) })
	if firstLane.FrameMS != nil {
		row("median, ms", func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.P50) })
		row("p99, ms", func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.P99) })
		row("worst, ms", func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.Max) })
	}
	row("1% low, fps", func(f stats.Figures) stats.Measure { return f.Low1FPS })
	row("0.1% low, fps", func(f stats.Figures) stats.Measure { return f.Low01FPS })
	widgets.Table("figures", header, rows)
}

func unblendedJudder(f stats.Figures) stats.Measure {
	if !f.HasAssumedJudder() {
		return rounded(f.JudderMS, 3)
	}
	return rounded(stats.Measure(*f.UnblendedJudderMS), 3)
}

func rounded(m stats.Measure, decimals int) stats.Measure {
	scale := math.Pow10(decimals)
	return stats.Measure(math.Round(float64(m)*scale) / scale)
}
