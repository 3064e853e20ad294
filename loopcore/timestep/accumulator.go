package timestep

import (
	"math"
	"math/bits"
	"time"
)

const million = 1_000_000

// accumulator holds the game time that has not been simulated yet, for all of our own loops. It counts in
// units of 1/Step.den nanoseconds, so one step is exactly the integer Step.num. An hour at 1/60 s is
// therefore exactly 216,000 updates. It holds game time, not real time, so a change of Slow causes no
// burst of updates.
type accumulator struct {
	cfg           Config
	held          int64
	lastFrame     time.Duration // when the last frame was drawn
	updatesRun    int           // updates in this frame
	slow          uint64        // Config.Slow, in millionths
	slowRemainder uint64        // the remainder of the last division by slow
}

func newAccumulator(c Config, held float64) accumulator {
	a := accumulator{cfg: c, slow: millionths(c.Slow)}
	a.held = a.units(held)
	return a
}

func millionths(x float64) uint64 { return uint64(math.Round(x * million)) }

func (a *accumulator) step() int64 { return a.cfg.Step.num }

func (a *accumulator) units(seconds float64) int64 {
	return int64(math.Round(seconds * float64(a.cfg.Step.den*1e9)))
}

func (a *accumulator) seconds(units int64) float64 {
	return float64(units) / float64(a.cfg.Step.den*1e9)
}

// credit starts a frame at time t, and adds min(delta time, MaxFrame) / Slow. It returns the time that MaxFrame cut off.
func (a *accumulator) credit(t time.Duration) (dropped time.Duration) {
	delta := t - a.lastFrame
	kept := min(delta, a.cfg.MaxFrame)
	a.lastFrame = t
	a.updatesRun = 0
	units := uint64(kept) * uint64(a.cfg.Step.den)
	if a.slow != million {
		// The product takes 128 bits. The remainder is carried, so no time is lost.
		hi, lo := bits.Mul64(units, million)
		lo, carry := bits.Add64(lo, a.slowRemainder, 0)
		units, a.slowRemainder = bits.Div64(hi+carry, lo, a.slow)
	}
	a.held += int64(units)
	return delta - kept
}

// drop discards game time, and returns the same amount as real time.
func (a *accumulator) drop(units int64) time.Duration {
	a.held -= units
	return duration(a.seconds(units) * a.cfg.Slow)
}

// updatesAllowed is how many more updates this frame may run.
func (a *accumulator) updatesAllowed() int64 {
	if a.cfg.MaxUpdates == 0 {
		return math.MaxInt64
	}
	return int64(max(a.cfg.MaxUpdates-a.updatesRun, 0))
}

// keepSteps drops the whole steps beyond the first n.
func (a *accumulator) keepSteps(n int64) time.Duration {
	if n == math.MaxInt64 || a.held/a.step() <= n {
		return 0
	}
	return a.drop((a.held/a.step() - n) * a.step())
}

// configure applies new settings, and keeps the accumulated time. If the step gets shorter, that time
// would cause a burst of updates, so its whole steps are dropped.
func (a *accumulator) configure(c Config) (dropped time.Duration) {
	c = c.withDefaults()
	old := a.cfg.Step
	held := a.seconds(a.held)
	if slow := millionths(c.Slow); slow != a.slow {
		a.slow = slow
		a.slowRemainder = 0
	}
	a.cfg = c
	if c.Step.den != old.den {
		a.held = a.units(held)
	}
	if c.Step.Seconds() < old.Seconds() {
		return a.keepSteps(0)
	}
	return 0
}

func (a *accumulator) See(time.Duration) bool { return true }

func duration(seconds float64) time.Duration { return time.Duration(math.Round(seconds * 1e9)) }
