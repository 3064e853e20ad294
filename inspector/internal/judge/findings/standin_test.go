package findings

import (
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

func TestAStandInHasTheFramesThatLeftTheWindow(t *testing.T) {
	const frames = 5001
	a := Analyzer{partLength: 4 * blockLength}
	// Whole quarters of a ms lose nothing as a float32.
	lengthOf := func(i int) time.Duration { return time.Duration(i+1) * time.Millisecond / 4 }
	for i := range frames {
		a.Add(&loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1), Interval: lengthOf(i), Render: lengthOf(i)}})
	}
	s := a.open
	times := s.standInTimes()
	if len(s.window) > frames/2 || times.Len() != frames {
		t.Fatalf("the window has %d frames, and the stand-in %d", len(s.window), times.Len())
	}
	timeOf := times.Reader()
	for i := 1; i < frames; i++ {
		if got := timeOf(i) - timeOf(i-1); got != lengthOf(i) {
			t.Fatalf("frame %d takes %v, want %v", i, got, lengthOf(i))
		}
	}
	if got := s.renderCost().Round(time.Microsecond); got != lengthOf(frames/2) {
		t.Errorf("the median render is %v", got)
	}
}
