package findings

import (
	"math"
	"slices"
	"sort"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

// This file finds the stalls that come on a timer.

const (
	// When looking for a period, late frames that are at most burstFrames apart count as one event.
	burstFrames = 3
	// An event fits a period if it is off by at most periodTolerance of the period, or by about one frame.
	periodTolerance = 0.04
	// Three events are often evenly spaced by chance, so they must fit within the tighter threeTolerance.
	threeTolerance = 0.012
	// The candidate periods are the gaps between the first firstEvents events.
	firstEvents = 12
)

// byTimer finds a group's period. It splits the group into the stalls that fit the period and those that do not.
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

// findPeriod looks for three or more stalls that fit one period, within 4%. It leaves those in the group, and returns
// the rest. A group that is blamed on a zone is never split, because the zone explains all of its stalls. A group with
// stack samples is split only if the rest have a period of their own.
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
	// A few random events are evenly spaced by chance. So a short chain must include a larger fraction of the events.
	const largeShare = 0.8
	share := float64(len(chain)) / float64(len(times))
	isTimed := len(chain) >= 3 && share == 1 || len(chain) >= 4 && share >= largeShare || len(chain) >= 6 && share >= 0.5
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
		// If a timer is irregular, the best fit may be twice its real period. Report no period unless most events fit.
		if share < largeShare {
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

// longestChain returns the indexes of the longest series of evenly spaced events, and their period.
func longestChain(times []float64, frameS float64) (best []int, periodS float64) {
	tolerance := periodTolerance
	if len(times) == 3 {
		tolerance = threeTolerance
	}
	first := min(len(times), firstEvents)
	for from := range first {
		for to := from + 1; to < first && len(best) < len(times); to++ {
			gap := times[to] - times[from]
			// With more slack than this, frequent events would fit any period.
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

// chainFrom follows events that are gap apart, starting at index from. An event may be missing now and then, because
// its stall may have been too short to count.
func chainFrom(times []float64, from int, gap, slack float64) (chain []int, periods float64) {
	// The chain needs this many events for each missing event.
	const eventsPerMissing = 3
	chain = []int{from}
	for ahead := 1.0; ahead <= 2; {
		last := times[chain[len(chain)-1]]
		next := sort.SearchFloat64s(times, last+ahead*gap-slack)
		if next == len(times) || times[next] > last+ahead*gap+slack {
			missing := periods + 1 - float64(len(chain))
			if float64(len(chain)) < eventsPerMissing*(missing+1) {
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
