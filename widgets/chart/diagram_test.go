package chart

import (
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

func TestTheDiagramShowsOnlyAnAccumulatorThatItWasTold(t *testing.T) {
	for held, want := range map[time.Duration]bool{0: false, time.Millisecond: true} {
		var h loopcore.History
		const step = 20 * time.Millisecond
		h.Append(&loopcore.Report{Frame: loopcore.Frame{
			Index: 1, Time: step, Interval: step, Game: step, Updates: 1, Step: step.Seconds(), Slow: 1, Held: held, Flags: loopcore.OwnLoop,
		}})
		c := loopcore.Canvas{Width: 600, Height: 200}
		Diagram(&c, &h, 0, nil)
		if got := slices.ContainsFunc(c.Shapes, func(s loopcore.Shape) bool { return s.Text == "left over" }); got != want {
			t.Errorf("with %v held, the label is there: %v", held, got)
		}
	}
}
