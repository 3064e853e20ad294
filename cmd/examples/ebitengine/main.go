// Command ebitengine is an Ebitengine game whose timing loopscope decides:
//
//	cd cmd/examples/ebitengine
//	loopscope attach -- go run .
package main

import (
	"image/color"
	"log"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

const (
	width, height = 480, 270

	leastOrbit, mostOrbit = 40, 120 // px; clear of the sun, and inside the window
	steerSpeed            = 80      // px/s
	moonSpeed             = 200     // px/s, along the orbit
)

var (
	skyColor  = color.RGBA{R: 0x14, G: 0x17, B: 0x1c, A: 0xff}
	sunColor  = color.RGBA{R: 0xf0, G: 0xb0, B: 0x30, A: 0xff}
	moonColor = color.RGBA{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff}
)

// world is the game itself: a moon that the up and down keys steer.
type world struct {
	loopcore.Probe
	screen               *ebiten.Image
	angle, previousAngle float64
	orbit                float64
}

func (w *world) Update(dt float64) {
	defer w.Zone("orbit").End()
	if ebiten.IsKeyPressed(ebiten.KeyUp) {
		w.orbit = min(w.orbit+steerSpeed*dt, mostOrbit)
	}
	if ebiten.IsKeyPressed(ebiten.KeyDown) {
		w.orbit = max(w.orbit-steerSpeed*dt, leastOrbit)
	}
	w.previousAngle = w.angle
	w.angle += moonSpeed / w.orbit * dt
	w.Watch("angle", w.angle)
}

func (w *world) Render(_ *loopcore.Canvas, alpha float64) {
	sin, cos := math.Sincos(w.previousAngle + (w.angle-w.previousAngle)*alpha)
	w.screen.Fill(skyColor)
	vector.FillCircle(w.screen, width/2, height/2, 24, sunColor, false)
	vector.FillCircle(w.screen, float32(width/2+w.orbit*cos), float32(height/2+w.orbit*sin), 9, moonColor, false)
}

// host hands each of Ebitengine's frames to the loop.
type host struct {
	world *world
	loop  *loopcore.Loop
}

func (host) Update() error              { return nil }
func (host) Layout(int, int) (int, int) { return width, height }

func (h host) Draw(screen *ebiten.Image) {
	h.world.screen = screen
	h.loop.Frame()
}

func main() {
	w := &world{orbit: 100}
	loop, err := loopcore.New(w, loopcore.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Attach(loop)()
	ebiten.SetTPS(ebiten.SyncWithFPS)
	ebiten.SetScreenClearedEveryFrame(false) // a frame that the loop skips keeps its picture

	ebiten.SetWindowSize(width, height)
	ebiten.SetWindowTitle("Moon")
	if err := ebiten.RunGame(host{w, loop}); err != nil {
		log.Print(err)
	}
}
