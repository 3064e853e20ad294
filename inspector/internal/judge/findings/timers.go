package findings

import (
	"math"
	"slices"
	"sort"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// This file finds the stalls that come on a timer.

const (
	// Late frames that are at most burstFrames apart are one event, when a period is looked for.
	burstFrames = 3
	// An event keeps a period if it comes within periodTolerance of it, or within a frame or so.
	periodTolerance = 0.04
	// Three events are evenly spaced by chance too often for that, so they must be within this share.
	threeTolerance = 0.012
	// The period is looked for among the gaps between so many first events.
	firstEvents = 12
)

// byTimer finds a group's period, and parts the stalls that do not keep it from those that do.
func (g group) byTimer() []group {
	rest := group{cause: g.cause}
	rest.stalls = g.findPeriod()
	switch {
	case len(rest.stalls) == 0:
		return []group{g}
	case g.isSampled():
		return append([]group{g}, rest.byTimer()...)
	}
	return []group{g, rest}
}

// findPeriod keeps the stalls that come on a timer, and returns the others. A zone is cause enough to keep
// them all. So is a sampled cause, unless the others have a timer of their own.
func (g *group) findPeriod() (rest []stall) {
	all := g.stalls
	if len(g.shared) < len(g.stalls) {
		all = slices.SortedFunc(slices.Values(slices.Concat(g.stalls, g.shared)), byPosition)
	}
	var times []float64
	eventOf := map[int64]int{}
	for i, s := range all {
		if i == 0 || s.Position-all[i-1].Position > burstFrames {
			times = append(times, s.TimeS)
		}
		eventOf[s.Position] = len(times) - 1
	}
	frameS := quantile.MedianOf(g.stalls, func(s stall) float64 { return float64(s.typical) }) / 1000
	chain, periodS := longestChain(times, frameS)
	// Among events at random, a few are evenly spaced by chance. So the fewer keep the period, the larger their share must be.
	const mostOfThem = 0.8
	share := float64(len(chain)) / float64(len(times))
	isTimed := len(chain) >= 3 && share == 1 || len(chain) >= 4 && share >= mostOfThem || len(chain) >= 6 && share >= 0.5
	if !isTimed {
		return nil
	}
	g.periodS = math.Round(periodS*100) / 100
	if g.culprit == inZone {
		return nil
	}
	var timed []stall
	for _, s := range g.stalls {
		if _, isInChain := slices.BinarySearch(chain, eventOf[s.Position]); isInChain {
			timed = append(timed, s)
		} else {
			rest = append(rest, s)
		}
	}
	if g.isSampled() && (len(timed) == 0 || !g.isAnotherTimer(rest)) {
		// One timer that wavers may keep twice its period best.
		if share < mostOfThem {
			g.periodS = 0
		}
		return nil
	}
	g.stalls = timed
	return rest
}

func (g group) isAnotherTimer(stalls []stall) bool {
	if len(stalls) == 0 {
		return false
	}
	other := group{cause: g.cause, stalls: stalls}
	other.findPeriod()
	return other.periodS > 0 && math.Abs(other.periodS-g.periodS) > periodTolerance*g.periodS
}

// longestChain returns the most events that follow one another at one period.
func longestChain(times []float64, frameS float64) (best []int, periodS float64) {
	tolerance := periodTolerance
	if len(times) == 3 {
		tolerance = threeTolerance
	}
	first := min(len(times), firstEvents)
	for from := range first {
		for to := from + 1; to < first && len(best) < len(times); to++ {
			gap := times[to] - times[from]
			// With more slack than this, dense events would keep any period.
			const mostSlack = 0.15
			slack := min(max(tolerance*gap, 1.5*frameS), mostSlack*gap)
			if chain, periods := chainFrom(times, from, gap, slack); len(chain) > len(best) {
				best = chain
				periodS = (times[chain[len(chain)-1]] - times[from]) / periods
			}
		}
	}
	return best, periodS
}

// chainFrom lets an event be missing now and then, as when a stall was too short to count.
func chainFrom(times []float64, from int, gap, slack float64) (chain []int, periods float64) {
	// So many events must come for each one that is missing.
	const comingForEachMissing = 3
	chain = []int{from}
	for ahead := 1.0; ahead <= 2; {
		last := times[chain[len(chain)-1]]
		next := sort.SearchFloat64s(times, last+ahead*gap-slack)
		if next == len(times) || times[next] > last+ahead*gap+slack {
			missing := periods + 1 - float64(len(chain))
			if float64(len(chain)) < comingForEachMissing*(missing+1) {
				break
			}
			ahead++
			continue
		}
		chain = append(chain, next)
		periods += ahead
		gap = (times[next] - times[from]) / periods
		ahead = 1
	}
	return chain, periods
}
