package chart

import (
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

func TestASeriesReadsAFrameAgainOnlyAfterARewind(t *testing.T) {
	var h loopcore.History
	play := func(interval time.Duration, heap int64) {
		flags := loopcore.Rewound
		for index := range int64(100) {
			h.Append(&loopcore.Report{
				Frame:  loopcore.Frame{Index: index + 1, Interval: interval, Flags: flags},
				Memory: loopcore.Memory{Heap: heap},
			})
			flags = 0
		}
	}
	reads := 0
	series := Series{Value: func(r *loopcore.Report) (float64, bool) {
		reads++
		return float64(r.Memory.Heap), true
	}}
	highest := func() float64 {
		view := Timeline{Span: 100}
		view.Layout(&h, 800)
		return slices.Max(series.columns(&view))
	}

	play(time.Millisecond, 7)
	highest()
	reads = 0
	if got := highest(); got != 7 || reads > 0 {
		t.Errorf("the second drawing shows %v, and read %d frames", got, reads)
	}
	play(2*time.Millisecond, 5)
	if got := highest(); got != 5 {
		t.Errorf("after a rewind it shows %v", got)
	}
}

func TestASeriesWithALimitFillsInOverSeveralDrawings(t *testing.T) {
	const frames, spike, limit = 100_000, 77_777, 5000
	reads := 0
	series := Series{ReadLimit: limit, Value: func(r *loopcore.Report) (float64, bool) {
		reads++
		return r.Idle.Seconds(), true
	}}
	view := Timeline{Span: frames}
	view.Layout(steady(frames, spike), 800)
	var values []float64
	for range frames/limit + 1 {
		reads = 0
		values = series.columns(&view)
		if reads > limit+seriesBlock {
			t.Fatalf("one drawing read %d frames", reads)
		}
	}
	if slices.Max(values) != 60 || slices.Contains(values, unknownPeak) {
		t.Errorf("in the end it shows from %v to %v", slices.Min(values), slices.Max(values))
	}
}
