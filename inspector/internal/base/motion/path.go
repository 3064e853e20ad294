package motion

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
)

const (
	// A thing that stands still for restLength seconds has stopped, and is not just waiting for its next update. Even a
	// 4 Hz game updates more often.
	restLength = 0.3
	// leastPathMoves excludes a thing that has only just started to move, because a few frames match any pattern.
	leastPathMoves = 12
	// A move over wrapRatio times the usual move counts as a teleport, such as a wrap at the screen's edge. A game that
	// is catching up seldom makes more than four updates in one frame.
	wrapRatio = 4.5
	// movesPerTurn is the fewest moves for each turn or wrap in real motion. It excludes a number that flips back and
	// forth, such as an offset into a sprite sheet.
	movesPerTurn = 5
	// nearbyMoves is how many moves on each side are used to find the usual move, for a thing whose speed changes.
	nearbyMoves = 4
)

// path is one drawn number's last stretch of motion.
type path struct {
	name string
	// moves has the size of each frame's move, divided by the mean size. It is NaN before start, and at a wrap or a
	// turn.
	moves []float64
	// relative has each move divided by the median of its neighbours, so a gradual change of speed does not affect it.
	relative []float64
	start    int // The stretch begins with this move.
	// hasStopped is set if the number has been still at the end for longer than its timestep explains.
	hasStopped bool
}

// newPath returns the latest motion in values. intervals has the time between each pair of values. It returns false if
// that motion is too short or too erratic to show a pattern.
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

// movesNeeded returns the fewest moves that a path must have. It is lower at a very high frame rate, where all the
// frames together cover only a few updates.
func movesNeeded(intervals []float64) int {
	if mean(intervals)*float64(len(intervals)) < restLength {
		return leastMoves / 2
	}
	return leastMoves
}

// endsStill reports whether the final pause is over twice the longest earlier pause, plus one frame for a late update.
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

// sizesOf returns the absolute size of each move, skipping zeros and NaNs.
func sizesOf(moves []float64) (sizes []float64) {
	for _, move := range moves {
		if isMove(move) {
			sizes = append(sizes, math.Abs(move))
		}
	}
	return sizes
}

// meanSize returns the mean absolute move. It includes zeros, and skips NaNs.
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

// blankWraps sets each move that is too large for normal motion to NaN, and returns how many there were.
func blankWraps(moves, intervals []float64) (count int) {
	usualMove := quantile.Median(sizesOf(moves))
	usualInterval := quantile.Median(slices.Clone(intervals))
	for i, move := range moves {
		// A long frame explains a long move. Some games make that move one frame later.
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

// blankTurns sets the moves on both sides of each turn to NaN, because the turn may have shortened either. It returns
// the number of turns.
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
			// A bounce in the middle of a frame can end where it began. That zero is not a pause.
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
