package chart

import (
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// The top of the frame-time axis, as multiples of the budget and the usual frame.
const (
	budgetHeadroom = 1.4  // keeps the budget's line clear of the top
	usualHeadroom  = 1.15 // keeps the usual frames clear of it
	spikeHeadroom  = 2.5  // fits a frame of twice the usual time; a longer spike is cut off
)

// lateBarEdge, in px, widens a late frame's bar on each side, so that it stands out even when columns are one pixel wide.
const lateBarEdge = 0.5

func ms(d time.Duration) float64 { return float64(d) / 1e6 }

// Budget returns the time that the settings allow a frame, or 0 if they set none.
func Budget(s loopcore.Settings) time.Duration {
	rate := s.FPS
	holdsFramesBack := s.Refresh > 0 && s.Sync != loopcore.SyncOff
	if rate == 0 || holdsFramesBack && s.Refresh < rate {
		rate = s.Refresh
	}
	if rate == 0 {
		return 0
	}
	return time.Duration(1e9 / rate)
}

// FrameTop returns a top for the frame-time axis, in ms, that fits the typical frames in view. A rare spike is cut off at the
// top, and gets a label with its time.
func (t *Timeline) FrameTop(budget time.Duration) float64 {
	var sample [64]time.Duration
	var worst time.Duration
	for i := range t.columns {
		worst = max(worst, t.columns[i].Span)
		sample[i*len(sample)/len(t.columns)] = t.columns[i].Span
	}
	if t.Unfinished != nil {
		budget = max(budget, t.Unfinished.Interval)
	}
	slices.Sort(sample[:])
	filled := min(len(t.columns), len(sample))
	usual := sample[len(sample)-1-filled/5] // the slowest fifth is left out
	return axisTop(max(budgetHeadroom*ms(budget), usualHeadroom*ms(usual), min(ms(worst), spikeHeadroom*ms(usual))))
}

// swapZone is the zone in which a game with its own loop waits for the graphics card or the display.
const swapZone = "swap"

func (t *Timeline) swapIn(col *column) (length time.Duration) {
	if col.Flags&loopcore.OwnLoop == 0 {
		return 0
	}
	for _, z := range t.history.Report(col.Worst).Zones {
		if z.Name == swapZone && z.Depth == 0 {
			length += z.Length
		}
	}
	return min(length, col.Span-col.Update-col.Render)
}

const swapColor = loopcore.Purple

// FrameTimes draws a bar for each frame, on an axis that ends at top ms. A bar is green if the frame was on time, yellow if it
// was late, and red if it is in Marks. A frame is late if it took over 1.4 times the budget. With a budget of 0, the typical
// frame time is used instead. The frame's update time and render time are stacked at the bottom of its bar, to scale if the frame
// was on time, and otherwise as shares of the frame. If a game with its
// own loop has a zone named "swap", a late frame's bar shows that zone too.
func (t *Timeline) FrameTimes(c *loopcore.Canvas, title string, budget time.Duration, top float64) {
	p := newPlot(c, title, 0, top)
	t.budget = budget
	t.gradeColumns(budget)
	var shown legend
	// Draw the worst frames last, so that their borders are not covered.
	for _, g := range []grade{onTime, late, stalled} {
		for i := range t.columns {
			if t.columns[i].grade == g {
				t.drawFrame(&p, &t.columns[i], &shown)
			}
		}
	}
	shown.write(&p.title)
	if budget > 0 && ms(budget) <= top {
		dashed(c, marginLeft, p.y(ms(budget)), c.Width-marginRight, p.y(ms(budget)), loopcore.Ink)
		p.title.next(" - - budget "+number(ms(budget))+" ms", loopcore.Muted)
	}
	if shown.collection && p.title.next("    garbage collection", loopcore.Muted) {
		c.Circle(p.title.freeX-labelGap-textWidth("  garbage collection"), lineHeight/2, 3, loopcore.Purple)
	}
	if t.Unfinished != nil {
		t.drawUnfinished(&p)
	} else if len(t.columns) == 0 {
		c.Text(marginLeft+8, p.bottom-lineHeight-2, shorten("No frames yet", c.Width-marginLeft-8), loopcore.Muted)
	}
	t.annotate(&p)
	t.markSelected(&p)
}

func (t *Timeline) drawFrame(p *plot, col *column, shown *legend) {
	update, work := ms(col.Update), ms(col.Update+col.Render)
	var swap float64
	if col.grade == onTime {
		// Do not show the swap zone. With vsync, a frame that is on time spends its spare time there.
		p.bar(col, work, ms(col.Span), onTime.color())
	} else {
		// The part of the bar above the expected time has the grade's colour. The part below shows the frame's work,
		// scaled down so that each kind keeps its share of the whole frame.
		scale := min(ms(col.expected)/ms(max(col.Span, 1)), 1)
		update *= scale
		work *= scale
		swap = scale * ms(t.swapIn(col))
		top := p.y(ms(col.Span))
		p.Rect(col.x-lateBarEdge, top, col.width+2*lateBarEdge, p.bottom-top, col.grade.color())
	}
	// A part that is under a pixel high would only be a line of colour with no meaning.
	part := func(from, to float64, color loopcore.Color) (isDrawn bool) {
		isDrawn = p.y(from)-p.y(to) >= 1
		if isDrawn {
			p.bar(col, from, to, color)
		}
		return isDrawn
	}
	shown.swap = part(work, work+swap, swapColor) || shown.swap
	shown.render = part(update, work, loopcore.Blue) || shown.render
	shown.update = part(0, update, loopcore.Orange) || shown.update
	shown.stall = shown.stall || col.grade == stalled
	if col.Flags&loopcore.Collected != 0 {
		shown.collection = true
		p.Circle(col.x+col.width/2, p.bottom-7, 3, loopcore.Purple)
	}
}

// legend says which colours a plot of frame times has used.
type legend struct{ stall, update, render, swap, collection bool }

func (l legend) write(title *labels) {
	keyIf := func(isUsed bool, text string, swatch loopcore.Color) {
		if isUsed {
			title.key(text, swatch)
		}
	}
	title.key("on time", onTime.color())
	title.key("late", late.color())
	keyIf(l.stall, "stall", stalled.color())
	keyIf(l.update, "update", loopcore.Orange)
	keyIf(l.render, "render", loopcore.Blue)
	keyIf(l.swap, "GPU or display", swapColor)
}

func (t *Timeline) drawUnfinished(p *plot) {
	left, right, ok := t.outlineUnfinished(p, ms(t.Unfinished.Interval), loopcore.Ink)
	// On a shorter plot, the label would cover the bars.
	if ok && p.bottom-p.top > 3*lineHeight {
		row := annotations{plot: p}
		row.write(left, right, "frame "+strconv.FormatInt(t.Unfinished.Index, 10)+", in progress", loopcore.Ink)
	}
}
