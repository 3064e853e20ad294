// Command server is a tick loop with no window, as a game server has:
//
//	loopscope attach -- go run ./cmd/examples/server
package main

import (
	"context"
	"log"
	"math"
	"os"
	"os/signal"
	"syscall"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

type world struct {
	loopcore.Probe
	players, clock float64
}

func (w *world) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "players", Help: "Each is checked against every other", Value: &w.players, Min: 1, Max: 5000}}
}

func (w *world) Update(dt float64) {
	defer w.Zone("interest").End()
	w.clock += dt
	near := 0.0
	for i := range int(w.players) {
		for j := range i {
			// This stands in for a distance test: it costs time, and few pairs pass.
			if math.Sin(w.clock+float64(i*j)) > 0.99 {
				near++
			}
		}
	}
	w.Watch("pairs_near", near)
}

func (*world) Render(*loopcore.Canvas, float64) {}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	settings := loopcore.Defaults()
	settings.FPS = 30
	settings.Step = timestep.Hz(30)
	loop, err := loopcore.New(&world{players: 200}, settings)
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Attach(loop)()
	loop.Run(ctx)
}
