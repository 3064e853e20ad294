package remote

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ear is an inspector. Holding its lock freezes it.
type ear struct {
	sync.Mutex
	connected      bool
	status         loopcore.Status
	last           loopcore.Report
	frames, missed int64
	refusal        string
	abilities      Abilities
	cutOff         bool
}

func (e *ear) with(f func()) {
	e.Lock()
	defer e.Unlock()
	f()
}

func (e *ear) Connected(_ string, s loopcore.Status) {
	e.with(func() { e.connected, e.status = true, s })
}
func (e *ear) Status(s loopcore.Status) { e.with(func() { e.status = s }) }
func (e *ear) Disconnected()            { e.with(func() { e.connected = false }) }
func (e *ear) Refused(reason string)    { e.with(func() { e.refusal = reason }) }

func (e *ear) Frame(r *loopcore.Report) {
	e.with(func() {
		e.last = *r
		e.frames++
		e.missed += r.Missed
	})
}

func (e *ear) handler() Handler {
	return Handler{
		Connected: e.Connected, Status: e.Status, Frame: e.Frame, Disconnected: e.Disconnected, Refused: e.Refused,
		Abilities: func(a Abilities) { e.with(func() { e.abilities = a }) },
		CutOff:    func() { e.with(func() { e.cutOff = true }) },
	}
}

func (e *ear) await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline, ok := time.Now().Add(2*time.Minute), false; !ok; time.Sleep(time.Millisecond) {
		e.with(func() { ok = done() })
		if time.Now().After(deadline) {
			t.Fatal("never happened: ", what)
		}
	}
}

func listen(t testing.TB) (*Server, *ear) {
	e := &ear{}
	server, err := Listen(e.handler())
	must(t, err)
	t.Cleanup(server.Close)
	t.Setenv(AddrVariable, server.Addr())
	return server, e
}

func newLoop(t testing.TB, patch loopcore.Patch) *loopcore.Loop {
	settings, err := loopcore.Defaults().Apply(patch)
	must(t, err)
	game, _ := scenes.New(settings)
	loop, err := loopcore.New(game, settings)
	must(t, err)
	return loop
}

// run runs an attached game, and has a second ear hear the game's side.
func run(t *testing.T, patch loopcore.Patch) *ear {
	loop, game := newLoop(t, patch), &ear{}
	loop.ObserveStatus(game.Status)
	detach := Attach(loop)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { loop.Run(ctx) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		detach()
	})
	return game
}

func TestUnsetItStartsNothing(t *testing.T) {
	t.Setenv(AddrVariable, "")
	t.Setenv(recordVariable, "")
	loop, before := newLoop(t, loopcore.Patch{"clock": "modelled"}), runtime.NumGoroutine()
	defer Attach(loop)()
	loop.Observe(func(r *loopcore.Report) {
		if len(r.Events) > 0 || runtime.NumGoroutine() > before {
			t.Fatal("it traces, or has started a goroutine")
		}
	})
	loop.RunUntil(t.Context(), time.Second)
}

func TestCommandsGoOutAndFramesComeBack(t *testing.T) {
	server, e := listen(t)
	game := run(t, loopcore.Patch{"scene": "spring"})
	e.await(t, "frames", func() bool { return e.frames > 0 && len(e.status.Params) == 2 })
	server.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"slow": "0.1", "params.stiffness": "1e7"}})
	e.await(t, "a watch that is not finite", func() bool { return e.last.Slow == 0.1 && math.IsNaN(e.last.Watches[0].Value) })
	server.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"fps": "-1"}})
	e.await(t, "a refusal", func() bool { return strings.Contains(e.status.Reason, "out of range") })
	server.Send(loopcore.Command{Op: loopcore.Pause})
	game.await(t, "a pause", func() bool { return game.status.Paused })

	server.Close()
	game.await(t, "the game goes on as it was", func() bool { return !game.status.Paused && game.status.Settings.Slow == 1 })
}

func TestALeavingInspectorUndoesOnlyItsOwnChanges(t *testing.T) {
	server, e := listen(t)
	loop := newLoop(t, loopcore.Patch{"scene": "spring"})
	before, traced := loop.Status(), true
	loop.Observe(func(r *loopcore.Report) { traced = len(r.Events) > 0 })
	defer Attach(loop)()
	await := func(what string, done func(loopcore.Status) bool) {
		e.await(t, what, func() bool { loop.Frame(); return e.frames > 0 && done(loop.Status()) })
	}
	await("frames", func(loopcore.Status) bool { return true })
	server.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"slow": "2", "params.Stiffness": "99"}})
	await("the change", func(s loopcore.Status) bool { return s.Settings.Slow == 2 && *s.Params[0].Value == 99 })
	loop.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"fps": "144"}})
	loop.Send(loopcore.Command{Op: loopcore.Pause})
	server.Close()
	await("the undoing", func(s loopcore.Status) bool { return s.Settings.Slow == 1 })
	if s := loop.Status(); !s.Paused || s.Settings.FPS != 144 || *s.Params[0].Value != *before.Params[0].Value {
		t.Errorf("%+v", s)
	}
	loop.Send(loopcore.Command{Op: loopcore.Resume})
	await("the end of tracing", func(loopcore.Status) bool { return !traced })
}

func TestAPausedGameGoesOnAfterTenSilentSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := newLoop(t, loopcore.Patch{"fps": "0", "loop": "per-frame"})
		s := steering{target: loop}
		stop := make(chan struct{})
		defer close(stop)
		go s.watchForSilence(stop)
		pausesWithin := func(frames int) bool {
			synctest.Wait()
			for range frames {
				loop.Frame()
			}
			return loop.Status().Paused
		}
		s.handleMessage(&loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: 10}})
		s.handleMessage(&loopcore.Command{Op: loopcore.Pause})
		time.Sleep(9 * time.Second)
		if !pausesWithin(5) {
			t.Error("it went on too soon")
		}
		time.Sleep(time.Second)
		if pausesWithin(5) {
			t.Error("it stayed paused")
		}
		s.handleMessage(nil)
		if !pausesWithin(10) {
			t.Error("the breakpoint did not come back with the inspector")
		}
	})
}

func TestALeavingInspectorKeepsWhatTheGameChoseAfterIt(t *testing.T) {
	server, e := listen(t)
	loop := newLoop(t, nil)
	defer Attach(loop)()
	await := func(what string, done func(loopcore.Status) bool) {
		e.await(t, what, func() bool {
			loop.Frame()
			return e.connected && done(loop.Status())
		})
	}
	await("the connection", func(loopcore.Status) bool { return true })
	server.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: 1 << 40}})
	server.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"slow": "2", "fps": "30"}})
	await("the change", func(s loopcore.Status) bool { return s.Settings.Slow == 2 })
	loop.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"slow": "3"}})
	loop.Send(loopcore.Command{Op: loopcore.Pause})
	await("its own change", func(s loopcore.Status) bool { return s.Paused })
	server.Close()
	e.await(t, "the undoing", func() bool {
		loop.Frame()
		return loop.Status().Settings.FPS == 60
	})
	loop.Frame()
	if s := loop.Status(); !s.Paused || s.Settings.Slow != 3 {
		t.Errorf("%+v", s)
	}
}

// busyGame sends far more than an inspector can read in the time that it runs.
func busyGame(frames int) {
	marker := loopcore.NewMarker()
	defer Attach(marker)()
	for range frames {
		marker.BeginFrame()
		for range 100 {
			marker.Zone("work").End()
		}
		marker.EndFrame()
	}
}

func TestTheLastFramesAreDeliveredCountedOrSaidToBeMissing(t *testing.T) {
	const frames = 4000
	for _, frozen := range []bool{false, true} {
		e := &ear{}
		h := e.handler()
		thaw, left := make(chan struct{}), make(chan struct{})
		h.Frame = func(r *loopcore.Report) {
			if frozen {
				<-thaw
			}
			e.Frame(r)
		}
		h.Disconnected = func() { close(left) }
		server, err := Listen(h)
		must(t, err)
		t.Setenv(AddrVariable, server.Addr())
		busyGame(frames)
		close(thaw)
		<-left
		server.Close()
		if e.frames == 0 || e.frames+e.missed != frames && !e.cutOff {
			t.Errorf("frozen %v: %d frames and %d missed, and no word of the rest", frozen, e.frames, e.missed)
		}
	}
}

func TestWhatALaterReleaseAddsIsPassedOver(t *testing.T) {
	e, game := &ear{}, new(decoder)
	must(t, game.dispatch([]byte(`{"type":"status","status":{"settings":{"loop":"godot9","warp":"1"}}}`), e.handler()))
	must(t, game.dispatch([]byte(`{"type":"frames","frames":[{"frame":1,"flags":513,"events":[{"kind":6},{"kind":2}]}]}`), e.handler()))
	if !e.status.OwnLoop || e.last.Flags != loopcore.Stepped|loopcore.OwnLoop || len(e.last.Events) != 1 {
		t.Errorf("%+v, %+v", e.status, e.last)
	}
}

func TestAFrozenInspectorLosesFramesAndCountsThem(t *testing.T) {
	_, e := listen(t)
	loop := newLoop(t, loopcore.Patch{"clock": "modelled"})
	defer Attach(loop)()
	e.await(t, "the connection", func() bool { return e.connected })
	e.with(func() { loop.RunUntil(t.Context(), 30*time.Minute) })
	e.await(t, "the last frame", func() bool { return e.last.Index == 30*60*60 })
	e.with(func() {
		if e.missed == 0 || e.frames+e.missed != e.last.Index {
			t.Errorf("%d frames and %d missed, by frame %d", e.frames, e.missed, e.last.Index)
		}
	})
}

func TestRefusalsGiveAReason(t *testing.T) {
	server, e := listen(t)
	if _, err := dial(t.Context(), server.Addr()+"x"); err == nil || !strings.Contains(err.Error(), "wrong token") {
		t.Errorf("a wrong token: %v", err)
	}
	const hello = `{"type":"hello","version":1}`
	for want, messages := range map[string][]string{
		"protocol version 2":  {`{"type":"hello","version":2,"status":7}`},
		"first message":       {`{"type":"frames"}`},
		"malformed":           {hello, `{"type":`},
		"negative":            {hello, `{"type":"frames","frames":[{"frame":1,"interval_ns":-1}]}`},
		"each needs a value":  {hello, `{"type":"status","status":{"params":[{"name":"x"}]}}`},
		"step 1 has no unit":  {hello, `{"type":"status","status":{"settings":{"step":"1"}}}`},
		"over the limit of 8": {hello, strings.Repeat(" ", maxMessage+2)},
	} {
		conn, err := dial(t.Context(), server.Addr())
		must(t, err)
		for _, m := range messages {
			_ = conn.Write(t.Context(), websocket.MessageText, []byte(m))
		}
		for err == nil {
			_, _, err = conn.Read(t.Context())
		}
		e.await(t, want, func() bool { return strings.Contains(e.refusal, want) })
		if closed, _ := errors.AsType[websocket.CloseError](err); len(messages[len(messages)-1]) < maxMessage && !strings.Contains(closed.Reason, want) {
			t.Errorf("%s: the game heard %v", want, err)
		}
	}
}

func TestABrowserGamesLeastMessagesWork(t *testing.T) {
	server, e := listen(t)
	conn, err := dial(t.Context(), server.Addr())
	must(t, err)
	defer func() { _ = conn.CloseNow() }()
	for _, m := range []string{
		`{"type":"hello","version":1,"name":"page"}`, `{"type":"from-the-future"}`,
		`{"type":"frames","frames":[{"frame":1,"time_ns":16000000,"interval_ns":16000000,"updates":1,"tick":1,"watches":[{"name":"x","value":null}]}]}`,
	} {
		must(t, conn.Write(t.Context(), websocket.MessageText, []byte(m)))
	}
	e.await(t, "its frame", func() bool { return e.status.OwnLoop && e.last.Display == 16e6 && e.last.Slow == 1 })
}

func TestAGameRecordsItselfAndReplacesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.lsr")
	must(t, os.WriteFile(path, []byte("precious"), 0o644))
	t.Setenv(recordVariable, path)
	loop := newLoop(t, loopcore.Patch{"clock": "modelled"})
	detach := Attach(loop)
	loop.RunUntil(t.Context(), 12*time.Minute) // more than a queue holds
	detach()
	must(t, recording.Verify(strings.TrimSuffix(path, ".lsr")+"-2.lsr", func() loopcore.Game {
		game, _ := scenes.New(loopcore.Defaults())
		return game
	}))
	if kept, _ := os.ReadFile(path); string(kept) != "precious" {
		t.Error("the old file was replaced")
	}
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"type":"hello","version":1,"name":"g","status":{"settings":{"fps":"60"},"params":[{"name":"p","value":1,"choices":["a"]}]}}`))
	f.Add([]byte(`{"type":"frames","frames":[{"frame":1,"zones":[{"name":"z","depth":1}],"watches":[{"name":"w","value":"+Inf"}],"events":[{"kind":2}],"state":"AA=="}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		e := &ear{}
		game := new(decoder)
		_, _ = readOpening(data)
		_ = game.hello(data)
		e.status = game.status
		_ = game.dispatch(data, e.handler())
		for _, p := range e.status.Params {
			_ = p.Text()
		}
		if e.frames > 0 {
			if _, err := new(frameDecoder).decode(encodeFrame(&e.last)); err != nil {
				t.Fatalf("a frame that was taken in cannot be sent on: %v", err)
			}
		}
	})
}

// BenchmarkFrameOverhead gives the loop's own cost for a live frame, recorded and linked, in calls of time.Now. The
// engine's call stands in for the wait. The target is no allocation.
func BenchmarkFrameOverhead(b *testing.B) {
	_, e := listen(b)
	b.Setenv(recordVariable, filepath.Join(b.TempDir(), "run.lsr"))
	loop := newLoop(b, loopcore.Patch{"fps": "0", "step": "0.1ms", "slow": "0.1", "max_updates": "1"})
	loop.DrawTo(nil)
	defer Attach(loop)()
	e.await(b, "the connection", func() bool { return e.connected })
	// Reads of the clock set the pace: a step passes between frames, and the
	// readers keep up. The cost of the timing itself is taken off.
	const reads = 600
	var ours, clock, timing, woken []time.Duration
	timed := func(f func()) time.Duration {
		began := time.Now()
		f()
		return time.Since(began)
	}
	frame := func() { loop.Frame() }
	for b.Loop() {
		clock = append(clock, timed(func() {
			for range reads {
				_ = time.Now()
			}
		}))
		timing, ours = append(timing, timed(func() {})), append(ours, timed(frame))
	}
	for range 200 { // as in a game, whose frames find the caches cold
		time.Sleep(4 * time.Millisecond)
		woken = append(woken, timed(frame))
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return float64(times[len(times)/2])
	}
	e.await(b, "the last frame", func() bool { return e.last.Index == loop.Status().Frame.Index })
	if e.missed > 0 {
		b.Errorf("%d frames were lost, which costs less than sending them", e.missed)
	}
	b.ReportMetric((median(ours)-median(timing))*reads/median(clock), "time.Now/frame")
	b.ReportMetric(median(woken)/1000, "µs-after-a-sleep")
	b.ReportMetric(testing.AllocsPerRun(200, frame), "allocs/frame")
	b.ReportMetric(0, "ns/op")
}
