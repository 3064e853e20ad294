package motion

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// nearShare is how far two rough paces may differ and count as one.
	nearShare = 0.12
	// steadySpan is the number of seconds over which SteadyPace measures each speed. A 30 Hz game makes enough updates
	// in it that one more or less stays within nearShare.
	steadySpan = 0.3
	// leastSteadyShare is the fraction of the spans that must have the same speed. The thing may turn round in the
	// others.
	leastSteadyShare = 0.6
)

// moves returns the difference between each value and the previous one.
func (s Series) moves() (moves []float64) {
	for i := 1; i < len(s.Values); i++ {
		moves = append(moves, s.Values[i]-s.Values[i-1])
	}
	return moves
}

// Changes counts how often the value changes. Frames in which it is not drawn are skipped.
func (s Series) Changes() (count int) {
	last := math.NaN()
	for _, value := range s.Values {
		if isMove(value - last) {
			count++
		}
		if !math.IsNaN(value) {
			last = value
		}
	}
	return count
}

// Turns counts how often the series changes its direction.
func (s Series) Turns() (count int) {
	var last float64
	for _, move := range s.moves() {
		if move*last < 0 {
			count++
		}
		if isMove(move) {
			last = move
		}
	}
	return count
}

// isJump reports whether a move is too large to be normal motion. It is also true for NaN, which means that the thing
// appeared or disappeared.
func isJump(move, usualMove float64) bool { return !(math.Abs(move) <= wrapRatio*usualMove) }

// WouldJumpTo reports whether a next value would be a jump, compared with the series' last few moves.
func (s Series) WouldJumpTo(value float64) bool {
	sizes := sizesOf(s.moves())
	if len(sizes) == 0 {
		return false
	}
	return isJump(value-s.Values[len(s.Values)-1], slices.Max(sizes[max(len(sizes)-nearbyMoves, 0):]))
}

// UntilJump returns the frames before the first jump. After a jump, the series may belong to a different thing.
func (s Series) UntilJump() Series {
	moves := s.moves()
	sizes := sizesOf(moves)
	if len(sizes) == 0 {
		return s
	}
	usual := quantile.Median(sizes)
	if i := slices.IndexFunc(moves, func(move float64) bool { return isJump(move, usual) }); i >= 0 {
		return Series{s.Times[:i+1], s.Values[:i+1]}
	}
	return s
}

// Shifted returns the series with the given seconds added to every time.
func (s Series) Shifted(seconds float64) Series {
	times := make([]float64, len(s.Times))
	for i, t := range s.Times {
		times[i] = t + seconds
	}
	return Series{times, s.Values}
}

// IsNear reports whether two rough paces count as one.
func IsNear(pace, other float64) bool { return math.Abs(pace-other) <= nearShare*other }

// SteadyPace returns a series' absolute speed, if that is roughly constant from its start. Otherwise it returns 0.
func (s Series) SteadyPace() float64 {
	var paces []float64
	to := 0
	for from, t := range s.Times {
		for to < len(s.Times) && s.Times[to]-t < steadySpan {
			to++
		}
		if to == len(s.Times) {
			break
		}
		paces = append(paces, math.Abs(s.Values[to]-s.Values[from])/(s.Times[to]-t))
	}
	if len(paces) == 0 {
		return 0
	}
	pace := quantile.Median(slices.Clone(paces))
	steady := slices.DeleteFunc(slices.Clone(paces), func(each float64) bool { return !IsNear(each, pace) })
	if !IsNear(paces[0], pace) || float64(len(steady)) < leastSteadyShare*float64(len(paces)) {
		return 0
	}
	return pace
}
