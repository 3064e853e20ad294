package chart_test

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

func ExampleGauge() {
	c := &loopcore.Canvas{Width: 400, Height: 60}
	chart.Gauge(c, 0.005, 0.02, 0.016)
	for _, shape := range c.Shapes {
		if shape.Kind == loopcore.ShapeText {
			fmt.Println(shape.Text)
		}
	}
	// Output:
	// Accumulator: 5 ms
	// 1 step = 20 ms
}
