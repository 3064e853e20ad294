package stats

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// unblendedTally sums up the judder that a game would have if its drawing ignored alpha.
type unblendedTally struct {
	// handedAlpha is set once a loop of ours has blended. A game with its own loop
	// says for itself that it blends, so nothing is assumed of it.
	handedAlpha           bool
	lastIndex             int64
	lastGame, lastDisplay time.Duration
	sum                   float64 // This is in nanoseconds.
	frames                int64
}

func (t *unblendedTally) add(f *loopcore.Frame) {
	t.handedAlpha = t.handedAlpha || f.Flags&(loopcore.Blended|loopcore.OwnLoop) == loopcore.Blended
	if t.lastIndex > 0 && f.Index == t.lastIndex+1 {
		moved := float64(f.Game-t.lastGame) * f.Slow
		t.sum += math.Abs(moved - float64(f.Display-t.lastDisplay))
		t.frames++
	}
	t.lastIndex = f.Index
	t.lastGame = f.Game
	t.lastDisplay = f.Display
}

// OfUnseenDrawing returns the figures for a game that is not a built-in scene. Our
// loop hands such a game alpha, and cannot see whether its drawing uses it. So its
// judder is marked as assumed, and the figure for the other case is given too.
func (f Figures) OfUnseenDrawing() Figures {
	if !f.HasJudder() || !f.unblended.handedAlpha || f.unblended.frames == 0 {
		return f
	}
	f.LoopFigures = new(*f.LoopFigures)
	f.JudderAssumed = true
	f.UnblendedJudderMS = new(f.unblended.sum / 1e6 / float64(f.unblended.frames))
	return f
}

// HasAssumedJudder reports whether the judder holds only if the game draws with alpha.
func (f Figures) HasAssumedJudder() bool { return f.HasJudder() && f.JudderAssumed }
