package timestep

import (
	"math"
	"math/bits"
)

const (
	lags      = 12  // a repeating pattern of intervals shows within this many frames
	lagMemory = 256 // the correlations are means over this many intervals
	signHolds = 16  // evidence of uneven frames still counts for this many intervals

	// Two intervals count as equal if they differ by less than noise / sameIntervalDivisor. Timer noise
	// seldom gives two intervals that close.
	sameIntervalDivisor = 16
	// recurrenceMemory is the number of bits in cadence.recurred.
	recurrenceMemory = 32
	// Some intervals match an earlier interval by luck. Matches count as evidence only when there are more
	// than chanceRecurrences, plus chanceRecurrenceEighths eighths of the intervals seen.
	chanceRecurrences       = 4
	chanceRecurrenceEighths = 3

	// A correlation counts as evidence when it is above leastCorrelation, and also above correlationErrors
	// standard errors. The second limit is the stricter one while there are few samples.
	leastCorrelation  = 0.3
	correlationErrors = 4.5
	// firstLagShare scales that limit for the correlation between neighbouring intervals.
	firstLagShare = 0.7
	// A variance below leastVariance is set to 0. Otherwise it would decay into denormal numbers, which are slow.
	leastVariance = 1e-30
)

// cadence detects whether frames really are uneven, or only look uneven because the timer is noisy. It
// looks for two kinds of evidence.
//
// Recurrence: real intervals take only a few values, such as one or two refreshes, so they repeat almost
// exactly. Noisy intervals seldom repeat.
//
// Correlation: one late timestamp lengthens one interval, shortens the next by the same amount, and
// affects no others. So with pure noise, neighbouring intervals have a correlation of -1/2, and all others
// have 0. Uneven frames drift or follow a pattern, which gives other correlations.
type cadence struct {
	recurring, correlated int // for how many more intervals each kind of evidence counts

	intervalsSeen int
	intervals     [4]float64
	recurred      uint32 // one bit for each recent interval, set if it matched an earlier interval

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

// seeDeparture updates the correlations. departure is the interval minus the refresh period. Do not call
// it for an outlier.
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
