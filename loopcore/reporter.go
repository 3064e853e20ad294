package loopcore

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// maxEvents bounds one frame's report, in a frame that would never end.
const maxEvents = 1 << 17

// Target is what a tool can watch and steer: a *Loop or a *Marker.
type Target interface {
	Trace() (stop func())
	Observe(func(*Report))
	ObserveStatus(func(Status))
	Status() Status
	Send(Command)
	isTarget()
}

// steerable is the part of obeying in which the kinds of Target differ.
type steerable interface {
	do(context.Context, Command) error
	values() Patch
	Status() Status
}

// reporter is what every kind of Target shares: commands in, reports out, and
// the breakpoints between.
type reporter struct {
	breaker
	mail    Mailbox[Command]
	refusal string

	probe        *Probe
	report       Report
	lastReported int64 // Observers got the frame with this index last.
	observers    []func(*Report)
	listeners    []func(Status)

	tracers         atomic.Int32
	tracing         bool
	needsCheckpoint bool // A trace or a journal has begun, and has no snapshot yet.

	memory        memoryMeter
	memoryIgnored bool
}

// Send queues a command for the driving goroutine. It never blocks, and is
// safe on any goroutine.
func (r *reporter) Send(c Command) { r.mail.Send(c, c.Urgent()) }

// Observe has f called on the driving goroutine after each frame. It must be
// quick: hand the report to a [Queue] for anything slow. Call Observe before
// the loop runs.
func (r *reporter) Observe(f func(*Report)) { r.observers = append(r.observers, f) }

// ObserveStatus has f called on the driving goroutine after each command and
// breakpoint. Call it before the loop runs.
func (r *reporter) ObserveStatus(f func(Status)) { r.listeners = append(r.listeners, f) }

// Trace adds zones, events, checksums, snapshots, memory and garbage collections
// to the reports. Call it before the loop runs. The function that it returns is
// safe on any goroutine; when every caller has used theirs, the cost ends.
func (r *reporter) Trace() (stop func()) {
	r.tracers.Add(1)
	r.setTracing(true)
	r.needsCheckpoint = true
	r.memory.start()
	return sync.OnceFunc(func() { r.tracers.Add(-1) })
}

func (r *reporter) setTracing(on bool) {
	r.tracing = on
	r.probe.tracing = on
}

func (*reporter) isTarget() {}

// perform carries out a command, and tells the listeners how it went. A refusal
// stays on show until a command other than Pause is obeyed.
func (r *reporter) perform(ctx context.Context, target steerable, c Command) error {
	if r.paused && r.tracing {
		r.memory.start() // What happened in the pause belongs to no frame.
	}
	err := r.carryOut(ctx, target, c)
	if err != nil {
		r.refusal = err.Error()
	} else if c.Op != Pause {
		r.refusal = ""
	}
	r.announce(target.Status())
	return err
}

func (r *reporter) carryOut(ctx context.Context, target steerable, c Command) (err error) {
	switch {
	case c.undoesGuest():
		var undo []Command
		if c.Op == Leave {
			undo = r.guest.unset(target.values())
		}
		for _, step := range append(undo, r.guest.release()...) {
			err = errors.Join(err, target.do(ctx, step))
		}
	case c.Op == Set:
		before := target.values()
		if err = target.do(ctx, c); err == nil {
			r.guest.noteSet(c, before, target.values())
		}
	default:
		r.guest.noteCommand(c, r.paused)
		err = target.do(ctx, c)
	}
	return err
}

// pauseStatus returns the part of a Status that is about the pause.
func (r *reporter) pauseStatus() Status {
	return Status{Paused: r.paused, AtBreakpoint: r.reason != "", Reason: cmp.Or(r.refusal, r.reason)}
}

func (r *reporter) announce(s Status) {
	for _, f := range r.listeners {
		f(s)
	}
}

func (r *reporter) note(e Event, f *Frame) {
	if !r.tracing {
		return
	}
	if len(r.report.Events) >= maxEvents {
		f.Flags |= Gap
		return
	}
	r.report.Events = append(r.report.Events, e)
}

// publish hands a finished frame to the breakpoints and the observers.
func (r *reporter) publish(f *Frame) {
	if f.Index <= r.lastReported {
		f.Flags |= Rewound
	}
	r.lastReported = f.Index
	r.checkFrame(f, r.probe.watches)
	r.report.Frame = *f
	r.report.Watches = r.probe.watches
	r.report.Zones = r.probe.zones
	for _, observe := range r.observers {
		observe(&r.report)
	}
	if r.tracing && r.tracers.Load() == 0 {
		r.setTracing(false)
	}
	r.clearReport()
}

func (r *reporter) clearReport() {
	r.report.Events = r.report.Events[:0]
	r.report.State = nil
	r.report.Picture = nil
	r.report.Memory = Memory{}
	r.probe.clearZones()
}

// checkUpdate reports whether the update that just ran hit a breakpoint.
func (r *reporter) checkUpdate(tick int64) bool {
	if r.armed {
		r.checkTick(tick)
		r.checkWatches(r.probe.watches)
	}
	return r.tripped
}

func (r *reporter) setBreakpoints(b Breakpoints) { r.arm(b, r.probe.watches) }

// noteMemory reads the memory for a frame whose work has just ended.
func (r *reporter) noteMemory(f *Frame) {
	if !r.tracing {
		return
	}
	memory, collected := r.memory.read()
	if collected {
		f.Flags |= Collected
	}
	if !r.memoryIgnored {
		r.report.Memory = memory
	}
}
