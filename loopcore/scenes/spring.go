package scenes

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	stretch      = 100.0 // px, at the start
	springTrace  = 240   // points kept for drawing
	blownUpRatio = 1000  // at this many times the starting energy, the caption says "blown up"
)

// spring swings a unit mass without friction, so its energy should never
// change. The list holds the time and position of recent updates.
type spring struct {
	state
	stiffness, integrator float64

	t, x, v, previous                   float64
	startedStiffness, startedIntegrator float64 // the parameters when it was let go
}

func newSpring(int64) loopcore.Game {
	g := &spring{stiffness: 4000, x: stretch, previous: stretch}
	g.recordWidth = 2
	g.fields = []*float64{&g.t, &g.x, &g.v, &g.previous, &g.startedStiffness, &g.startedIntegrator}
	g.publish()
	return g
}

func (g *spring) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "stiffness", Unit: "1/s²", Help: "Force for each px of stretch; a change lets the spring go afresh", Value: &g.stiffness, Min: 1, Max: 1e7},
		integratorParam(&g.integrator),
	}
}

func (g *spring) omega() float64          { return math.Sqrt(g.stiffness) }
func (g *spring) exact(t float64) float64 { return stretch * math.Cos(g.omega()*t) }

func (g *spring) energyRatio() float64 {
	return (g.v*g.v/g.stiffness + g.x*g.x) / (stretch * stretch)
}

func (g *spring) publish() {
	safe := 2000 / g.omega()   // in ms: the spring is stable while the step is under 2/omega seconds
	if g.integrator == euler { // explicit Euler gains energy at any step, so no step is safe
		safe = 0
	}
	g.Watch("position_px", g.x)
	g.Watch("true_position_px", g.exact(g.t))
	g.Watch("energy_ratio", g.energyRatio())
	g.Watch("safe_step_ms", safe)
}

func (g *spring) Update(dt float64) {
	if g.startedStiffness != g.stiffness || g.startedIntegrator != g.integrator {
		g.startedStiffness = g.stiffness
		g.startedIntegrator = g.integrator
		g.t = 0
		g.x = stretch
		g.v = 0
		g.list = g.list[:0]
	}
	g.previous = g.x
	g.x, g.v = integrate(g.integrator, g.x, g.v, dt, func(x float64) float64 { return -g.stiffness * x })
	if math.IsNaN(g.x + g.v) { // processors give NaN different bits, so use one NaN to keep checksums equal
		g.x, g.v = math.NaN(), math.NaN()
	}
	g.t += dt
	if n := len(g.list); n == 0 || g.t-g.list[n-2] >= g.window()/springTrace {
		g.list = append(g.list, g.t, g.x)
	}
	if len(g.list) > 2*springTrace {
		g.list = g.list[:copy(g.list, g.list[2:])]
	}
	g.publish()
}

// window is the time that the picture spans: five swings.
func (g *spring) window() float64 { return 5 * 2 * math.Pi / g.omega() }

// reach returns the position shown at the edge of the plot. It grows to fit the widest swing since the
// time from, so a growing swing stays visible.
func (g *spring) reach(from float64) float64 {
	const usual, margin = 2.2 * stretch, 1.15
	widest := 0.0
	for i := 0; i < len(g.list); i += 2 {
		if swing := margin * math.Abs(g.list[i+1]); g.list[i] >= from && swing > widest && !math.IsInf(swing, 0) {
			widest = swing
		}
	}
	return max(usual, widest)
}

// drawCoil draws a zigzag spring from the top of the canvas down to x, y.
func drawCoil(c *loopcore.Canvas, x, y float64) {
	const bends, halfWidth = 14, 7
	fromX, fromY := x, 0.0
	for bend := 1.0; bend <= bends; bend++ {
		toX := x + halfWidth*math.Cos(math.Pi*bend)
		if bend == bends {
			toX = x
		}
		c.Line(fromX, fromY, toX, y*bend/bends, 1.5, loopcore.Blue)
		fromX, fromY = toX, y*bend/bends
	}
}

func (g *spring) Render(c *loopcore.Canvas, alpha float64) {
	// The plot is beside the labels where there is room, and under them on a narrow canvas.
	const labelsWidth, leastPlotWidth = 190, 260
	const ballRadius = 7
	left, top := float64(labelsWidth), float64(ballRadius)
	if c.Width < labelsWidth+leastPlotWidth {
		left, top = 6, 2*loopcore.TextHeight+4
	}
	right := c.Width - 24
	middle := (top + c.Height - ballRadius) / 2
	from := max(g.t-g.window(), 0)
	reach := g.reach(from)
	x := func(t float64) float64 { return right - (g.t-t)/g.window()*(right-left) }
	y := func(position float64) float64 { return middle - min(max(position/reach, -1), 1)*(middle-top) }

	for i := range springTrace {
		a, b := lerp(from, g.t, float64(i)/springTrace), lerp(from, g.t, float64(i+1)/springTrace)
		c.Line(x(a), y(g.exact(a)), x(b), y(g.exact(b)), 1, loopcore.Muted)
	}
	for i := 2; i < len(g.list); i += 2 {
		if g.list[i-2] >= from {
			c.Line(x(g.list[i-2]), y(g.list[i-1]), x(g.list[i]), y(g.list[i+1]), 2, loopcore.Orange)
		}
	}
	ball := y(lerp(g.previous, g.x, alpha))
	drawCoil(c, right, ball)
	c.Circle(right, ball, ballRadius, loopcore.Blue)
	text, color := fmt.Sprintf("energy x %.3g", g.energyRatio()), loopcore.Orange
	if !(g.energyRatio() < blownUpRatio) { // true for NaN too
		text, color = "blown up", loopcore.Red
	}
	c.Text(6, 2, text, color)
	c.Text(6, 2+loopcore.TextHeight, "true swing: energy x 1", loopcore.Muted)
}
