package scenes

import "github.com/loopscope/loopscope/loopcore"

// drag moves a handle to the pointer in each update. So any distance between the handle and the pointer on
// screen is latency. Positions run from 0 to 1 across the canvas.
type drag struct {
	state
	pointerX, pointerY   float64
	x, y                 float64
	previousX, previousY float64
}

func newDrag(int64) loopcore.Game {
	const middle = 0.5
	g := new(drag)
	g.fields = []*float64{&g.pointerX, &g.pointerY, &g.x, &g.y, &g.previousX, &g.previousY}
	for _, field := range g.fields {
		*field = middle
	}
	return g
}

func (g *drag) Input(name string, value float64) {
	switch name {
	case "pointer_x":
		g.pointerX = min(max(value, 0), 1)
	case "pointer_y":
		g.pointerY = min(max(value, 0), 1)
	}
}

func (g *drag) Update(float64) {
	g.previousX, g.previousY = g.x, g.y
	g.x, g.y = g.pointerX, g.pointerY
}

func (g *drag) Render(c *loopcore.Canvas, alpha float64) {
	const radius = 16
	x := lerp(g.previousX, g.x, alpha) * c.Width
	y := lerp(g.previousY, g.y, alpha) * c.Height
	// A tall bar shows a tear at any height. The small handle alone would usually miss it.
	c.Line(x, loopcore.TextHeight+6, x, c.Height, 6, loopcore.Blue.Fade(0.5))
	c.Circle(x, y, radius, loopcore.Blue)
	c.Text(6, 2, "Drag the handle. The gap behind you is latency.", loopcore.Muted)
}
