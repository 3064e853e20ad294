package diff

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// This file cuts each side into units that are roughly independent of one another, as the jackknife requires. With several runs,
// each run is a unit. A single run is cut into blocks of frames.

const (
	// A single run is cut into up to mostUnits. While blocks of half that length have a correlation with their neighbours of over
	// mostCorrelation, the number of units is halved, down to leastUnits.
	mostUnits       = 32
	leastUnits      = 4
	mostCorrelation = 0.3
	// If even the shortest blocks have a correlation of over driftCorrelation, the frame rate drifts through the run. The run is
	// then cut into only driftingUnits, and the user gets a warning.
	driftCorrelation = 0.85
	driftingUnits    = 2
	// To see whether two runs show the same scenes, each is cut into sceneBlocks. The changes from block to block must have a
	// correlation of sameScenes between the runs. Runs with only random noise pass less than once in a hundred.
	sceneBlocks = 16
	sameScenes  = 0.7
	// leastFrames gives two frames to each of the shortest blocks. A shorter side gets no interval.
	leastFrames = 4 * mostUnits
)

// side is all the runs before the change, or all after it.
type side struct {
	runs  []*Run
	units []block
	all   block
	// partner is the other side, if each side has one run and both runs show the same scenes in the same order. Otherwise it is
	// nil.
	partner *side
}

func newSide(runs []*Run) *side {
	s := &side{runs: runs}
	for _, run := range runs {
		s.units = append(s.units, joinBlocks(run.blocks, 1)...)
	}
	s.all = joinBlocks(s.units, 1)[0]
	if len(runs) == 1 {
		blocks := runs[0].blocks
		s.units = joinBlocks(blocks, independentUnits(len(blocks), func(count int) []float64 { return profile(blocks, count) }))
	}
	return s
}

func (s *side) drifts() bool { return len(s.runs) == 1 && len(s.units) == driftingUnits }

// pair detects two single runs that show the same scenes, such as two passes of one benchmark. It cuts both into the same units,
// so that they are compared block against block. Otherwise the difference between scenes would count as noise.
func pair(before, after *side) {
	if len(before.runs) > 1 || len(after.runs) > 1 {
		return
	}
	a, b := before.runs[0].blocks, after.runs[0].blocks
	most := min(len(a), len(b))
	if most < 2*sceneBlocks || !(stat.Correlation(steps(profile(a, sceneBlocks)), steps(profile(b, sceneBlocks)), nil) >= sameScenes) {
		return
	}
	count := independentUnits(most, func(count int) []float64 {
		differences := profile(b, count)
		for i, v := range profile(a, count) {
			differences[i] -= v
		}
		return differences
	})
	before.units, after.units = joinBlocks(a, count), joinBlocks(b, count)
	before.partner, after.partner = after, before
}

// independentUnits returns how many roughly independent units a run can be cut into. series returns a value for each of count
// parts of the run, where count is at most most.
func independentUnits(most int, series func(count int) []float64) int {
	// If all frames take the same time, the correlation is NaN. The comparisons below treat that as no correlation.
	resemblance := func(count int) float64 {
		values := series(min(count, most))
		return stat.Correlation(values[1:], values[:len(values)-1], nil)
	}
	if most >= mostUnits && resemblance(2*mostUnits) > driftCorrelation {
		return driftingUnits
	}
	count := min(mostUnits, most)
	for count > leastUnits && resemblance(2*count) > mostCorrelation {
		count = max(count/2, leastUnits)
	}
	return count
}

// profile cuts the blocks into count parts, and returns the logarithm of the mean frame time in each.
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
