package scenes

import (
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// bounceRoom is the distance between the two walls, in px.
const bounceRoom = 500

// bounce is a ball that bounces between two walls. Extrapolation cannot predict a bounce, so it draws the
// ball inside the wall.
type bounce struct {
	state
	speed float64

	travelled, x, previous float64
}

func newBounce(int64) loopcore.Game {
	g := &bounce{speed: 400}
	g.fields = []*float64{&g.travelled, &g.x, &g.previous}
	g.Watch("move_px", 0)
	return g
}

func (g *bounce) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "speed", Unit: "px/s", Help: "How fast the ball moves", Value: &g.speed, Min: 1, Max: 5000}}
}

func (g *bounce) Update(dt float64) {
	g.previous = g.x
	g.travelled = math.Mod(g.travelled+float64(g.speed*dt), 2*bounceRoom)
	g.x = bounceRoom - math.Abs(g.travelled-bounceRoom)
	g.Watch("move_px", g.speed*dt)
}

func (g *bounce) Render(c *loopcore.Canvas, alpha float64) {
	// Each wall takes this fraction of the canvas width, so that a ball can be seen inside it.
	const wallShare = 0.17
	radius := min(c.Height/6, 14)
	wall := wallShare * c.Width
	at := func(x float64) float64 { return wall + radius + x/bounceRoom*(c.Width-2*wall-2*radius) }
	for _, left := range []float64{0, c.Width - wall} {
		c.Rect(left, 0, wall, c.Height, loopcore.Faint)
		c.AlignedText(left+wall/2, 2, 0.5, "wall", loopcore.Ink)
	}
	x, color := lerp(g.previous, g.x, alpha), loopcore.Blue
	if x < 0 || x > bounceRoom {
		color = loopcore.Red
	}
	c.Strobe(at(x), c.Height/2, radius, color)
	c.Circle(at(x), c.Height/2, radius, color)
}
