package window

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// framePanel has the numbers of one frame.
type framePanel struct{ views *views }

func (p *framePanel) draw(r ui.Rect) {
	v := p.views.selected()
	report, ok := v.chosen()
	ui.Scroll("frame", r, func() {
		if !ok {
			ui.Body.Paragraph("No frame has finished yet.", ui.Muted)
			return
		}
		ui.Heading.Line(fmt.Sprint("Frame ", report.Index), ui.Ink)
		if !v.graph.HasSelected {
			ui.Small.Paragraph("The latest. Click a frame in the timeline to select it.", ui.Muted)
		} else if (ui.Button{Label: "Deselect", Hint: "Show the latest frame again", Kind: ui.Link}).Draw() {
			v.graph.HasSelected = false
		}
		rows := v.factsOf(&report)
		for _, w := range report.Watches {
			if !motion.IsOwnWatch(w.Name) {
				rows = append(rows, ui.Row{Cells: []string{w.Name, readable.Number(w.Value)}})
			}
		}
		ui.Table{ID: "frame", Rows: rows}.Draw()
	})
}

func plainRows(cells [][]string) (rows []ui.Row) {
	for _, row := range cells {
		rows = append(rows, ui.Row{Cells: row})
	}
	return rows
}

var factTerms = map[string]glossary.Term{
	"alpha": glossary.Alpha, "judder": glossary.Judder, "updates": glossary.Update, "time dropped": glossary.Dropped, "delta time": glossary.FrameTime,
}

// factsOf returns a row for each of a frame's numbers. It leaves out the numbers that the game does not report.
func (v *laneView) factsOf(r *loopcore.Report) []ui.Row {
	known := v.Totals().Known()
	isUnknown := map[string]bool{
		"updates": !known.Updates, "update time": !known.UpdateTime, "render time": !known.Work, "idle time": !known.Work,
		"alpha": !v.hasAccumulator(), "judder": !known.Judder || !stats.HasJudder(r),
	}
	rows := slices.DeleteFunc(plainRows(widgets.FrameFacts(r)), func(row ui.Row) bool { return isUnknown[row.Cells[0]] })
	for i, row := range rows {
		if term, ok := factTerms[row.Cells[0]]; ok {
			rows[i].Hint = term.String()
		}
		if row.Cells[0] == "judder" && v.figures.HasAssumedJudder() && r.Flags&loopcore.Blended != 0 {
			row.Cells[1] += ", assumed"
		}
	}
	return append(rows, plainRows(memoryFacts(r.Memory))...)
}

// memoryFacts returns rows for a frame's memory use, or none if the game does not report it.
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

// tooltipOf returns the tooltip for the frame at a position.
func (v *laneView) tooltipOf(position int64) string {
	var lines []string
	for _, row := range v.factsOf(new(v.History.Report(position))) {
		lines = append(lines, row.Cells[0]+": "+row.Cells[1])
	}
	return strings.Join(lines, "\n")
}
