package source

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// hungAfter is how long a game may stay in one call before it is reported.
const hungAfter = 2 * time.Second

// Local runs lanes on one goroutine of its own.
type Local struct {
	lanes  []*Lane
	links  []*link
	mail   *loopcore.Mailbox[order]
	cancel context.CancelFunc
	done   chan struct{}

	can    Abilities
	view   View
	frames int // in the file that is the clock
}

// link is all that the driver and the window share of one lane.
type link struct {
	loop  *loopcore.Loop // the window asks it for Calls only
	queue loopcore.Queue

	mu     sync.Mutex
	status loopcore.Status
	canvas *loopcore.Canvas
	fresh  bool
	panic  string

	calls int64 // the window's own: the count when it last changed, and when
	since time.Time
}

// order is one message to the driver.
type order struct {
	lane    int
	command loopcore.Command
	specs   []lanes.Spec
	chosen  loopcore.Patch
	view    *View
}

// LocalOptions is how local lanes start.
type LocalOptions struct {
	View        View
	Paused      bool
	Past        int // bytes for rewinding, shared among the lanes
	Breakpoints loopcore.Breakpoints
	Observe     func(*loopcore.Report) // of the first lane, on the driver's goroutine
}

// StartLocal starts the lanes of a setup from time zero.
func StartLocal(setup lanes.Setup, o LocalOptions) (*Local, error) {
	specs, err := setup.Specs()
	if err != nil {
		return nil, err
	}
	s := &Local{mail: new(loopcore.Mailbox[order]), done: make(chan struct{}), view: o.View, frames: len(setup.Frames)}
	d := &driver{mail: s.mail, view: o.View, inputs: map[string]float64{}}
	for _, spec := range specs {
		loop, err := setup.Start(spec)
		if err != nil {
			return nil, err
		}
		loop.Trace()
		if err := loop.KeepPast(o.Past / len(specs)); err != nil {
			s.can.Rewind = err.Error()
		}
		k := &link{loop: loop, status: loop.Status(), canvas: new(loopcore.Canvas)}
		s.links = append(s.links, k)
		s.lanes = append(s.lanes, &Lane{Title: spec.Title, Status: k.status, Canvas: new(loopcore.Canvas)})
		d.add(k, spec)
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	if o.Observe != nil {
		s.links[0].loop.Observe(func(r *loopcore.Report) {
			if ctx.Err() == nil { // a game that hung may wake after the next run began
				o.Observe(r)
			}
		})
	}
	s.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: o.Breakpoints})
	if o.Paused {
		s.lanes[0].Status.Paused = true
		s.Send(0, loopcore.Command{Op: loopcore.Pause})
	}
	go func() {
		defer close(s.done)
		d.run(ctx)
	}()
	return s, nil
}

// Lanes implements Source.
func (s *Local) Lanes() []*Lane { return s.lanes }

// Can implements Source.
func (s *Local) Can() Abilities {
	can := s.can
	if s.lanes[0].Status.Settings.Clock == loopcore.Live {
		can.Playback = "the live clock runs at real speed"
	}
	return can
}

// Describe implements Source.
func (s *Local) Describe() string {
	settings := s.lanes[0].Status.Settings
	switch {
	case s.frames > 0:
		return fmt.Sprintf("Modelled: %d frame times from a file", s.frames)
	case settings.Clock == loopcore.Live:
		return "Live clock"
	case len(s.lanes) > 1:
		return "Modelled displays"
	case settings.Refresh == 0:
		return "Modelled display, no vsync"
	}
	return fmt.Sprintf("Modelled display, %g Hz", settings.Refresh)
}

// Poll implements Source.
func (s *Local) Poll() {
	for i, k := range s.links {
		lane := s.lanes[i]
		k.mu.Lock()
		lane.Status, lane.Panic = k.status, k.panic
		if k.fresh {
			lane.Canvas, k.canvas, k.fresh = k.canvas, lane.Canvas, false
			lane.Pictures++
		}
		k.mu.Unlock()
		k.queue.Drain(lane.add)

		lane.Hung = 0
		if calls := k.loop.Calls(); calls != k.calls || calls%2 == 0 {
			k.calls, k.since = calls, time.Now()
		} else if stuck := time.Since(k.since); stuck > hungAfter {
			lane.Hung = stuck
		}
	}
}

// Send implements Source.
func (s *Local) Send(lane int, c loopcore.Command) {
	s.mail.Send(order{lane: lane, command: c}, c.Urgent())
}

// Visit implements Source.
func (s *Local) Visit(lane int, position int64) {
	if s.can.Rewind == "" {
		s.Send(lane, loopcore.Command{Op: loopcore.Seek, Time: s.lanes[lane].History.Frame(position).Display})
	}
}

// Configure implements Source.
func (s *Local) Configure(specs []lanes.Spec, chosen loopcore.Patch) {
	for i, spec := range specs {
		s.lanes[i].Title = spec.Title
	}
	s.mail.Send(order{specs: specs, chosen: chosen}, false)
}

// SetView implements Source.
func (s *Local) SetView(v View) {
	if v != s.view {
		s.view = v
		s.mail.Send(order{view: &v}, false)
	}
}

// Close ends the driver. A game that hangs cannot be ended, so it is left behind.
func (s *Local) Close() {
	s.cancel()
	select {
	case <-s.done:
	case <-time.After(500 * time.Millisecond):
	}
}
