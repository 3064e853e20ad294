package ticks_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/ticks"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// engine is Ebitengine's clock, from our model of it.
type engine struct {
	clock timestep.Algorithm
	now   time.Duration
}

func newEngine() *engine {
	kind, _ := timestep.Lookup("ebitengine")
	return &engine{clock: kind.New(timestep.Config{}, 0)}
}

func (e *engine) frame(interval time.Duration, tps int) (ticksRun int, dropped time.Duration) {
	switch tps {
	case ticks.None:
		*e = *newEngine()
		return 0, 0
	case ticks.OnePerFrame:
		return 1, 0
	}
	e.now += interval
	e.clock.Configure(timestep.Config{Step: timestep.Hz(float64(tps))})
	dropped = e.clock.Add(e.now)
	for _, due := e.clock.Next(); due; _, due = e.clock.Next() {
		e.clock.Subtract()
		ticksRun++
	}
	return ticksRun, dropped
}

func TestAnyRateIsKeptAndAlphaFollowsTheClock(t *testing.T) {
	for _, fps := range []time.Duration{20, 60, 144} {
		for _, rate := range []float64{0.6, 1.5, 60.0 / 7, 25, 50, 60 / 0.7, 1000 / 3.0} {
			var account ticks.Account
			var elapsed time.Duration
			var total int
			var judder float64
			shown := -0.5
			e := newEngine()
			random := rand.New(rand.NewPCG(1, 2))
			const frames = 3000
			for range frames {
				usual := time.Second / fps
				interval := usual + time.Duration(random.NormFloat64()*float64(100*time.Microsecond))
				ticksRun, _ := e.frame(interval, account.TPS(usual, rate))
				account.Add(interval, ticksRun, rate)
				elapsed += interval
				total += ticksRun
				shownNow := float64(total) - 1 + account.Alpha()
				judder += math.Abs((shownNow-shown)/rate - interval.Seconds())
				shown = shownNow
			}
			if want := elapsed.Seconds() * rate; math.Abs(float64(total)-want) > 2 {
				t.Errorf("%v ticks a second at %d fps: ran %d, want %.1f", rate, fps, total, want)
			}
			// A finding needs a millisecond of judder.
			if judderMS := 1000 * judder / frames; judderMS > 0.5 {
				t.Errorf("%v ticks a second at %d fps: the judder is %.2f ms", rate, fps, judderMS)
			}
		}
	}
}

func TestTheTimeThatTheEngineGivesUpIsCounted(t *testing.T) {
	var account ticks.Account
	e := newEngine()
	for i, ms := range []time.Duration{17, 16, 300, 17, 80, 100, 100, 17} {
		ticksRun, want := e.frame(ms*time.Millisecond, 60)
		got := account.Add(ms*time.Millisecond, ticksRun, 60)
		if (got - want).Abs() > time.Microsecond {
			t.Errorf("frame %d: counted %v, and the engine gave up %v", i, got, want)
		}
	}
}
