package scenes

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

func (g *camera) Render(c *loopcore.Canvas, alpha float64) {
	// A player who stands still cannot shake.
	if g.speed == 0 {
		g.renderJump(c, c.Width-8)
		return
	}
	const between = 12 // px
	half := (c.Width - between) / 2
	g.renderJump(c, half)
	g.renderRunner(c, half+between, half, alpha)
}

// renderJump plots the camera's path to its target, on top of the correct path.
func (g *camera) renderJump(c *loopcore.Canvas, width float64) {
	const left, headroom = 8, 1.55 // The headroom is for an overshoot.
	top := 2*loopcore.TextHeight + 6.0
	bottom := max(c.Height-6, top)
	x := func(point int) float64 { return left + float64(point)/gapPoints*(width-left) }
	y := func(gap float64) float64 { return bottom - min(max(1-gap, 0)/headroom, 1)*(bottom-top) }
	trueGap := func(point int) float64 { return math.Pow(1-g.follow, followRate*jumpPeriod*float64(point)/gapPoints) }

	const readPoint = int(gapPoints * gapAfter / jumpPeriod)
	c.Line(left, y(0), width, y(0), 1, loopcore.Muted)
	c.Line(x(readPoint), top, x(readPoint), bottom, 1, loopcore.Muted.Fade(0.5))
	for i := range gapPoints {
		c.Line(x(i), y(trueGap(i)), x(i+1), y(trueGap(i+1)), 1.5, loopcore.Muted)
	}
	for i, gap := range g.list {
		c.Circle(x(i+1), y(gap), 2, loopcore.Orange)
	}
	c.Circle(x(len(g.list)), y(g.gap), 6, loopcore.Blue)
	if len(g.list) > 0 && slices.Min(g.list) < 0 {
		c.Text(6, 2, fmt.Sprintf("%.0f%% past the target", -100*slices.Min(g.list)), loopcore.Red)
		return
	}
	c.Text(6, 2, fmt.Sprintf("gap after 0.5 s: %.2f%%", 100*g.gapRead), loopcore.Orange)
	c.Text(6, 2+loopcore.TextHeight, fmt.Sprintf("as tuned: %.2f%%", 100*trueGap(readPoint)), loopcore.Muted)
}

// renderRunner draws the view of the camera that follows the player. Below that, it plots the player's
// recent screen positions, enlarged.
func (g *camera) renderRunner(c *loopcore.Canvas, left, width, alpha float64) {
	const postPitch, postHeight, radius, enlargement = 60, 14, 9, 8
	playerX := g.playerX
	if g.interpolated != 0 {
		playerX = lerp(g.previousX, g.playerX, alpha)
	}
	cameraX := g.cameraPosition()
	ground := loopcore.TextHeight + 2*radius + 12.0
	onScreen := func(offset float64) float64 { return left + min(max(width/3+offset, radius), width-radius) }

	c.Text(left, 2, fmt.Sprintf("the player shakes by %.1f px", g.shake.reading), loopcore.Orange)
	c.Line(left, ground, left+width, ground, 1, loopcore.Muted)
	for post := wrap(-cameraX, postPitch); post < width; post += postPitch {
		c.Line(left+post, ground, left+post, ground-postHeight, 2, loopcore.Muted)
	}
	c.Circle(onScreen(playerX-cameraX), ground-radius, radius, loopcore.Blue)

	top := ground + loopcore.TextHeight + 8
	if c.Height < top+loopcore.TextHeight {
		return
	}
	c.Text(left, ground+4, fmt.Sprintf("on screen, frame by frame, x%d", enlargement), loopcore.Muted)
	places := &g.shake.places
	middle := g.shake.middle()
	x := func(i int) float64 { return onScreen(middle + (places[i]-middle)*enlargement) }
	y := func(i int) float64 { return top + float64(i)/shakePlaces*(c.Height-top) }
	for i := range places {
		if i > 0 {
			c.Line(x(i-1), y(i-1), x(i), y(i), 1, loopcore.Orange.Fade(0.5))
		}
		c.Circle(x(i), y(i), 2, loopcore.Orange)
	}
}
