package motion

import "math"

// A series is one index in a list of draw calls, so it switches to a different thing when the list changes. Its whole
// path then fits no speed, but a short piece of it still can.

const (
	// pieceLength, in seconds, holds 24 frames of the reference, which is enough for a fit.
	pieceLength = 0.4
	// A short piece can fit many wrong speeds, so the limits on its cost are strict. For the correct speed, it must
	// match to within about one update. For a speed tied to frames, it must match almost exactly.
	steadyPieceCost = 0.08
	tiedPieceCost   = 0.01
)

// piece returns pieceLength seconds of the reference, starting at from.
func (r Reference) piece(from float64) (piece Series) {
	first := max(int(math.Ceil((from-r.start)/r.interval)), 0)
	end := min(first+int(pieceLength/r.interval), len(r.values))
	for i := first; i < end; i++ {
		piece.Times = append(piece.Times, r.start+float64(i)*r.interval)
		piece.Values = append(piece.Values, r.values[i])
	}
	return piece
}

// FitPiece looks for any piece of the reference in a run at the given refresh rate. The run must begin at the change of
// display. Only two speeds are tested: 1, and tiedSpeed, the speed of a thing that is tied to frames.
func FitPiece(reference Reference, run Series, rate, tiedSpeed float64) (Warp, bool) {
	if len(run.Times) == 0 {
		return Warp{}, false
	}
	// The piece of the reference is fitted to the run, and not the other way round. So speeds are inverted here.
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
