package loopcore_test

import (
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/internal/hosting"
	"github.com/loopscope/loopscope/loopcore/internal/ticks"
)

// hostedRig plays the engine. It runs four ticks in a frame at any plain TPS.
type hostedRig struct {
	hosting.Driver
	loopcore.Target
	gameTPS, engineTPS int
	updates            int
	alpha              float64
	frames             []loopcore.Frame
}

func newHostedRig(interpolates bool) *hostedRig {
	r := &hostedRig{Driver: hosting.NewDriver(nil, 60, interpolates), gameTPS: 60, engineTPS: 60}
	r.Target = r.Driver.(loopcore.Target)
	r.Observe(func(report *loopcore.Report) { r.frames = append(r.frames, report.Frame) })
	r.frame(0) // This one opens the window.
	return r
}

func (r *hostedRig) turn(frames int) {
	for range frames {
		switch r.engineTPS {
		case ticks.None:
			r.frame(0)
		case ticks.OnePerFrame:
			r.frame(1)
		default:
			r.frame(4)
		}
	}
}

func (r *hostedRig) frame(ticksDue int) {
	r.BeginFrame(r.gameTPS)
	for range ticksDue {
		_ = r.Update(func() error {
			r.updates++
			return nil
		})
	}
	r.Draw(func(alpha float64) { r.alpha = alpha })
	r.gameTPS, r.engineTPS = r.EndFrame(r.gameTPS)
}

func (r *hostedRig) set(patch loopcore.Patch) {
	r.Send(loopcore.Command{Op: loopcore.Set, Patch: patch, Guest: true})
	r.turn(1)
}

func TestTheWaitForTheWindowIsNoFrame(t *testing.T) {
	r := &hostedRig{Driver: hosting.NewDriver(nil, 60, false), gameTPS: 60}
	r.frame(1)
	r.frame(5)
	f := r.Driver.(loopcore.Target).Status().Frame
	if f.Index != 1 || f.Interval != 0 || f.Dropped != 0 || f.Tick != 6 {
		t.Errorf("%+v", f)
	}
}

func TestAHostedGamesZonesLieInsideTheWorkThatTheyTime(t *testing.T) {
	game := new(struct{ loopcore.Probe })
	driver := hosting.NewDriver(game, 60, false)
	target := driver.(loopcore.Target)
	target.Trace()
	var report loopcore.Report
	target.Observe(func(r *loopcore.Report) { report = *r })
	for range 3 {
		driver.BeginFrame(60)
		time.Sleep(time.Millisecond) // The engine has work of its own between the calls.
		_ = driver.Update(func() error {
			game.Zone("update").End()
			return nil
		})
		time.Sleep(time.Millisecond)
		driver.Draw(func(float64) { game.Zone("draw").End() })
		driver.EndFrame(60)
	}
	update, draw := report.Zones[0], report.Zones[1]
	if update.Start+update.Length > report.Update || draw.Start < report.Update || draw.Start+draw.Length > report.Work() {
		t.Errorf("%+v", report)
	}
}

func TestAHostedGameStopsAtTheVeryTickOfABreakpoint(t *testing.T) {
	r := newHostedRig(true)
	r.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Tick: 6}})
	r.turn(5)
	s := r.Status()
	if !s.AtBreakpoint || r.updates != 6 || len(r.frames) != 2 || r.alpha != 1 {
		t.Fatalf("%d updates, drawn at alpha %v: %+v", r.updates, r.alpha, s)
	}
	if skipped := s.Frame.Dropped.Seconds() * 60; skipped < 1.99 || skipped > 2.01 {
		t.Errorf("two ticks were skipped, and %v is counted", s.Frame.Dropped)
	}
}

func TestATickThatTheEngineForcesInAPauseIsReported(t *testing.T) {
	r := newHostedRig(false)
	r.Send(loopcore.Command{Op: loopcore.Pause})
	r.turn(3)
	r.frame(1)
	s := r.Status()
	if !s.Paused || r.updates != 5 || s.Frame.Tick != 5 || s.Frame.Flags&loopcore.Stepped == 0 {
		t.Errorf("%d updates: %+v", r.updates, s)
	}
}

func TestAHostedGamesStepIsAWholeTPS(t *testing.T) {
	r := newHostedRig(false)
	r.set(loopcore.Patch{"step": "30ms", "slow": "3"})
	if rate := r.Status().Settings.Step.Rate(); rate != 33 || r.gameTPS != 33 || r.engineTPS != 11 {
		t.Errorf("the step is %v Hz, the game's TPS %d and the engine's %d", rate, r.gameTPS, r.engineTPS)
	}
	r.set(loopcore.Patch{"step": "1/120", "loop": "fixed"})
	if r.Status().Reason == "" || r.gameTPS != 33 {
		t.Errorf("it took part of a patch that it cannot obey: %+v", r.Status())
	}
}

func TestTheEnginesAccountIsEmptiedAfterASteepSpeedUp(t *testing.T) {
	r := newHostedRig(false)
	r.set(loopcore.Patch{"slow": "60"})
	r.Send(loopcore.Command{Op: loopcore.Leave})
	for _, want := range []int{ticks.None, 60, 60} {
		r.turn(1)
		if r.engineTPS != want {
			t.Fatalf("the engine's TPS is %d, want %d", r.engineTPS, want)
		}
	}
}

func TestOnlyAHostedGameThatInterpolatesCountsAsBlended(t *testing.T) {
	for _, c := range []struct {
		interpolates bool
		blend        string
		want         bool
	}{{false, "interpolate", false}, {true, "interpolate", true}, {true, "none", false}} {
		r := newHostedRig(c.interpolates)
		r.set(loopcore.Patch{"blend": c.blend})
		r.turn(1)
		f := r.Status().Frame
		if blended := f.Flags&loopcore.Blended != 0; blended != c.want || !blended && f.Shown != f.Game {
			t.Errorf("%+v: %+v", c, f)
		}
	}
}
