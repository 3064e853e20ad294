package scenes_test

import (
	"context"
	"fmt"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

func ExampleNew() {
	settings, _ := loopcore.Defaults().Apply(loopcore.Patch{"scene": "jump", "step": "1/30", "clock": "modelled"})
	game, _ := scenes.New(settings)
	loop, _ := loopcore.New(game, settings)
	var apex, truth float64
	loop.Observe(func(r *loopcore.Report) { apex, truth = r.Watches[0].Value, r.Watches[1].Value })
	loop.RunUntil(context.Background(), time.Second)
	fmt.Printf("%.0f px, of a true %.0f", apex, truth)
	// Output: 140 px, of a true 150
}
