// Command ebitengine is an Ebitengine game with zones, watches, a parameter and interpolation. Space
// reverses the moon's direction, and the up and down keys change its orbit.
//
//	loopscope attach -- go run ./cmd/examples/ebitengine
//	loopscope attach --step 25hz --blend none -- go run ./cmd/examples/ebitengine
package main

import (
	"image/color"
	"log"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/ebitenscope"
)

const (
	width, height = 480, 270

	leastOrbit, mostOrbit = 40, 120 // px; clear of the sun, and inside the window
	steerSpeed            = 80      // px/s
)

var (
	skyColor  = color.RGBA{R: 0x14, G: 0x17, B: 0x1c, A: 0xff}
	sunColor  = color.RGBA{R: 0xf0, G: 0xb0, B: 0x30, A: 0xff}
	moonColor = color.RGBA{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff}
)

type game struct {
	loopcore.Probe
	angle, previousAngle float64
	orbit, previousOrbit float64
	speed, direction     float64
}

func (g *game) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "speed", Unit: "px/s", Value: &g.speed, Min: 0, Max: 1000}}
}

func (g *game) Update() error {
	defer g.Zone("orbit").End()
	dt := 1 / float64(ebiten.TPS())
	g.previousAngle = g.angle
	g.previousOrbit = g.orbit
	if inpututil.IsKeyJustPressed(ebiten.KeySpace) {
		g.direction = -g.direction
	}
	if ebiten.IsKeyPressed(ebiten.KeyUp) {
		g.orbit = min(g.orbit+steerSpeed*dt, mostOrbit)
	}
	if ebiten.IsKeyPressed(ebiten.KeyDown) {
		g.orbit = max(g.orbit-steerSpeed*dt, leastOrbit)
	}
	g.angle += g.direction * g.speed / g.orbit * dt
	g.Watch("angle", g.angle)
	return nil
}

func (g *game) Draw(screen *ebiten.Image) { g.DrawInterpolated(screen, 1) }

func (g *game) DrawInterpolated(screen *ebiten.Image, alpha float64) {
	angle := g.previousAngle + (g.angle-g.previousAngle)*alpha
	orbit := g.previousOrbit + (g.orbit-g.previousOrbit)*alpha
	sin, cos := math.Sincos(angle)
	screen.Fill(skyColor)
	vector.FillCircle(screen, width/2, height/2, 24, sunColor, false)
	vector.FillCircle(screen, float32(width/2+orbit*cos), float32(height/2+orbit*sin), 9, moonColor, false)
}

func (g *game) Layout(int, int) (int, int) { return width, height }

func main() {
	ebiten.SetWindowSize(width, height)
	ebiten.SetWindowTitle("Moon")
	g := &game{orbit: 100, previousOrbit: 100, speed: 200, direction: 1}
	if err := ebitenscope.RunGame(g); err != nil {
		log.Fatal(err)
	}
}
