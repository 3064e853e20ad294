package loopcore_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/internal/hosting"
)

// heldBytes keeps an allocation on the heap.
var heldBytes []byte

// litter is large enough for the runtime to count at once, and dwarfs what the test itself allocates.
const litter = 4 << 20

func allocate() { heldBytes = make([]byte, litter) }

// meteredGame is one kind of Go game. Its frame calls work in the frame's one update.
type meteredGame struct {
	loopcore.Target
	frame func(work func())
}

func meteredLoop(t testing.TB) meteredGame {
	t.Helper()
	settings := loopcore.Defaults()
	settings.Clock = loopcore.Live
	settings.Loop = "per-frame"
	settings.FPS = 0
	var next func()
	loop, err := loopcore.New(loopcore.UpdateFunc(func(float64) { next() }), settings)
	if err != nil {
		t.Fatal(err)
	}
	return meteredGame{Target: loop, frame: func(work func()) {
		next = work
		loop.Frame()
	}}
}

func meteredMarker() meteredGame {
	marker := loopcore.NewMarker()
	return meteredGame{Target: marker, frame: func(work func()) {
		marker.BeginFrame()
		marker.Update(0.01, func(float64) { work() })
		marker.EndFrame()
	}}
}

func meteredEngine() meteredGame {
	driver := hosting.NewDriver(nil, 60, false)
	engineTPS := 60
	var next func()
	// It is made once, so that a frame allocates no closure.
	update := func() error { //nolint:unparam // The driver sets the signature.
		next()
		return nil
	}
	return meteredGame{Target: driver.(loopcore.Target), frame: func(work func()) {
		driver.BeginFrame(60)
		next = work
		if engineTPS != 0 {
			_ = driver.Update(update)
		}
		driver.Draw(func(float64) {})
		_, engineTPS = driver.EndFrame(60)
	}}
}

// forEachGoGame runs a test on a traced game of each kind, with no collection but those that it asks for.
func forEachGoGame(t *testing.T, test func(t *testing.T, game meteredGame, last *loopcore.Report)) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for name, game := range map[string]meteredGame{"loop": meteredLoop(t), "marker": meteredMarker(), "engine": meteredEngine()} {
		t.Run(name, func(t *testing.T) {
			var last loopcore.Report
			game.Trace()
			game.Observe(func(r *loopcore.Report) { last = *r })
			game.frame(func() {})
			game.frame(func() {})
			test(t, game, &last)
		})
	}
}

func TestAllocationsAreOfTheirOwnFrame(t *testing.T) {
	forEachGoGame(t, func(t *testing.T, game meteredGame, last *loopcore.Report) {
		game.frame(allocate)
		if m := last.Memory; m.Allocated < litter || m.Allocated > 2*litter || m.Heap < litter || m.Pause != 0 {
			t.Errorf("the frame that allocated: %+v", m)
		}
		game.frame(func() {})
		if m := last.Memory; m.Allocated >= litter || !m.Known() {
			t.Errorf("the next frame: %+v", m)
		}
	})
}

func TestEachCollectionMarksTheFrameInWhichItEnds(t *testing.T) {
	forEachGoGame(t, func(t *testing.T, game meteredGame, last *loopcore.Report) {
		var before, after runtime.MemStats
		for range 5 {
			runtime.ReadMemStats(&before)
			game.frame(runtime.GC)
			runtime.ReadMemStats(&after)
			if last.Flags&loopcore.Collected == 0 || uint64(last.Memory.Pause) != after.PauseTotalNs-before.PauseTotalNs {
				t.Fatalf("the frame that collected: %+v", last)
			}
			game.frame(func() {})
			if last.Flags&loopcore.Collected != 0 || last.Memory.Pause != 0 {
				t.Fatalf("the next frame: %+v", last)
			}
		}
	})
}

func TestWhatHappensInAPauseIsOfNoFrame(t *testing.T) {
	forEachGoGame(t, func(t *testing.T, game meteredGame, last *loopcore.Report) {
		game.Send(loopcore.Command{Op: loopcore.Pause})
		game.frame(func() {})
		allocate()
		runtime.GC()
		game.Send(loopcore.Command{Op: loopcore.Resume})
		for paused := last.Index; last.Index == paused; {
			game.frame(func() {})
		}
		if last.Flags&loopcore.Collected != 0 || last.Memory.Allocated >= litter {
			t.Errorf("%+v", last)
		}
	})
}

// worldStops counts the stops of the world that were not the collector's.
func worldStops() (stops uint64) {
	samples := []metrics.Sample{{Name: "/sched/pauses/total/other:seconds"}}
	metrics.Read(samples)
	for _, count := range samples[0].Value.Float64Histogram().Counts {
		stops += count
	}
	return stops
}

func TestReadingMemoryNeitherAllocatesNorStopsTheWorld(t *testing.T) {
	forEachGoGame(t, func(t *testing.T, game meteredGame, _ *loopcore.Report) {
		for name, work := range map[string]func(){"a quiet frame": func() {}, "a frame with a collection": runtime.GC} {
			stopsBefore := worldStops()
			game.frame(work)
			if worldStops() != stopsBefore {
				t.Errorf("%s stopped the world", name)
			}
			if n := testing.AllocsPerRun(20, func() { game.frame(work) }); n > testing.AllocsPerRun(20, work) {
				t.Errorf("%s allocated %v times", name, n)
			}
		}
	})
}

func TestMemoryIsUnknownUnlessItIsTheGamesAndSomebodyListens(t *testing.T) {
	for name, prepare := range map[string]func(*loopcore.Loop){
		"never traced":     func(*loopcore.Loop) {},
		"no longer traced": func(l *loopcore.Loop) { l.Trace()() },
		"beside an inspector": func(l *loopcore.Loop) {
			l.Trace()
			l.IgnoreMemory()
		},
	} {
		game := meteredLoop(t)
		prepare(game.Target.(*loopcore.Loop))
		var last loopcore.Report
		game.Observe(func(r *loopcore.Report) { last = *r })
		game.frame(allocate)
		game.frame(allocate)
		if last.Index != 2 || last.Memory.Known() {
			t.Errorf("%s: %+v", name, last)
		}
	}
}

func TestAnEnginesPicturesAreNotTheGamesAllocations(t *testing.T) {
	game := meteredEngine()
	var last loopcore.Report
	game.Trace()
	game.Observe(func(r *loopcore.Report) { last = *r })
	game.frame(func() {})
	game.frame(func() {
		allocate()
		game.Target.(hosting.Driver).Unmetered(allocate)
	})
	if got := last.Memory.Allocated; got < litter || got >= 2*litter {
		t.Errorf("%d bytes", got)
	}
}

func TestMemoryStaysWithItsFrameThroughAQueueAndAHistory(t *testing.T) {
	want := []loopcore.Memory{{Allocated: 1, Heap: 2, Pause: 3}, {}, {Heap: 4}, {}}
	var queue loopcore.Queue
	var history loopcore.History
	for i, memory := range want {
		queue.Push(&loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1)}, Memory: memory})
	}
	want[2] = loopcore.Memory{Heap: 5}
	queue.Push(&loopcore.Report{Frame: loopcore.Frame{Index: 3, Flags: loopcore.Rewound}, Memory: want[2]})
	queue.Push(&loopcore.Report{Frame: loopcore.Frame{Index: 4}})
	queue.Drain(history.Append)
	for i, memory := range want {
		if got := history.Report(int64(i)).Memory; got != memory {
			t.Errorf("frame %d has %+v, want %+v", i+1, got, memory)
		}
	}
}

// BenchmarkMemory times a marker's empty frame. Nearly all that tracing adds to it is the reading of memory. The target
// is no allocation.
func BenchmarkMemory(b *testing.B) {
	for _, name := range []string{"untraced", "traced"} {
		b.Run(name, func(b *testing.B) {
			game := meteredMarker()
			if name == "traced" {
				game.Trace()
			}
			b.ReportAllocs()
			for b.Loop() {
				game.frame(func() {})
			}
		})
	}
}
