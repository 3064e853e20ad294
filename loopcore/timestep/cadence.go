package timestep

import (
	"math"
	"math/bits"
)

const (
	lags      = 12  // any repeating cadence shows within this many frames
	lagMemory = 256 // intervals
	signHolds = 16  // intervals
)

// cadence tells frames that are really uneven from a noisy timer, by two signs.
//
// Real intervals come from a few values, so they recur almost exactly. Noisy
// ones seldom do.
//
// And noise lengthens one interval by what it takes from the next, and says
// nothing of later ones: intervals correlate by -1/2 at a lag of one, and by 0
// beyond. Uneven frames either wander or repeat, and break that rule.
type cadence struct {
	recurring, correlated int // intervals for which each sign still holds

	seen      int
	intervals [4]float64
	recurred  uint32 // one bit for each recent interval

	count                int
	departures, products [lags]float64
	power                float64
}

func (c *cadence) seeInterval(interval, noise float64) {
	c.recurring, c.correlated = max(c.recurring-1, 0), max(c.correlated-1, 0)
	c.seen = min(c.seen+1, 32)
	c.recurred <<= 1
	for _, earlier := range c.intervals {
		if math.Abs(interval-earlier) < noise/16 {
			c.recurred |= 1
		}
	}
	c.intervals = [4]float64{interval, c.intervals[0], c.intervals[1], c.intervals[2]}
	if bits.OnesCount32(c.recurred) > 4+c.seen*3/8 {
		c.recurring = signHolds
	}
}

// seeDeparture takes an interval less the period, unless it was an outlier.
func (c *cadence) seeDeparture(e float64) {
	c.count = min(c.count+1, lagMemory)
	w := 1 / float64(c.count)
	c.power += (e*e - c.power) * w
	if c.power < 1e-30 { // decaying further would reach slow, denormal numbers
		c.power, c.products = 0, [lags]float64{}
		return
	}
	c.products[0] += (e*c.departures[0] - c.products[0]) * w
	limit := max(0.3, 4.5*math.Sqrt(w)) * c.power
	odd := math.Abs(c.products[0]+c.power/2) > 0.7*limit
	for i := lags - 1; i > 0; i-- {
		c.products[i] += (e*c.departures[i] - c.products[i]) * w
		odd = odd || math.Abs(c.products[i]) > limit
		c.departures[i] = c.departures[i-1]
	}
	c.departures[0] = e
	if odd {
		c.correlated = signHolds
	}
}
