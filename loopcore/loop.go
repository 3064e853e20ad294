package loopcore

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Loop runs a Game. It starts no goroutine: nothing happens until you call Run, Frame, RunUntil or Do.
// Only Send and Calls are safe to call from other goroutines.
type Loop struct {
	reporter
	state
	algorithm timestep.Algorithm
	stage     stage
	clock     clock
	journal   *journal // It is nil unless KeepPast was called.
	snapshots snapshots
	costs     []time.Duration // It is empty unless PlayCosts was called.
}

// state is the part of a Loop that a rewind restores. A checkpoint holds this, the algorithm and the game's snapshot.
type state struct {
	settings  Settings
	kind      timestep.Kind
	phase     Phase
	phasesRun int64

	schedule
	origin time.Duration // The algorithm's timestamps are relative to this time.

	frame Frame // The frame in progress.
	last  Frame // The last finished frame.

	dt            float64
	gameTime      time.Duration
	roundingCarry float64 // The fraction of a nanosecond lost by rounding gameTime. The next update adds it back.
	idealTime     float64 // A perfect loop would show this game time, in seconds.

	lastCheckpoint int64 // The value of phasesRun at the last checkpoint.
}

// New returns a loop at time zero. The error says which setting is out of range.
func New(game Game, s Settings) (*Loop, error) {
	// Converting the settings to text and back validates each value, and normalises its spelling.
	s, err := s.Apply(s.Patch())
	if err != nil {
		return nil, err
	}
	l := new(Loop)
	l.stage.open(game)
	l.probe = l.stage.port.probe
	l.settings = s
	l.nextHitch = s.HitchEvery
	l.kind, _ = timestep.Lookup(s.Loop)
	l.algorithm = l.kind.New(s.config(), 0)
	l.frame = Frame{Index: 1, Flags: Restarted}
	return l, nil
}

// PlayFrames makes the loop take its frame times from a list instead of from its clock. The times count
// from zero, and must rise. Call it before the first frame.
func (l *Loop) PlayFrames(times []time.Duration) {
	l.PlayFramesFunc(len(times), func(i int) time.Duration { return times[i] })
}

// PlayFramesFunc is PlayFrames for times that are too many to hold in memory.
// The loop asks timeOf for each of the count times, mostly in rising order.
func (l *Loop) PlayFramesFunc(count int, timeOf func(i int) time.Duration) {
	l.clock.playlist = newPlaylist(count, timeOf)
}

// PlayCosts replaces the setting update_cost with a list. Each update takes the next time in the list, and
// the list repeats. Call it before the first frame.
func (l *Loop) PlayCosts(costs []time.Duration) { l.costs = costs }

// DrawTo sets the canvas for the frames to come. With nil, Render is not called.
func (l *Loop) DrawTo(c *Canvas) { l.stage.canvas = c }

// Alpha returns the interpolation factor that was last passed to Render. It is for a game that draws outside Render.
func (l *Loop) Alpha() float64 { return l.stage.alpha }

// Redraw renders the present state again, without making a frame.
func (l *Loop) Redraw() {
	// A redraw is not a frame, so do not record its zones.
	tracing := l.probe.tracing
	l.probe.tracing = false
	defer func() { l.probe.tracing = tracing }()
	l.stage.render(l.blend(), l.tracing)
}

// showNewestState draws the state after the last update, with no blending.
func (l *Loop) showNewestState() {
	l.stage.alpha = 1
	l.Redraw()
}

// Calls returns a counter that rises by one when the loop calls the game, and by one when that call
// returns. If the counter stays at the same odd number, the game is hanging. It counts only while the loop
// is traced. It is safe on any goroutine.
func (l *Loop) Calls() int64 { return l.stage.calls.Load() }

func (s *state) blend() Blend {
	if !s.kind.HasAlpha {
		return BlendNone
	}
	return s.settings.Blend
}

// Status is a copy of a loop's state at one moment. It stays valid while the loop runs on.
type Status struct {
	Settings Settings
	Params   []Param
	Paused   bool
	// AtBreakpoint is set while the loop is paused by a breakpoint.
	AtBreakpoint bool
	// Reason says why the loop paused itself, or why it refused the last command.
	Reason string

	// Phase is the phase that runs next. Frame is the frame in progress, or the last finished frame if
	// Phase is PhaseMeasure. Account is the state of the accumulator.
	Phase   Phase
	Frame   Frame
	Account timestep.State
	Due     bool    // An update is due.
	DT      float64 // The length of the last update, in seconds.
	Alpha   float64 // The interpolation factor last passed to Render.
	// SkippedAt is the time of the latest chance to draw, if the frame cap skipped that chance. Otherwise it is 0.
	SkippedAt time.Duration

	// OwnLoop is set for a game that keeps its own timestep, as with a Marker.
	// It has only the settings that OwnKeys names.
	OwnLoop bool
	OwnKeys []string
	// CanRewind is set if Seek can go to any display time from Oldest to Newest.
	CanRewind      bool
	Oldest, Newest time.Duration
	// Rewound is set after a rewind, while the later frames are still kept and Seek can return to them.
	Rewound bool
}

// Status returns the loop's current state.
func (l *Loop) Status() Status {
	s := l.pauseStatus()
	s.Settings = l.settings
	s.Params = l.stage.params
	s.Phase = l.phase
	s.Account = l.algorithm.State()
	s.DT = l.dt
	s.SkippedAt = l.skippedAt()
	s.Alpha = l.stage.alpha
	_, s.Due = l.algorithm.Next()
	s.Frame = l.frame
	if l.phase == PhaseMeasure {
		s.Frame = l.last
	}
	if l.journal != nil {
		s.CanRewind = true
		s.Rewound = l.journal.rewound
		s.Oldest, s.Newest = l.journal.reach()
	}
	return s
}
