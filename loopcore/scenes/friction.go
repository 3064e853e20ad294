package scenes

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
)

// The choices of the friction parameter.
const (
	frictionExponential = iota
	frictionPerUpdate
	frictionTimesDT
)

const (
	// frictionRate, in Hz, is the rate of updates for which keep was tuned.
	frictionRate = 60
	pushSpeed    = 600 // px/s
	// The puck is pushed every pushPeriod seconds, which is long enough for it to stop. Its speed is
	// measured speedAfter seconds after each push.
	pushPeriod = 2.5
	speedAfter = 0.5
	// mostPuckMarks bounds the list, and so the size of a snapshot.
	mostPuckMarks = 120
)

// friction pushes a puck again and again, and lets it slide. state.list holds the puck's position after
// each of the first updates of a slide.
type friction struct {
	state
	method, keep float64

	sincePush, x, previous, v float64
	slide, speedLeft          float64 // The length of the last finished slide, and the last measured fraction of speed.
}

func newFriction(int64) loopcore.Game {
	g := &friction{keep: 0.9, v: pushSpeed, speedLeft: 1}
	g.recordWidth = 1
	g.fields = []*float64{&g.sincePush, &g.x, &g.previous, &g.v, &g.slide, &g.speedLeft}
	g.publish()
	return g
}

func (g *friction) Params() []loopcore.Param {
	return []loopcore.Param{
		{
			Name: "friction", Value: &g.method, Choices: []string{"exponential", "per-update", "times-dt"},
			Help: "What an update multiplies the speed by. exponential: keep^(60 dt); per-update: keep; times-dt: 1 - 60 (1 - keep) dt",
		},
		{Name: "keep", Help: "The share of its speed that the puck keeps in 1/60 s", Value: &g.keep, Min: 0.1, Max: 0.95},
	}
}

// tunedSlide is how far the puck slides at frictionRate: the sum of a geometric series.
func (g *friction) tunedSlide() float64 { return pushSpeed / frictionRate * g.keep / (1 - g.keep) }

func (g *friction) publish() {
	g.Watch("slide_px", g.slide)
	g.Watch("true_slide_px", g.tunedSlide())
	g.Watch("speed_left_percent", 100*g.speedLeft)
	g.Watch("true_speed_left_percent", 100*power(g.keep, frictionRate*speedAfter))
}

// kept returns the fraction of its speed that the puck keeps in an update of dt seconds. It is negative if
// the friction reverses the puck.
func (g *friction) kept(dt float64) float64 {
	switch g.method {
	case frictionPerUpdate:
		return g.keep
	case frictionTimesDT:
		return 1 - float64((1-g.keep)*frictionRate*dt)
	default:
		return power(g.keep, frictionRate*dt)
	}
}

func (g *friction) Update(dt float64) {
	if g.sincePush >= pushPeriod-timeSlack {
		g.slide = g.x
		g.sincePush = 0
		g.x = 0
		g.v = pushSpeed
		g.list = g.list[:0]
	}
	g.previous = g.x
	g.v = bounded(g.v * g.kept(dt))
	g.x = bounded(g.x + float64(g.v*dt))
	wasEarly := g.sincePush < speedAfter-timeSlack
	g.sincePush += dt
	if wasEarly && g.sincePush >= speedAfter-timeSlack {
		g.speedLeft = g.v / pushSpeed
	}
	if len(g.list) < mostPuckMarks {
		g.list = append(g.list, g.x)
	}
	g.publish()
}

func (g *friction) Render(c *loopcore.Canvas, alpha float64) {
	const radius, margin = 11, 24
	// The track fits twice the tuned slide, because per-update friction slides that far at half the update rate.
	const trackSlides = 2.1
	at := func(x float64) float64 { return margin + x/(trackSlides*g.tunedSlide())*(c.Width-2*margin) }
	y := max(c.Height/2, loopcore.TextHeight+radius+4)
	floor := y + radius

	c.Line(0, floor, c.Width, floor, 1, loopcore.Muted)
	target := at(g.tunedSlide())
	c.Line(target, y-radius-2, target, floor+4, 2, loopcore.Green)
	c.AlignedText(target, floor+5, 0.5, fmt.Sprintf("tuned to stop at %.0f px", g.tunedSlide()), loopcore.Green)
	for _, x := range g.list {
		c.Circle(at(x), y, 2, loopcore.Orange)
	}
	c.Circle(at(lerp(g.previous, g.x, alpha)), y, radius, loopcore.Blue)
	text := fmt.Sprintf("slid %.0f px", g.x)
	if g.sincePush >= speedAfter-timeSlack {
		text += fmt.Sprintf("; %.2f%% of its speed was left at %g s", 100*g.speedLeft, speedAfter)
	}
	c.Text(6, 2, text, loopcore.Orange)
}
