//go:build unix || windows

package loopcore_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// clockWatcher is a game that notes when it is drawn.
type clockWatcher struct{ drawn []time.Duration }

func (*clockWatcher) Update(float64) {}

func (g *clockWatcher) Render(*loopcore.Canvas, float64) {
	g.drawn = append(g.drawn, loopcore.Monotonic())
}

// intervalErrors returns how far each interval is from a rate's, from the least to the greatest.
func intervalErrors(times []time.Duration, rate int) []time.Duration {
	var misses []time.Duration
	for i := 1; i < len(times); i++ {
		misses = append(misses, (times[i] - times[i-1] - time.Second/time.Duration(rate)).Abs())
	}
	slices.Sort(misses)
	return misses
}

func percentileInMicroseconds(sorted []time.Duration, percent int) float64 {
	return float64(sorted[len(sorted)*percent/100]) / float64(time.Microsecond)
}

func tickerTimes(rate int, length time.Duration) []time.Duration {
	var ticks []time.Duration
	ticker := time.NewTicker(time.Second / time.Duration(rate))
	defer ticker.Stop()
	for began := loopcore.Monotonic(); loopcore.Monotonic()-began < length; {
		<-ticker.C
		ticks = append(ticks, loopcore.Monotonic())
	}
	return ticks
}

func BenchmarkPacing(b *testing.B) {
	const length = 10 * time.Second
	for _, rate := range []int{60, 144, 240} {
		b.Run(fmt.Sprint(rate, "Hz"), func(b *testing.B) {
			theirs := intervalErrors(tickerTimes(rate, length), rate)

			game := &clockWatcher{drawn: make([]time.Duration, 0, 2*rate*int(length.Seconds()))}
			r := newRig(b, game, fmt.Sprint("clock=live fps=", rate))
			r.frames = make([]loopcore.Frame, 0, cap(game.drawn))
			r.DrawTo(&loopcore.Canvas{})
			before := processorTime()
			r.RunUntil(background, length)
			used := processorTime() - before
			ours := intervalErrors(game.drawn, rate)

			b.ReportMetric(100*used.Seconds()/length.Seconds(), "%core")
			b.ReportMetric(float64(len(ours))/(game.drawn[len(ours)]-game.drawn[0]).Seconds(), "fps")
			b.ReportMetric(percentileInMicroseconds(ours, 50), "median-µs")
			b.ReportMetric(percentileInMicroseconds(ours, 95), "p95-µs")
			b.ReportMetric(percentileInMicroseconds(ours, 99), "p99-µs")
			b.ReportMetric(percentileInMicroseconds(theirs, 50)/percentileInMicroseconds(ours, 50), "ticker/median")
			b.ReportMetric(percentileInMicroseconds(theirs, 99)/percentileInMicroseconds(ours, 99), "ticker/p99")
			b.ReportMetric(0, "ns/op")
		})
	}
}
