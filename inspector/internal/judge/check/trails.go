package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A series is one place in a list of draws. When things before it come and go, a thing moves
// from one series to another. A trail goes with it: it starts as one series, and hops to
// whichever goes on from where the thing was.

// leastGain is how many times nearer another series must be, to be the same thing. A thing's own
// moves are far smaller than the gaps between things.
const leastGain = 3

// trailFinder finds where things go in one run.
type trailFinder struct {
	run
	step int // It is onwards or back. The row before another is the one that was reached first.
	// partners has the series before and after each in its block, where those are followed. One of
	// them is the same thing's other coordinate, which tells two things at one x apart.
	partners [][2]int
	byValue  []int // These are the series that the present row draws, in the order of their values.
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

// distance is how far one series is in a row from where another was in the row before. It is infinite if either is not drawn.
func (t *trailFinder) distance(from, to, row int) float64 {
	distance := math.Abs(t.Series[to].Values[row] - t.Series[from].Values[row-t.step])
	if math.IsNaN(distance) {
		return math.Inf(1)
	}
	return distance
}

// cost adds the distance of the partners that fit best. A series that has none is judged alone.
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

// next returns the series that has, in a row, the thing which another had in the row before. It
// is given the cost of the thing's last move, as one like that needs no other series to explain it.
func (t *trailFinder) next(from, row int, lastMove float64) int {
	limit := t.cost(from, from, row) / leastGain
	if limit <= lastMove {
		return from
	}
	// A series that has only made a move of its own is another thing, passing by.
	return t.nearest(from, row, limit, func(to int, cost float64) bool { return cost*leastGain < t.cost(to, to, row) })
}

// nearest returns the allowed series that costs least, and under a limit. With none, the thing stays in its own.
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

// nextOfAll is next for several things. If two would go to one series, the nearer has it, and the other
// takes the nearest that is left.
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

// trails follows the things that some series have at the change, both onwards and back
// from there. It also says which left their series before the watch had ended.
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
	// A thing's move into the change is known once its trail has gone back a row.
	movesIntoChange := make([]float64, len(starts))
	for _, step := range []int{back, onwards} {
		t := newTrailFinder(r, step)
		places := slices.Clone(starts)
		lastMoves := slices.Clone(movesIntoChange)
		for row := change + step; row >= 0 && row < len(r.Times); row += step {
			for n, next := range t.nextOfAll(places, row, lastMoves) {
				// Between two steps of its own, a thing stands still.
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

// trailStartsIn finds the series that have the trails' things at the change, in a run that came to it another way.
func (ref *reference) trailStartsIn(other run) []int {
	// This run goes from the reference's scene to the other's, in one row.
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

// addTrails makes a subject of each thing that changes its series. Both runs have the subjects' series.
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
			ref.subjects[i].isUncertain = true // It is several things in turn.
		}
	}
	ref.run = ref.withTrails(ref.run)
	control = ref.withTrails(control)
	for i := len(ref.subjects); i < len(ref.Series); i++ {
		s := newSubject(ref.run, control, i)
		s.isTrail = true
		s.isUncertain = true // It may have hopped to another thing.
		ref.subjects = append(ref.subjects, s)
	}
}

// withTrails gives a run that follows the reference's series one more for each trail.
func (ref *reference) withTrails(r run) run {
	trails, _ := r.trails(ref.trailStartsIn(r))
	r.Series = slices.Concat(r.Series, trails)
	return r
}
