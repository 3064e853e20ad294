package window

import (
	"fmt"
	"path/filepath"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

var sideNames = [2]string{"Before", "After"}

var verdictTitles = map[diff.Verdict]string{
	diff.Better: "It got better", diff.Worse: "It got worse", diff.Mixed: "Better in part, and worse in part", diff.Same: "No change",
}

// An improvement that is more than noise gets the same green as a tested fix.
var verdictColors = map[diff.Verdict]loopcore.Color{diff.Better: ui.Proved, diff.Worse: ui.Fault, diff.Mixed: ui.Notice, diff.Same: ui.Ink}

// comparePanel shows two files: the verdict, the figures, and graphs on shared axes.
type comparePanel struct {
	lessons lessonLink
	run     *session.Run
	files   *session.Files
	views   *views
	flame   *flamePane

	tab     string
	graphs  *comparedGraphs
	surface widgets.Surface
}

func (p *comparePanel) drawVerdict(r ui.Rect) {
	c := p.files.Comparison()
	ui.Scroll("verdict", r, func() {
		ui.Tile("verdict", verdictColors[c.Verdict], func() {
			title := verdictTitles[c.Verdict]
			if !c.Conclusive {
				title = "Can't tell"
			}
			ui.Heading.Paragraph(title, verdictColors[c.Verdict])
			ui.Body.Paragraph(c.Summary, ui.Ink)
			for i, side := range []diff.Side{c.Before, c.After} {
				ui.Small.Paragraph(fmt.Sprintf("%s: %s. %s.", sideNames[i], filepath.Base(c.Sides[i].Path), side), ui.Muted)
			}
		})
		for i, f := range c.New {
			f.Title = "New: " + f.Title
			findingCard{Finding: f, lessons: p.lessons}.draw(fmt.Sprint("new", i))
		}
		for i, f := range c.Gone {
			ui.Tile(fmt.Sprint("gone", i), ui.Muted, func() {
				ui.Strong.Paragraph("Gone: "+f.Title, ui.Ink)
				ui.Body.Paragraph(f.Evidence, ui.Muted)
			})
		}
		for _, warning := range c.Warnings {
			ui.Small.Paragraph(warning, ui.Notice)
		}
	})
}

func (p *comparePanel) drawFigures(r ui.Rect) {
	c := p.files.Comparison()
	tab := func(name, first string, figures []diff.Figure) ui.Tab {
		return ui.Tab{Name: name, Draw: func(r ui.Rect) { ui.Scroll(name, r, func() { changeTable(first, figures).Draw() }) }}
	}
	tabs := []ui.Tab{tab("Figures", "figure", c.FigureList)}
	if len(c.ZoneList) > 0 {
		tabs = append(tabs, tab("Zones", "zone, mean time", c.ZoneList))
	}
	ui.Tabs("changes", r, &p.tab, tabs)
}

func changeTable(first string, figures []diff.Figure) ui.Table {
	const intervalHint = "The true change is within this range, with 95% confidence"
	table := ui.Table{ID: "changes", Columns: []ui.Column{{Title: first}, {Title: "before"}, {Title: "after"}, {Title: "change"}}}
	// The confidence interval gets a column only in a panel this wide. Each row's tooltip always has it.
	const intervalRoom = 580
	hasInterval := ui.Room().Width >= intervalRoom
	if hasInterval {
		table.Columns = append(table.Columns, ui.Column{Title: "95% interval", Hint: intervalHint})
	}
	for _, f := range figures[:min(len(figures), mostZoneRows)] {
		before, after, change, interval := f.Texts()
		if f.Verdict != diff.Same || f.IsOverruled {
			change += ", " + f.VerdictText()
		}
		row := ui.Row{Cells: []string{f.Label, before, after, change}, Color: verdictColors[f.Verdict], Hint: intervalHint + ": " + interval}
		if hasInterval {
			row.Cells = append(row.Cells, interval)
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (p *comparePanel) presentGraphs() *comparedGraphs {
	if c := p.files.Comparison(); p.graphs == nil || p.graphs.Comparison != c {
		p.graphs = newComparedGraphs(c, p.run.Lanes())
	}
	return p.graphs
}

func (p *comparePanel) drawTimeline(r ui.Rect) {
	g, v := p.presentGraphs(), p.views.selected()
	r = r.Inset(ui.Gap, ui.Gap)
	if height := p.flame.height(v); v.graph.HasSelected && v.has.zones && r.Height-height >= 2*leastFrameTimes+axisHeight {
		p.flame.draw(r.CutBottom(height), v)
	}
	top := g.layOut(r.Width)
	ui.MoveTo(r.CutBottom(axisHeight))
	p.surface.Draw("##axis", r.Width, axisHeight, func(c *loopcore.Canvas, _ widgets.Pointer) { g.drawAxis(c) })
	height := r.Height / 2
	for side, name := range sideNames {
		ui.MoveTo(r.CutTop(height))
		p.surface.Draw("##"+name, r.Width, height, func(c *loopcore.Canvas, pointer widgets.Pointer) {
			g.timelines[side].FrameTimes(c, g.title(side, "frame time, ms"), 0, top)
			p.takePointer(side, pointer)
		})
		ui.Spot(name + " times")
	}
}

func (p *comparePanel) takePointer(side int, pointer widgets.Pointer) {
	g := p.graphs
	graph, other := &g.timelines[side], &g.timelines[1-side]
	zoomAndPan(graph, pointer, true)
	other.Span, other.Right = graph.Span, graph.Right
	slot, ok := graph.FrameAt(pointer.X)
	if !ok || !pointer.Hovered || imgui.IsAnyMouseDown() || slot >= int64(len(g.Sides[side].Positions)) {
		return
	}
	position := g.Sides[side].Positions[slot]
	widgets.Tooltip(p.views.all()[side].tooltipOf(position) + "\n\nClick to select, drag to pan, scroll to zoom")
	if pointer.Clicked {
		graph.Selected = slot
		graph.HasSelected, other.HasSelected = true, false
		p.run.Select(side)
		p.views.selectFrame(position)
		p.views.sideTab = frameTab
	}
}

func (p *comparePanel) drawDistribution(r ui.Rect) {
	g := p.presentGraphs()
	r = r.Inset(ui.Gap, ui.Gap)
	height := r.Height / 2
	for side, name := range sideNames {
		ui.MoveTo(r.CutTop(height))
		p.surface.Draw("##"+name, r.Width, height, func(c *loopcore.Canvas, _ widgets.Pointer) {
			h := g.histograms[side]
			chart.Histogram(c, g.title(side, "frame times"), h.From, h.Width, h.Counts, h.Over)
		})
	}
}
