// Package ticks keeps a copy of Ebitengine's private accumulator. It controls how many ticks the engine
// runs by choosing the TPS (ticks per second), which is the engine's only control. It never reads a clock,
// and imports only the standard library.
//
// Ebitengine takes a snapshot of the input for each tick, so a tick that is
// skipped loses a press, and one that runs the game twice doubles it. A game is
// therefore slowed, paused and stepped only by changing how many ticks the
// engine runs.
package ticks

import (
	"math"
	"time"
)

// These two values of the TPS give an exact count of ticks in the next frame.
const (
	None        = 0
	OnePerFrame = -1 // This is ebiten.SyncWithFPS.
)

// One frame catches up at most catchUpTicks or catchUpSeconds, whichever is more. These numbers are Ebitengine's own.
const (
	catchUpTicks   = 5
	catchUpSeconds = 5.0 / 60
)

// wholeTolerance lets a rate such as 60 / 0.3 count as whole, in spite of rounding.
const wholeTolerance = 1e-9

// Account is our copy of Ebitengine's private accumulator. The zero value is right for a game that has
// just started. In its methods, rate is ticks per second of real time.
type Account struct {
	// behind is the real time that has not been simulated yet, measured in ticks. Ebitengine rounds to the
	// nearest tick, so it is usually between -0.5 and 0.5.
	behind float64
}

// Alpha returns the interpolation factor, from 0 at the previous update to 1 at the latest update.
func (a *Account) Alpha() float64 { return min(max(a.behind+0.5, 0), 1) }

// Add records a frame that ran ticksRun ticks. It returns the real time that was dropped because the frame
// was too long to catch up.
func (a *Account) Add(interval time.Duration, ticksRun int, rate float64) (dropped time.Duration) {
	a.behind += interval.Seconds() * rate
	lostTicks := max(a.behind-catchUpLimit(rate), 0)
	a.behind -= lostTicks + float64(ticksRun)
	if isWhole(rate) {
		// At a whole rate, the engine's own accumulator decides the ticks. Clamp our copy, so that it cannot drift away.
		a.behind = min(max(a.behind, -0.5), 0.5)
	}
	return time.Duration(lostTicks / rate * float64(time.Second))
}

// Due returns the ticks that a frame would run if it came after the interval.
func (a *Account) Due(interval time.Duration, rate float64) int {
	behind := min(a.behind+interval.Seconds()*rate, catchUpLimit(rate))
	return int(max(math.Round(behind), 0))
}

// TPS returns the TPS to give the engine for the next frame, which is expected after interval. The engine
// accepts only whole rates, so a whole rate is passed on unchanged. For a fractional rate, TPS picks a
// whole rate for each frame, so that the average is right.
func (a *Account) TPS(interval time.Duration, rate float64) int {
	if isWhole(rate) {
		return int(math.Round(rate))
	}
	switch due := a.Due(interval, rate); due {
	case 0:
		return None
	case 1:
		return OnePerFrame
	default:
		// If the engine then runs a tick more or less, the next frame makes up for it.
		return int(math.Ceil(float64(due) / interval.Seconds()))
	}
}

func catchUpLimit(rate float64) float64 { return max(catchUpTicks, catchUpSeconds*rate) }

func isWhole(rate float64) bool { return math.Abs(rate-math.Round(rate)) < wholeTolerance }
