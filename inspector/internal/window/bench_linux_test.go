package window

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

var soak = flag.Duration("soak", 0, "how long BenchmarkRealWindow watches memory, with the history full, in place of its other figures")

const (
	// shortSoak is enough to see the resident memory, though not whether it creeps.
	shortSoak = 10 * time.Second
	// fullHistoryMB is the most resident memory that the window should take.
	fullHistoryMB = 250
)

// stage is a stretch of the benchmark. It ends when its step returns true.
type stage func(elapsed time.Duration) (done bool)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func residentMB() float64 {
	var size, pages int
	data, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(data), &size, &pages)
	return float64(pages*os.Getpagesize()) / 1e6
}

func medianError(times []time.Duration, rate int) float64 {
	var misses []time.Duration
	for i := 1; i < len(times); i++ {
		misses = append(misses, (times[i] - times[i-1] - time.Second/time.Duration(rate)).Abs())
	}
	slices.Sort(misses)
	return max(float64(misses[len(misses)/2]), 1)
}

// pacing runs the loop and a time.Ticker together, under the window's load.
func pacing(b *testing.B, a *app, rate int) []stage {
	ticks := make(chan []time.Duration, 1)
	return []stage{
		func(time.Duration) bool {
			must(b, a.session.Settings.Edit(loopcore.Patch{"fps": fmt.Sprint(rate)}))
			go func() {
				var times []time.Duration
				began, ticker := time.Now(), time.NewTicker(time.Second/time.Duration(rate))
				defer ticker.Stop()
				for range 6 * rate {
					<-ticker.C
					times = append(times, time.Since(began))
				}
				ticks <- times
			}()
			return true
		},
		func(time.Duration) bool { return len(ticks) > 0 },
		func(time.Duration) bool {
			_, end := a.session.Run.Lane().History.Bounds()
			ours := a.session.Run.Lane().History.Times(a.session.Run.Lane().Since+1, end)
			b.ReportMetric(medianError(<-ticks, rate)/medianError(ours, rate), fmt.Sprintf("ticker/median@%d", rate))
			return true
		},
	}
}

func idling(b *testing.B, a *app) []stage {
	var began, running time.Duration
	after := func(d time.Duration, then func()) stage {
		return func(elapsed time.Duration) bool {
			if elapsed >= d {
				then()
			}
			return elapsed >= d
		}
	}
	return []stage{
		after(0, func() { must(b, a.session.Settings.Edit(loopcore.Patch{"fps": "60"})); began = processorTime() }),
		after(5*time.Second, func() { running = processorTime() - began; a.session.Run.Send(loopcore.Pause) }),
		after(4*time.Second, func() { began = processorTime() }),
		after(5*time.Second, func() {
			b.ReportMetric(float64(processorTime()-began)/float64(running), "paused/running")
			a.session.Run.Send(loopcore.Resume)
		}),
	}
}

// soaking fills the history and the past from a fast modelled display, and then
// samples the resident memory of a live run once a second.
func soaking(b *testing.B, a *app, length time.Duration) []stage {
	var samples []float64
	speed := func(x float64, clock string) {
		view := a.session.Run.View()
		view.Speed = x
		a.session.Run.SetView(view)
		must(b, a.session.Settings.Edit(loopcore.Patch{"fps": "500", "clock": clock}))
	}
	return []stage{
		func(time.Duration) bool { speed(200, "modelled"); return true },
		func(time.Duration) bool {
			first, _ := a.session.Run.Lane().History.Bounds()
			return first > 0 && a.session.Run.Lane().Status.Oldest > 0
		},
		func(time.Duration) bool { speed(1, "live"); return true },
		func(elapsed time.Duration) bool {
			if elapsed.Seconds() >= float64(len(samples)) {
				samples = append(samples, residentMB())
			}
			if elapsed < length {
				return false
			}
			lane := a.session.Run.Lane()
			first, end := lane.History.Bounds()
			b.ReportMetric(float64(end-first), "frames")
			b.ReportMetric((lane.Status.Newest - lane.Status.Oldest).Minutes(), "rewind-minutes")
			b.ReportMetric(slices.Max(samples), "MB")
			b.ReportMetric(slices.Max(samples)/fullHistoryMB, "resident/target")
			b.ReportMetric(slices.Max(samples)/slices.Min(samples), "most/least-MB")
			b.ReportMetric(samples[len(samples)-1]/samples[0], "last/first-MB")
			return true
		},
	}
}

// BenchmarkRealWindow opens the window, which a process can do only once.
// The target for a paused, untouched window is 0.2 of a running window's CPU time. With -soak, the targets at 500 fps
// are 250 MB of resident memory, and a largest sample within 1.05 times the smallest.
func BenchmarkRealWindow(b *testing.B) {
	startXvfb(b)
	s, err := session.New(session.Options{Games: lanes.Scenes(), Past: loopcore.DefaultPast})
	must(b, err)
	a := newApp(s)
	stages := slices.Concat(pacing(b, a, 60), pacing(b, a, 144), pacing(b, a, 240), idling(b, a), soaking(b, a, shortSoak))
	if *soak > 0 {
		stages = soaking(b, a, *soak)
	}
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	began := time.Now()
	a.afterFrame = func() {
		if len(stages) == 0 {
			stop()
		} else if stages[0](time.Since(began)) {
			stages, began = stages[1:], time.Now()
		}
	}
	must(b, a.runWindow(ctx, Options{}))
	b.ReportMetric(0, "ns/op")
}

// BenchmarkFirstKey presses a key in a window that has come to rest, and in one that has just drawn.
// Both times run from before xdotool starts to the end of the frame that has acted on the key.
// The target is 50 ms.
func BenchmarkFirstKey(b *testing.B) {
	startXvfb(b)
	s := openSubject(b, "default")
	s.xdotool("key", "space")
	s.await("a pause", func() bool { return s.now.Paused })
	press := func(after time.Duration) time.Duration {
		time.Sleep(after)
		tick, began := s.now.Tick, time.Now()
		must(b, exec.Command("xdotool", "key", "--delay", "0", "period").Run())
		for s.now.Tick == tick {
			s.now = <-s.sightings
		}
		return s.now.At.Sub(began)
	}
	var rested, awake []time.Duration
	for i := range 12 {
		// The rests differ, so that the key comes at any point of the window's idle wait.
		rested = append(rested, press(restAfter+time.Duration(300+23*i)*time.Millisecond))
		awake = append(awake, press(100*time.Millisecond))
	}
	slices.Sort(rested)
	slices.Sort(awake)
	b.ReportMetric(rested[len(rested)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(slices.Max(rested).Seconds()*1000, "worst-ms")
	b.ReportMetric(float64(rested[len(rested)/2])/float64(awake[len(awake)/2]), "rested/awake")
	b.ReportMetric(0, "ns/op")
}
