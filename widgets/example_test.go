package widgets_test

import (
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// A frame-time graph of a loop that runs on another goroutine.
func ExampleGraph() {
	var (
		queue   loopcore.Queue // the loop has Observe(queue.Push)
		history loopcore.History
		graph   widgets.Graph
	)
	giu.NewMasterWindow("Frames", 820, 240, 0).Run(func() {
		giu.SingleWindow().Layout(giu.Custom(func() {
			queue.Drain(history.Append)
			graph.Layout(&history, 800)
			graph.Plot("times", &history, 800, 200, func(c *loopcore.Canvas) {
				graph.FrameTimes(c, "Frame time, ms", 0, graph.FrameTop(0))
			})
		}))
	})
}
