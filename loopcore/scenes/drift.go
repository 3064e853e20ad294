package scenes

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

const driftSpeed = 100 // px/s

// drift shows float32 rounding error in a game that has run for a long time. It keeps a rounded clock and
// position, and compares them with the exact values.
type drift struct {
	state
	start     float64
	precision float64 // 0 for float32, 1 for float64

	clock, position, elapsed             float64
	started, startedAt, startedPrecision float64 // whether it has started, and with which parameters
}

func newDrift(int64) loopcore.Game {
	g := &drift{start: 16384}
	g.fields = []*float64{&g.clock, &g.position, &g.elapsed, &g.started, &g.startedAt, &g.startedPrecision}
	return g
}

func (g *drift) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "start", Unit: "s", Help: "How long the game has already run; a change starts it afresh", Value: &g.start, Min: 0, Max: 1e9},
		{Name: "precision", Help: "The type of the game's clock and position", Value: &g.precision, Choices: []string{"float32", "float64"}},
	}
}

func (g *drift) round(v float64) float64 {
	if g.startedPrecision != 0 {
		return v
	}
	return float64(float32(v))
}

// progress returns how far the rounded clock and position have come.
func (g *drift) progress() (seconds, px float64) {
	return g.clock - g.round(g.startedAt), g.position - g.round(g.startedAt*driftSpeed)
}

func (g *drift) Update(dt float64) {
	if g.started == 0 || g.startedAt != g.start || g.startedPrecision != g.precision {
		g.started = 1
		g.startedAt = g.start
		g.startedPrecision = g.precision
		g.clock = g.round(g.start)
		g.position = g.round(g.start * driftSpeed)
		g.elapsed = 0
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
	if g.startedPrecision != 0 {
		name = "float64"
	}
	seconds, px := g.progress()
	row(c.Height*0.3, name, seconds, loopcore.Orange)
	row(c.Height*0.7, "exact", g.elapsed, loopcore.Blue)
	const noteHeight = 110 // px; a lower canvas has no room above the rows
	if c.Height > noteHeight {
		c.Text(6, 2, fmt.Sprintf("a %s position is off by %.0f px", name, math.Abs(px-g.elapsed*driftSpeed)), loopcore.Muted)
	}
}
