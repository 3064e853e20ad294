package inspector_test

import (
	"log"

	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/cmd/examples/embed/paddle"
	"github.com/loopscope/loopscope/inspector"
	"github.com/loopscope/loopscope/loopcore"
)

func ExampleRun() {
	if err := inspector.Run(paddle.New, inspector.Options{Settings: loopcore.Patch{"step": "1/120"}, PresetDir: "presets"}); err != nil {
		log.Fatal(err)
	}
}

// Three of the panels, in a window that is the program's own.
func ExampleNew() {
	window := giu.NewMasterWindow("My editor", 1000, 700, 0)
	i, err := inspector.New(paddle.New, inspector.Options{})
	if err != nil {
		log.Fatal(err)
	}
	window.SetTargetFPS(60)
	window.Run(func() {
		giu.SingleWindow().Layout(
			giu.Custom(i.Update),
			giu.Custom(i.Toolbar),
			giu.Child().Size(-1, 300).Layout(giu.Custom(i.Scene)),
			giu.Child().Layout(giu.Custom(i.Graphs)),
		)
	})
	if err := i.Close(); err != nil {
		log.Print(err)
	}
}
