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

const width, height = 480, 270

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
		w.orbit = min(w.orbit+80*dt, 120)
	}
	if ebiten.IsKeyPressed(ebiten.KeyDown) {
		w.orbit = max(w.orbit-80*dt, 40)
	}
	w.previousAngle = w.angle
	w.angle += 200 / w.orbit * dt
	w.Watch("angle", w.angle)
}

func (w *world) Render(_ *loopcore.Canvas, alpha float64) {
	sin, cos := math.Sincos(w.previousAngle + (w.angle-w.previousAngle)*alpha)
	w.screen.Fill(color.RGBA{0x14, 0x17, 0x1c, 0xff})
	vector.FillCircle(w.screen, width/2, height/2, 24, color.RGBA{0xf0, 0xb0, 0x30, 0xff}, false)
	vector.FillCircle(w.screen, float32(width/2+w.orbit*cos), float32(height/2+w.orbit*sin), 9, color.RGBA{0x56, 0xb4, 0xe9, 0xff}, false)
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
