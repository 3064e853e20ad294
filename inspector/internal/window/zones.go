package window

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

const (
	// A longer table would slow the window, and its extra zones would take almost no time.
	mostZoneRows = 200
	// In a tab at least this high, the frame times are shown above the flame chart, so that the user can pick a frame.
	roomyZonesHeight = 400
)

// zoneColumn is a column of the table of zones.
type zoneColumn struct {
	ui.Column
	value  func(zones.Cost) float64
	format string
}

var zoneColumns = []zoneColumn{
	{Column: ui.Column{Title: "zone", Hint: glossary.Zone.String()}},
	{ui.Column{Title: "own", Hint: glossary.OwnTime.String() + " This is its mean over all frames."}, func(c zones.Cost) float64 { return c.OwnMS }, "%.3f"},
	{ui.Column{Title: "worst", Hint: "Its longest time in one frame"}, func(c zones.Cost) float64 { return c.WorstMS }, "%.2f"},
	{ui.Column{Title: "total", Hint: "Its mean time in a frame, including the zones inside it"}, func(c zones.Cost) float64 { return c.MS }, "%.3f"},
	{ui.Column{Title: "calls"}, func(c zones.Cost) float64 { return float64(c.Calls) }, "%.0f"},
}

// zonesPanel shows one frame's flame chart, above a table of each zone's own, worst and total time in the judged frames.
type zonesPanel struct {
	diagnosis *session.Diagnosis
	views     *views
	plots     *plots
	flame     *flamePane

	sortedBy  int
	ascending bool
}

func (p *zonesPanel) draw(r ui.Rect) {
	v := p.views.selected()
	r.CutTop(ui.Gap)
	if r.Height >= roomyZonesHeight {
		p.plots.sideBySide(r.CutTop(leastFrameTimes+ui.Gap).Inset(ui.Gap, 0), frameTop, func(c column) { p.plots.frameTimes(c, c.Rect) })
	}
	if height := min(p.flame.height(v), r.Height/2); height >= leastFlameHeight {
		p.flame.draw(r.CutTop(height).Inset(ui.Gap, 0), v)
	}
	ui.Scroll("zones", r, func() { p.drawTable(v) })
}

func (p *zonesPanel) inOrder(a, b zones.Cost) int {
	order := cmp.Compare(a.Path, b.Path)
	if value := zoneColumns[p.sortedBy].value; value != nil {
		order = cmp.Or(cmp.Compare(value(a), value(b)), -order)
	}
	if p.ascending {
		return order
	}
	return -order
}

func (p *zonesPanel) drawTable(v *laneView) {
	judgement := p.diagnosis.Findings()
	if judgement.Frames == 0 {
		ui.Body.Paragraph("Summing up the zones...", ui.Muted)
		return
	}
	span := "the last " + readable.Count(judgement.Frames, "frame")
	if first, _ := v.History.Bounds(); judgement.From == first || !p.diagnosis.Selection().IsEmpty() {
		span = readable.Count(judgement.Frames, "frame")
	}
	ui.Small.Paragraph("In ms, over "+span+". Click a zone to go to its worst frame, or a title to sort.", ui.Muted)
	costs := slices.SortedFunc(slices.Values(judgement.Zones), p.inOrder)
	table := ui.Table{ID: "zones", Sorted: true, SortedBy: p.sortedBy, Ascending: p.ascending, Clickable: true}
	for _, column := range zoneColumns {
		table.Columns = append(table.Columns, column.Column)
	}
	for _, cost := range costs[:min(len(costs), mostZoneRows)] {
		row := ui.Row{Cells: []string{cost.Path}, Chosen: v.graph.HasSelected && v.graph.Selected == cost.WorstPosition}
		for _, column := range zoneColumns[1:] {
			row.Cells = append(row.Cells, fmt.Sprintf(column.format, column.value(cost)))
		}
		table.Rows = append(table.Rows, row)
	}
	row, column := table.Draw()
	if row != ui.None {
		p.views.jumpTo(costs[row].WorstPosition)
	}
	if column == p.sortedBy {
		p.ascending = !p.ascending
	} else if column != ui.None {
		p.sortedBy = column
		p.ascending = zoneColumns[column].value == nil
	}
}
