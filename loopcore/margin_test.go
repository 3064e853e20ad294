package loopcore

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const us = time.Microsecond

func TestTheMarginFollowsHowLateTheSystemWakesUs(t *testing.T) {
	var m margin
	for _, c := range []struct {
		what  string
		late  time.Duration
		times int
		want  time.Duration
	}{
		{"at first", 60 * us, 1, widestMargin},
		{"on an idle system", 60 * us, fewestWakeUps, 60 * us},
		{"after two stalls", time.Second, 2, 60 * us},
		{"under some load", 150 * us, 1, 150 * us},
		{"at the limit", widestMargin, 1, widestMargin},
		{"after a third stall, which no spin can cover", time.Second, 1, 60 * us},
		{"when every sleep stalls", time.Second, rememberedWakeUps, 0},
		{"once that has passed", 40 * us, rememberedWakeUps, 40 * us},
	} {
		for range c.times {
			m.learn(c.late)
		}
		if m.length() != c.want {
			t.Errorf("%s, it is %v, want %v", c.what, m.length(), c.want)
		}
	}
}

// host returns the oversleep of one sleep on a made-up machine. The hosts are
// scaled to widestMargin, so that the tests mean the same on every system.
type host func(*rand.Rand) time.Duration

// between returns a random time between two percentages of widestMargin.
func between(r *rand.Rand, least, most float64) time.Duration {
	return time.Duration(float64(widestMargin) * (least + (most-least)*r.Float64()) / 100)
}

func quietHost(r *rand.Rand) time.Duration { return between(r, 13, 20) }

// coarseHost has a timer like Wine's: often very late, but never past the limit.
func coarseHost(r *rand.Rand) time.Duration { return between(r, 5, 90) }

// withStalls makes a share of a host's sleeps wait for a busy core.
func withStalls(h host, share float64) host {
	return func(r *rand.Rand) time.Duration {
		if r.Float64() < share {
			return between(r, 20, 1000)
		}
		return h(r)
	}
}

// outcome is the mean spin in a frame, and percentiles of the interval error.
type outcome struct{ spin, median, p95, p99 time.Duration }

// simulate waits for many frames. Two calls with one seed get the same oversleeps.
func simulate(h host, seed uint64, length func() time.Duration, learn func(time.Duration)) outcome {
	const frames = 5000
	r := rand.New(rand.NewPCG(seed, 0))
	var spin, lastLate time.Duration
	var misses []time.Duration
	for range frames {
		oversleep := h(r)
		late := max(oversleep-length(), 0)
		spin += max(length()-oversleep, 0)
		misses = append(misses, (late - lastLate).Abs())
		lastLate = late
		learn(oversleep)
	}
	slices.Sort(misses)
	return outcome{spin / frames, misses[frames/2], misses[frames*95/100], misses[frames*99/100]}
}

// compare gives the outcomes of the learned margin, of a plain sleep, and of always spinning for widestMargin.
func compare(h host, seed uint64) (learned, plain, widest outcome) {
	fixed := func(length time.Duration) outcome {
		return simulate(h, seed, func() time.Duration { return length }, func(time.Duration) {})
	}
	var m margin
	return simulate(h, seed, m.length, m.learn), fixed(0), fixed(widestMargin)
}

const hostSeeds = 5

func TestASteadyHostIsGivenTheSpinThatItNeeds(t *testing.T) {
	for name, h := range map[string]host{"quiet": quietHost, "coarse": coarseHost} {
		for seed := range uint64(hostSeeds) {
			learned, plain, widest := compare(h, seed)
			if learned.median != 0 || learned.p99 > plain.p99/10 || learned.spin >= widest.spin {
				t.Errorf("%s, seed %d: %+v, beside a plain sleep's %+v", name, seed, learned, plain)
			}
		}
	}
}

func TestRareStallsDoNotCostACoarseTimerItsSpin(t *testing.T) {
	for seed := range uint64(hostSeeds) {
		learned, plain, _ := compare(withStalls(coarseHost, 0.01), seed)
		if learned.median != 0 || learned.p95 > plain.p95/10 {
			t.Errorf("seed %d: %+v, beside a plain sleep's %+v", seed, learned, plain)
		}
	}
}

func TestANoisyHostIsNotGivenASpinThatBuysNothing(t *testing.T) {
	for _, share := range []float64{0.15, 0.3, 0.6} {
		for seed := range uint64(hostSeeds) {
			learned, plain, widest := compare(withStalls(quietHost, share), seed)
			if learned.spin > widest.spin/10 || learned.median > plain.median || learned.p99 > widest.p99*11/10 {
				t.Errorf("%v stall, seed %d: %+v, beside a plain sleep's %+v and the widest margin's %+v", share, seed, learned, plain, widest)
			}
		}
	}
}

func TestTheMarginRecoversWhenTheNoiseEnds(t *testing.T) {
	for name, h := range map[string]host{"quiet": quietHost, "coarse": coarseHost} {
		var disturbed, undisturbed margin
		simulate(withStalls(h, 0.5), 1, disturbed.length, disturbed.learn)
		r := rand.New(rand.NewPCG(2, 0))
		for range rememberedWakeUps {
			oversleep := h(r)
			disturbed.learn(oversleep)
			undisturbed.learn(oversleep)
		}
		if disturbed.length() != undisturbed.length() {
			t.Errorf("%s: it is %v, want %v", name, disturbed.length(), undisturbed.length())
		}
	}
}
