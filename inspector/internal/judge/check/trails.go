package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A series is one index in a list of draw calls. When an earlier thing in the list appears or disappears, the later
// things move to other indexes, and so to other series. A trail follows one thing through such moves. It starts as one
// series, and switches to whichever series continues from the thing's last position.

// leastNearnessRatio is how many times closer another series must be than the current one, for a trail to switch to it.
// A thing's own moves are far smaller than the gaps between things.
const leastNearnessRatio = 3

// trailFinder follows things from series to series in one run.
type trailFinder struct {
	run
	step int // This is onwards or back. "The previous row" always means row - step.
	// partners has, for each series, its two neighbours in the block, if they are followed. One neighbour is the same
	// thing's other coordinate, so it can tell apart two things that have the same x.
	partners [][2]int
	byValue  []int // These are the series drawn in the current row, sorted by value.
}

const (
	onwards = 1
	back    = -1
)

// noPartner stands for a series that is not followed.
const noPartner = -1

func newTrailFinder(r run, step int) *trailFinder {
	t := &trailFinder{run: r, step: step}
	places := map[probe.SeriesID]int{}
	for i, s := range r.Series {
		places[s.SeriesID] = i
	}
	for _, s := range r.Series {
		partners := [2]int{noPartner, noPartner}
		for side, index := range []int{s.Index - 1, s.Index + 1} {
			if i, ok := places[probe.SeriesID{Key: s.Key, Index: index}]; ok && (index < 0) == (s.Index < 0) {
				partners[side] = i
			}
		}
		t.partners = append(t.partners, partners)
	}
	return t
}

// distance compares series to in this row with series from in the previous row. It is infinite if either is not drawn.
func (t *trailFinder) distance(from, to, row int) float64 {
	distance := math.Abs(t.Series[to].Values[row] - t.Series[from].Values[row-t.step])
	if math.IsNaN(distance) {
		return math.Inf(1)
	}
	return distance
}

// cost returns how unlikely it is that a thing went from one series to another. It is their distance, plus the distance
// of the partners that match best, if both have partners.
func (t *trailFinder) cost(from, to, row int) float64 {
	least := math.Inf(1)
	for side, partner := range t.partners[from] {
		if partner != noPartner && t.partners[to][side] != noPartner {
			least = min(least, t.distance(partner, t.partners[to][side], row))
		}
	}
	if alone := [2]int{noPartner, noPartner}; t.partners[from] == alone || t.partners[to] == alone {
		least = 0
	}
	return t.distance(from, to, row) + least
}

// next returns the series that now holds the thing which was in series from in the previous row. lastMove is the cost
// of the thing's previous move. If staying in the same series costs about as much, the thing stays.
func (t *trailFinder) next(from, row int, lastMove float64) int {
	limit := t.cost(from, from, row) / leastNearnessRatio
	if limit <= lastMove {
		return from
	}
	// A series whose own last value explains its new one is a different thing, passing close by.
	return t.nearest(from, row, limit, func(to int, cost float64) bool { return cost*leastNearnessRatio < t.cost(to, to, row) })
}

// nearest returns the allowed series with the lowest cost below limit. If there is none, it returns from.
func (t *trailFinder) nearest(from, row int, limit float64, isAllowed func(to int, cost float64) bool) int {
	value := t.Series[from].Values[row-t.step]
	best := from
	middle, _ := slices.BinarySearchFunc(t.byValue, value, func(i int, value float64) int { return cmp.Compare(t.Series[i].Values[row], value) })
	for _, side := range []struct{ first, step int }{{middle, 1}, {middle - 1, -1}} {
		for n := side.first; n >= 0 && n < len(t.byValue) && t.distance(from, t.byValue[n], row) < limit; n += side.step {
			to := t.byValue[n]
			if cost := t.cost(from, to, row); cost < limit && isAllowed(to, cost) {
				best = to
				limit = cost
			}
		}
	}
	return best
}

// nextOfAll calls next for several things. If two things choose the same series, the closer one gets it, and the other
// takes the nearest free series.
func (t *trailFinder) nextOfAll(places []int, row int, lastMoves []float64) []int {
	t.sortRow(row)
	next := make([]int, len(places))
	leastCosts := map[int]float64{}
	isTaken := map[int]bool{}
	for n, from := range places {
		to := t.next(from, row, lastMoves[n])
		if cost := t.cost(from, to, row); !isTaken[to] || cost < leastCosts[to] {
			leastCosts[to] = cost
		}
		isTaken[to] = true
		next[n] = to
	}
	for n, from := range places {
		if t.cost(from, next[n], row) > leastCosts[next[n]] {
			next[n] = t.nearest(from, row, math.Inf(1), func(to int, _ float64) bool { return !isTaken[to] })
		}
	}
	return next
}

// trails returns a trail for each series in starts, followed both forwards and backwards from the change. hops says,
// for each trail, whether it switched series before the end of the watch.
func (r run) trails(starts []int) (trails []probe.Series, hops []bool) {
	for _, i := range starts {
		s := r.Series[i]
		s.Values = slices.Clone(s.Values)
		trails = append(trails, s)
	}
	hops = make([]bool, len(starts))
	change := r.changeRow()
	if len(starts) == 0 || change == len(r.Times) {
		return trails, hops
	}
	// Going backwards first gives each thing's last move before the change, which the forward pass needs.
	movesIntoChange := make([]float64, len(starts))
	for _, step := range []int{back, onwards} {
		t := newTrailFinder(r, step)
		places := slices.Clone(starts)
		lastMoves := slices.Clone(movesIntoChange)
		for row := change + step; row >= 0 && row < len(r.Times); row += step {
			for n, next := range t.nextOfAll(places, row, lastMoves) {
				// With a fixed timestep a thing stands still in some frames, so only real moves are remembered.
				if cost := t.cost(places[n], next, row); cost > 0 && !math.IsInf(cost, 1) {
					lastMoves[n] = cost
				}
				places[n] = next
				trails[n].Values[row] = r.Series[next].Values[row]
				hops[n] = hops[n] || next != starts[n] && r.Times[row] <= r.duration
			}
			if row == change+back {
				copy(movesIntoChange, lastMoves)
			}
		}
	}
	return trails, hops
}

// trailStartsIn returns the series at which each trail starts in another run. That run may have a different draw order
// at the change.
func (ref *reference) trailStartsIn(other run) []int {
	// Build a run of two rows, the reference's scene and then the other's, and follow the things across it.
	var both run
	for i, s := range other.Series {
		s.Values = []float64{ref.valueAtChange(i), other.valueAtChange(i)}
		both.Series = append(both.Series, s)
	}
	noMoves := make([]float64, len(ref.trailStarts))
	return newTrailFinder(both, onwards).nextOfAll(ref.trailStarts, 1, noMoves)
}

func (t *trailFinder) sortRow(row int) {
	t.byValue = t.byValue[:0]
	for i, s := range t.Series {
		if !math.IsNaN(s.Values[row]) {
			t.byValue = append(t.byValue, i)
		}
	}
	slices.SortFunc(t.byValue, func(a, b int) int { return cmp.Compare(t.Series[a].Values[row], t.Series[b].Values[row]) })
}

// addTrails adds a subject for each thing that switches series. ref and control must have the same series, in the order
// of ref.subjects.
func (ref *reference) addTrails(control run) {
	var drawn []int
	for i := range ref.Series {
		if !math.IsNaN(ref.valueAtChange(i)) {
			drawn = append(drawn, i)
		}
	}
	trails, hops := ref.trails(drawn)
	for n, i := range drawn {
		if hops[n] && ref.changesOften(trails[n]) {
			ref.trailStarts = append(ref.trailStarts, i)
			ref.subjects[i].isUncertain = true // The plain series holds different things at different times.
		}
	}
	ref.run = ref.withTrails(ref.run)
	control = ref.withTrails(control)
	for i := len(ref.subjects); i < len(ref.Series); i++ {
		s := newSubject(ref.run, control, i)
		s.isTrail = true
		s.isUncertain = true // The trail may have switched to the wrong thing.
		ref.subjects = append(ref.subjects, s)
	}
}

// withTrails returns r with one more series for each trail. r must have the series that ref.followed lists.
func (ref *reference) withTrails(r run) run {
	trails, _ := r.trails(ref.trailStartsIn(r))
	r.Series = slices.Concat(r.Series, trails)
	return r
}
