// Package pacing describes a series of frame times: its patterns, its rate over time, the
// display that it shows, and what held it back. It names no fault. Times are in ms.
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
	// finestUnitMS leaves out a timer in whole ms, which does no harm that can be seen.
	finestUnitMS = 1.9
	// A usual frame has at most mostUnits, which covers the finest unit at 20 fps.
	mostUnits = 26
	// A time is on the grid if it is within gridTolerance units of it. By chance, half of all times are.
	gridTolerance = 0.25
	onGridShare   = 0.93
	// The times that leave the commonest level must gather at other levels. This is the mean cosine
	// of their phase, which is 0 for times that fall anywhere, and less for the tail of a noise.
	leastGathering = 0.7
	// The two levels must take turns this often. Otherwise the rate has only changed.
	leastTurns = 5
	// A grid is believed if two levels would fit one as well by chance in under this share of runs.
	mostChance = 0.03
	// Few units are as near to a usual display or timer as a true one is, so that is evidence too.
	usualUnitOdds = 20
	// Work that is done in every second, third or fourth frame is a commoner cause of two levels than a grid is.
	shortCycleOdds = 10
	shortCycle     = 4

	// displayTolerance holds 59.94 Hz for 60, and leaves out a tick of 7 ms for 144 Hz.
	displayTolerance = 0.006
	// tickTolerance is narrower, as round ticks lie closer together than displays' rates do.
	tickTolerance = 0.003
)

// displayRates are those that displays are sold with, in Hz.
var displayRates = []float64{30, 40, 45, 48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 155, 160, 165, 170, 175, 180, 200, 240, 280, 300, 360}

// IsNear reports whether a is within a share of b.
func IsNear(a, b, share float64) bool { return math.Abs(a-b) <= share*b }

func isRefresh(ms float64) bool {
	return slices.ContainsFunc(displayRates, func(hz float64) bool { return IsNear(ms, 1000/hz, displayTolerance) })
}

// Grid is frame times that are whole multiples of one unit. Short and Long are the commonest two in a row.
type Grid struct {
	Unit, Short, Long float64
	// RarerShare is that of Short or of Long, whichever is less.
	LongShare, RarerShare float64
	// IsDisplay is set if the unit is a display's period, and not a timer's tick.
	IsDisplay bool
}

// IsWindowsTick reports whether the unit is that of Windows's default timer.
func (g Grid) IsWindowsTick() bool { return IsNear(g.Unit, windowsTickMS, tickTolerance) }

// IsUsualTick reports whether the unit is one that timers have: whole or half ms, or a second halved again and again.
func (g Grid) IsUsualTick() bool {
	return g.PowerOfTwo() > 0 || IsNear(g.Unit, math.Round(2*g.Unit)/2, tickTolerance)
}

// PowerOfTwo returns n if the unit is 1/2^n s, and otherwise 0. A float that holds seconds moves in such steps.
func (g Grid) PowerOfTwo() int {
	n := math.Round(math.Log2(1000 / g.Unit))
	if !IsNear(g.Unit, 1000/math.Exp2(n), tickTolerance) {
		return 0
	}
	return int(n)
}

// Series is some frame times in a row. There must be some.
type Series struct{ times, sorted []float64 }

// NewSeries keeps the slice.
func NewSeries(times []float64) Series {
	sorted := slices.Clone(times)
	slices.Sort(sorted)
	return Series{times, sorted}
}

// Mean is the mean frame time.
func (s Series) Mean() float64 { return stat.Mean(s.times, nil) }

// Median is the usual frame time.
func (s Series) Median() float64 { return quantile.Of(s.sorted, 0.5) }

// CountFrom counts the frames that take so long, or longer.
func (s Series) CountFrom(ms float64) int {
	shorter, _ := slices.BinarySearch(s.sorted, ms)
	return len(s.sorted) - shorter
}

// Grid looks for the largest unit of which the times are multiples. It takes the display's period, or 0 if that is not known.
func (s Series) Grid(refreshMS float64) (Grid, bool) {
	// A timer that is coarser than the frames gives many of them no time at all.
	timed := s.sorted[len(s.sorted)-s.CountFrom(finestUnitMS):]
	if len(timed) == 0 {
		return Grid{}, false
	}
	usual := quantile.Of(timed, 0.5)
	for units := 1.0; units <= mostUnits && usual/units >= finestUnitMS; units++ {
		if !s.hasGapAround(usual, usual/units) {
			continue
		}
		g, chance := s.fit(s.refine(usual / units))
		if chance >= 1 {
			continue
		}
		// No frame reaches a display in no time. And a round 5 ms is more often a timer's than a 200 Hz display's.
		isRoundTick := IsNear(g.Unit, 5, displayTolerance) && g.Short > 1.5*g.Unit
		g.IsDisplay = IsNear(g.Unit, refreshMS, displayTolerance) || g.Short > 0 && !isRoundTick && isRefresh(g.Unit)
		if g.IsDisplay || g.IsUsualTick() {
			chance /= usualUnitOdds
		}
		if cycle := s.Swing().Cycle; cycle > 0 && cycle <= shortCycle {
			chance *= shortCycleOdds
		}
		return g, chance <= mostChance
	}
	return Grid{}, false
}

// hasGapAround reports whether far fewer times lie between one level and the next than beyond.
// That rules out steady frames and plain noise, which are most of what is judged, before the costly fit.
func (s Series) hasGapAround(level, unit float64) bool {
	fartherThan := func(units float64) int {
		return s.CountFrom(level+units*unit) + len(s.sorted) - s.CountFrom(level-units*unit)
	}
	beyond := fartherThan(1 - gridTolerance)
	return 2*(fartherThan(gridTolerance)-beyond) < beyond
}

// refine fits a unit to the times that are near its multiples.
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

// level sums up the times near one multiple, by their distance from it in units.
type level struct{ count, offsets, squares float64 }

// fit also returns the chance that any two levels would fit some unit as well. That is 1 if the times are on no grid.
func (s Series) fit(unit float64) (g Grid, chance float64) {
	var levels [mostUnits + 2]level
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
	if onGrid < onGridShare*count || unit < finestUnitMS || g.RarerShare == 0 || !s.gathersOn(g) {
		return g, 1
	}
	misfit := math.Abs(long.offsets/long.count - short.offsets/short.count)
	variance := (short.squares + long.squares) / (short.count + long.count)
	standardError := math.Sqrt(variance/short.count + variance/long.count)
	// The more units a level has, the more grids there are for it to fit.
	return g, 2 * (misfit + standardError) * float64(lower+1)
}

func (s Series) gathersOn(g Grid) bool {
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
	return cosines >= leastGathering*others && s.turns((g.Short+g.Long)/2) >= leastTurns
}
