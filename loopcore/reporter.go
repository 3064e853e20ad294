package loopcore

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// maxEvents limits the events in one report, so that an endless frame cannot use up the memory.
const maxEvents = 1 << 17

// Target is a game loop that a tool can observe and control: a *Loop or a *Marker.
type Target interface {
	Trace() (stop func())
	Observe(func(*Report))
	ObserveStatus(func(Status))
	Status() Status
	Send(Command)
	isTarget()
}

// steerable is the part of command handling that each kind of Target implements differently.
type steerable interface {
	do(context.Context, Command) error
	values() Patch
	Status() Status
}

// reporter is the code that every Target shares. It receives commands, checks breakpoints, and sends
// reports to the observers.
type reporter struct {
	pauseState
	mail    Mailbox[Command]
	refusal string

	probe        *Probe
	report       Report
	lastReported int64 // The Index of the last frame sent to the observers.
	observers    []func(*Report)
	listeners    []func(Status)

	tracers         atomic.Int32
	tracing         bool
	needsCheckpoint bool // Trace or KeepPast was called, and no snapshot has been taken since.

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

// Trace adds zones, events, checksums, snapshots, memory and garbage collections to the reports. Call it
// before the loop runs. Tracing ends when every caller of Trace has called its stop function. stop is safe
// on any goroutine.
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

// perform runs a command, and sends the new status to the listeners. If the command fails, its error stays
// in Status.Reason until a command other than Pause succeeds.
func (r *reporter) perform(ctx context.Context, target steerable, c Command) error {
	if r.paused && r.tracing {
		r.memory.start() // Do not count allocations during the pause against the next frame.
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
	return r.hitBreakpoint
}

func (r *reporter) setBreakpoints(b Breakpoints) { r.arm(b, r.probe.watches) }

// noteMemory reads the memory use for a frame. Call it just after the frame's work.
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
