// Command handwritten is a game that keeps its own timestep, as raylib-go games
// do. The three functions at the end stand in for such a library.
//
//	loopscope attach -- go run ./cmd/examples/handwritten
//	loopscope attach -- go run ./cmd/examples/handwritten -cure
package main

import (
	"flag"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

const (
	step         = 1.0 / 50 // seconds; 50 Hz updates do not match 60 Hz frames, so motion judders
	maxFrameTime = 0.25     // seconds; bounds the updates after a stall
)

type ball struct{ x, previousX float64 }

func (b *ball) update(dt float64) {
	b.previousX = b.x
	b.x += 100 * dt
}

func main() {
	cure := flag.Bool("cure", false, "interpolate when drawing")
	flag.Parse()
	var b ball
	var accumulator float64

	marker := loopcore.NewMarker()
	defer remote.Attach(marker)()
	for {
		marker.BeginFrame()
		accumulator += marker.Scaled(frameTime())
		for accumulator >= step {
			marker.Update(step, b.update)
			accumulator -= step
		}
		x := b.x
		if *cure {
			alpha := accumulator / step
			x = b.previousX + (b.x-b.previousX)*alpha
			marker.Interpolated(alpha)
		}
		draw(x)
		marker.EndFrame()
		waitForVsync()
	}
}

var (
	lastFrame = time.Now()
	vsync     = time.Tick(time.Second / 60)
)

func frameTime() float64 {
	before := lastFrame
	lastFrame = time.Now()
	return min(lastFrame.Sub(before).Seconds(), maxFrameTime)
}

func draw(float64) {}

func waitForVsync() { <-vsync }
