// Package paddle is a game that uses all that loopcore offers: zones, watches,
// parameters, input and snapshots.
package paddle

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	width, height = 640, 360
	radius        = 7
	floor         = height - 20
	paddleSpeed   = 480 // px/s
)

type point struct{ X, Y float64 }

// state holds everything that Update changes. It has a fixed size, so encoding/binary can save it.
type state struct {
	Ball, LastBall, Heading point
	Paddle, LastPaddle      float64
	Left, Right             float64
	Caught, Missed          int32
}

type game struct {
	loopcore.Probe
	state
	speed, reach float64
}

// New returns a game at its start.
func New() loopcore.Game {
	start := point{100, 60}
	return &game{speed: 320, reach: 60, state: state{
		Ball:       start,
		LastBall:   start,
		Heading:    point{0.6, 0.8},
		Paddle:     width / 2,
		LastPaddle: width / 2,
	}}
}

func (g *game) Params() []loopcore.Param {
	return []loopcore.Param{
		{Name: "speed", Unit: "px/s", Help: "How fast the ball flies", Value: &g.speed, Min: 20, Max: 3000},
		{Name: "reach", Unit: "px", Help: "Half the paddle's width", Value: &g.reach, Min: 10, Max: 320},
	}
}

func (g *game) Input(name string, value float64) {
	switch name {
	case "left", "a":
		g.Left = value
	case "right", "d":
		g.Right = value
	}
}

func (g *game) Update(dt float64) {
	defer g.Zone("simulate").End()
	g.LastBall = g.Ball
	g.LastPaddle = g.Paddle
	g.Paddle = min(max(g.Paddle+(g.Right-g.Left)*paddleSpeed*dt, 0), width)
	g.Ball.X += g.Heading.X * g.speed * dt
	g.Ball.Y += g.Heading.Y * g.speed * dt
	g.bounce()
	g.Watch("ball_y", g.Ball.Y)
	g.Watch("missed", float64(g.Missed))
}

func (g *game) bounce() {
	defer g.Zone("collide").End()
	if g.Ball.X < radius || g.Ball.X > width-radius {
		g.Heading.X = math.Copysign(g.Heading.X, width/2-g.Ball.X)
	}
	if g.Ball.Y < radius {
		g.Heading.Y = math.Abs(g.Heading.Y)
	}
	if g.Ball.Y < floor-radius || g.Heading.Y < 0 {
		return
	}
	if math.Abs(g.Ball.X-g.Paddle) <= g.reach+radius {
		g.Caught++
		g.Heading.Y = -g.Heading.Y
		return
	}
	g.Missed++
	g.Ball.Y = radius
	g.LastBall = g.Ball // the ball teleports, so do not interpolate from its old position
}

func (g *game) Render(c *loopcore.Canvas, alpha float64) {
	defer g.Zone("draw").End()
	between := func(last, now float64) float64 { return last + (now-last)*alpha }
	c.Fit(width, height)
	c.Rect(0, 0, width, height, loopcore.Faint.Fade(0.5))
	c.Rect(between(g.LastPaddle, g.Paddle)-g.reach, floor, 2*g.reach, 8, loopcore.Orange)
	x, y := between(g.LastBall.X, g.Ball.X), between(g.LastBall.Y, g.Ball.Y)
	c.Strobe(x, y, radius, loopcore.Blue)
	c.Circle(x, y, radius, loopcore.Blue)
	c.Text(8, 6, fmt.Sprintf("Arrow keys move. Caught %d, missed %d", g.Caught, g.Missed), loopcore.Ink)
}

func (g *game) Save(buf []byte) []byte {
	buf, _ = binary.Append(buf, binary.LittleEndian, &g.state) // encoding a fixed-size struct cannot fail
	return buf
}

func (g *game) Restore(saved []byte) error {
	_, err := binary.Decode(saved, binary.LittleEndian, &g.state)
	return err
}
