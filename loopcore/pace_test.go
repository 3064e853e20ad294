//go:build unix || windows

package loopcore_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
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

// pacingTime is the length of one measurement. BenchmarkPacing makes 15 of them.
const pacingTime = 9 * time.Second

// pacing is what one way of waiting achieved, and what it cost.
type pacing struct {
	fps, percentOfCore float64
	median, p95, p99   float64 // These are interval errors, in microseconds.
}

// measurePacing calls run, which must last for pacingTime and return the time of each frame.
func measurePacing(rate int, run func() []time.Duration) pacing {
	before := processorTime()
	times := run()
	used := processorTime() - before
	misses := intervalErrors(times, rate)
	return pacing{
		fps:           float64(len(misses)) / (times[len(misses)] - times[0]).Seconds(),
		percentOfCore: 100 * used.Seconds() / pacingTime.Seconds(),
		median:        percentileInMicroseconds(misses, 50),
		p95:           percentileInMicroseconds(misses, 95),
		p99:           percentileInMicroseconds(misses, 99),
	}
}

func roomForFrames(rate int) []time.Duration {
	return make([]time.Duration, 0, 2*rate*int(pacingTime.Seconds()))
}

func loopPacing(b *testing.B, rate int) pacing {
	game := &clockWatcher{drawn: roomForFrames(rate)}
	r := newRig(b, game, fmt.Sprint("clock=live fps=", rate))
	r.frames = make([]loopcore.Frame, 0, cap(game.drawn))
	r.DrawTo(&loopcore.Canvas{})
	return measurePacing(rate, func() []time.Duration {
		r.RunUntil(background, pacingTime)
		return game.drawn
	})
}

// plainSleepPacing sleeps to each deadline, and never spins. Like the loop, it
// counts its deadlines afresh after it has overslept by half a frame.
func plainSleepPacing(rate int) pacing {
	times := roomForFrames(rate)
	sleep := loopcore.PlainSleeper()
	period := time.Second / time.Duration(rate)
	return measurePacing(rate, func() []time.Duration {
		began := loopcore.Monotonic()
		for deadline := began + period; deadline-began <= pacingTime; deadline += period {
			now := loopcore.Monotonic()
			for ; now < deadline; now = loopcore.Monotonic() { // A signal can end a sleep early.
				sleep(deadline - now)
			}
			times = append(times, now)
			if now-deadline > period/2 {
				deadline = now
			}
		}
		return times
	})
}

func tickerPacing(rate int) pacing {
	times := roomForFrames(rate)
	ticker := time.NewTicker(time.Second / time.Duration(rate))
	defer ticker.Stop()
	return measurePacing(rate, func() []time.Duration {
		for began := loopcore.Monotonic(); loopcore.Monotonic()-began < pacingTime; {
			<-ticker.C
			times = append(times, loopcore.Monotonic())
		}
		return times
	})
}

// BenchmarkPacing compares the loop with a plain sleep. The "quiet" cases add no
// load, so they need an idle machine. The "noisy" cases keep every core busy.
func BenchmarkPacing(b *testing.B) {
	for _, host := range []string{"quiet", "noisy"} {
		for _, rate := range []int{60, 144, 240} {
			b.Run(fmt.Sprint(host, "/", rate, "Hz"), func(b *testing.B) {
				if host == "noisy" {
					startLoad(b)
				}
				ours, plain := loopPacing(b, rate), plainSleepPacing(rate)
				b.ReportMetric(ours.fps, "fps")
				b.ReportMetric(ours.percentOfCore, "%core")
				b.ReportMetric(ours.median, "median-µs")
				b.ReportMetric(ours.p95, "p95-µs")
				b.ReportMetric(ours.p99, "p99-µs")
				b.ReportMetric(plain.percentOfCore, "sleep-%core")
				b.ReportMetric(plain.median, "sleep-median-µs")
				b.ReportMetric(plain.p99, "sleep-p99-µs")
				if host == "quiet" {
					ticker := tickerPacing(rate)
					b.ReportMetric(ticker.median/ours.median, "ticker/median")
					b.ReportMetric(ticker.p99/ours.p99, "ticker/p99")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// loadVariable, when it is set, makes the test program act as load and run no tests.
const loadVariable = "LOOPCORE_TEST_LOAD"

func TestMain(m *testing.M) {
	if os.Getenv(loadVariable) == "" {
		os.Exit(m.Run())
	}
	go burnProcessorTime()
	// Standard input closes when the benchmark dies, so the load cannot outlive it.
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// burnProcessorTime works in bursts. A scheduler favours a thread that has just woken,
// so load that also sleeps competes with our wake-ups more than constant work does.
func burnProcessorTime() {
	const burst, rest = 2 * time.Millisecond, time.Millisecond
	for {
		now := loopcore.Monotonic()
		for end := now + burst; now < end; {
			now = loopcore.Monotonic()
		}
		time.Sleep(rest)
	}
}

// startLoad keeps every core busy until the benchmark ends. The load runs in
// child processes, so that its CPU time is not counted as ours.
func startLoad(b *testing.B) {
	// With many more processes, the loop would miss frames, and its CPU use would look too low.
	const processesPerCore = 2
	program, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	for range processesPerCore * runtime.NumCPU() {
		child := exec.Command(program)
		child.Env = append(os.Environ(), loadVariable+"=1")
		if _, err := child.StdinPipe(); err != nil {
			b.Fatal(err)
		}
		if err := child.Start(); err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() {
			_ = child.Process.Kill()
			_ = child.Wait() // It reports the kill.
		})
	}
}
