package loopcore

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Loop runs a Game. It is passive: nothing happens until a goroutine drives it
// with Run, Frame, RunUntil or Do. Only Send and Calls may be used from others.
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

// state is all that a checkpoint holds, besides the algorithm and the game.
type state struct {
	settings  Settings
	kind      timestep.Kind
	phase     Phase
	phasesRun int64

	schedule
	origin time.Duration // The algorithm counts time from here.

	frame Frame // This one is being made.
	last  Frame // This one was finished last.

	dt            float64
	gameTime      time.Duration
	roundingCarry float64 // The fraction of a nanosecond that gameTime lacks.
	idealTime     float64 // A perfect loop would show this game time, in seconds.

	lastCheckpoint int64 // The value of phasesRun when it was taken.
}

// New returns a loop at time zero, or says which setting is out of range.
func New(game Game, s Settings) (*Loop, error) {
	// Going through text checks each value, and gives it its usual spelling.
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

// PlayFrames makes these times, in rising order from zero, the loop's chances
// to draw, in place of its clock. Call it before the first frame.
func (l *Loop) PlayFrames(times []time.Duration) {
	l.PlayFramesFunc(len(times), func(i int) time.Duration { return times[i] })
}

// PlayFramesFunc is PlayFrames for times that are too many to hold in memory.
// The loop asks timeOf for each of the count times, mostly in rising order.
func (l *Loop) PlayFramesFunc(count int, timeOf func(i int) time.Duration) {
	l.clock.playlist = newPlaylist(count, timeOf)
}

// PlayCosts makes the updates cost these times in turn, over and over, in place
// of the setting update_cost. Call it before the first frame.
func (l *Loop) PlayCosts(costs []time.Duration) { l.costs = costs }

// DrawTo sets the canvas for the frames to come. With nil, Render is not called.
func (l *Loop) DrawTo(c *Canvas) { l.stage.canvas = c }

// Alpha returns what Render was last given, for a game that draws elsewhere.
func (l *Loop) Alpha() float64 { return l.stage.alpha }

// Redraw renders the present state again, without making a frame.
func (l *Loop) Redraw() {
	// The zones of this drawing would belong to no frame.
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

// Calls counts entries to and returns from the game, while the loop is traced.
// If it stays at one odd number, the game hangs. It is safe on any goroutine.
func (l *Loop) Calls() int64 { return l.stage.calls.Load() }

func (s *state) blend() Blend {
	if !s.kind.HasAlpha {
		return BlendNone
	}
	return s.settings.Blend
}

// Status is a loop at one moment. It shares nothing that the loop will change.
type Status struct {
	Settings Settings
	Params   []Param
	Paused   bool
	// AtBreakpoint is set while the pause is one that a breakpoint caused.
	AtBreakpoint bool
	// Reason says why it paused itself, or why it refused the last command.
	Reason string

	// Phase runs next. Frame is the frame being made, or the last one if
	// Phase is PhaseMeasure.
	Phase   Phase
	Frame   Frame
	Account timestep.State
	Due     bool    // An update is due.
	DT      float64 // The length of the last update, in seconds.
	Alpha   float64 // What Render was last given.
	// SkippedAt is when the last chance to draw was, if a cap has skipped it. Otherwise it is 0.
	SkippedAt time.Duration

	// OwnLoop is set for a game that keeps its own timestep, as with a Marker.
	// It has only the settings that OwnKeys names.
	OwnLoop bool
	OwnKeys []string
	// CanRewind is set if the display times from Oldest to Newest can be sought.
	CanRewind      bool
	Oldest, Newest time.Duration
	// Rewound is set while it stands in its past, and the future is still kept.
	Rewound bool
}

// Status describes the loop as it stands.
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
