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
	// partners has the series before and after each in its block, where those are followed. One of
	// them is the same thing's other coordinate, which tells two things at one x apart.
	partners [][2]int
	byValue  []int // These are the series that the present row draws, in the order of their values.
}

// noPartner stands for a series that is not followed.
const noPartner = -1

func newTrailFinder(r run) *trailFinder {
	t := &trailFinder{run: r}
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
	distance := math.Abs(t.Series[to].Values[row] - t.Series[from].Values[row-1])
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
	if t.partners[from] == [2]int{noPartner, noPartner} {
		least = 0
	}
	return t.distance(from, to, row) + least
}

// next returns the series that has, in a row, the thing which another had in the row before. It
// is given the cost of the thing's last move, as one like that needs no other series to explain it.
func (t *trailFinder) next(from, row int, lastMove float64) int {
	value := t.Series[from].Values[row-1]
	best, least := from, t.cost(from, from, row)/leastGain
	if math.IsNaN(value) || least <= lastMove {
		return from
	}
	middle, _ := slices.BinarySearchFunc(t.byValue, value, func(i int, value float64) int { return cmp.Compare(t.Series[i].Values[row], value) })
	for _, side := range []struct{ first, step int }{{middle, 1}, {middle - 1, -1}} {
		for n := side.first; n >= 0 && n < len(t.byValue) && t.distance(from, t.byValue[n], row) < least; n += side.step {
			// A series that has only made a move of its own is another thing, passing by.
			to := t.byValue[n]
			if cost := t.cost(from, to, row); cost < least && cost*leastGain < t.cost(to, to, row) {
				best, least = to, cost
			}
		}
	}
	return best
}

// trails follows the things that some series have at the change. It also says which ever left their series.
func (r run) trails(starts []int) (trails []probe.Series, hops []bool) {
	t := newTrailFinder(r)
	places := slices.Clone(starts)
	hops = make([]bool, len(starts))
	lastMoves := make([]float64, len(starts))
	for n, i := range starts {
		if row := r.changeRow(); row > 0 && row < len(r.Times) && !math.IsInf(t.cost(i, i, row), 1) {
			lastMoves[n] = t.cost(i, i, row)
		}
		s := r.Series[i]
		s.Values = slices.Clone(s.Values)
		trails = append(trails, s)
	}
	for row := r.changeRow() + 1; row < len(r.Times) && len(starts) > 0; row++ {
		t.sortRow(row)
		for n := range places {
			next := t.next(places[n], row, lastMoves[n])
			// Between two steps of its own, a thing stands still.
			if cost := t.cost(places[n], next, row); cost > 0 && !math.IsInf(cost, 1) {
				lastMoves[n] = cost
			}
			places[n] = next
			trails[n].Values[row] = r.Series[places[n]].Values[row]
			hops[n] = hops[n] || places[n] != starts[n] && r.Times[row] <= r.duration
		}
	}
	return trails, hops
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
	trails, _ := r.trails(ref.trailStarts)
	r.Series = slices.Concat(r.Series, trails)
	return r
}
