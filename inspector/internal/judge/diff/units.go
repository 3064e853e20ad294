package diff

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// This file cuts each side into units that are about independent of one another.

const (
	// A run is cut into up to mostUnits. Their number is halved, down to fewestUnits,
	// for as long as blocks of half their length still resemble their neighbours.
	mostUnits   = 32
	fewestUnits = 4
	alike       = 0.3
	// A run whose finest blocks are this alike drifts over much of its length. Only its halves can be compared.
	drifting      = 0.85
	driftingUnits = 2
	// Two runs show the same scenes if, cut into sceneBlocks, they rise and fall together by sameScenes.
	// Runs that only wander do that less than once in a hundred.
	sceneBlocks = 16
	sameScenes  = 0.7
	// leastFrames is two for each block of the finest cut. A shorter run gets no interval.
	leastFrames = 4 * mostUnits
)

// side is all the runs before the change, or all after it.
type side struct {
	runs  []*Run
	units []block
	all   block
	// partner is the other side, if the two have one run each, and those show the same scenes in turn.
	partner *side
}

func newSide(runs []*Run) *side {
	s := &side{runs: runs}
	for _, run := range runs {
		s.units = append(s.units, regrouped(run.blocks, 1)...)
	}
	s.all = regrouped(s.units, 1)[0]
	if len(runs) == 1 {
		blocks := runs[0].blocks
		s.units = regrouped(blocks, unitsFor(len(blocks), func(count int) []float64 { return profile(blocks, count) }))
	}
	return s
}

func (s *side) drifts() bool { return len(s.runs) == 1 && len(s.units) == driftingUnits }

// pair cuts two single runs alike, if they show the same scenes, as two passes of one benchmark do.
func pair(before, after *side) {
	if len(before.runs) > 1 || len(after.runs) > 1 {
		return
	}
	a, b := before.runs[0].blocks, after.runs[0].blocks
	most := min(len(a), len(b))
	if most < 2*sceneBlocks || !(stat.Correlation(steps(profile(a, sceneBlocks)), steps(profile(b, sceneBlocks)), nil) >= sameScenes) {
		return
	}
	count := unitsFor(most, func(count int) []float64 {
		differences := profile(b, count)
		for i, v := range profile(a, count) {
			differences[i] -= v
		}
		return differences
	})
	before.units, after.units = regrouped(a, count), regrouped(b, count)
	before.partner, after.partner = after, before
}

// unitsFor takes a series that can be cut into any number of blocks, up to most.
func unitsFor(most int, series func(count int) []float64) int {
	// For frames that are all the same this is NaN, which is no resemblance.
	resemblance := func(count int) float64 {
		values := series(min(count, most))
		return stat.Correlation(values[1:], values[:len(values)-1], nil)
	}
	if most >= mostUnits && resemblance(2*mostUnits) > drifting {
		return driftingUnits
	}
	count := min(mostUnits, most)
	for count > fewestUnits && resemblance(2*count) > alike {
		count = max(count/2, fewestUnits)
	}
	return count
}

// profile is the logarithm of the mean frame time, in each of so many parts.
func profile(blocks []block, count int) []float64 {
	ms, frames := make([]float64, count), make([]float64, count)
	for i, b := range blocks {
		ms[i*count/len(blocks)] += b.ms
		frames[i*count/len(blocks)] += b.frames
	}
	for i := range ms {
		ms[i] = math.Log(ms[i] / frames[i])
	}
	return ms
}

func steps(values []float64) (differences []float64) {
	for i := 1; i < len(values); i++ {
		differences = append(differences, values[i]-values[i-1])
	}
	return differences
}
