package motion

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// restLength, in seconds, is longer than a step of even a 4 Hz game. A thing
	// that stands still for so long has stopped, and is not waiting for its step.
	restLength = 0.3
	// leastPathMoves keeps out a thing that has only just set off, as every pattern fits a few frames.
	leastPathMoves = 12
	// wrapRatio is how many usual moves make one a wrap. A game that catches up seldom makes over four steps at once.
	wrapRatio = 4.5
	// movesPerTurn keeps out a number that flips to and fro, as a place in a sprite sheet does.
	movesPerTurn = 5
	// nearbyMoves, on each side, give the usual move of a thing that changes its speed.
	nearbyMoves = 4
)

// path is one drawn number's last stretch of motion.
type path struct {
	name string
	// moves has the size of the move into each frame, as a share of the mean. It
	// is NaN before the stretch, and at a wrap or a turn.
	moves []float64
	// relative has each move as a share of those near it, which a change of speed leaves alone.
	relative []float64
	start    int // The stretch begins with this move.
	// hasStopped is set if it has stood still at the end for longer than its steps explain.
	hasStopped bool
}

// newPath takes one interval fewer than values. It returns false unless the number moves on at the end.
func newPath(values, intervals []float64) (path, bool) {
	moves := make([]float64, len(intervals))
	for i := range moves {
		moves[i] = values[i+1] - values[i]
		if math.IsInf(moves[i], 0) {
			moves[i] = math.NaN()
		}
	}
	start := stretchStart(moves, intervals)
	for i := range start {
		moves[i] = math.NaN()
	}
	stretch := moves[start:]
	made := len(sizesOf(stretch))
	if made < movesNeeded(intervals) || len(stretch) < min(leastPathMoves, len(moves)) {
		return path{}, false
	}
	breaks := blankWraps(stretch, intervals[start:]) + blankTurns(stretch)
	if breaks*movesPerTurn > made || len(sizesOf(stretch)) == 0 {
		return path{}, false
	}

	p := path{moves: moves, relative: make([]float64, len(moves)), start: start, hasStopped: endsStill(stretch)}
	meanMove := meanSize(stretch)
	for i := range moves {
		moves[i] = math.Abs(moves[i]) / meanMove
	}
	for i, move := range moves {
		p.relative[i] = move
		if isMove(move) {
			p.relative[i] /= quantile.Median(sizesOf(moves[max(i-nearbyMoves, 0):min(i+nearbyMoves+1, len(moves))]))
		}
	}
	return p, true
}

// movesNeeded asks less of a game so fast that all these frames hold only a few of its steps.
func movesNeeded(intervals []float64) int {
	if mean(intervals)*float64(len(intervals)) < restLength {
		return leastMoves / 2
	}
	return leastMoves
}

// endsStill compares the last wait with twice the longest before it, and a frame more, which a late step can take.
func endsStill(moves []float64) bool {
	var wait, longestWait int
	for _, move := range moves {
		if move == 0 {
			wait++
			continue
		}
		longestWait = max(longestWait, wait)
		wait = 0
	}
	return wait > 2*longestWait+1
}

// isMove is false for NaN too.
func isMove(move float64) bool { return math.Abs(move) > 0 }

// sizesOf leaves out the frames with no move.
func sizesOf(moves []float64) (sizes []float64) {
	for _, move := range moves {
		if isMove(move) {
			sizes = append(sizes, math.Abs(move))
		}
	}
	return sizes
}

// meanSize counts the frames that stand still, but not those that are unknown.
func meanSize(moves []float64) float64 {
	var sum, count float64
	for _, move := range moves {
		if !math.IsNaN(move) {
			sum += math.Abs(move)
			count++
		}
	}
	return sum / count
}

// stretchStart returns the first move after the last rest, or after the number was first drawn.
func stretchStart(moves, intervals []float64) int {
	start := len(moves)
	stillFrames, stillTime := 0, 0.0
	for i := len(moves) - 1; i >= 0; i-- {
		if isMove(moves[i]) {
			start = i
			stillFrames, stillTime = 0, 0
			continue
		}
		stillFrames++
		stillTime += intervals[i]
		if stillTime > restLength && stillFrames > LeastSide {
			return start
		}
	}
	if slices.ContainsFunc(moves[:start], math.IsNaN) {
		return start
	}
	return 0
}

// blankWraps makes the moves unknown that are too far to be motion, and counts them.
func blankWraps(moves, intervals []float64) (count int) {
	usualMove := quantile.Median(sizesOf(moves))
	usualInterval := quantile.Median(slices.Clone(intervals))
	for i, move := range moves {
		// A long frame earns a long move, which some games make in the frame after it.
		longest := max(intervals[i], intervals[max(i-1, 0)])
		allowance := 1.0
		if usualInterval > 0 {
			allowance = max(longest/usualInterval, 1)
		}
		if math.Abs(move) > wrapRatio*usualMove*allowance {
			moves[i] = math.NaN()
			count++
		}
	}
	return count
}

// blankTurns makes the moves on both sides of a turn unknown, as either may be cut short. It counts the turns.
func blankTurns(moves []float64) (count int) {
	last := -1
	wasForward := false
	for i, move := range moves {
		if !isMove(move) {
			continue
		}
		if last >= 0 && (move > 0) != wasForward {
			moves[last] = math.NaN()
			moves[i] = math.NaN()
			// A bounce in the middle of a frame ends where it began.
			if i-last == 2 {
				moves[i-1] = math.NaN()
			}
			count++
		}
		last = i
		wasForward = move > 0
	}
	return count
}
