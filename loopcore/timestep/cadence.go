package timestep

import (
	"math"
	"math/bits"
)

const (
	lags      = 12  // any repeating cadence shows within this many frames
	lagMemory = 256 // the correlations are means over this many intervals
	signHolds = 16  // a sign still counts for this many intervals after it showed

	// Two intervals are the same if they differ by less than the noise divided
	// by this, which noisy intervals seldom do.
	sameIntervalDivisor = 16
	// recurrenceMemory is the number of bits in cadence.recurred.
	recurrenceMemory = 32
	// Intervals recur when more than this many, plus this share of those seen,
	// match an earlier one. Up to there, it may be chance.
	chanceRecurrences       = 4
	chanceRecurrenceEighths = 3

	// A correlation counts when it passes both leastCorrelation and so many
	// standard errors. The second bound is the higher while there are few samples.
	leastCorrelation  = 0.3
	correlationErrors = 4.5
	// firstLagShare scales that limit for the lag of one frame.
	firstLagShare = 0.7
	// leastVariance stops the decay before it reaches denormal numbers, which are slow.
	leastVariance = 1e-30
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

	intervalsSeen int
	intervals     [4]float64
	recurred      uint32 // one bit for each recent interval

	departuresSeen       int
	departures, products [lags]float64
	variance             float64
}

func (c *cadence) seeInterval(interval, noise float64) {
	c.recurring = max(c.recurring-1, 0)
	c.correlated = max(c.correlated-1, 0)
	c.intervalsSeen = min(c.intervalsSeen+1, recurrenceMemory)
	c.recurred <<= 1
	for _, earlier := range c.intervals {
		if math.Abs(interval-earlier) < noise/sameIntervalDivisor {
			c.recurred |= 1
		}
	}
	c.intervals = [4]float64{interval, c.intervals[0], c.intervals[1], c.intervals[2]}
	if bits.OnesCount32(c.recurred) > chanceRecurrences+c.intervalsSeen*chanceRecurrenceEighths/8 {
		c.recurring = signHolds
	}
}

// seeDeparture takes an interval less the period, unless it was an outlier.
func (c *cadence) seeDeparture(departure float64) {
	c.departuresSeen = min(c.departuresSeen+1, lagMemory)
	weight := 1 / float64(c.departuresSeen)
	c.variance += (departure*departure - c.variance) * weight
	if c.variance < leastVariance {
		c.variance = 0
		c.products = [lags]float64{}
		return
	}
	c.products[0] += (departure*c.departures[0] - c.products[0]) * weight
	limit := max(leastCorrelation, correlationErrors*math.Sqrt(weight)) * c.variance
	breaksRule := math.Abs(c.products[0]+c.variance/2) > firstLagShare*limit
	for i := lags - 1; i > 0; i-- {
		c.products[i] += (departure*c.departures[i] - c.products[i]) * weight
		breaksRule = breaksRule || math.Abs(c.products[i]) > limit
		c.departures[i] = c.departures[i-1]
	}
	c.departures[0] = departure
	if breaksRule {
		c.correlated = signHolds
	}
}
