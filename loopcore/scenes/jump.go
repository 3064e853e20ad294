package scenes

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	pointsPerFlight = 150 // about this many points are kept for a jump of the correct length
	mostJumpPoints  = 200 // bounds the list when a jump lasts much longer than that
)

// jump is a character who jumps again and again. state.list holds the time and height after this jump's
// updates. It skips updates when there are too many to draw.
type jump struct {
	state
	speed, gravity, integrator float64

	t, y, v              float64
	previousT, previousY float64
	highest, apex        float64 // the highest point so far in this jump, and the last completed peak
}

func newJump(int64) loopcore.Game {
	g := &jump{speed: 600, gravity: 1200}
	g.recordWidth = 2
	g.fields = []*float64{&g.t, &g.y, &g.v, &g.previousT, &g.previousY, &g.highest, &g.apex}
	g.publish()
	return g
}

func (g *jump) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "speed", Unit: "px/s", Help: "The speed at take-off", Value: &g.speed, Min: 10, Max: 10000},
		{Name: "gravity", Unit: "px/s²", Help: "The pull downwards", Value: &g.gravity, Min: 10, Max: 100000},
		integratorParam(&g.integrator),
	}
}

func (g *jump) trueApex() float64 { return g.speed * g.speed / (2 * g.gravity) }
func (g *jump) flight() float64   { return 2 * g.speed / g.gravity }

func (g *jump) publish() {
	g.Watch("apex_px", g.apex)
	g.Watch("true_apex_px", g.trueApex())
	g.Watch("height_px", g.y)
}

func (g *jump) Update(dt float64) {
	if g.y <= 0 && g.v <= 0 {
		g.t = 0
		g.y = 0
		g.v = g.speed
		g.highest = 0
		g.list = g.list[:0]
	}
	g.previousT, g.previousY = g.t, g.y
	g.y, g.v = integrate(g.integrator, g.y, g.v, dt, func(float64) float64 { return -g.gravity })
	g.t += dt
	g.y = max(g.y, 0)
	g.highest = max(g.highest, g.y)
	landed := g.v < 0 && g.y == 0
	if g.y < g.highest || landed {
		g.apex = g.highest
	}
	n := len(g.list)
	pointDue := n == 0 || g.t-g.list[n-2] > g.flight()/pointsPerFlight
	if pointDue && n < 2*mostJumpPoints {
		g.list = append(g.list, g.t, g.y)
	}
	g.publish()
}

func (g *jump) Render(c *loopcore.Canvas, alpha float64) {
	const left, pieces = 125, 48
	ground := c.Height - 8
	x := func(t float64) float64 { return left + t/g.flight()*(c.Width-left)*0.85 }
	y := func(height float64) float64 { return ground - height/g.trueApex()*(ground-8)/1.2 }
	arc := func(t float64) float64 { return g.speed*t - g.gravity*t*t/2 }

	c.Line(left, ground, c.Width, ground, 1, loopcore.Muted)
	for i := range pieces {
		t, next := g.flight()*float64(i)/pieces, g.flight()*float64(i+1)/pieces
		c.Line(x(t), y(arc(t)), x(next), y(arc(next)), 1.5, loopcore.Muted)
	}
	for i := 0; i < len(g.list); i += 2 {
		c.Circle(x(g.list[i]), y(g.list[i+1]), 2, loopcore.Orange)
	}
	c.Circle(x(lerp(g.previousT, g.t, alpha)), y(lerp(g.previousY, g.y, alpha)), 7, loopcore.Blue)
	if g.apex > 0 {
		c.Line(left, y(g.apex), c.Width, y(g.apex), 1, loopcore.Orange)
		c.Text(6, 2, fmt.Sprintf("height %.1f px", g.apex), loopcore.Orange)
	}
	c.Text(6, 2+loopcore.TextHeight, fmt.Sprintf("perfect: %.1f px", g.trueApex()), loopcore.Muted)
}
