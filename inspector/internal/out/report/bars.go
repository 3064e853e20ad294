package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/loopcore"
)

// The bar charts are horizontal, so that every bar has room for its label and its value, even on a phone.

// bar is one row of a bar chart.
type bar struct {
	label, value string // Each includes its unit.
	length       float64
	color        loopcore.Color
}

// barGroup is some bars under a title.
type barGroup struct {
	title string
	bars  []bar
}

// barGraph draws all the groups to one scale. If reference is above 0, a line marks that length.
func barGraph(label string, groups []barGroup, reference float64) graph {
	// These are in px. No letter of an ordinary label is wider than letterWidth.
	const letterWidth, rowHeight, titleHeight, gap = 7, 16, 20, 8
	longest := reference
	var left, right float64
	for _, g := range groups {
		for _, b := range g.bars {
			longest = max(longest, b.length)
			left = max(left, float64(letterWidth*len(b.label)+gap))
			right = max(right, float64(letterWidth*len(b.value)+gap))
		}
	}
	return drawn(label, func(width float64) (canvases []*loopcore.Canvas) {
		var pxPerUnit float64
		if longest > 0 {
			pxPerUnit = (width - left - right) / longest
		}
		for _, g := range groups {
			c := &loopcore.Canvas{Width: width}
			c.Text(2, 0, safe(g.title, int(width/letterWidth)), loopcore.Ink)
			y := float64(titleHeight)
			for _, b := range g.bars {
				c.AlignedText(left-gap, y, 1, b.label, loopcore.Muted)
				if b.length > 0 {
					c.Rect(left, y+2, b.length*pxPerUnit, rowHeight-3, b.color)
				}
				c.Text(left+max(b.length, reference)*pxPerUnit+gap/2, y, b.value, b.color)
				y += rowHeight
			}
			if reference > 0 {
				c.Line(left+reference*pxPerUnit, titleHeight, left+reference*pxPerUnit, y+1, 1, loopcore.Ink)
			}
			c.Height = y + gap
			canvases = append(canvases, c)
		}
		return canvases
	})
}

// speedGraphs draws the rows of a check's table that hold speeds. It returns one graph, or none if there is no such row.
func speedGraphs(t check.Table) []graph {
	var groups []barGroup
	for _, row := range t.Rows {
		g := barGroup{title: readable.Capital(row.Label)}
		isSpeed := false
		for i, cell := range row.Cells {
			b := bar{label: fmt.Sprintf("%g Hz", t.Rates[i]), value: cell.Text, color: loopcore.Muted}
			if _, err := fmt.Sscanf(cell.Text, "x%f", &b.length); err == nil {
				isSpeed = true
				b.color = loopcore.Blue
			}
			if cell.IsWrong {
				b.color = loopcore.Red
			}
			g.bars = append(g.bars, b)
		}
		if !isSpeed {
			continue
		}
		if !slices.ContainsFunc(g.bars, func(b bar) bool { return b.value != g.bars[0].value }) {
			g.bars = g.bars[:1]
			g.bars[0].label = "all displays"
		}
		groups = append(groups, g)
	}
	if len(groups) == 0 {
		return nil
	}
	g := barGraph("Speed on each display", groups, 1)
	g.Caption = "The line marks the speed at 60 Hz. So x2.00 means twice as fast as at 60 Hz. A red bar is a wrong speed."
	return []graph{g}
}

// distribution draws how many frames fall into each bin of frame time. Every side has the same bins.
func distribution(all ...named) graph {
	s := all[0].scale
	isUsed := func(bin int) bool {
		return slices.ContainsFunc(all, func(k named) bool { return k.counts[bin] > 0 })
	}
	hasOver := slices.ContainsFunc(all, func(k named) bool { return k.over > 0 })
	edge := func(bin int) string { return readable.Rounded(s.fromMS+float64(bin)*s.binMS, 3) }
	framesBar := func(label string, frames int64, color loopcore.Color) bar {
		if frames == 0 {
			color = loopcore.Muted
		}
		return bar{label: label, value: readable.Count(frames, "frame"), length: math.Log1p(float64(frames)), color: color}
	}
	var groups []barGroup
	for _, k := range all {
		g := barGroup{title: k.prefix + "Frames by frame time"}
		for bin := 0; bin < s.bins; {
			// Neighbouring bins that are empty on every side share one row.
			end := bin + 1
			for !isUsed(bin) && end < s.bins && !isUsed(end) {
				end++
			}
			if isUsed(bin) || bin > 0 && (end < s.bins || hasOver) {
				g.bars = append(g.bars, framesBar(edge(bin)+" to "+edge(end)+" ms", k.counts[bin], loopcore.Blue))
			}
			bin = end
		}
		if hasOver {
			g.bars = append(g.bars, framesBar("over "+edge(s.bins)+" ms", k.over, loopcore.Red))
		}
		groups = append(groups, g)
	}
	g := barGraph("Frames by frame time", groups, 0)
	g.Caption = "The bars are on a logarithmic scale, so that a single slow frame can be seen."
	return g
}
