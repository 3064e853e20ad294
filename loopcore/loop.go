package loopcore

import (
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Loop runs a Game. It is passive: nothing happens until a goroutine drives it
// with Run, Frame, RunUntil or Do. Only Send and Calls may be used from others.
type Loop struct {
	reporter
	state
	algorithm timestep.Algorithm
	port      *Port
	canvas    *Canvas
	alpha     float64 // what Render was last given

	playlist *playlist
	watch    stopwatch
	waiter   waiter
	worked   time.Duration // live work in this frame, as of the last stop
	paid     time.Duration // of the cost that a stop cut short
	engine   pulse         // of the calls of Frame
	drawings int64

	past     *past
	reported int64   // the index of the last frame that observers got
	restated []Event // every setting, for reports that carry a State
	saved    []byte
	params   []Param
	calls    atomic.Int64
}

// state is all that a snapshot holds, besides the algorithm and the game.
type state struct {
	settings Settings
	kind     timestep.Kind
	phase    Phase
	beat     int64 // phases run so far

	chance    chance        // the latest
	ready     time.Duration // when the last frame's work ended
	cap       frameCap
	origin    time.Duration // the algorithm's time zero
	nextHitch time.Duration
	hitched   bool // this frame stalls

	frame Frame // being made
	last  Frame
	dt    float64
	game  time.Duration
	spare float64 // the fraction of a nanosecond that game lacks
	ideal float64

	savedBeat int64 // at the last checkpoint
}

// New returns a loop at time zero, or says which setting is out of range.
func New(game Game, s Settings) (*Loop, error) {
	if _, err := s.Apply(s.Patch()); err != nil {
		return nil, err
	}
	s, _ = s.Apply(s.Patch()) // in the usual spellings
	l := &Loop{port: NewPort(game), canvas: &Canvas{Width: 640, Height: 360}, alpha: 1}
	l.probe, l.params = l.port.probe, l.port.Params()
	l.settings, l.nextHitch = s, s.HitchEvery
	l.kind, _ = timestep.Lookup(s.Loop)
	l.algorithm = l.kind.New(s.config(), 0)
	l.frame = Frame{Index: 1, Flags: Restarted}
	return l, nil
}

// PlayFrames makes these times, in rising order from zero, the loop's chances
// to draw, in place of its clock. Call it before the first frame.
func (l *Loop) PlayFrames(times []time.Duration) { l.playlist = newPlaylist(times) }

// DrawTo sets the canvas for the frames to come. With nil, Render is not called.
func (l *Loop) DrawTo(c *Canvas) { l.canvas = c }

// Alpha returns what Render was last given, for a game that draws elsewhere.
func (l *Loop) Alpha() float64 { return l.alpha }

// Redraw renders the present state again, without making a frame.
func (l *Loop) Redraw() {
	tracing := l.probe.tracing
	l.probe.tracing = false // its zones would belong to no frame
	defer func() { l.probe.tracing = tracing }()
	l.render()
}

func (l *Loop) render() {
	if l.drawings++; l.canvas == nil {
		return
	}
	l.canvas.Clear()
	l.canvas.Blend = l.blend()
	l.cross()
	defer l.cross()
	l.port.game.Render(l.canvas, l.alpha)
}

// Calls counts entries to and returns from the game, while the loop is traced.
// If it stays at one odd number, the game hangs. It is safe on any goroutine.
func (l *Loop) Calls() int64 { return l.calls.Load() }

// cross counts a way into the game, or out of it.
func (l *Loop) cross() {
	if l.tracing {
		l.calls.Add(1)
	}
}

func (s *state) blend() Blend {
	if !s.kind.HasAlpha {
		return BlendNone
	}
	return s.settings.Blend
}

func (l *Loop) live() bool { return l.settings.Clock == Live && l.playlist == nil }

// hosted reports whether an engine calls Frame, and so keeps the time.
func (l *Loop) hosted() bool { return l.engine.count > 0 }

// Status is a loop at one moment. It shares nothing that the loop will change.
type Status struct {
	Settings Settings
	Params   []Param
	Paused   bool
	Reason   string // why it paused itself, or refused the last command

	// Phase runs next. Frame is the frame being made, or the last one if
	// Phase is PhaseMeasure.
	Phase   Phase
	Frame   Frame
	Account timestep.State
	Due     bool    // an update is
	DT      float64 // the length of the last update, in seconds
	Alpha   float64 // what Render was last given

	// OwnLoop is set for a Marker, which takes no settings.
	OwnLoop bool
	// CanRewind is set if the display times from Oldest to Newest can be sought.
	CanRewind      bool
	Oldest, Newest time.Duration
	Rewound        bool // it stands in its past, and the future is still kept
}

// Status describes the loop as it stands.
func (l *Loop) Status() Status {
	s := Status{
		Settings: l.settings, Params: l.params, Paused: l.paused, Reason: l.explanation(),
		Phase: l.phase, Frame: l.frame, Account: l.algorithm.State(), DT: l.dt, Alpha: l.alpha,
	}
	_, s.Due = l.algorithm.Next()
	if l.phase == PhaseMeasure {
		s.Frame = l.last
	}
	if p := l.past; p != nil {
		s.CanRewind, s.Rewound, s.Newest = true, p.rewound, p.newest
		if len(p.segments) > 0 {
			s.Oldest = p.segments[0].state.last.Display
		}
	}
	return s
}
