// Package pacing measures a series of frame times. It finds repeating patterns, changes of frame rate, the
// display's refresh rate, and what limited the frame rate. It only measures: package findings decides what is a
// problem. All times are in ms.
package pacing

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// windowsTickMS is the period of Windows's default timer.
	windowsTickMS = 15.625
	// finestUnitMS is the smallest grid unit to look for. It excludes a 1 ms timer, which causes no visible stutter.
	finestUnitMS = 1.9
	// A typical frame may span at most maxUnits grid units. That is enough for the smallest unit at 20 fps.
	maxUnits = 26
	// A frame time is on the grid if it is within gridTolerance units of a multiple. Half of all random times
	// pass that test, so a grid needs onGridShare of the times to pass.
	gridTolerance = 0.25
	onGridShare   = 0.93
	// Frame times away from the most common multiple must cluster at other multiples. minClustering is the
	// lowest accepted mean cosine of their phase. That mean is 1 for exact multiples, 0 for random times, and
	// negative for the tail of ordinary noise.
	minClustering = 0.7
	// The frame times must switch between the two multiples at least minCrossings times. With fewer switches,
	// the frame rate has simply changed.
	minCrossings = 5
	// Any two frame times are close to multiples of some unit. So a grid is accepted only if the probability of
	// so good a fit by chance is at most maxChance.
	maxChance = 0.03
	// A unit that matches a common display or timer is extra evidence, because few random units do. The
	// probability is divided by usualUnitOdds.
	usualUnitOdds = 20
	// Times that repeat every shortCycle frames or fewer usually come from periodic work, not from a grid. The
	// probability is multiplied by shortCycleOdds.
	shortCycleOdds = 10
	shortCycle     = 4

	// displayTolerance is wide enough to match 59.94 Hz with 60 Hz, but does not match a 7 ms timer with 144 Hz.
	displayTolerance = 0.006
	// tickTolerance is narrower, because common timer periods are closer together than refresh rates are.
	tickTolerance = 0.003
)

// displayRates are the refresh rates of real displays, in Hz.
var displayRates = []float64{30, 40, 45, 48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 155, 160, 165, 170, 175, 180, 200, 240, 280, 300, 360}

// IsNear reports whether a differs from b by at most share times b.
func IsNear(a, b, share float64) bool { return math.Abs(a-b) <= share*b }

func isRefresh(ms float64) bool {
	return slices.ContainsFunc(displayRates, func(hz float64) bool { return IsNear(ms, 1000/hz, displayTolerance) })
}

// Grid describes frame times that are all whole multiples of one Unit, such as 16.7 and 33.3 ms with vsync.
// Short and Long are the most common pair of neighbouring multiples.
type Grid struct {
	Unit, Short, Long float64
	// LongShare is the fraction of frames that take Long. RarerShare is the fraction that take Short or Long,
	// whichever is smaller.
	LongShare, RarerShare float64
	// IsDisplay is set if the unit is a display's period, and not a timer's tick.
	IsDisplay bool
}

// IsWindowsTick reports whether the unit is that of Windows's default timer.
func (g Grid) IsWindowsTick() bool { return IsNear(g.Unit, windowsTickMS, tickTolerance) }

// IsUsualTick reports whether the unit is a common timer period: a multiple of 0.5 ms, or 1/2^n seconds.
func (g Grid) IsUsualTick() bool {
	return g.PowerOfTwo() > 0 || IsNear(g.Unit, math.Round(2*g.Unit)/2, tickTolerance)
}

// PowerOfTwo returns n if the unit is 1/2^n seconds, and otherwise 0. A clock that is stored as a float loses
// precision in steps of that size.
func (g Grid) PowerOfTwo() int {
	n := math.Round(math.Log2(1000 / g.Unit))
	if !IsNear(g.Unit, 1000/math.Exp2(n), tickTolerance) {
		return 0
	}
	return int(n)
}

// Series is a list of consecutive frame times. It must not be empty.
type Series struct{ times, sorted []float64 }

// NewSeries returns a Series that uses times without copying it.
func NewSeries(times []float64) Series {
	sorted := slices.Clone(times)
	slices.Sort(sorted)
	return Series{times, sorted}
}

// Mean is the mean frame time.
func (s Series) Mean() float64 { return stat.Mean(s.times, nil) }

// Median is the usual frame time.
func (s Series) Median() float64 { return quantile.Of(s.sorted, 0.5) }

// CountFrom counts the frames that take at least ms.
func (s Series) CountFrom(ms float64) int {
	shorter, _ := slices.BinarySearch(s.sorted, ms)
	return len(s.sorted) - shorter
}

// Grid looks for the largest unit of which the frame times are multiples. refreshMS is the refresh period, or 0
// if it is unknown.
func (s Series) Grid(refreshMS float64) (Grid, bool) {
	// Skip times near 0. If the timer's period is longer than a frame, many frames measure as 0.
	timed := s.sorted[len(s.sorted)-s.CountFrom(finestUnitMS):]
	if len(timed) == 0 {
		return Grid{}, false
	}
	usual := quantile.Of(timed, 0.5)
	for units := 1.0; units <= maxUnits && usual/units >= finestUnitMS; units++ {
		if !s.hasGapAround(usual, usual/units) {
			continue
		}
		g, chance := s.fit(s.refine(usual / units))
		if chance >= 1 {
			continue
		}
		// Decide whether the unit comes from a display or from a timer. Frame times of 0 must come from a timer.
		// So does a 5 ms unit, more often than not, unless frames really run at 200 fps.
		isRoundTick := IsNear(g.Unit, 5, displayTolerance) && g.Short > 1.5*g.Unit
		g.IsDisplay = IsNear(g.Unit, refreshMS, displayTolerance) || g.Short > 0 && !isRoundTick && isRefresh(g.Unit)
		if g.IsDisplay || g.IsUsualTick() {
			chance /= usualUnitOdds
		}
		if cycle := s.Swing().Cycle; cycle > 0 && cycle <= shortCycle {
			chance *= shortCycleOdds
		}
		return g, chance <= maxChance
	}
	return Grid{}, false
}

// hasGapAround is a quick test that runs before the slow fit. On a grid, few times lie between one multiple and
// the next, compared with those further away. Steady frames and plain noise, which are the common cases, fail
// this test.
func (s Series) hasGapAround(level, unit float64) bool {
	fartherThan := func(units float64) int {
		return s.CountFrom(level+units*unit) + len(s.sorted) - s.CountFrom(level-units*unit)
	}
	beyond := fartherThan(1 - gridTolerance)
	return 2*(fartherThan(gridTolerance)-beyond) < beyond
}

// refine improves an estimate of the unit, using the times that are close to its multiples.
func (s Series) refine(unit float64) float64 {
	for range 2 {
		var sum, units float64
		for _, t := range s.times {
			if whole := math.Round(t / unit); whole > 0 && math.Abs(t/unit-whole) <= gridTolerance {
				sum += t
				units += whole
			}
		}
		if units > 0 {
			unit = sum / units
		}
	}
	return unit
}

// level accumulates the times near one multiple of the unit. Their offsets from the multiple are measured in units.
type level struct{ count, offsets, squares float64 }

// fit fits a grid with the given unit. It also returns the probability that two arbitrary frame times would fit
// some unit equally well. The probability is 1 if the times are not on a grid.
func (s Series) fit(unit float64) (g Grid, chance float64) {
	var levels [maxUnits + 2]level
	var onGrid float64
	for _, t := range s.times {
		whole := math.Round(t / unit)
		if offset := t/unit - whole; math.Abs(offset) <= gridTolerance && whole < float64(len(levels)) {
			onGrid++
			l := &levels[int(whole)]
			l.count++
			l.offsets += offset
			l.squares += offset * offset
		}
	}
	lower := 0
	for i := range len(levels) - 1 {
		if min(levels[i].count, levels[i+1].count) > min(levels[lower].count, levels[lower+1].count) {
			lower = i
		}
	}
	short, long := levels[lower], levels[lower+1]
	count := float64(len(s.times))
	g = Grid{Unit: unit, Short: float64(lower) * unit, Long: float64(lower+1) * unit, LongShare: long.count / count, RarerShare: min(short.count, long.count) / count}
	if onGrid < onGridShare*count || unit < finestUnitMS || g.RarerShare == 0 || !s.clustersOn(g) {
		return g, 1
	}
	misfit := math.Abs(long.offsets/long.count - short.offsets/short.count)
	variance := (short.squares + long.squares) / (short.count + long.count)
	standardError := math.Sqrt(variance/short.count + variance/long.count)
	// A higher multiple can match more candidate units, so a good fit by chance is more likely.
	return g, 2 * (misfit + standardError) * float64(lower+1)
}

func (s Series) clustersOn(g Grid) bool {
	commonest := g.Short
	if g.LongShare > g.RarerShare {
		commonest = g.Long
	}
	var others, cosines float64
	for _, t := range s.times {
		if math.Abs(t-commonest) > gridTolerance*g.Unit {
			others++
			cosines += math.Cos(2 * math.Pi * t / g.Unit)
		}
	}
	return cosines >= minClustering*others && s.crossings((g.Short+g.Long)/2) >= minCrossings
}
