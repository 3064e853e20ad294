package scenes

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

const driftSpeed = 100 // px/s

// drift keeps a clock and a position as a game that has already run for a
// while would, beside the exact ones.
type drift struct {
	state
	start, wide float64

	clock, position, elapsed  float64
	running, setFor, setWidth float64 // whether it has started, and with which parameters
}

func newDrift(int64) loopcore.Game {
	g := &drift{start: 16384}
	g.fields = []*float64{&g.clock, &g.position, &g.elapsed, &g.running, &g.setFor, &g.setWidth}
	return g
}

func (g *drift) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "start", Unit: "s", Help: "How long the game has already run; a change starts it afresh", Value: &g.start, Min: 0, Max: 1e9},
		{Name: "precision", Help: "The type of the game's clock and position", Value: &g.wide, Choices: []string{"float32", "float64"}},
	}
}

func (g *drift) round(v float64) float64 {
	if g.setWidth != 0 {
		return v
	}
	return float64(float32(v))
}

// progress returns how far the rounded clock and position have come.
func (g *drift) progress() (seconds, px float64) {
	return g.clock - g.round(g.setFor), g.position - g.round(g.setFor*driftSpeed)
}

func (g *drift) Update(dt float64) {
	if g.running == 0 || g.setFor != g.start || g.setWidth != g.wide {
		g.running, g.setFor, g.setWidth = 1, g.start, g.wide
		g.clock, g.position, g.elapsed = g.round(g.start), g.round(g.start*driftSpeed), 0
	}
	g.elapsed += dt
	g.clock = g.round(g.clock + g.round(dt))
	g.position = g.round(g.position + g.round(float64(dt*driftSpeed)))
	seconds, px := g.progress()
	g.Watch("clock_s", seconds)
	g.Watch("exact_clock_s", g.elapsed)
	g.Watch("clock_error_ms", (seconds-g.elapsed)*1000)
	g.Watch("position_error_px", px-g.elapsed*driftSpeed)
}

func (g *drift) Render(c *loopcore.Canvas, _ float64) {
	const left = 190
	track := max(c.Width-left-12, 1)
	row := func(y float64, name string, seconds float64, color loopcore.Color) {
		c.Text(6, y-loopcore.TextHeight/2, fmt.Sprintf("%s clock +%.2f s", name, seconds), color)
		c.Line(left, y, left+track, y, 1, loopcore.Faint)
		c.Circle(left+wrap(seconds*driftSpeed, track), y, 8, color)
	}
	name := "float32"
	if g.setWidth != 0 {
		name = "float64"
	}
	seconds, px := g.progress()
	row(c.Height*0.3, name, seconds, loopcore.Orange)
	row(c.Height*0.7, "exact", g.elapsed, loopcore.Blue)
	if c.Height > 110 {
		c.Text(6, 2, fmt.Sprintf("a %s position is %.0f px out", name, math.Abs(px-g.elapsed*driftSpeed)), loopcore.Muted)
	}
}
