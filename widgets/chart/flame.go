package chart

import (
	"hash/crc32"
	"math"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	flameRow        = lineHeight + 4
	leastNamedWidth = 20 // px; a narrower zone has no room for its name
	// shortestFlame is the span at the closest zoom. Reading the clock for one zone takes about a tenth of this, so a closer
	// zoom would show only noise.
	shortestFlame = time.Microsecond
)

// Flame draws a frame's zones under one another, by depth. It returns the zone
// at x, y, if there is one.
func Flame(c *loopcore.Canvas, r *loopcore.Report, title string, x, y float64) (hovered *loopcore.Zone) {
	return new(FlameView).Draw(c, r, title, x, y)
}

// FlameView is a [Flame] that zooms and pans. The zero value shows the whole frame.
type FlameView struct {
	// From and Span are the visible period, measured from the frame's start. A Span of 0 shows the whole frame.
	From, Span time.Duration
	// Scrolled moves the rows up by some px, to show the deeper ones.
	Scrolled float64

	// Draw sets these, for Zoom and Pan to use.
	length, shown time.Duration
	width         float64
}

// Zoom multiplies the span, and keeps the moment at x in place.
func (v *FlameView) Zoom(x, factor float64) {
	span := max(time.Duration(float64(v.shown)*factor), shortestFlame)
	v.From += time.Duration(float64(v.shown-span) * (x - marginRight) / max(v.width, 1))
	v.Span = span
	if span >= v.length {
		v.Span = 0
	}
}

// Pan drags the view by some pixels.
func (v *FlameView) Pan(dx float64) {
	v.From -= time.Duration(dx / max(v.width, 1) * float64(v.shown))
}

func (v *FlameView) fit(c *loopcore.Canvas, r *loopcore.Report) {
	v.length = max(r.Work(), 1)
	for _, z := range r.Zones {
		v.length = max(v.length, z.Start+z.Length)
	}
	v.shown = v.length
	if v.Span > 0 {
		v.shown = min(v.Span, v.length)
	}
	v.From = min(max(v.From, 0), v.length-v.shown)
	v.width = c.Width - 2*marginRight
}

// Draw is like [Flame], but draws only the visible period.
func (v *FlameView) Draw(c *loopcore.Canvas, r *loopcore.Report, title string, x, y float64) (hovered *loopcore.Zone) {
	v.fit(c, r)
	place := func(at time.Duration) float64 { return marginRight + float64(at-v.From)/float64(v.shown)*v.width }
	c.Text(2, 0, shorten(title, c.Width), loopcore.Ink)
	axis := labels{c: c, y: lineHeight, stopX: c.Width}
	for i := range 5 {
		at := v.From + time.Duration(i)*v.shown/4
		axis.write(place(at), float64(i)/4, msWithin(at, v.shown/4), loopcore.Muted)
	}
	// box draws a zone, and reports whether x, y is on it.
	box := func(z loopcore.Zone, color loopcore.Color) bool {
		left, right := max(place(z.Start), marginRight), min(place(z.Start+z.Length), marginRight+v.width)
		const firstRow = 2*lineHeight + 2
		top := firstRow + (float64(z.Depth+1)-math.Round(v.Scrolled/flameRow))*flameRow
		if right < left || top < firstRow {
			return false
		}
		width := max(right-left-1, 1)
		c.Rect(left, top, width, flameRow-2, color)
		if width > leastNamedWidth {
			name := z.Name + "  " + number(ms(z.Length)) + " ms"
			if textWidth(name) > width-6 {
				name = shorten(z.Name, width-6)
			}
			c.Text(left+3, top+1, name, loopcore.Paper)
		}
		return x >= left && x <= left+width+1 && y >= top && y < top+flameRow
	}
	if r.Update > 0 {
		box(loopcore.Zone{Name: "update", Length: r.Update, Depth: -1}, loopcore.Orange)
	}
	if r.Render > 0 {
		box(loopcore.Zone{Name: "render", Start: r.Update, Length: r.Render, Depth: -1}, loopcore.Blue)
	}
	colors := [...]loopcore.Color{loopcore.Purple, loopcore.Muted, loopcore.Purple.Fade(0.8), loopcore.Ink.Fade(0.85)}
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

// msWithin formats a time in ms, with enough decimals to distinguish labels that are apart by the given interval.
func msWithin(at, apart time.Duration) string {
	const finest = 6 // decimals, which is 1 ns
	decimals := min(max(1-int(math.Floor(math.Log10(ms(max(apart, 1))))), 0), finest)
	return strconv.FormatFloat(ms(at), 'f', decimals, 64) + " ms"
}
