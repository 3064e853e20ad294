package chart

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// The accumulator may go this far below 0, or above a round number, before its axis grows. Both are in steps. This keeps
	// rounding errors from changing the axis.
	heldSlackBelow = 0.01
	heldSlackAbove = 1e-3

	// The top of the judder axis stays in this range, in ms. The minimum keeps rounding errors from looking large. The maximum
	// keeps one stall from flattening the other bars.
	leastJudderTop = 0.1
	mostJudderTop  = 100

	// maxPlottable is the largest watch value that is plotted, so that the axis's arithmetic cannot overflow.
	maxPlottable = 1e300

	widestBin      = 70 // px
	mostGaugeMarks = 40 // bounds the marks that a Gauge draws
)

// Updates plots the number of updates in each frame. A frame with no update gets a red mark on the axis.
func (t *Timeline) Updates(c *loopcore.Canvas) {
	most := 2.0
	for i := range t.columns {
		most = max(most, float64(t.columns[i].MaxUpdates))
	}
	if t.Unfinished != nil {
		most = max(most, float64(t.Unfinished.Updates))
	}
	p := newPlot(c, "Updates per frame", 0, 2*math.Ceil(axisTop(most)/2))
	if t.Unfinished != nil {
		t.outlineUnfinished(&p, float64(t.Unfinished.Updates), loopcore.Orange)
	}
	if slices.ContainsFunc(t.columns, func(col column) bool { return col.MinUpdates == 0 }) {
		p.title.key("no update", loopcore.Red)
	}
	for i := range t.columns {
		col := &t.columns[i]
		if col.MaxUpdates > 0 {
			p.bar(col, 0, float64(col.MaxUpdates), loopcore.Orange.Fade(0.8))
		}
		if col.MinUpdates == 0 {
			c.Rect(col.x, p.bottom, col.width, 3, loopcore.Red)
		}
	}
	t.markSelected(&p)
}

// Accumulator plots what each frame left in the accumulator, in steps. It draws
// an unfinished frame from held and step, which are in seconds.
func (t *Timeline) Accumulator(c *loopcore.Canvas, held, step float64) {
	low, high := 0.0, 1.0
	for i := range t.columns {
		low, high = min(low, float64(t.columns[i].MinHeld)), max(high, float64(t.columns[i].MaxHeld))
	}
	if low < -heldSlackBelow {
		low = -1
	} else {
		low = 0
	}
	if t.Unfinished != nil && step > 0 {
		high = max(high, held/step)
	}
	p := newPlot(c, "Left in the accumulator, in steps", low, axisTop(high-heldSlackAbove))
	if step > 0 {
		t.outlineUnfinished(&p, held/step, loopcore.Purple)
	}
	for i := range t.columns {
		col := &t.columns[i]
		p.bar(col, 0, float64(col.MaxHeld), loopcore.Purple.Fade(0.35))
		top := p.y(float64(col.MaxHeld))
		c.Rect(col.x, top-1, col.width, p.y(float64(col.MinHeld))-top+2, loopcore.Purple)
	}
	t.markSelected(&p)
}

// JudderTop returns a top for the judder axis, in ms.
func (t *Timeline) JudderTop() float64 {
	worst := leastJudderTop
	for i := range t.columns {
		worst = max(worst, ms(t.columns[i].Judder.Abs()))
	}
	return axisTop(min(worst, mostJudderTop))
}

// Judder plots each frame's error in motion. A bar above zero moved too far, and a bar below zero moved too little.
func (t *Timeline) Judder(c *loopcore.Canvas, title string, top float64) {
	p := newPlot(c, title, -top, top)
	p.title.next("above 0: moved too far", loopcore.Muted)
	for i := range t.columns {
		p.bar(&t.columns[i], 0, ms(t.columns[i].Judder), loopcore.Purple)
	}
	t.markSelected(&p)
}

// Watch plots a watch, as it was in each column's worst frame.
func (t *Timeline) Watch(c *loopcore.Canvas, name string) {
	values := make([]float64, len(t.columns))
	known := make([]bool, len(t.columns))
	low, high := math.Inf(1), math.Inf(-1)
	for i := range t.columns {
		watches := t.history.Report(t.columns[i].Worst).Watches
		j := slices.IndexFunc(watches, func(w loopcore.Watch) bool { return w.Name == name })
		if j < 0 {
			continue
		}
		values[i] = watches[j].Value
		known[i] = true
		if math.Abs(values[i]) < maxPlottable {
			low, high = min(low, values[i]), max(high, values[i])
		}
	}
	if low > high {
		low, high = 0, 0
	}
	// The axis spans at least 2% of the value, so that a nearly constant watch looks constant.
	grain := roundUp(max(high-low, math.Abs(high)/50)/4, 1, 2, 5)
	p := newPlot(c, name, math.Floor(low/grain)*grain, (math.Floor(high/grain)+1)*grain)
	notFinite := false
	for i := range t.columns {
		col := &t.columns[i]
		switch {
		case !known[i]:
		case !(math.Abs(values[i]) < maxPlottable): // true for NaN too
			notFinite = true
			p.bar(col, p.low, p.high, loopcore.Red.Fade(0.4))
		case i > 0 && known[i-1]:
			c.Line(t.columns[i-1].x+col.width/2, p.y(values[i-1]), col.x+col.width/2, p.y(values[i]), 1.5, loopcore.Blue)
		}
	}
	if notFinite {
		p.title.key("not finite", loopcore.Red.Fade(0.4))
	}
	t.markSelected(&p)
}

// Histogram plots counts of frame times. The first bin starts at from ms, and each bin is width ms wide. over counts the frames
// beyond the last bin, which get a bar of their own. Heights are logarithmic, so that a single rare frame is visible.
func Histogram(c *loopcore.Canvas, title string, from, width float64, counts []int64, over int64) {
	heading := labels{c: c, freeX: 2, stopX: c.Width}
	heading.next(shorten(title, c.Width-4), loopcore.Ink)
	heading.next("frames in each bin, on a log scale", loopcore.Muted)
	if len(counts) == 0 {
		return
	}
	bars := len(counts)
	if over > 0 {
		counts = append(slices.Clone(counts), over)
	}
	top, bottom := 2*lineHeight+2.0, c.Height-lineHeight-2
	pitch := min((c.Width-marginLeft-marginRight-20)/float64(len(counts)), widestBin)
	axis := labels{c: c, y: bottom + 2, freeX: 2, stopX: c.Width}
	axis.next("ms", loopcore.Muted)
	c.Line(marginLeft, bottom, c.Width-marginRight, bottom, 1, loopcore.Faint)
	freeX := 0.0
	for i, n := range counts {
		x := marginLeft + float64(i)*pitch
		color := loopcore.Blue
		edge := number(from + float64(i)*width)
		if i == bars {
			color = loopcore.Red
			edge += "+"
		}
		axis.write(x, 0.5, edge, loopcore.Muted)
		if n > 0 {
			height := max(bottom-top, 1) * math.Log1p(float64(n)) / math.Log1p(float64(slices.Max(counts)))
			c.Rect(x, bottom-height, max(pitch-1, 1), height, color)
			count := labels{c: c, y: bottom - height - lineHeight, freeX: freeX, stopX: c.Width}
			count.write(x+pitch/2, 0.5, number(float64(n)), loopcore.Muted)
			freeX = count.freeX - 4
		}
	}
	if over == 0 {
		axis.write(marginLeft+float64(bars)*pitch, 0.5, number(from+float64(bars)*width), loopcore.Muted)
	}
}

// Gauge shows the accumulator as a bar with a mark at each whole step. The scale has room for a whole frame's time, so it does
// not change while the bar fills and drains. held, step and frame are in seconds of game time.
func Gauge(c *loopcore.Canvas, held, step, frame float64) {
	heading := labels{c: c, freeX: 2, stopX: c.Width}
	heading.next("Accumulator: "+number(math.Round(held*1e5)/100)+" ms", loopcore.Ink)
	if !(step > 0) {
		return
	}
	// A frame adds its time to what the previous frame left in the accumulator, which can be almost a whole step.
	steps := max(2, math.Ceil(frame/step+0.9), math.Ceil(held/step))
	width := c.Width - 8
	top := lineHeight + 4.0
	height := min(max(c.Height-top-lineHeight-2, 8), 26)
	c.Rect(2, top, width, height, loopcore.Faint)
	c.Rect(2, top, max(held/step, 0)/steps*width, height, loopcore.Purple)
	for i := 1.0; i < steps && i < mostGaugeMarks; i++ {
		c.Line(2+i/steps*width, top-2, 2+i/steps*width, top+height+2, 1.5, loopcore.Ink)
	}
	if top+height+lineHeight <= c.Height {
		axis := labels{c: c, y: top + height + 1, stopX: c.Width}
		axis.write(max(2+width/steps, 66), 0.5, "1 step = "+number(step*1000)+" ms", loopcore.Muted)
	}
}
