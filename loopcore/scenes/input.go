package scenes

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// pressesShown bounds the list, and so the size of a snapshot.
const pressesShown = 40

// input counts how many updates see each key press: 0 is a lost press, and 2 or more is a doubled press.
// state.list holds that count for the latest presses.
type input struct {
	state
	latched, interval float64

	scriptTime float64 // the game time of the last automatic press, in seconds
	arrived    float64 // presses since the last frame started
	visible    float64 // presses that an update would read now
	sightings  float64 // updates that have seen the visible presses

	presses, seen, lost, doubled float64
}

func newInput(int64) loopcore.Game {
	// Common frame and update rates all repeat their pattern within 100 ms. 61.8 ms is 100 ms divided by
	// the golden ratio, so the presses land evenly on every part of the pattern.
	g := &input{interval: 61.8}
	g.recordWidth = 1
	g.fields = []*float64{&g.scriptTime, &g.arrived, &g.visible, &g.sightings, &g.presses, &g.seen, &g.lost, &g.doubled}
	g.publish()
	return g
}

func (g *input) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "read", Help: `frame: "just pressed" lasts one frame; latched: it lasts until an update takes it`, Value: &g.latched, Choices: []string{"frame", "latched"}},
		{Name: "interval", Unit: "ms", Help: "Time between scripted presses; 0 leaves it to the arrow keys", Value: &g.interval, Min: 0, Max: 5000},
	}
}

func (g *input) publish() {
	g.Watch("presses", g.presses)
	g.Watch("presses_seen", g.seen)
	g.Watch("presses_lost", g.lost)
	g.Watch("presses_doubled", g.doubled)
}

func (g *input) Input(_ string, value float64) {
	if value != 0 {
		g.arrived++
	}
}

func (g *input) StartFrame(ideal float64) {
	interval := max(g.interval, 1) / 1000
	due := math.Floor((ideal - g.scriptTime) / interval)
	if g.interval == 0 {
		g.scriptTime = ideal
	} else if due > 0 {
		g.arrived += due
		g.scriptTime += float64(due * interval)
	}
	if g.latched == 0 || g.sightings > 0 {
		if g.sightings == 0 {
			g.count(g.visible, 0)
		}
		g.visible, g.sightings = 0, 0
	}
	g.visible += g.arrived
	g.arrived = 0
	g.publish()
}

// count adds n presses to the totals, each seen by sightings updates. A press that is still waiting for an
// update is not counted yet.
func (g *input) count(n, sightings float64) {
	g.presses += n
	g.seen += n * sightings
	if sightings == 0 {
		g.lost += n
	}
	for i := 0.0; i < min(n, pressesShown); i++ {
		g.list = append(g.list, sightings)
	}
	if extra := len(g.list) - pressesShown; extra > 0 {
		g.list = g.list[:copy(g.list, g.list[extra:])]
	}
}

func (g *input) Update(float64) {
	switch {
	case g.visible == 0:
	case g.latched != 0:
		if g.sightings == 0 {
			g.count(g.visible, 1)
		}
		g.visible, g.sightings = 0, 0
	case g.sightings == 0:
		g.count(g.visible-1, 0) // a "just pressed" flag merges the presses of one frame, so the others are lost
		g.count(1, 1)
		g.sightings = 1
	default:
		g.seen++
		g.sightings++
		if g.sightings == 2 {
			g.doubled++
		}
		if n := len(g.list); n > 0 {
			g.list[n-1] = g.sightings
		}
	}
	g.publish()
}

func (g *input) Render(c *loopcore.Canvas, _ float64) {
	c.Text(6, 2, fmt.Sprintf("%.0f presses: %.0f lost, %.0f doubled", g.presses, g.lost, g.doubled), loopcore.Ink)
	const helpWidth, helpHeight = 300, 80 // px; a smaller canvas has no room for the help
	if c.Height > helpHeight && c.Width > helpWidth {
		c.Text(6, c.Height-loopcore.TextHeight-2, "Each press, and how many updates saw it.", loopcore.Muted)
	}
	const pitch = 28
	y := max(c.Height/2, loopcore.TextHeight+16)
	room := int(max(c.Width, 0) / pitch)
	latest := g.list[max(len(g.list)-room, 0):]
	for i, sightings := range latest {
		x := pitch * (float64(i) + 0.6)
		color := loopcore.Green
		if sightings == 0 {
			color = loopcore.Red
		} else if sightings > 1 {
			color = loopcore.Purple
		}
		c.Ring(x, y, 11, 2, color)
		c.AlignedText(x, y-loopcore.TextHeight/2, 0.5, fmt.Sprintf("%.0f", min(sightings, 99)), color)
	}
}
