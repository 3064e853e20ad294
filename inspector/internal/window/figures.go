package window

import (
	"maps"
	"slices"
	"strconv"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// figuresPanel has the statistics of each lane, or of the selection.
type figuresPanel struct {
	run       *session.Run
	files     *session.Files
	diagnosis *session.Diagnosis
	views     *views
}

func (p *figuresPanel) draw(r ui.Rect) {
	judgement := p.diagnosis.Findings()
	isSelection := !p.diagnosis.Selection().IsEmpty()
	table := figureTable{Table: ui.Table{ID: "figures"}}
	span := "Of the whole run."
	for _, v := range p.views.all() {
		table.columns = append(table.columns, v.figures)
		if v.MeterWasReset() {
			span = "Since the figures were reset."
		}
	}
	if isSelection {
		span = "Of the selected frames."
		table.columns = []stats.Figures{judgement.Figures}
	} else if p.run.About().Complete {
		span = "Of the whole file."
	}
	ui.Scroll("figures", r, func() {
		if table.columns[0].Frames == 0 {
			ui.Body.Paragraph("There is no figure yet.", ui.Muted)
			return
		}
		ui.Small.Line(span, ui.Muted)
		table.addAll()
		if len(table.columns) == 1 {
			table.addDisplay(judgement.Summary)
		}
		table.Draw()
		if !isSelection && p.run.Can().Record.OK() && (ui.Button{Label: "Reset the figures", Hint: "Forget the frames so far"}).Draw() {
			p.views.resetFigures()
		}
		p.drawSystem()
	})
}

func (p *figuresPanel) drawSystem() {
	if file := p.files.Shown(); file != nil && file.Capture != nil {
		for _, fact := range file.Capture.System {
			ui.Small.Paragraph(fact.Name+": "+fact.Value, ui.Muted)
		}
	}
}

// figureTable has a column for each set of figures.
type figureTable struct {
	ui.Table
	columns []stats.Figures
}

// add adds a row for a figure, unless the figure is unknown in every column.
func (t *figureTable) add(name, hint string, decimals int, value func(stats.Figures) stats.Measure) {
	row, isKnown := ui.Row{Cells: []string{name}, Hint: hint}, false
	for _, f := range t.columns {
		cell := "unknown"
		if f.Frames > 0 && value(f).Known() {
			cell, isKnown = strconv.FormatFloat(float64(value(f)), 'f', decimals, 64), true
		}
		row.Cells = append(row.Cells, cell)
	}
	if isKnown {
		t.Rows = append(t.Rows, row)
	}
}

func (t *figureTable) inAll(has func(stats.Figures) bool) bool {
	return !slices.ContainsFunc(t.columns, func(f stats.Figures) bool { return f.Frames > 0 && !has(f) })
}

func (t *figureTable) addAll() {
	if len(t.columns) > 1 {
		t.Columns = []ui.Column{{Title: "lane"}}
		for i := range t.columns {
			t.Columns = append(t.Columns, ui.Column{Title: strconv.Itoa(i + 1)})
		}
	}
	t.add("frames", glossary.Frame.String(), 0, func(f stats.Figures) stats.Measure { return stats.Measure(f.Frames) })
	t.add("length, s", "", 1, func(f stats.Figures) stats.Measure { return f.DurationS })
	t.add("in slow motion, s", "Every figure includes those frames at their real length", 1, func(f stats.Figures) stats.Measure {
		return stats.MeasureIf(f.SlowMotionS > 0, f.SlowMotionS)
	})
	t.add("fps", "Frames drawn in each second", 1, func(f stats.Figures) stats.Measure { return f.FPS })
	t.add("1% low, fps", glossary.Low.String(), 1, func(f stats.Figures) stats.Measure { return f.Low1FPS })
	t.add("0.1% low, fps", "The frame rate of the slowest 0.1% of frames", 1, func(f stats.Figures) stats.Measure { return f.Low01FPS })
	if t.inAll(func(f stats.Figures) bool { return f.FrameMS != nil }) {
		t.add("median frame, ms", glossary.FrameTime.String(), 2, func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.P50) })
		t.add("99% are under, ms", glossary.Percentile.String(), 2, func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.P99) })
		t.add("longest, ms", "The longest frame time", 2, func(f stats.Figures) stats.Measure { return stats.Measure(f.FrameMS.Max) })
	}
	if t.inAll(func(f stats.Figures) bool { return f.LoopFigures != nil }) {
		t.addLoop()
	}
}

func (t *figureTable) addLoop() {
	t.add("updates/s", glossary.Update.String(), 1, func(f stats.Figures) stats.Measure { return f.UPS })
	t.add("game speed", glossary.Speed.String(), 2, stats.Figures.Speed)
	judder := func(f stats.Figures) stats.Measure { return f.JudderMS }
	if slices.ContainsFunc(t.columns, stats.Figures.HasAssumedJudder) {
		t.add("assumed judder, ms", glossary.Judder.String(), 2, judder)
		t.add("if alpha is ignored", glossary.Alpha.String(), 2, unblendedJudder)
	} else {
		t.add("judder, ms", glossary.Judder.String(), 2, judder)
	}
	t.add("latency, ms", glossary.Latency.String(), 1, func(f stats.Figures) stats.Measure { return f.LatencyMS })
	t.add("tears/s", "Frames that reached the display in the middle of a refresh", 1, func(f stats.Figures) stats.Measure {
		return stats.MeasureIf(slices.ContainsFunc(t.columns, tears), f.TearsPerS)
	})
	t.add("time dropped, s", glossary.Dropped.String(), 3, func(f stats.Figures) stats.Measure { return f.DroppedS })
	if t.inAll(stats.Figures.HasUpdates) {
		const hint = "Frames that ran so many updates"
		t.add("frames with no update", hint, 0, func(f stats.Figures) stats.Measure { return stats.Measure(f.UpdatesPerFrame[0]) })
		t.add("frames with 1", hint, 0, func(f stats.Figures) stats.Measure { return stats.Measure(f.UpdatesPerFrame[1]) })
		t.add("frames with 2 or more", hint, 0, func(f stats.Figures) stats.Measure {
			return stats.Measure(f.Frames - f.UpdatesPerFrame[0] - f.UpdatesPerFrame[1])
		})
	}
	for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(t.columns[0].Scene)), motion.IsOwnWatch) {
		row := ui.Row{Cells: []string{name}, Hint: "A number of the scene's own"}
		for _, f := range t.columns {
			cell := "unknown"
			if f.LoopFigures != nil {
				cell = readable.Number(float64(f.Scene[name]))
			}
			row.Cells = append(row.Cells, cell)
		}
		t.Rows = append(t.Rows, row)
	}
}

// addDisplay adds the display, CPU and GPU figures that a capture provides.
func (t *figureTable) addDisplay(s summary.Summary) {
	add := func(name, hint string, decimals int, value *float64) {
		if value != nil {
			t.add(name, hint, decimals, func(stats.Figures) stats.Measure { return stats.Measure(*value) })
		}
	}
	add("displayed fps", "Frames that reached the display in each second", 1, s.DisplayedFPS)
	if s.NeverShown != nil {
		add("never shown", "Frames that did not reach the display", 0, new(float64(*s.NeverShown)))
	}
	add("judder, ms", glossary.Judder.String(), 2, s.MeanJudderMS)
	add("CPU time, ms", "In the mean frame", 2, s.CPUMS)
	add("GPU time, ms", "In the mean frame", 2, s.GPUMS)
}

func tears(f stats.Figures) bool { return f.LoopFigures != nil && f.TearsPerS > 0 }

func unblendedJudder(f stats.Figures) stats.Measure {
	if !f.HasAssumedJudder() {
		return f.JudderMS
	}
	return stats.Measure(*f.UnblendedJudderMS)
}
