package loopcore_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

type probed struct {
	loopcore.Probe
	updates float64
}

func (g *probed) Update(float64) {
	defer g.Zone("outer").End()
	g.Zone("inner").End()
	g.updates++
	g.Watch("updates", g.updates)
	g.Watch("root", math.Sqrt(40-g.updates))
}

func (g *probed) Render(*loopcore.Canvas, float64) { g.Zone("draw").End() }

func TestZonesNestAndWatchesLast(t *testing.T) {
	r := newRig(t, &probed{}, "fps=120 loop=fixed")
	var frames []string
	r.Trace()
	r.Observe(func(report *loopcore.Report) {
		text := ""
		for i, z := range report.Zones {
			text += fmt.Sprint(z.Name, z.Depth, " ")
			if z.Depth > 0 && (z.Start < report.Zones[i-1].Start || z.Length > report.Zones[i-1].Length) {
				t.Errorf("%+v is not inside %+v", z, report.Zones[i-1])
			}
		}
		frames = append(frames, text+fmt.Sprint(report.Watches[:min(len(report.Watches), 1)]))
	})
	r.RunUntil(background, 25*time.Millisecond)
	if got, want := strings.Join(frames, "; "), "draw0 []; outer0 inner1 draw0 [{updates 1}]; draw0 [{updates 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBreakpoints(t *testing.T) {
	for want, points := range map[string]loopcore.Breakpoints{
		"tick 7: reached tick 7":          {Tick: 7},
		"tick 13: updates crossed 12.5":   {Watch: "updates", Level: 12.5},
		"tick 41: root became NaN":        {NotFinite: true},
		"tick 60: frame 30 took 100.0 ms": {Slower: 50 * time.Millisecond},
		"tick 66: frame 31 ran 6 updates": {Updates: 3},
	} {
		r := newRig(t, &probed{}, "fps=30 hitch=100ms hitch_every=1s")
		_ = r.Do(background, loopcore.Command{Op: loopcore.Break, Breakpoints: points})
		r.RunUntil(background, 1900*time.Millisecond)
		s := r.Status()
		if got := fmt.Sprint("tick ", s.Frame.Tick, ":", strings.TrimPrefix(s.Reason, "Breakpoint:")); !s.Paused || !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		r.do(t, loopcore.Resume)
		r.RunUntil(background, 1900*time.Millisecond)
		if r.Status().Paused {
			t.Errorf("%s: it tripped again: %s", want, r.Status().Reason)
		}
	}
}

func TestCollectionsAreMarked(t *testing.T) {
	r := newRig(t, loopcore.UpdateFunc(func(float64) { runtime.GC() }), "clock=live fps=200 loop=per-frame")
	r.Trace()
	for deadline := time.Now().Add(30 * time.Second); len(r.frames) == 0 || r.last().Flags&loopcore.Collected == 0; {
		r.RunUntil(background, r.Status().Frame.Time+100*time.Millisecond)
		if time.Now().After(deadline) {
			t.Fatal("no frame was marked")
		}
	}
}

func TestAMarkerPausesAndStepsAGamesOwnLoop(t *testing.T) {
	m, updates := loopcore.NewMarker(), 0
	var frames []loopcore.Frame
	m.Observe(func(r *loopcore.Report) { frames = append(frames, r.Frame) })
	turn := func(op loopcore.Op, due ...int) {
		m.Send(loopcore.Command{Op: op})
		for _, n := range due {
			m.BeginFrame()
			for range n {
				m.Update(0.01, func(float64) { updates++ })
			}
			m.EndFrame()
		}
	}
	for _, c := range []struct {
		op              loopcore.Op
		due             []int
		updates, frames int
	}{
		{loopcore.Resume, []int{2, 1}, 3, 2}, {loopcore.Pause, []int{2, 2}, 3, 2}, {loopcore.StepUpdate, []int{0, 3, 3}, 4, 3},
		{loopcore.StepFrame, []int{3, 3}, 7, 4}, {loopcore.Resume, []int{1}, 8, 5},
	} {
		turn(c.op, c.due...)
		if updates != c.updates || len(frames) != c.frames {
			t.Fatalf("after %s: %d updates and %d frames", c.op, updates, len(frames))
		}
	}
	if f := frames[3]; f.Flags&loopcore.Stepped == 0 || f.Interval != time.Second/60 || f.Game != 70*time.Millisecond {
		t.Errorf("%+v", f)
	}
}

func TestAMarkerGoesOnAfterTheStallThatPausedIt(t *testing.T) {
	m := loopcore.NewMarker()
	var frames []loopcore.Frame
	m.Observe(func(r *loopcore.Report) { frames = append(frames, r.Frame) })
	turn := func() loopcore.Status {
		m.BeginFrame()
		m.Update(0.01, func(float64) {})
		m.EndFrame()
		return m.Status()
	}
	m.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: 1}})
	if !turn().Paused || frames[0].Flags&loopcore.Stepped != 0 {
		t.Fatalf("at the breakpoint: %+v", frames)
	}
	m.Send(loopcore.Command{Op: loopcore.Resume})
	turn()
	sleepAtLeast(30 * time.Millisecond)
	turn()
	m.Send(loopcore.Command{Op: loopcore.Pause})
	m.Send(loopcore.Command{Op: loopcore.Resume})
	turn()
	if frames[2].Interval < 30*time.Millisecond || frames[3].Interval != time.Second/60 {
		t.Errorf("the stall took %v, and the frame after the pause %v", frames[2].Interval, frames[3].Interval)
	}
}

func TestAMarkerCountsTheTimeThatIsGivenUp(t *testing.T) {
	m := loopcore.NewMarker()
	m.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: 1}})
	m.BeginFrame()
	m.Dropped(0.5)
	for range 4 {
		m.Update(0.01, func(float64) {})
	}
	m.EndFrame()
	if f := m.Status().Frame; f.Updates != 1 || f.Dropped != 530*time.Millisecond {
		t.Errorf("%+v", f)
	}
}

func TestAMarkerIsSlowedOnlyOnceItAsksForAScaledFrameTime(t *testing.T) {
	m := loopcore.NewMarker()
	var announced loopcore.Status
	m.ObserveStatus(func(s loopcore.Status) { announced = s })
	set := func(key, value string) {
		m.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{key: value}, Guest: true})
		m.BeginFrame()
	}
	set("slow", "4")
	if announced.Reason == "" || len(announced.OwnKeys) != 0 || m.Scaled(0.02) != 0.02 {
		t.Fatalf("before it asked: %+v", announced)
	}
	if !slices.Equal(announced.OwnKeys, []string{"slow"}) {
		t.Fatalf("after it asked: %+v", announced)
	}

	set("slow", "4")
	scaled := m.Scaled(0.02)
	m.EndFrame()
	if f := m.Status().Frame; scaled != 0.005 || f.Slow != 4 || f.Flags&loopcore.Changed == 0 {
		t.Errorf("20 ms became %v s, in %+v", scaled, f)
	}
	set("fps", "30")
	if announced.Reason == "" {
		t.Error("it took a cap that it cannot keep")
	}

	m.Send(loopcore.Command{Op: loopcore.Leave})
	m.BeginFrame()
	if m.Scaled(0.02) != 0.02 {
		t.Error("the inspector left, and the game is still slow")
	}
}

func TestAMarkersReportsAreSoundWhateverTheGameSays(t *testing.T) {
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300} {
		m, got := loopcore.NewMarker(), 0.0
		m.Trace()
		m.Observe(func(r *loopcore.Report) {
			if err := r.Check(); err != nil || r.Game != 0 || r.Shown != 0 {
				t.Errorf("%v: %v in %+v", v, err, r)
			}
		})
		m.BeginFrame()
		m.Update(v, func(dt float64) { got = dt })
		m.Interpolated(v)
		m.EndFrame()
		if math.Float64bits(got) != math.Float64bits(v) || m.Status().Frame.Tick != 1 {
			t.Errorf("the game was given %v for %v", got, v)
		}
	}
}

func TestARedrawLeavesNoZoneInTheNextFrame(t *testing.T) {
	r := newRig(t, &probed{}, "fps=120 loop=fixed")
	var zones []loopcore.Zone
	r.Trace()
	r.Observe(func(report *loopcore.Report) { zones = append(zones, report.Zones...) })
	r.Redraw()
	r.do(t, loopcore.StepFrame)
	if len(zones) != 1 {
		t.Errorf("%+v", zones)
	}
}

// timed is a game whose one update measures zones beside reads of the clock.
type timed struct {
	loopcore.Probe
	zones, reads time.Duration
}

func (g *timed) Render(*loopcore.Canvas, float64) {}

func (g *timed) Update(float64) {
	const n = loopcore.MaxZones
	began := time.Now()
	for range n {
		g.Zone("z").End()
	}
	g.zones += time.Since(began)
	began = time.Now()
	for range n {
		_ = time.Since(began)
	}
	g.reads += time.Since(began)
}

// BenchmarkZone gives a zone's cost in reads of the monotonic clock.
func BenchmarkZone(b *testing.B) {
	for _, name := range []string{"listening", "idle"} {
		b.Run(name, func(b *testing.B) {
			game, s := &timed{}, loopcore.Defaults()
			s.Clock = loopcore.Modelled
			l, _ := loopcore.New(game, s)
			if name == "listening" {
				l.Trace()
			}
			frame := func() { l.RunUntil(background, l.Status().Frame.Display+17*time.Millisecond) }
			b.ReportMetric(testing.AllocsPerRun(100, frame), "allocs/frame")
			for b.Loop() {
				frame()
			}
			b.ReportMetric(float64(game.zones)/float64(game.reads), "reads/zone")
		})
	}
}

// shortWorker has a zone of some tens of microseconds.
type shortWorker struct {
	loopcore.Probe
	sum float64
}

func (g *shortWorker) Update(float64) {
	defer g.Zone("short").End()
	for i := range 20000 {
		g.sum += math.Sqrt(float64(i))
	}
}

func (*shortWorker) Render(*loopcore.Canvas, float64) {}

// A clock that moves in ticks gives a short zone either nothing or a whole tick.
func TestAShortZoneIsNeitherNothingNorATick(t *testing.T) {
	r := newRig(t, &shortWorker{}, "fps=60 loop=fixed")
	r.Trace()
	var lengths []time.Duration
	r.Observe(func(report *loopcore.Report) {
		for _, z := range report.Zones {
			lengths = append(lengths, z.Length)
		}
	})
	r.RunUntil(background, 5*time.Second)
	if len(lengths) == 0 || slices.Min(lengths) <= 0 {
		t.Errorf("the zones took %v", lengths)
	}
}

func TestTheClockAllocatesNothing(t *testing.T) {
	if count := testing.AllocsPerRun(100, func() { loopcore.Monotonic() }); count != 0 {
		t.Errorf("a read makes %v allocations", count)
	}
}

// sleepAtLeast goes by the loop's clock. On Windows, time.Sleep goes by a coarser one, and can end early.
func sleepAtLeast(d time.Duration) {
	for end := loopcore.Monotonic() + d; loopcore.Monotonic() < end; {
		time.Sleep(end - loopcore.Monotonic())
	}
}
