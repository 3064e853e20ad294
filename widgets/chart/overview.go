package chart

import (
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// leastWindowWidth is the minimum width of the box around the visible frames, in px. It keeps the box visible in a long history.
const leastWindowWidth = 6

// Overview draws the whole history as a strip, with the marks, and a box around the part in view.
func (t *Timeline) Overview(c *loopcore.Canvas) {
	if t.whole == nil {
		t.whole = new(Timeline)
	}
	whole := t.whole
	whole.Span = math.MaxFloat64 // Layout reduces this to the history's length.
	whole.Marks = t.Marks
	whole.Usual = t.Usual
	whole.Layout(t.history, c.Width)

	c.AlignedText(marginLeft-5, (c.Height-lineHeight)/2, 1, "run", loopcore.Muted)
	c.Rect(marginLeft, 0, whole.width, c.Height, loopcore.Faint.Fade(0.3))
	// The usual frame takes about a third of the height, so that a stall stands out.
	top := 1.5 * whole.FrameTop(0)
	whole.gradeColumns(t.budget)
	for i := range whole.columns {
		col := &whole.columns[i]
		height := max(min(ms(col.Span)/top, 1)*c.Height, 1)
		c.Rect(col.x, c.Height-height, col.width, height, col.grade.color())
		if col.grade == stalled {
			c.Rect(col.x, 2, max(min(col.width, 3), 2), c.Height-2, loopcore.Red)
		}
	}

	right := min(whole.X(t.Right), marginLeft+whole.width)
	left := max(min(whole.X(t.left), right-leastWindowWidth), marginLeft)
	right = max(right, left+leastWindowWidth)
	c.Rect(left, 0, right-left, c.Height, loopcore.Blue.Fade(0.14))
	outline(c, left, 0.5, right, c.Height-0.5, loopcore.Blue)
}

// CenterOn moves the view to the frames at x on the last Overview.
func (t *Timeline) CenterOn(x float64) {
	if t.whole == nil {
		return
	}
	_, end := t.history.Bounds()
	t.Right = t.whole.PositionAt(x) + t.Span/2
	t.Pinned = t.Right < float64(end)
}
