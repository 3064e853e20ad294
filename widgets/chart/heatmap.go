package chart

import (
	"math"
	"strconv"

	"github.com/loopscope/loopscope/loopcore"
)

// HeatMap is a grid of times in ms, whose columns and rows are rates in Hz. Each cell shows its number if there is room, so the
// reader need not judge shades.
type HeatMap struct {
	Title, Across, Down string
	Columns, Rows       []float64
	Value               func(column, row int) float64
	// Chosen is the rate of a column to outline, or 0.
	Chosen float64
}

// Draw returns the cell at x, y, if there is one.
func (m HeatMap) Draw(c *loopcore.Canvas, x, y float64) (column, row int, ok bool) {
	const (
		left, top   = 62, lineHeight + 4
		tallestCell = 40   // px
		hottest     = 16.0 // ms with the deepest shade: about a whole frame at 60 Hz
	)
	heading := labels{c: c, freeX: 2, stopX: c.Width}
	heading.next(shorten(m.Title, c.Width), loopcore.Ink)
	heading.next("across: "+m.Across+"; down: "+m.Down, loopcore.Muted)
	width := (c.Width - left - 4) / float64(len(m.Columns))
	height := min((c.Height-top-lineHeight)/float64(len(m.Rows)), tallestCell)
	axis := labels{c: c, y: top + height*float64(len(m.Rows)), stopX: c.Width}
	for i, rate := range m.Columns {
		cellX := left + float64(i)*width
		crowdsChosen := i+1 < len(m.Columns) && m.Columns[i+1] == m.Chosen && textWidth(number(m.Chosen))+labelGap > width
		if rate == m.Chosen {
			axis.write(cellX+width/2, 0.5, number(rate), loopcore.Blue)
		} else if !crowdsChosen {
			axis.write(cellX+width/2, 0.5, number(rate), loopcore.Muted)
		}
		axis.freeX -= 4
		for j, display := range m.Rows {
			cellY := top + float64(j)*height
			v := m.Value(i, j)
			if i == 0 {
				name := "frames"
				if display > 0 {
					name = strconv.FormatFloat(display, 'f', -1, 64)
				}
				c.AlignedText(left-6, cellY+(height-lineHeight)/2, 1, name, loopcore.Muted)
			}
			c.Rect(cellX, cellY, width-1, height-1, loopcore.Faint.Fade(0.5))
			c.Rect(cellX, cellY, width-1, height-1, loopcore.Red.Fade(0.6*math.Sqrt(min(v/hottest, 1))))
			text := strconv.FormatFloat(v, 'f', 1, 64)
			needsNoDecimal := v >= 9.95 || v < 0.05 // it would read 10.0 or more, or 0.0
			if needsNoDecimal || textWidth(text)+3 > width {
				text = strconv.FormatFloat(v, 'f', 0, 64)
			}
			if textWidth(text)+3 <= width && height >= lineHeight-2 {
				c.AlignedText(cellX+width/2, cellY+(height-lineHeight)/2, 0.5, text, loopcore.Ink)
			}
			if x >= cellX && x < cellX+width && y >= cellY && y < cellY+height {
				column, row = i, j
				ok = true
			}
		}
		if rate == m.Chosen {
			outline(c, cellX, top, cellX+width-1, axis.y-1, loopcore.Blue)
		}
	}
	return column, row, ok
}
