package stats

import (
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// unblendedTally sums up the judder that a game would have if its drawing ignored alpha.
type unblendedTally struct {
	// passedAlpha is set once our loop has passed alpha to the game for interpolation. It stays false for a game with
	// its own loop, because such a game reports for itself whether it interpolates.
	passedAlpha           bool
	lastIndex             int64
	lastGame, lastDisplay time.Duration
	sum                   float64 // This is in nanoseconds.
	frames                int64
}

func (t *unblendedTally) add(f *loopcore.Frame) {
	t.passedAlpha = t.passedAlpha || f.Flags&(loopcore.Blended|loopcore.OwnLoop) == loopcore.Blended
	if t.lastIndex > 0 && f.Index == t.lastIndex+1 {
		moved := float64(f.Game-t.lastGame) * f.Slow
		t.sum += math.Abs(moved - float64(f.Display-t.lastDisplay))
		t.frames++
	}
	t.lastIndex = f.Index
	t.lastGame = f.Game
	t.lastDisplay = f.Display
}

// OfUnseenDrawing returns the figures for a game that is not a built-in scene. Our loop passes alpha to such a game,
// but cannot see whether its drawing code uses alpha. So the judder is marked as assumed, and the judder without alpha
// is added.
func (f Figures) OfUnseenDrawing() Figures {
	if !f.HasJudder() || !f.unblended.passedAlpha || f.unblended.frames == 0 {
		return f
	}
	f.LoopFigures = new(*f.LoopFigures)
	f.JudderAssumed = true
	f.UnblendedJudderMS = new(f.unblended.sum / 1e6 / float64(f.unblended.frames))
	return f
}

// HasAssumedJudder reports whether the judder figure is right only if the game draws with alpha.
func (f Figures) HasAssumedJudder() bool { return f.HasJudder() && f.JudderAssumed }
