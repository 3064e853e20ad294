package chart

import (
	"math"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A timeline's view is a right edge and a span, both in frames. Every plot over time is drawn from the same columns, so the
// plots line up. When there are more frames than pixels, each column covers a power of two of frames, and starts at a multiple
// of that number. This has two benefits. The history can summarise a column from one or two stored summaries, so every zoom
// costs the same. And a column keeps the same frames while the view scrolls, so spikes do not flicker.

const (
	marginLeft  = 50
	marginRight = 8

	// Spans, in frames.
	usualSpan      = 240 // the largest automatic span: four seconds at 60 fps
	firstSpan      = 24  // the smallest automatic span, for a short history
	leastSpan      = 8   // the closest zoom
	leastShownSpan = 60  // the least that Show gives

	showMargin = 1.2 // Show leaves a tenth of its frames' span free on each side
	barPitch   = 4   // px for each frame at the automatic span: a bar and a gap
	axisPitch  = 130 // px between the axis's labels
)

// Timeline is a view of a history. The zero value follows the newest frames.
type Timeline struct {
	Span   float64 // the number of frames in view; with 0, it is automatic until the user zooms
	Right  float64 // the position at the right edge, if Pinned
	Pinned bool

	Selected    int64 // a position
	HasSelected bool

	// Marks are frames to point out, in the order of their positions. FrameTimes shows them as stalls.
	Marks []Mark
	// Usual is the typical frame time. Set it if the history holds only a run's longest frames. With 0, it is
	// measured from the history.
	Usual time.Duration
	// Unfinished, if set, is a frame in progress. It is drawn as an outline, after the newest frame.
	Unfinished *loopcore.Frame

	whole   *Timeline     // This is the view that Overview draws.
	chosen  float64       // the last automatic span; if Span differs, the user has zoomed
	budget  time.Duration // This is the budget from the last call to FrameTimes.
	history *loopcore.History
	left    float64 // the position at the left edge
	width   float64 // px
	columns []column
}

// Mark is a frame that stands out, such as a stall. Its label may be empty.
type Mark struct {
	Position int64
	Label    string
	// Length is written beside the label, in place of the frame's own time, unless it is 0.
	Length time.Duration
}

type column struct {
	from, to int64
	x, width float64
	loopcore.Summary
	// gradeColumns sets these two.
	grade    grade
	expected time.Duration
}

// Layout fits the view to a history and a canvas width. Call it before the plots.
func (t *Timeline) Layout(h *loopcore.History, canvasWidth float64) {
	first, finished := h.Bounds()
	end := finished
	if t.Unfinished != nil {
		end++
	}
	if t.Span == 0 || t.Span == t.chosen { // each frame is a bar of its own
		t.chosen = max(min(math.Floor((canvasWidth-marginLeft)/barPitch), usualSpan, float64(end-first)), firstSpan)
		t.Span = t.chosen
	} else {
		t.chosen = 0
	}
	t.Span = min(max(t.Span, leastSpan), max(float64(end-first), firstSpan))
	if !t.Pinned {
		t.Right = float64(end)
	}
	t.Right = max(min(t.Right, float64(end)), float64(first)+t.Span)
	t.HasSelected = t.HasSelected && t.Selected >= first && t.Selected < finished
	t.history = h
	t.left = t.Right - t.Span
	t.width = max(canvasWidth-marginLeft-marginRight, 1)

	perColumn := int64(1)
	for t.Span/float64(perColumn) > t.width {
		perColumn *= 2
	}
	t.columns = t.columns[:0]
	start := int64(t.left) / perColumn * perColumn
	for at := start; at < finished && float64(at) < t.Right; at += perColumn {
		col := column{from: max(at, first), to: min(at+perColumn, finished)}
		if col.from >= col.to {
			continue
		}
		col.x = max(t.X(float64(at)), marginLeft)
		col.width = min(t.X(float64(at+perColumn)), marginLeft+t.width) - col.x
		if col.width > barPitch-1 { // there is room for a gap
			col.width--
		}
		col.Summary = h.Summary(col.from, col.to)
		t.columns = append(t.columns, col)
	}
}

// X returns where the frame at a position starts on the canvas.
func (t *Timeline) X(position float64) float64 { return marginLeft + (position-t.left)/t.Span*t.width }

// PositionAt is the inverse of X, for any x. Its result may be outside the history.
func (t *Timeline) PositionAt(x float64) float64 { return t.left + (x-marginLeft)/t.width*t.Span }

// FrameAt returns the worst frame of the column at x.
func (t *Timeline) FrameAt(x float64) (position int64, ok bool) {
	at := int64(math.Floor(t.PositionAt(x)))
	for i := range t.columns {
		if col := &t.columns[i]; at >= col.from && at < col.to && x >= marginLeft {
			return col.Worst, true
		}
	}
	return 0, false
}

// Zoom multiplies the span. A pinned view keeps the frame at x in place.
func (t *Timeline) Zoom(x, factor float64) {
	span := max(t.Span*factor, leastSpan)
	t.Right += (span - t.Span) * (1 - min(max((x-marginLeft)/t.width, 0), 1))
	t.Span = span
}

// Pan drags the view by some pixels. When the view reaches the newest frame, it follows new frames again.
func (t *Timeline) Pan(dx float64) {
	_, end := t.history.Bounds()
	t.Right -= dx / t.width * t.Span
	t.Pinned = t.Right < float64(end) || dx >= 0
}

// Show pins the view to the frames from one position to another.
func (t *Timeline) Show(from, to int64) {
	t.Span = max(float64(to-from)*showMargin, leastShownSpan)
	t.chosen = 0
	t.Right = float64(from+to)/2 + t.Span/2
	t.Pinned = true
}

// Axis labels the frames, in one line of text.
func (t *Timeline) Axis(c *loopcore.Canvas) {
	row := labels{c: c, stopX: c.Width}
	row.next("frame", loopcore.Muted)
	first, end := t.history.Bounds()
	const widestShare = 0.4 // of the span between labels, on a narrow axis
	share := min(axisPitch/t.width, widestShare)
	every := int64(roundUp(max(t.Span*share, 1), 1, 2, 5))
	if end-first < every { // otherwise a short history would have no label at all
		every = 1
	}
	// Positions count from 0, and frames from 1.
	start := (int64(t.left)/every+1)*every - 1
	for at := start; at < end && float64(at) < t.Right; at += every {
		if at >= first {
			f := t.history.Frame(at)
			text := strconv.FormatInt(f.Index, 10) + " (" + strconv.FormatFloat(f.Time.Seconds(), 'f', 1, 64) + " s)"
			row.write(t.X(float64(at)+0.5), 0.5, text, loopcore.Muted)
		}
	}
}

// plot is the area of a chart under its title, and its scale.
type plot struct {
	*loopcore.Canvas
	title       labels
	top, bottom float64
	low, high   float64
}

func newPlot(c *loopcore.Canvas, title string, low, high float64) plot {
	p := plot{
		Canvas: c,
		title:  labels{c: c, freeX: 2, stopX: c.Width},
		top:    lineHeight + 9,
		bottom: c.Height - 4,
		low:    low,
		high:   high,
	}
	p.title.next(shorten(title, c.Width-4), loopcore.Ink)
	marks := []float64{low, high}
	if p.bottom-p.top > 3*lineHeight {
		marks = append(marks, (low+high)/2)
	}
	for i, v := range marks {
		c.Line(marginLeft, p.y(v), c.Width-marginRight, p.y(v), 1, loopcore.Faint)
		if i > 0 || p.bottom-p.top > lineHeight+2 {
			c.AlignedText(marginLeft-5, min(p.y(v)-lineHeight/2, p.bottom+3-lineHeight), 1, number(v), loopcore.Muted)
		}
	}
	return p
}

func (p *plot) y(v float64) float64 {
	return p.bottom - min(max((v-p.low)/(p.high-p.low), 0), 1)*(p.bottom-p.top)
}

// bar fills a column between two values, at least a pixel high.
func (p *plot) bar(col *column, from, to float64, color loopcore.Color) {
	top := p.y(max(from, to))
	p.Rect(col.x, top, col.width, max(p.y(min(from, to))-top, 1), color)
}

// outlineUnfinished draws the bar of the frame in progress, up to a value. It returns the bar's edges, and false
// if no such frame is in view.
func (t *Timeline) outlineUnfinished(p *plot, value float64, color loopcore.Color) (left, right float64, ok bool) {
	_, end := t.history.Bounds()
	if t.Unfinished == nil || float64(end) >= t.Right {
		return 0, 0, false
	}
	left, right = t.X(float64(end)), t.X(float64(end+1))-1
	top := p.y(value)
	p.Rect(left, top, right-left, p.bottom-top, color.Fade(0.35))
	outline(p.Canvas, left, top, right, p.bottom, color)
	return left, right, true
}

func (t *Timeline) markSelected(p *plot) {
	if at := float64(t.Selected) + 0.5; t.HasSelected && at >= t.left && at <= t.Right {
		p.Line(t.X(at), p.top-3, t.X(at), p.bottom, 1.5, loopcore.Ink)
		p.Circle(t.X(at), p.top-3, 3, loopcore.Ink)
	}
}
