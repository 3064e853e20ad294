package chart

import (
	"hash/crc32"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	flameRow        = lineHeight + 4
	leastNamedWidth = 20 // px; a narrower zone has no room for its name
)

// Flame draws a frame's zones under one another, by depth. It returns the zone
// at x, y, if there is one.
func Flame(c *loopcore.Canvas, r *loopcore.Report, title string, x, y float64) (hovered *loopcore.Zone) {
	var length time.Duration
	for _, z := range r.Zones {
		length = max(length, z.Start+z.Length)
	}
	length = max(length, r.Work(), 1)
	scale := (c.Width - 2*marginRight) / float64(length)
	c.Text(2, 0, shorten(title, c.Width), loopcore.Ink)
	axis := labels{c: c, y: lineHeight, stopX: c.Width}
	for i := range 5 {
		at := time.Duration(i) * length / 4
		axis.write(marginRight+float64(at)*scale, float64(i)/4, number(ms(at))+" ms", loopcore.Muted)
	}
	// box draws a zone, and reports whether x, y is on it.
	box := func(z loopcore.Zone, color loopcore.Color) bool {
		left, top := marginRight+float64(z.Start)*scale, float64(2*lineHeight+2+(z.Depth+1)*flameRow)
		width := max(float64(z.Length)*scale-1, 1)
		c.Rect(left, top, width, flameRow-2, color)
		if width > leastNamedWidth {
			c.Text(left+3, top+1, shorten(z.Name, width-6), loopcore.Paper)
		}
		return x >= left && x <= left+width+1 && y >= top && y < top+flameRow
	}
	box(loopcore.Zone{Name: "update", Length: r.Update, Depth: -1}, loopcore.Orange)
	box(loopcore.Zone{Name: "render", Start: r.Update, Length: r.Render, Depth: -1}, loopcore.Blue)
	colors := [...]loopcore.Color{loopcore.Green, loopcore.Purple, loopcore.Muted}
	for i, z := range r.Zones {
		// A zone's colour comes from its name, so it is the same in every frame.
		color := colors[crc32.ChecksumIEEE([]byte(z.Name))%uint32(len(colors))]
		underPointer := box(z, color)
		if underPointer {
			hovered = &r.Zones[i]
		}
	}
	return hovered
}
