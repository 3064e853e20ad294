package slides

import (
	"fmt"
	"math"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// leastStall is the shortest frame that this picture treats as a stall. A game that is only slow has shorter
	// frames.
	leastStall = 250 * time.Millisecond
	// mostLeapFrames limits how many frames are searched for a stall, and how many earlier frames get a mark.
	mostLeapFrames = 2000
	// beforeShare is the fraction of the width before the stall. stallShare is the fraction that the stall itself
	// spans.
	beforeShare, stallShare = 0.15, 0.7

	markHeight = 14
	tallestArc = 70
)

// lastStall returns the position of the newest frame that came after a stall.
func lastStall(lane *source.Lane) (position int64, ok bool) {
	first, end := framesSoFar(lane)
	for at := end - 1; at > max(first, end-mostLeapFrames); at-- {
		if lane.History.Frame(at).Interval >= leastStall {
			return at, true
		}
	}
	return 0, false
}

// leap draws a close-up of the first lane's last stall. It shows how far the next frame moves, and how much time the
// limit on delta time throws away.
func leap(c *loopcore.Canvas, lanes []*source.Lane) {
	lane := lanes[0]
	c.Text(2, 2, "The last stall, with a mark for each frame", loopcore.Ink)
	track := c.Height - lineHeight - markHeight - 6
	c.Line(0, track, c.Width, track, 1, loopcore.Faint)
	stall, ok := lastStall(lane)
	if !ok {
		c.AlignedText(c.Width/2, track-lineHeight-markHeight, 0.5, "No stall yet", loopcore.Muted)
		return
	}
	before, after := lane.History.Frame(stall-1), lane.History.Frame(stall)
	place := func(shown time.Duration) float64 {
		return c.Width * (beforeShare + stallShare*float64(shown-before.Shown)/float64(after.Interval))
	}
	first, end := framesSoFar(lane)
	for at := max(first, stall-mostLeapFrames); at < end; at++ {
		if x := place(lane.History.Frame(at).Shown); x >= 0 && x <= c.Width {
			c.Line(x, track-markHeight/2, x, track+markHeight/2, 1, colorOf(0))
		}
	}

	from, to := place(before.Shown), place(after.Shown)
	foot := track - markHeight/2
	tallest := min(foot-2*lineHeight-8, tallestArc)
	if after.Dropped > 0 {
		y, uncapped := track+markHeight/2+4, place(before.Shown+after.Interval)
		drawArc(c, from, uncapped, foot, tallest, loopcore.Faint)
		c.Line(to, y, uncapped, y, 2, loopcore.Muted)
		c.AlignedText(uncapped, y+2, 1, "thrown away: "+wholeMilliseconds(after.Dropped), loopcore.Muted)
	}
	move := after.Shown - before.Shown
	drawArc(c, from, to, foot, tallest*min(float64(move)/float64(after.Interval), 1), colorOf(0))
	c.Text(from, foot-tallest-lineHeight-4, "jumps by "+wholeMilliseconds(move)+" of movement", colorOf(0))
}

func wholeMilliseconds(d time.Duration) string {
	return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}

func drawArc(c *loopcore.Canvas, from, to, foot, height float64, color loopcore.Color) {
	const pieces = 24
	x, y := from, foot
	for piece := 1.0; piece <= pieces; piece++ {
		nextX := from + (to-from)*piece/pieces
		nextY := foot - height*math.Sin(math.Pi*piece/pieces)
		c.Line(x, y, nextX, nextY, 2, color)
		x, y = nextX, nextY
	}
	c.Circle(to, foot, 4, color)
}
