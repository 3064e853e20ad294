package findings

import (
	"math"
	"slices"
)

// These functions know the shapes that a segment's frame times can have. Times are in ms.

const (
	// finestTickMS leaves out a timer in whole ms, which does no harm that can be seen.
	finestTickMS  = 1.9
	windowsTickMS = 15.625
	// A time is on the grid if it is within gridTolerance ticks of it. By chance, half of all times are.
	gridTolerance = 0.25
	onGridShare   = 0.93
	// The rarer of the two levels needs this share of the frames. Fewer are stalls, unless the timer is beyond doubt.
	rarerShare  = 0.03
	rarerFrames = 3
	// The levels must take turns this often. Otherwise the rate has only changed.
	leastTurns = 5
	// Times that stray less than exactMS from the grid were read from it, and not only woken by it.
	exactMS = 0.02
	// Any two values that take turns are on some grid, so a cycle up to this long is taken for a cycle.
	longestPlainCycle = 4

	// displayTolerance holds 59.94 Hz for 60, and leaves out a tick of 7 ms for 144 Hz.
	displayTolerance = 0.006

	// A longer cycle is felt as separate stalls.
	longestCycle = 8
	// In a cycle, frames differ from those a cycle earlier by under this share of how much nearer frames do.
	cycleLikeness = 0.55
	// A swing can be seen from both of these.
	leastSwingMS    = 2
	leastSwingShare = 0.2
	// A cycle with a slower mean, or longer frames, is a run of stalls, unless it is as mild as mildCycle.
	slowestCycleMS = 36
	longestInCycle = 70
	mildCycle      = 1.7
)

// displayRates are those that displays are sold with, in Hz.
var displayRates = []float64{30, 48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 165, 170, 175, 180, 200, 240, 280, 360}

func isNear(a, b, share float64) bool { return math.Abs(a-b) <= share*b }

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(share*float64(len(sorted)-1))]
}

// grid is frame times that are whole multiples of one unit.
type grid struct {
	cadence
	stray float64 // This is how far they are from it, on average.
	// isPrecise is set if the two levels are one unit apart, as nearly as their noise can tell.
	isPrecise bool
}

func isDisplay(g grid) bool {
	// No frame reaches a display in no time. And a round 5 ms is more often a timer's than a 200 Hz display's.
	isRoundTick := isNear(g.unit, 5, displayTolerance) && g.short > 1.5*g.unit
	return g.short > 0 && !isRoundTick && slices.ContainsFunc(displayRates, func(hz float64) bool { return isNear(g.unit, 1000/hz, displayTolerance) })
}

// mayBeChance is true for a short cycle whose two levels are only near a grid.
func (g grid) mayBeChance() bool { return g.cycle > 0 && g.cycle <= longestPlainCycle && !g.isPrecise }

func (g grid) isSurelyATimer() bool {
	// Timers tick in whole or half ms, or in Windows's tick or a half of that.
	const roundShare = 0.003
	isWindows := isNear(g.unit, windowsTickMS, roundShare) || isNear(g.unit, windowsTickMS/2, roundShare)
	isRound := isNear(g.unit, math.Round(2*g.unit)/2, roundShare)
	return isWindows || g.short == 0 || g.cycle == 0 || g.cycle > longestPlainCycle || isRound && (g.cycle > 2 || g.stray < exactMS)
}

// findGrid looks for the largest unit of which the two commonest times are neighbouring multiples.
func findGrid(times, sorted []float64) (grid, bool) {
	// A timer that is coarser than the frames gives many of them no time at all.
	firstTimed, _ := slices.BinarySearch(sorted, finestTickMS)
	if firstTimed == len(sorted) {
		return grid{}, false
	}
	timed := sorted[firstTimed:]
	// Steady frames are most of what is judged, and need no search.
	if quantile(sorted, 0.995)-quantile(sorted, 0.005) < finestTickMS*(1-2*gridTolerance) {
		return grid{}, false
	}
	// The finest grid that is looked for has so many units in a usual frame.
	const mostUnits = 24
	usual := quantile(timed, 0.5)
	for units := 1.0; units <= mostUnits && usual/units >= finestTickMS; units++ {
		if g, ok := fitGrid(times, refine(times, usual/units)); ok {
			return g, true
		}
	}
	return grid{}, false
}

// refine fits a unit to the times that are near its multiples.
func refine(times []float64, unit float64) float64 {
	for range 2 {
		var sum, units float64
		for _, t := range times {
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

// level sums up the times near one multiple.
type level struct {
	count          int
	sum, distances float64
}

func (l level) mean() float64 { return l.sum / float64(l.count) }

func fitGrid(times []float64, unit float64) (grid, bool) {
	var levels [32]level
	var onGrid int
	for _, t := range times {
		whole := math.Round(t / unit)
		if distance := math.Abs(t - whole*unit); distance <= gridTolerance*unit && int(whole) < len(levels) {
			onGrid++
			l := &levels[int(whole)]
			l.count++
			l.sum += t
			l.distances += distance
		}
	}
	lower := 0
	for i := range len(levels) - 1 {
		if min(levels[i].count, levels[i+1].count) > min(levels[lower].count, levels[lower+1].count) {
			lower = i
		}
	}
	short, long := levels[lower], levels[lower+1]
	count := float64(len(times))
	rarer := min(short.count, long.count)
	// The two must also be most of the frames, or any wide noise would lie on a fine grid.
	const pairShare = 0.7
	if float64(onGrid) < onGridShare*count || rarer < rarerFrames || float64(short.count+long.count) < pairShare*count || unit < finestTickMS {
		return grid{}, false
	}
	g := grid{stray: (short.distances + long.distances) / float64(short.count+long.count)}
	g.cadence = cadence{unit: unit, short: float64(lower) * unit, long: float64(lower+1) * unit, longShare: float64(long.count) / count, mean: mean(times)}
	isBeyondDoubt := isNear(unit, windowsTickMS, displayTolerance/2)
	isCommon := float64(rarer) >= rarerShare*count || isBeyondDoubt
	// The tail of a noise reaches the next multiple too, but it does not gather there.
	const gathered, unsure = 0.08, 1.5
	isCentred := math.Abs(long.mean()-short.mean()-unit) <= gathered*unit+unsure*g.stray/math.Sqrt(float64(rarer))
	const precise, threeErrors = 0.004, 5
	g.isPrecise = math.Abs(long.mean()-short.mean()-unit) <= precise*unit+threeErrors*g.stray/math.Sqrt(float64(rarer))
	const tight = 0.11
	isTight := g.stray <= tight*unit && straysBetween(times, g) <= rarer/3
	return g, isCommon && isCentred && isTight && turns(times, (g.short+g.long)/2) >= leastTurns
}

// straysBetween counts the times that lie between a grid's two levels, and near neither.
func straysBetween(times []float64, g grid) (count int) {
	for _, t := range times {
		if t > g.short+gridTolerance*g.unit && t < g.long-gridTolerance*g.unit {
			count++
		}
	}
	return count
}

func turns(times []float64, border float64) (count int) {
	for i := 1; i < len(times); i++ {
		if times[i] > border != (times[i-1] > border) {
			count++
		}
	}
	return count
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// findCycle looks for the shortest lag at which the times are far more alike than at a shorter one.
func findCycle(times, sorted []float64) (cadence, bool) {
	// These shares leave stalls out, and keep the one long frame of the longest cycle in.
	c := cadence{kind: inCycle, short: quantile(sorted, 0.06), long: quantile(sorted, 0.94)}
	if c.long-c.short < leastSwingMS {
		return cadence{}, false
	}
	clipped := make([]float64, len(times))
	for i, t := range times {
		clipped[i] = min(max(t, c.short), c.long)
	}
	c.mean = mean(clipped)
	isQuick := c.mean <= slowestCycleMS && c.long <= longestInCycle
	if c.long-c.short < leastSwingShare*c.mean || !isQuick && c.long > mildCycle*c.mean {
		return cadence{}, false
	}
	var mostUnlike float64
	for lag := 1; lag <= longestCycle; lag++ {
		var unlike float64
		for i := lag; i < len(clipped); i++ {
			unlike += math.Abs(clipped[i]-clipped[i-lag]) / float64(len(clipped)-lag)
		}
		// One frame in the cycle stands out, at the least, and makes two large steps.
		swings := mostUnlike >= (c.long-c.short)/float64(lag)
		if swings && unlike < cycleLikeness*mostUnlike {
			c.cycle = lag
			return c, true
		}
		mostUnlike = max(mostUnlike, unlike)
	}
	return cadence{}, false
}
