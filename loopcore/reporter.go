package loopcore

import (
	"cmp"
	"runtime"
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

// reporter is what a Loop and a Marker share: commands in, reports out, and
// the breakpoints between.
type reporter struct {
	mail      Mailbox[Command]
	probe     *Probe
	report    Report
	observers []func(*Report)
	listeners []func(Status)
	tracers   atomic.Int32
	tracing   bool
	replaying bool // going over the past again, in silence
	unsaved   bool // a trace or a past has begun, and has no snapshot yet
	gcSeen    int64
	refusal   string

	breaker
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

// Trace adds zones, events, checksums, snapshots and garbage collections to
// the reports. Call it before the loop runs. The function that it returns is
// safe on any goroutine; when every caller has used theirs, the cost ends.
func (r *reporter) Trace() (stop func()) {
	r.tracers.Add(1)
	r.tracing, r.probe.tracing, r.unsaved = true, true, true
	countCollections()
	r.gcSeen = collectionCount.Load()
	return sync.OnceFunc(func() { r.tracers.Add(-1) })
}

func (*reporter) isTarget() {}

// answer keeps a refusal on show until a command other than Pause is obeyed.
func (r *reporter) answer(c Command, err error) {
	if err != nil {
		r.refusal = err.Error()
	} else if c.Op != Pause {
		r.refusal = ""
	}
}

func (r *reporter) explanation() string { return cmp.Or(r.refusal, r.reason) }

func (r *reporter) announce(s Status) {
	for _, f := range r.listeners {
		f(s)
	}
}

func (r *reporter) note(e Event, f *Frame) {
	switch {
	case !r.tracing:
	case len(r.report.Events) < maxEvents:
		r.report.Events = append(r.report.Events, e)
	default:
		f.Flags |= Gap
	}
}

func (r *reporter) publish(f *Frame) {
	if !r.replaying {
		r.checkFrame(f, r.probe.watches)
		r.report.Frame, r.report.Watches, r.report.Zones = *f, r.probe.watches, r.probe.zones
		for _, observe := range r.observers {
			observe(&r.report)
		}
	}
	if r.tracing && r.tracers.Load() == 0 {
		r.tracing, r.probe.tracing = false, false
	}
	r.clearReport()
}

func (r *reporter) clearReport() {
	r.report.Events, r.report.State = r.report.Events[:0], nil
	r.probe.clearZones()
}

// checkUpdate reports whether the update that just ran hit a breakpoint.
func (r *reporter) checkUpdate(tick int64) bool {
	if r.armed && !r.replaying {
		r.checkTick(tick)
		r.checkWatches(r.probe.watches)
	}
	return r.tripped
}

func (r *reporter) setBreakpoints(b Breakpoints) { r.arm(b, r.probe.watches) }

// collections returns Collected if a collection ended since the last call.
func (r *reporter) collections() Flags {
	n := collectionCount.Load()
	if !r.tracing || n == r.gcSeen {
		return 0
	}
	r.gcSeen = n
	return Collected
}

var collectionCount atomic.Int64

// countCollections leaves garbage whose cleanup counts itself and leaves more.
// A frame then pays one atomic load, where runtime/metrics would take a lock.
var countCollections = sync.OnceFunc(func() {
	var bait func()
	bait = func() {
		runtime.AddCleanup(new(*int), func(struct{}) {
			collectionCount.Add(1)
			bait()
		}, struct{}{})
	}
	bait()
})
