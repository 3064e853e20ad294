package chart

import (
	"math"
	"strconv"

	"github.com/loopscope/loopscope/loopcore"
)

// HeatMap is times in ms, over two rates in Hz. Each cell shows its number too,
// where there is room, so that nothing rests on the shade.
type HeatMap struct {
	Title, Across, Down string
	Columns, Rows       []float64
	Value               func(column, row int) float64
}

// Draw returns the cell at x, y, if there is one.
func (m HeatMap) Draw(c *loopcore.Canvas, x, y float64) (column, row int, ok bool) {
	const left, top, hottest = 62, line + 4, 16.0
	heading := labels{c: c, free: 2, stop: c.Width}
	heading.next(shorten(m.Title, c.Width), loopcore.Ink)
	heading.next("across: "+m.Across+"; down: "+m.Down, loopcore.Muted)
	width, height := (c.Width-left-4)/float64(len(m.Columns)), min((c.Height-top-line)/float64(len(m.Rows)), 40)
	axis := labels{c: c, y: top + height*float64(len(m.Rows)), stop: c.Width}
	for i, rate := range m.Columns {
		cellX := left + float64(i)*width
		axis.write(cellX+width/2, 0.5, number(rate), loopcore.Muted)
		axis.free -= 4
		for j, display := range m.Rows {
			cellY, v := top+float64(j)*height, m.Value(i, j)
			if name := "frames"; i == 0 {
				if display > 0 {
					name = strconv.FormatFloat(display, 'f', -1, 64)
				}
				c.AlignedText(left-6, cellY+(height-line)/2, 1, name, loopcore.Muted)
			}
			c.Rect(cellX, cellY, width-1, height-1, loopcore.Faint.Fade(0.5))
			c.Rect(cellX, cellY, width-1, height-1, loopcore.Red.Fade(0.6*math.Sqrt(min(v/hottest, 1))))
			text := strconv.FormatFloat(v, 'f', 1, 64)
			if v >= 9.95 || v < 0.05 || textWidth(text)+3 > width {
				text = strconv.FormatFloat(v, 'f', 0, 64)
			}
			if textWidth(text)+3 <= width && height >= line-2 {
				c.AlignedText(cellX+width/2, cellY+(height-line)/2, 0.5, text, loopcore.Ink)
			}
			if x >= cellX && x < cellX+width && y >= cellY && y < cellY+height {
				column, row, ok = i, j, true
			}
		}
	}
	return column, row, ok
}
