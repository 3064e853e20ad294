package loopcore_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/loopscope/loopscope/loopcore"
)

func judderMS(frames []loopcore.Frame) float64 {
	var sum time.Duration
	for _, f := range frames[1:] {
		sum += f.Judder.Abs()
	}
	return sum.Seconds() * 1000 / float64(len(frames)-1)
}

func bothJudders(t fataler, settings string) (smooth, fixed float64) {
	return judderMS(model(t, "loop=smooth "+settings, time.Minute).frames), judderMS(model(t, "loop=fixed "+settings, time.Minute).frames)
}

func TestSmoothHasAFiftiethOfTheJudder(t *testing.T) {
	for _, refresh := range []string{"60", "59.94", "120", "144"} {
		for seed := range 25 {
			settings := fmt.Sprintf("fps=0 jitter=1ms refresh=%s seed=%d", refresh, seed)
			if smooth, fixed := bothJudders(t, settings); smooth > fixed/50 {
				t.Errorf("%s: %.4f ms against %.4f ms", settings, smooth, fixed)
			}
		}
	}
}

func TestSmoothLeavesARealCadenceAlone(t *testing.T) {
	check(t, func(t *rapid.T) {
		pick := func(key string, values ...string) string {
			return " " + key + "=" + rapid.SampledFrom(values).Draw(t, key)
		}
		settings := pick("refresh", "0", "0", "60", "75", "144", "240") + pick("fps", "0", "25", "50", "60", "100") +
			pick("jitter", "0", "0.05ms", "0.3ms", "1ms") + pick("update_cost", "0", "0.3ms", "1ms", "4ms", "9ms") +
			pick("render_cost", "0", "2ms", "5ms", "9.7ms", "16ms") + pick("hitch", "0", "0.7ms", "30ms") + pick("hitch_every", "50ms", "1s")
		if smooth, fixed := bothJudders(t, settings); smooth > fixed+0.1 {
			t.Fatalf("%s: %.4f ms against %.4f ms", settings, smooth, fixed)
		}
	})
}

func TestSmoothIsHonestAndSane(t *testing.T) {
	check(t, func(t *rapid.T) {
		settings := fmt.Sprintf("fps=0 refresh=%v jitter=%vms hitch=%vms hitch_every=3s slow=%v",
			rapid.SampledFrom([]float64{0, 30, 59.94, 60, 60.5, 120, 144}).Draw(t, "refresh"), rapid.IntRange(0, 20).Draw(t, "jitter"),
			rapid.IntRange(0, 2000).Draw(t, "hitch"), rapid.SampledFrom([]float64{0.1, 1, 5}).Draw(t, "slow"))
		var dropped time.Duration
		shown := time.Duration(math.MinInt64 / 2)
		for _, f := range model(t, settings, 20*time.Second).frames {
			dropped += f.Dropped
			if off := ((f.Time-dropped).Seconds()/f.Slow - f.Game.Seconds()) * 60; math.Abs(off) > 1.5 {
				t.Fatalf("frame %d is %.2f steps off", f.Index, off)
			}
			if f.Alpha < 0 || f.Alpha > 1 || f.Shown < shown-1 { // Shown is rounded to 1 ns
				t.Fatalf("frame %d: alpha %v, shown %v after %v", f.Index, f.Alpha, f.Shown, shown)
			}
			shown = f.Shown
		}
	})
}

func TestSmoothIsSteadyASecondAfterAnUpset(t *testing.T) {
	for seed := range 40 {
		for _, c := range []struct {
			before, after string
			updates       int32
		}{
			{"refresh=60 hitch=" + fmt.Sprint(20+seed*47) + "ms hitch_every=3s", "hitch=0", 1},
			{"refresh=144", "refresh=60", 1}, {"refresh=75", "refresh=30", 2}, {"refresh=30", "refresh=60", 1},
			{"fps=60 hitch=" + fmt.Sprint(20+seed*7) + "ms hitch_every=3s", "hitch=0", 1},
		} {
			r := model(t, fmt.Sprintf("fps=0 jitter=1ms seed=%d %s", seed, c.before), 3020*time.Millisecond)
			r.do(t, loopcore.Set, c.after)
			r.do(t, loopcore.StepFrame)
			settled := r.last().Time + time.Second
			r.RunUntil(background, 40*time.Second)
			for _, f := range r.frames {
				if f.Time > settled && f.Updates != c.updates {
					t.Errorf("seed %d, %s then %s: %d updates at %v", seed, c.before, c.after, f.Updates, f.Time)
					break
				}
			}
		}
	}
}
