package source

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// closingWait is how long Close waits for a call into the game to return. It is far longer than a frame, but short
// enough that the user can restart a game that hangs.
const closingWait = 500 * time.Millisecond

// Local runs lanes on one goroutine of its own.
type Local struct {
	lanes    []*Lane
	handoffs []*handoff
	orders   *loopcore.Mailbox[order]
	cancel   context.CancelFunc
	done     chan struct{}
	// drive runs the lanes inside Poll. It is nil if the lanes have their own goroutine.
	drive func()

	games      lanes.Games
	fileFrames int // If the clock comes from a file, this is the file's number of frames.
	rewind     Ability
	view       View
}

// handoff is the state of one lane that the driver and the window share.
type handoff struct {
	loop  *loopcore.Loop // The window may call only its Calls method.
	queue loopcore.Queue

	mu          sync.Mutex
	status      loopcore.Status
	canvas      *loopcore.Canvas
	canvasIsNew bool
	bands       []lanes.Band
	panic       string

	// Only the window uses these fields, to detect a game that hangs.
	lastCalls    int64
	lastProgress time.Time
}

// LocalOptions are the options for StartLocal.
type LocalOptions struct {
	View        View
	Paused      bool
	Past        int // This is the memory for rewinding, in bytes. The lanes share it equally.
	Breakpoints loopcore.Breakpoints
	// Observe gets the first lane's frames, on the driver's goroutine.
	Observe func(*loopcore.Report)
	// Elapsed, if set, is how much real time each Poll plays. The lanes then run inside Poll instead of on a goroutine,
	// so their clock must be modelled.
	Elapsed *time.Duration
}

// StartLocal starts the lanes of a setup from time zero.
func StartLocal(setup lanes.Setup, o LocalOptions) (*Local, error) {
	specs, err := setup.Specs()
	if err != nil {
		return nil, err
	}
	s := &Local{
		orders: new(loopcore.Mailbox[order]), done: make(chan struct{}),
		games: setup.Games, fileFrames: setup.Frames.Len(), view: o.View,
	}
	d := &driver{orders: s.orders, view: o.View, inputs: map[string]float64{}}
	for _, spec := range specs {
		loop, err := setup.Start(spec)
		if err != nil {
			return nil, err
		}
		loop.Trace()
		loop.IgnoreMemory()
		if err := loop.KeepPast(o.Past / len(specs)); err != nil {
			s.rewind = lacking(err.Error())
		}
		h := &handoff{loop: loop, status: loop.Status(), canvas: new(loopcore.Canvas)}
		s.handoffs = append(s.handoffs, h)
		s.lanes = append(s.lanes, &Lane{Title: spec.Title, Status: h.status, Canvas: new(loopcore.Canvas)})
		d.add(h)
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	s.handoffs[0].loop.Observe(func(r *loopcore.Report) {
		// A game that hung may return after the next run has begun. Ignore its frames.
		if ctx.Err() == nil {
			o.Observe(r)
		}
	})
	s.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: o.Breakpoints})
	if o.Paused {
		s.lanes[0].Status.Paused = true
		s.Send(0, loopcore.Command{Op: loopcore.Pause})
	}
	if o.Elapsed != nil {
		s.drive = func() { d.runOnce(ctx, *o.Elapsed) }
		close(s.done)
		return s, nil
	}
	go func() {
		defer close(s.done)
		d.run(ctx)
	}()
	return s, nil
}

// Lanes implements Source.
func (s *Local) Lanes() []*Lane { return s.lanes }

func (s *Local) settings() *loopcore.Settings { return &s.lanes[0].Status.Settings }

// About implements Source.
func (s *Local) About() About {
	return About{Clock: s.describeClock(), Title: s.games.Title, Builtin: s.games.Builtin, RunsSetup: true}
}

func (s *Local) describeClock() string {
	switch {
	case s.fileFrames > 0:
		return fmt.Sprintf("Modelled: %d frame times from a file", s.fileFrames)
	case s.settings().Clock == loopcore.Live:
		return "Live clock"
	case len(s.lanes) > 1:
		return "Modelled displays"
	case s.settings().Refresh == 0:
		return "Modelled display, no vsync"
	}
	return fmt.Sprintf("Modelled display, %g Hz%s", s.settings().Refresh, lanes.DescribeSync(*s.settings()))
}

// Can implements Source.
func (s *Local) Can() Abilities {
	can := Abilities{Rewind: s.rewind, Scrub: lacking("the run is still going on")}
	if s.settings().Clock == loopcore.Live {
		can.Playback = lacking("the live clock runs at real speed")
	}
	return can
}

// Takes implements Source.
func (s *Local) Takes(key string) Ability {
	switch {
	case s.fileFrames > 0 && !lanes.Applies(key, loopcore.WithFileFrames):
		return lacking("the frame times come from a file")
	case key == "clock" && len(s.lanes) > 1:
		return lacking("several lanes always use a modelled display, so that each gets the same frames")
	}
	return Ability{}
}

// Poll implements Source.
func (s *Local) Poll() []Notice {
	if s.drive != nil {
		s.drive()
	}
	for i, h := range s.handoffs {
		lane := s.lanes[i]
		h.copyToLane(lane)
		h.queue.Drain(lane.add)
		lane.Hang = h.hang()
	}
	return nil
}

func (h *handoff) copyToLane(lane *Lane) {
	h.mu.Lock()
	defer h.mu.Unlock()
	lane.Status = h.status
	lane.Panic = h.panic
	lane.Bands = h.bands
	if h.canvasIsNew {
		lane.Canvas, h.canvas = h.canvas, lane.Canvas
		h.canvasIsNew = false
		lane.Pictures++
	}
}

func (h *handoff) hang() Hang {
	calls := h.loop.Calls()
	insideGame := calls%2 == 1
	if calls != h.lastCalls || !insideGame {
		h.lastCalls = calls
		h.lastProgress = time.Now()
	}
	return hangInCall(time.Since(h.lastProgress))
}

func hangInCall(stuck time.Duration) Hang {
	if stuck <= hungAfter {
		return Hang{}
	}
	return Hang{true, fmt.Sprintf("The game has not returned from a call for %.0f s. Restart begins a new one.", stuck.Seconds())}
}

// Send implements Source.
func (s *Local) Send(lane int, c loopcore.Command) {
	s.orders.Send(func(ctx context.Context, d *driver) { d.obey(ctx, lane, c) }, c.Urgent())
}

// Visit implements Source.
func (s *Local) Visit(lane int, position int64) {
	if s.rewind.OK() {
		s.Send(lane, loopcore.Command{Op: loopcore.Seek, Time: s.lanes[lane].History.Frame(position).Display})
	}
}

// Configure implements Source. Changing the scene or the number of lanes needs a new run.
func (s *Local) Configure(c Change) bool {
	if c.Afresh || len(c.Specs) != len(s.lanes) || c.Specs[0].Settings.Scene != s.settings().Scene {
		return false
	}
	for i, spec := range c.Specs {
		s.lanes[i].Title = spec.Title
	}
	s.orders.Send(func(ctx context.Context, d *driver) { d.configure(ctx, c.Patches) }, false)
	return true
}

// Restart implements Source.
func (s *Local) Restart() bool { return false }

// SetView implements Source.
func (s *Local) SetView(v View) {
	if v != s.view {
		s.view = v
		s.orders.Send(func(_ context.Context, d *driver) { d.setView(v) }, false)
	}
}

// Close stops the driver. A goroutine that hangs in a game cannot be stopped, so Close gives up after closingWait.
func (s *Local) Close() {
	s.cancel()
	select {
	case <-s.done:
	case <-time.After(closingWait):
	}
}
