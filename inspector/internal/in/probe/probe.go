// Package probe defines the contract between the code that runs an unchanged game and the code that judges it. A Player
// takes a Plan, which says what to play, and returns a Trace, which says what the game drew. Package web has the Player
// for browser games, and package native has the Player for Linux programs.
//
// A run is modelled: the game gets a simulated clock and a simulated display, so a plan always gives the same trace. A
// run has three parts:
//
//  1. The lead-in. The game plays on the 60 Hz reference display, so that every run reaches the same scene.
//  2. The change. The display switches to the refresh rate under test.
//  3. The watch. The probe records the numbers that the game draws with, such as sprite positions.
//
// Each probe has a tracker, which finds the drawn numbers that move. series.go states the rules that both trackers
// follow.
package probe

import (
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// ReferenceRate is the refresh rate, in Hz, of the display that other displays are compared with. Runs start on it.
const ReferenceRate = 60

// Lead is how long before the change of display a run starts to record values.
const Lead = 250 * time.Millisecond

// DefaultTimeout is how long a game may go without a frame before it counts as hung. It allows for loading a large
// level.
const DefaultTimeout = 30 * time.Second

// Player plays one game. The same plan gives the same trace.
type Player interface {
	// Play returns an Undecided error if the game does not play to the end of the plan. The returned trace may still
	// have its Unseen and Hints fields set.
	Play(context.Context, Plan) (Trace, error)
}

// Plan describes one run. The game plays for Start on the reference display. Then the display changes, and the game is
// recorded for Watch.
type Plan struct {
	Script       Script
	Start, Watch time.Duration
	// Refreshes has the frame times of a recorded play, counted from page load. During the lead-in, a page gets its
	// frames at these times instead of at 60 Hz, so that it reaches the same scene as the player did.
	Refreshes []time.Duration

	// HasNoLeadIn runs the game at the Refresh rate from the very start. A game that depends on the frame rate then
	// reaches a different scene than in other runs.
	HasNoLeadIn bool
	// HasOtherSeed gives a page a different random seed from the start of the run.
	HasOtherSeed bool

	// These fields apply at the change: the new refresh rate, a frame cap in fps, and the length of one long frame to
	// inject. With a Cap of 0, the game gets a frame at each refresh.
	Refresh, Cap float64
	Stall        time.Duration
	Reseed       bool // This reseeds the game's random numbers at the change.

	// Follow lists the series to record. If it is nil, the probe searches for the series that move within Search of the
	// change. The run ends early if the search finds none.
	Follow []SeriesID
	Search time.Duration
	// SnapshotsAt lists the times at which to record every drawn number. They count from the change, in rising order.
	SnapshotsAt []time.Duration

	// WantsPicture asks for a screenshot during the watch. Taking it can change what the game draws, so do not judge
	// such a run.
	WantsPicture bool
	// WantsFilm asks for a screenshot at each of StillTimes. Do not judge such a run, for the same reason.
	WantsFilm bool

	// State, if set, also records the game's own variables. Only pages support this.
	State *StatePlan
	// Trial, if set, runs a page with a different timestep and measures how long its work takes.
	Trial *TrialPlan
	// Patch is applied to a page's scripts as they are served.
	Patch []code.Edit
}

// FirstRefresh returns the refresh rate during the lead-in, before the change of display.
func (p Plan) FirstRefresh() float64 {
	if p.HasNoLeadIn {
		return p.Refresh
	}
	return ReferenceRate
}

// RunLimit returns the most real time that one run may take. It ends a game that is very slow but never hits the
// timeout.
func (p Plan) RunLimit(timeout time.Duration) time.Duration {
	// The timeouts allow for a large download. slowestPlay allows for software rendering on a busy machine.
	const timeouts, slowestPlay = 20, 5
	return timeouts*timeout + slowestPlay*(p.Start+p.Stall+p.Watch)
}

// Trace is what a run drew.
type Trace struct {
	// Times has the time of each refresh, in seconds from the change. Drawn says whether that refresh got a new frame.
	Times  []float64
	Drawn  []bool
	Series []Series
	// Snapshots has one entry for each time in Plan.SnapshotsAt that the run reached.
	Snapshots []Snapshot
	// AddedCalls says, for each block's key, by how much its number of draw calls per frame grew after the change. It
	// covers the search, or the whole watch if the plan has no search.
	AddedCalls map[string]int

	// Texts has the numbers that a page shows as text, such as a score. ChangedAt is when the display changed. The
	// times of both count from page load.
	Texts     []Text
	ChangedAt float64
	// State and Activity are nil unless the plan has a State.
	State    *State
	Activity *Activity
	// Trial is nil unless the plan has one.
	Trial *Trial

	// Untimed says which part of the game reads a clock that the probe cannot control. It is nil if no part does.
	Untimed error
	// Unseen has a sentence for each part of the game that did not run, or that the probe could not observe. A game
	// with such a part cannot get the verdict "same".
	Unseen []string
	// Hints has a warning for each minor thing that was left out, or that may explain why nothing moved.
	Hints []string

	Picture []byte // Picture is a JPEG. It is nil if the plan asked for no screenshot, or if taking it failed.
	// Film has a still for each of the plan's StillTimes that the run reached.
	Film []Still
}

// Undecided is the error for a run that gives no verdict because of the game, such as a crash. It is not a fault in
// loopscope.
type Undecided struct {
	Reason string
	// InputMissed is set if the script clicks something that is not there.
	InputMissed bool
}

func (u Undecided) Error() string { return u.Reason }
