package loopcore_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// intervalErrors returns the median and the 99th percentile, in µs.
func intervalErrors(times []time.Duration, rate int) (median, p99 float64) {
	var misses []time.Duration
	for i := 1; i < len(times); i++ {
		misses = append(misses, (times[i] - times[i-1] - time.Second/time.Duration(rate)).Abs())
	}
	slices.Sort(misses)
	return float64(misses[len(misses)/2]) / 1e3, float64(misses[len(misses)*99/100]) / 1e3
}

func BenchmarkPacing(b *testing.B) {
	const length = 8 * time.Second
	for _, rate := range []int{60, 144, 240} {
		b.Run(fmt.Sprint(rate, "Hz"), func(b *testing.B) {
			var ticks, frames []time.Duration
			began, ticker := time.Now(), time.NewTicker(time.Second/time.Duration(rate))
			for time.Since(began) < length {
				<-ticker.C
				ticks = append(ticks, time.Since(began))
			}
			ticker.Stop()

			before := processorTime()
			for _, f := range model(b, fmt.Sprint("clock=live fps=", rate), length).frames {
				frames = append(frames, f.Time)
			}
			b.ReportMetric(100*(processorTime()-before).Seconds()/length.Seconds(), "%core")
			ours, ourTail := intervalErrors(frames, rate)
			theirs, theirTail := intervalErrors(ticks, rate)
			b.ReportMetric(ours, "median-µs")
			b.ReportMetric(ourTail, "p99-µs")
			b.ReportMetric(theirs/max(ours, 0.001), "ticker/median")
			b.ReportMetric(theirTail/ourTail, "ticker/p99")
			b.ReportMetric(0, "ns/op")
		})
	}
}
