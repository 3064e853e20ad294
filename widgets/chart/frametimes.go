package chart

import (
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// The top of the frame-time axis, as multiples of the budget and the usual frame.
const (
	budgetHeadroom = 1.4  // keeps the budget's line clear of the top
	usualHeadroom  = 1.15 // keeps the usual frames clear of it
	spikeHeadroom  = 2.5  // fits a frame of twice the usual time; a longer spike is cut off
)

const (
	annotationWidth = 160 // px; a longer label is cut
	mostChanges     = 8   // a report with more than these restates all the settings
)

func ms(d time.Duration) float64 { return float64(d) / 1e6 }

// Budget returns the time that the settings allow a frame, or 0 if they set none.
func Budget(s loopcore.Settings) time.Duration {
	rate := s.FPS
	if rate == 0 || s.Refresh > 0 && s.Refresh < rate {
		rate = s.Refresh
	}
	if rate == 0 {
		return 0
	}
	return time.Duration(1e9 / rate)
}

// FrameTop returns a top for the frame-time axis, in ms, that fits the usual
// frames in view. A rare spike goes through it, and is labelled instead.
func (t *Timeline) FrameTop(budget time.Duration) float64 {
	var sample [64]time.Duration
	var worst time.Duration
	for i := range t.columns {
		worst = max(worst, t.columns[i].Span)
		sample[i*len(sample)/len(t.columns)] = t.columns[i].Span
	}
	slices.Sort(sample[:])
	filled := min(len(t.columns), len(sample))
	usual := sample[len(sample)-1-filled/5] // the slowest fifth is left out
	return axisTop(max(budgetHeadroom*ms(budget), usualHeadroom*ms(usual), min(ms(worst), spikeHeadroom*ms(usual))))
}

// FrameTimes stacks each frame's update, render and idle time, up to top ms.
func (t *Timeline) FrameTimes(c *loopcore.Canvas, title string, budget time.Duration, top float64) {
	p := newPlot(c, title, 0, top)
	var flags loopcore.Flags
	for i := range t.columns {
		col := &t.columns[i]
		flags |= col.Flags
		idle := loopcore.Muted.Fade(0.3)
		if col.Flags&loopcore.Captured != 0 {
			idle = loopcore.Blue.Fade(0.8)
		}
		update, work := ms(col.Update), ms(col.Update+col.Render)
		p.bar(col, work, ms(col.Span), idle)
		if col.Render > 0 {
			p.bar(col, update, work, loopcore.Blue)
		}
		if col.Update > 0 {
			p.bar(col, 0, update, loopcore.Orange)
		}
		if col.Flags&loopcore.Collected != 0 {
			c.Circle(col.x+col.width/2, p.bottom-7, 3, loopcore.Green)
		}
	}
	if flags&loopcore.Captured == 0 {
		p.title.key("update", loopcore.Orange)
		p.title.key("render", loopcore.Blue)
		p.title.key("idle", loopcore.Muted.Fade(0.3))
	}
	if budget > 0 && ms(budget) <= top {
		dashed(c, marginLeft, p.y(ms(budget)), c.Width-marginRight, p.y(ms(budget)), loopcore.Ink)
		p.title.next(" - - budget "+number(ms(budget))+" ms", loopcore.Muted)
	}
	if flags&loopcore.Collected != 0 {
		written := p.title.next("    garbage collection", loopcore.Muted)
		if written {
			c.Circle(p.title.freeX-labelGap-textWidth("  garbage collection"), lineHeight/2, 3, loopcore.Green)
		}
	}
	if len(t.columns) == 0 {
		c.Text(marginLeft+8, p.bottom-lineHeight-2, shorten("No frames yet", c.Width-marginLeft-8), loopcore.Muted)
	}
	t.annotate(&p)
	t.markSelected(&p)
}

// annotate marks spikes that leave the plot, changes of settings, and gaps.
func (t *Timeline) annotate(p *plot) {
	row := labels{c: p.Canvas, y: p.top + 1, freeX: marginLeft + 2, stopX: p.Width - marginRight}
	var worst time.Duration // of the spikes that stand too close for a label each
	for i := range t.columns {
		col := &t.columns[i]
		text, color := "", loopcore.Purple
		if col.Flags&(loopcore.Changed|loopcore.Gap|loopcore.Restarted) != 0 && col.from > 0 {
			dashed(p.Canvas, col.x, p.top, col.x, p.bottom, color)
			if col.x >= row.freeX {
				text = t.describe(col)
			}
		}
		if ms(col.Span) > p.high {
			p.Rect(col.x-1, p.top-4, col.width+2, 7, loopcore.Red)
			worst = max(worst, col.Span)
			if t.spikeFollows(i, p.high) {
				continue
			}
			text = number(ms(worst)) + " ms"
			color = loopcore.Red
			worst = 0
		}
		text = shorten(text, annotationWidth)
		if col.x+col.width+3+textWidth(text) > row.stopX {
			row.write(col.x-3, 1, text, color)
		} else if text != "" {
			row.write(col.x+col.width+3, 0, text, color)
		}
	}
}

// spikeFollows reports whether another spike stands where a column's label would.
func (t *Timeline) spikeFollows(i int, top float64) bool {
	const labelWidth = 64 // px
	labelEnd := t.columns[i].x + t.columns[i].width + labelWidth
	for j := i + 1; j < len(t.columns) && t.columns[j].x < labelEnd; j++ {
		if ms(t.columns[j].Span) > top {
			return true
		}
	}
	return false
}

func (t *Timeline) describe(col *column) string {
	switch {
	case col.Flags&loopcore.Gap != 0:
		return "gap"
	case col.Flags&loopcore.Restarted != 0:
		return "restart"
	case col.to-col.from > 1:
		return "change"
	}
	r := t.history.Report(col.from)
	return Changes(&r)
}

// Changes lists the settings and parameters that changed just before a frame.
func Changes(r *loopcore.Report) string {
	if r.Flags&loopcore.Changed == 0 {
		return ""
	}
	var changes []string
	seen := map[string]bool{}
	for _, e := range slices.Backward(r.Events) {
		text := e.Name
		if e.Kind == loopcore.EventParam {
			text += "=" + number(e.Value)
		} else if e.Kind != loopcore.EventSetting {
			continue
		}
		if key, _, _ := strings.Cut(text, "="); !seen[key] {
			seen[key] = true
			changes = append(changes, text)
		}
	}
	if len(changes) == 0 || len(changes) > mostChanges {
		return "change"
	}
	return strings.Join(changes, " ")
}
