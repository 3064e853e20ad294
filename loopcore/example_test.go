package loopcore_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// A server's tick: 20 updates a second, until the context ends.
func ExampleLoop_Run() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	ticks := 0
	tick := loopcore.UpdateFunc(func(float64) {
		ticks++
		if ticks == 3 {
			stop()
		}
	})

	settings := loopcore.Defaults()
	settings.FPS, settings.Step = 20, timestep.Hz(20)
	loop, err := loopcore.New(tick, settings)
	if err != nil {
		log.Fatal(err)
	}
	loop.Run(ctx)
	fmt.Println(ticks, "ticks")
	// Output: 3 ticks
}

// On the modelled clock a test can ask what a player on any display would get.
func ExampleLoop_RunUntil() {
	settings, _ := loopcore.Defaults().Apply(loopcore.Patch{"clock": "modelled", "refresh": "60", "step": "50hz"})
	loop, _ := loopcore.New(loopcore.UpdateFunc(func(float64) {}), settings)
	loop.Observe(func(r *loopcore.Report) { fmt.Print(r.Updates, " ") })
	loop.RunUntil(context.Background(), 200*time.Millisecond)
	// Output: 0 1 1 1 1 1 0 1 1 1 1 1
}
