package diagrams

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/loopcore"
)

// OutcomeHeight is the plot's height in px. It is enough to make a change of a few percent visible.
const OutcomeHeight = 120

// Outcome plots how much an outcome, such as a jump's height, changes at each update rate. The shaded band is the tolerance, which
// is in percent.
func Outcome(c *loopcore.Canvas, o trial.Outcome, tolerance float64) {
	const left, top, axisHeight = 64, loopcore.TextHeight + 10, loopcore.TextHeight + 8
	low, high := -tolerance, tolerance
	for _, p := range o.Points {
		low = min(low, p.Percent)
		high = max(high, p.Percent)
	}
	bottom := c.Height - axisHeight
	// An unstable spring can be off by millions of percent, so the scale is logarithmic outside the band.
	compress := func(percent float64) float64 { return math.Asinh(percent / tolerance) }
	yOf := func(percent float64) float64 {
		return top + (compress(high)-compress(percent))/(compress(high)-compress(low))*(bottom-top)
	}
	gap := (c.Width - left) / float64(len(o.Points))

	c.Text(2, 0, fmt.Sprintf("Change from %.6g Hz. The band is %g%% either way.", o.Points[len(o.Points)-1].Hz, tolerance), loopcore.Muted)
	c.Rect(left, yOf(tolerance), c.Width-left, yOf(-tolerance)-yOf(tolerance), loopcore.Green.Fade(0.15))
	c.Line(left, yOf(0), c.Width, yOf(0), 1, loopcore.Faint)
	for _, percent := range []float64{low, 0, high} {
		isCrowded := percent == 0 && min(yOf(low)-yOf(0), yOf(0)-yOf(high)) < loopcore.TextHeight-3
		if !isCrowded {
			c.AlignedText(left-6, yOf(percent)-loopcore.TextHeight/2, 1, percentLabel(percent), loopcore.Muted)
		}
	}
	labelY := c.Height - loopcore.TextHeight
	c.Text(2, labelY, "step, Hz", loopcore.Muted)
	const labelRoom = 28 // This is in px, for three digits.
	labelEvery := int(math.Ceil(labelRoom / max(gap, 1)))
	for i, p := range o.Points {
		x := left + (float64(i)+0.5)*gap
		if i+1 < len(o.Points) {
			c.Line(x, yOf(p.Percent), x+gap, yOf(o.Points[i+1].Percent), 1.5, loopcore.Muted)
		}
		if p.Holds {
			c.Circle(x, yOf(p.Percent), 3, loopcore.Blue)
		} else {
			c.Rect(x-4, yOf(p.Percent)-4, 8, 8, loopcore.Red)
		}
		if i%labelEvery == 0 {
			c.AlignedText(x, labelY, 0.5, readable.Rounded(p.Hz, 0), loopcore.Muted)
		}
	}
}

func percentLabel(percent float64) string {
	switch {
	case percent == 0:
		return "0"
	case math.Abs(percent) >= 1e4:
		return fmt.Sprintf("%+.0e%%", percent)
	}
	return fmt.Sprintf("%+.0f%%", percent)
}
