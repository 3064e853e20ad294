package motion

import "math"

// A series is one place in a list of draws, so another thing takes it over when
// the list changes. Such a series can still be judged by a piece of it.

const (
	// pieceLength, in seconds, holds 24 frames of the reference, which is enough for a fit.
	pieceLength = 0.4
	// A short piece fits many a wrong warp. So a piece keeps its speed only if it is
	// within about a step, and is tied to frames only if it is the very same path.
	steadyPieceCost = 0.08
	tiedPieceCost   = 0.01
)

// piece returns the frames of pieceLength from a time on.
func (r Reference) piece(from float64) (piece Series) {
	first := max(int(math.Ceil((from-r.start)/r.interval)), 0)
	end := min(first+int(pieceLength/r.interval), len(r.values))
	for i := first; i < end; i++ {
		piece.Times = append(piece.Times, r.start+float64(i)*r.interval)
		piece.Values = append(piece.Values, r.values[i])
	}
	return piece
}

// FitPiece looks for a piece of the reference in a run on a display of some rate.
// The run begins at the change. Only two answers are possible: that the speed is
// kept, or that it is tiedSpeed.
func FitPiece(reference Reference, run Series, rate, tiedSpeed float64) (Warp, bool) {
	if len(run.Times) == 0 {
		return Warp{}, false
	}
	// The roles are swapped: the piece is looked up in the run, so speeds are inverted.
	inRun := NewReference(run, rate, math.Inf(1))
	for from := 0.0; from < run.span(); from += pieceLength / 2 {
		piece := reference.piece(from)
		f := newFitter(inRun, piece)
		if tied := f.warp(1/tiedSpeed, 0); tied.Cost < tiedPieceCost && isOnlyAnswer(inRun, piece, tied.Speed) {
			return Warp{Speed: tiedSpeed, Cost: tied.Cost}, true
		}
		if steady := f.atSpeed(1, offsetStep/4); steady.Cost < steadyPieceCost && isOnlyAnswer(inRun, piece, 1) {
			return Warp{Speed: 1, Cost: steady.Cost}, true
		}
	}
	return Warp{}, false
}

func isOnlyAnswer(reference Reference, s Series, speed float64) bool {
	w, ok := FitSpeed(reference, s, speed)
	return ok && w.Speed == speed
}
