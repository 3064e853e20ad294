package timestep

import (
	"math"
	"time"
)

// browserTime is a timestamp as a browser gives it: float64 milliseconds.
func browserTime(t time.Duration) float64 { return float64(t) / 1e6 }

// slowClock adds slow motion to a model whose original has none, by dividing the elapsed time. A new
// factor applies only from the latest reading on, so the time never jumps.
type slowClock struct {
	slow                 float64
	realStart, gameStart time.Duration
	real, game           time.Duration
}

func (c *slowClock) read(t time.Duration) time.Duration {
	elapsed := t - c.realStart
	if c.slow != 1 {
		elapsed = time.Duration(math.Round(float64(elapsed) / c.slow))
	}
	c.real, c.game = t, c.gameStart+elapsed
	return c.game
}

func (c *slowClock) set(slow float64) {
	if slow != c.slow {
		c.slow = slow
		c.realStart, c.gameStart = c.real, c.game
	}
}
