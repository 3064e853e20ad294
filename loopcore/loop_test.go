package loopcore_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/loopscope/loopscope/loopcore"
)

var background = context.Background()

// patch reads "key=value key=value".
func patch(text string) loopcore.Patch {
	p := loopcore.Patch{}
	for _, pair := range strings.Fields(text) {
		key, value, _ := strings.Cut(pair, "=")
		p[key] = value
	}
	return p
}

type fataler interface {
	Helper()
	Fatal(...any)
}

// rig is a loop and every frame that it reported.
type rig struct {
	*loopcore.Loop
	frames []loopcore.Frame
}

func newRig(t fataler, game loopcore.Game, settings string) *rig {
	t.Helper()
	s, err := loopcore.Defaults().Apply(patch("clock=modelled " + settings))
	if err != nil {
		t.Fatal(err)
	}
	if game == nil {
		game = loopcore.UpdateFunc(func(float64) {})
	}
	r := &rig{}
	if r.Loop, err = loopcore.New(game, s); err != nil {
		t.Fatal(err)
	}
	r.Observe(func(report *loopcore.Report) { r.frames = append(r.frames, report.Frame) })
	return r
}

func (r *rig) do(t fataler, op loopcore.Op, settings ...string) {
	t.Helper()
	if err := r.Do(background, loopcore.Command{Op: op, Patch: patch(strings.Join(settings, " "))}); err != nil {
		t.Fatal(err)
	}
}

func (r *rig) last() loopcore.Frame { return r.frames[len(r.frames)-1] }

func model(t fataler, settings string, d time.Duration) *rig {
	t.Helper()
	r := newRig(t, nil, settings)
	r.RunUntil(background, d)
	return r
}

func TestAnHourIsExactly216000Updates(t *testing.T) {
	for _, settings := range []string{"fps=60", "fps=0 refresh=144", "fps=25 refresh=60 slow=1"} {
		if f := model(t, "loop=fixed "+settings, time.Hour).last(); f.Tick != 216000 || f.Game != time.Hour {
			t.Errorf("%s: %d updates and %v", settings, f.Tick, f.Game)
		}
	}
	if f := model(t, "loop=fixed slow=3", time.Hour).last(); f.Tick != 72000 {
		t.Errorf("slow 3: %d updates", f.Tick)
	}
}

func TestCapKeepsItsRate(t *testing.T) {
	for settings, want := range map[string]int{
		"fps=60 refresh=144": 3600, "fps=60 refresh=75": 3600, "fps=25 refresh=60": 1500,
		"fps=60 refresh=60 jitter=2ms": 3600, "fps=59.94": 3596, "fps=144 refresh=60": 3600,
		"fps=60 refresh=240 jitter=1ms": 3600, "fps=0": 60000,
	} {
		if got := len(model(t, settings, time.Minute).frames); got != want {
			t.Errorf("%s: %d frames in a minute, want %d", settings, got, want)
		}
	}
}

func TestCapDoesNotHurryAfterAStall(t *testing.T) {
	for _, display := range []string{"refresh=0", "refresh=120", "refresh=240"} {
		for _, hitch := range []string{"25ms", "30ms", "110ms"} {
			for _, f := range model(t, "hitch_every=1s hitch="+hitch+" "+display, 5*time.Second).frames {
				if f.Interval < 16*time.Millisecond {
					t.Fatalf("%s, hitch %s: frame %d came after %v", display, hitch, f.Index, f.Interval)
				}
			}
		}
	}
}

func TestWorkThatMissesARefreshWaitsForTheNext(t *testing.T) {
	for _, f := range model(t, "fps=0 refresh=100 render_cost=11ms", time.Second).frames[1:] {
		if f.Interval != 20*time.Millisecond {
			t.Fatalf("frame %d came after %v", f.Index, f.Interval)
		}
	}
}

func TestJitterMovesOnlyTheTimeRead(t *testing.T) {
	a, b := model(t, "fps=0 refresh=100 jitter=1ms", time.Minute), model(t, "fps=0 refresh=100 jitter=1ms seed=2", time.Minute)
	var furthest time.Duration
	for _, f := range a.frames {
		if f.Display != time.Duration(f.Index)*10*time.Millisecond {
			t.Fatalf("frame %d shown at %v", f.Index, f.Display)
		}
		furthest = max(furthest, (f.Time - f.Display).Abs())
	}
	if furthest > time.Millisecond || furthest < 990*time.Microsecond || a.last().Time == b.last().Time {
		t.Errorf("noise reaches %v; seeds end at %v and %v", furthest, a.last().Time, b.last().Time)
	}
}

func TestNoChangeCausesABurst(t *testing.T) {
	for _, loop := range []string{"smooth", "fixed", "classic", "throttled", "mainloop-js", "ebitengine", "godot3"} {
		for _, c := range []struct{ before, after string }{
			{"step=1s", "step=1/60"}, {"slow=100", "slow=1"}, {"step=1s", "step=1/60 loop=fixed"}, {"step=1s", "step=1/60 loop=classic"},
		} {
			r := model(t, "fps=0 refresh=60 loop="+loop+" "+c.before, 1400*time.Millisecond)
			r.do(t, loopcore.Set, c.after)
			r.frames = nil
			r.RunUntil(background, 2*time.Second)
			for _, f := range r.frames {
				if f.Updates > 2 {
					t.Errorf("%s, %s to %s: %d updates in one frame", loop, c.before, c.after, f.Updates)
				}
			}
			if r.frames[0].Flags&loopcore.Changed == 0 {
				t.Errorf("%s: the change is not marked", loop)
			}
		}
	}
}

var ownLoops = []string{"smooth", "fixed", "semi-fixed", "variable"}

func randomChange(t *rapid.T, loops []string) string {
	options := map[string][]string{
		"loop": loops, "step": {"1/60", "1/30", "59.94hz", "1ms", "7.3ms", "1s"}, "slow": {"0.1", "1", "3", "100"},
		"fps": {"0", "10", "60", "144"}, "max_frame": {"5ms", "100ms", "60s"}, "max_updates": {"0", "1", "8"},
		"blend": {"none", "interpolate", "extrapolate"},
	}
	key := rapid.SampledFrom([]string{"loop", "step", "slow", "fps", "max_frame", "max_updates", "blend"}).Draw(t, "key")
	return key + "=" + rapid.SampledFrom(options[key]).Draw(t, "value")
}

func TestAllTimeIsRunHeldOrDropped(t *testing.T) {
	check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.OneOf(
			rapid.Int64Range(16e6, 17e6), rapid.Int64Range(0, 5e7), rapid.Int64Range(0, 2e9)), 1, 150).Draw(t, "intervals")
		var now time.Duration
		var chances []time.Duration
		for _, interval := range times {
			now += time.Duration(interval)
			chances = append(chances, now)
		}
		r := newRig(t, nil, "fps=0 loop="+rapid.SampledFrom(ownLoops).Draw(t, "loop"))
		r.PlayFrames(chances)
		var given float64 // game time, in ns
		for range chances {
			if rapid.IntRange(0, 3).Draw(t, "change") == 0 {
				r.do(t, loopcore.Set, randomChange(t, ownLoops))
			}
			before := len(r.frames)
			if change := randomChange(t, ownLoops); rapid.Bool().Draw(t, "mid-frame") && !strings.HasPrefix(change, "slow") {
				for range rapid.IntRange(1, 4).Draw(t, "lines") {
					r.do(t, loopcore.StepLine)
				}
				if len(r.frames) == before && r.Status().Phase != loopcore.PhaseMeasure {
					r.do(t, loopcore.Set, change)
				}
			}
			if len(r.frames) == before {
				r.do(t, loopcore.StepFrame)
			}
			if len(r.frames) == before {
				return // the cap skipped the last rows
			}
			f := r.last()
			given += float64(f.Interval-f.Dropped) / f.Slow
			if miss := given - float64(f.Game+f.Held); math.Abs(miss) > 20*float64(f.Index) {
				t.Fatalf("frame %d: %.0f ns unaccounted for", f.Index, miss)
			}
		}
	})
}

type spy struct {
	updates int
	alpha   float64
}

func (s *spy) Update(float64)                           { s.updates++ }
func (s *spy) Render(_ *loopcore.Canvas, alpha float64) { s.alpha = alpha }

func TestSteppingOnTheLiveClock(t *testing.T) {
	game := &spy{}
	r := newRig(t, game, "clock=live loop=fixed fps=25")
	for want := 1; want <= 5; want++ {
		r.do(t, loopcore.StepUpdate)
		if game.updates != want || game.alpha != 1 {
			t.Fatalf("after step %d: %d updates, drawn at alpha %v", want, game.updates, game.alpha)
		}
	}
	r.do(t, loopcore.StepFrame)
	r.do(t, loopcore.Set, "fps=0")
	r.do(t, loopcore.StepFrame)
	for i, want := range []time.Duration{40e6, 40e6, 40e6, 16666667} {
		if f := r.frames[i]; f.Interval != want || f.Flags&loopcore.Stepped == 0 {
			t.Errorf("frame %d: interval %v, flags %b", f.Index, f.Interval, f.Flags)
		}
	}
}

// running starts Run, and returns what the loop announces and a way to end it.
func running(t *testing.T, r *rig) (<-chan loopcore.Status, func()) {
	statuses, done := make(chan loopcore.Status, 16), make(chan struct{})
	r.ObserveStatus(func(s loopcore.Status) { statuses <- s })
	ctx, cancel := context.WithCancel(background)
	go func() { r.Run(ctx); close(done) }()
	return statuses, func() { cancel(); receive(t, done) }
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(30 * time.Second):
		t.Fatal("waited too long")
	}
	return v
}

func TestPauseAndQuitCutAnEndlessFrameShort(t *testing.T) {
	for _, settings := range []string{"step=0.1ms update_cost=1s", "hitch=1h hitch_every=1ms"} {
		started := make(chan struct{}, 1)
		r := newRig(t, frameSignal{started}, "clock=live "+settings)
		statuses, stop := running(t, r)
		receive(t, started)
		r.Send(loopcore.Command{Op: loopcore.Pause})
		if s := receive(t, statuses); !s.Paused || s.Phase == loopcore.PhaseMeasure {
			t.Errorf("%s: %+v", settings, s)
		}
		r.Send(loopcore.Command{Op: loopcore.Resume})
		receive(t, statuses)
		stop()
	}
}

type frameSignal struct{ started chan struct{} }

func (frameSignal) Update(float64)                   {}
func (frameSignal) Render(*loopcore.Canvas, float64) {}

func (f frameSignal) StartFrame(float64) {
	select {
	case f.started <- struct{}{}:
	default:
	}
}

func TestPausedTimeIsNeverCredited(t *testing.T) {
	r := newRig(t, nil, "clock=live fps=500")
	began := loopcore.Monotonic()
	r.RunUntil(background, 10*time.Millisecond)
	r.do(t, loopcore.Pause)
	paused := loopcore.Monotonic()
	time.Sleep(50 * time.Millisecond)
	away := loopcore.Monotonic() - paused
	r.do(t, loopcore.Resume)
	r.RunUntil(background, r.Status().Frame.Time+10*time.Millisecond)
	if got, most := r.Status().Frame.Time, loopcore.Monotonic()-began-away; got > most {
		t.Errorf("the loop counts %v, but ran for at most %v", got, most)
	}
}

func TestAnEngineCanDriveTheLoop(t *testing.T) {
	game := &spy{}
	r := newRig(t, game, "clock=live fps=0 loop=per-frame")
	if !r.Frame() || game.updates != 1 {
		t.Fatalf("the first call ran %d updates", game.updates)
	}
	r.Send(loopcore.Command{Op: loopcore.Pause})
	if r.Frame() || game.updates != 1 {
		t.Fatal("a paused loop ran")
	}
	r.Send(loopcore.Command{Op: loopcore.StepUpdate})
	if !r.Frame() || r.Frame() || game.updates != 2 {
		t.Fatalf("after a step: %d updates", game.updates)
	}
}

func TestAnEngineThatDrawsElsewhereIsToldToDraw(t *testing.T) {
	r := newRig(t, nil, "clock=live fps=0 step=1s")
	r.DrawTo(nil)
	for range 3 {
		if !r.Frame() {
			t.Error("a frame with no update was not to be drawn")
		}
	}
}

func TestRunTakesAnyContext(t *testing.T) {
	type incomparable struct {
		context.Context
		_ []int
	}
	ctx, cancel := context.WithCancel(background)
	var mail loopcore.Mailbox[int]
	mail.Take(incomparable{Context: ctx})
	_, untilMail, _ := mail.Take(incomparable{Context: ctx})
	cancel()
	if untilMail.Err() == nil {
		t.Error("it outlived its parent")
	}
}

func TestOnlyTheMailInFrontOfAnUrgentMessageIsHurried(t *testing.T) {
	var mail loopcore.Mailbox[string]
	for _, message := range []string{"step", "pause", "later step"} {
		mail.Send(message, message == "pause")
	}
	var hurried []string
	mail.Deliver(background, func(ctx context.Context, message string) {
		if _, hasDeadline := ctx.Deadline(); hasDeadline {
			hurried = append(hurried, message)
		}
	})
	if !slices.Equal(hurried, []string{"step"}) {
		t.Errorf("%q are hurried", hurried)
	}
}

func TestAPauseCutsShortTheStepsQueuedBeforeIt(t *testing.T) {
	r := newRig(t, nil, "clock=live hitch=1h hitch_every=1ms")
	r.Send(loopcore.Command{Op: loopcore.StepFrame})
	r.Send(loopcore.Command{Op: loopcore.Pause})
	statuses, stop := running(t, r)
	defer stop()
	if s := receive(t, statuses); !s.Paused || s.Phase != loopcore.PhaseDraw {
		t.Errorf("%+v", s)
	}
}

func TestARefusalLastsUntilACommandIsObeyed(t *testing.T) {
	r := newRig(t, nil, "")
	err := r.Do(background, loopcore.Command{Op: loopcore.Set, Patch: patch("slow=999")})
	r.do(t, loopcore.Pause)
	if err == nil || r.Status().Reason != err.Error() {
		t.Errorf("%v, and the status says %q", err, r.Status().Reason)
	}
	r.do(t, loopcore.Set, "slow=2")
	if r.Status().Reason != "" {
		t.Errorf("it still says %q", r.Status().Reason)
	}
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	for _, clock := range []loopcore.Clock{loopcore.Live, loopcore.Modelled} {
		s := loopcore.Defaults()
		s.FPS, s.Clock = 150, clock
		l, _ := loopcore.New(&spy{}, s)
		ctx, cancel := context.WithCancel(background)
		allocations := testing.AllocsPerRun(20, func() { l.RunUntil(ctx, l.Status().Frame.Time+15*time.Millisecond) })
		cancel()
		if allocations != 0 || l.Status().Frame.Index == 0 {
			t.Errorf("%s: %v allocations in a few frames", clock, allocations)
		}
	}
}
