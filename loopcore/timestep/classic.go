package timestep

import (
	"math"
	"time"
)

var classicKind = Kind{
	Name:    "classic",
	Summary: `The loop of the article "The Game Loop": float seconds, capped at 1 s`,
	New: func(c Config, held float64) Algorithm {
		return &classic{cfg: c, sum: held * c.Slow}
	},
	HasAlpha: true,
}

// classic accumulates real time. For slow motion, each update subtracts slow * step from the sum. It
// updates only when the sum is greater than that, so a sum of exactly one step runs no update.
type classic struct {
	cfg       Config
	sum       float64 // real seconds
	lastFrame float64 // ms
}

func (c *classic) slowStep() float64 { return float64(c.cfg.Slow * c.cfg.Step.Seconds()) }

func (c *classic) See(time.Duration) bool { return true }

func (c *classic) Add(t time.Duration) time.Duration {
	now := browserTime(t)
	delta := (now - c.lastFrame) / 1000
	c.sum += min(1, delta)
	c.lastFrame = now
	return duration(max(delta-1, 0))
}

func (c *classic) Next() (float64, bool) { return c.cfg.Step.Seconds(), c.sum > c.slowStep() }
func (c *classic) Subtract()             { c.sum -= c.slowStep() }
func (c *classic) Clone() Algorithm      { return new(*c) }

func (c *classic) State() State {
	held := c.sum / c.cfg.Slow
	step := c.cfg.Step.Seconds()
	return State{Held: held, Step: step, Alpha: max(held, 0) / step}
}

func (c *classic) Configure(cfg Config) time.Duration {
	cfg = cfg.withDefaults()
	old := c.cfg
	c.cfg = cfg
	c.sum *= cfg.Slow / old.Slow
	if cfg.Step.Seconds() >= old.Step.Seconds() {
		return 0
	}
	before := c.sum
	c.sum = math.Mod(c.sum, c.slowStep())
	return duration(before - c.sum)
}
