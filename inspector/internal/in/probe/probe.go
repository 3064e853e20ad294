// Package probe describes a modelled run of a game that was not changed for us:
// what to play, and what came of it. The packages below it make such runs.
package probe

import (
	"context"
	"time"
)

// ReferenceRate is the display on which every run starts, in Hz.
const ReferenceRate = 60

// Lead is how long before the change of display a run's values are kept from.
const Lead = 250 * time.Millisecond

// DefaultTimeout is how long a game may stay silent before it is said to hang. It allows for loading a large level.
const DefaultTimeout = 30 * time.Second

// Player plays one game. The same plan gives the same trace.
type Player interface {
	// Play returns an Undecided error for a game that does not play to the end.
	Play(context.Context, Plan) (Trace, error)
}

// Plan is one run: some time on the reference display, a change, and a watch.
type Plan struct {
	Script       Script
	Start, Watch time.Duration

	// These make the change. With a Cap of 0, frames come at each refresh.
	Refresh, Cap float64
	Stall        time.Duration
	Reseed       bool // Random numbers differ from other runs' after the change.

	// Follow lists the series to keep. With nil, those that move within Search of
	// the change are found, and the run ends there if there are none.
	Follow []SeriesID
	Search time.Duration

	// WantsPicture asks for a picture from within the watch. That can change what is drawn, so such a run is not to be judged.
	WantsPicture bool
}

// SeriesID names the same drawn number in every run.
type SeriesID struct {
	Key   string `json:"key"`
	Index int    `json:"index"`
}

// Series is one drawn number at each refresh. It is NaN where it was not drawn.
type Series struct {
	SeriesID
	Name   string // It names the thing that was drawn, if anything does.
	Where  string // This is the file and line that drew it, if that is known.
	Values []float64
}

// Trace is what a run drew.
type Trace struct {
	Times  []float64 // Each refresh has one, in seconds from the change.
	Drawn  []bool
	Series []Series
	// AddedCalls has, for each Key, how far its calls in a frame grew in the search, or else in the watch.
	AddedCalls map[string]int

	// Untimed says which part of the game keeps a time that we cannot move. It is
	// nil if there is none.
	Untimed error
	// Hints may explain why nothing moved.
	Hints []string

	Picture []byte // This JPEG is nil unless the plan wants one, and one could be taken.
}

// Undecided says why a run gives no verdict. It is the game's doing, not ours.
type Undecided struct {
	Reason string
	// InputMissed is set if the script clicks something that is not there.
	InputMissed bool
}

func (u Undecided) Error() string { return u.Reason }
