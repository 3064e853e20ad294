package native

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// A game with its own client may draw before it connects, as an engine's splash screen does. So the first frames
	// are held back, in case the probe has to stand aside. They are held until graceFrames have arrived and leastGrace
	// has passed, but for no longer than mostGrace.
	graceFrames = 10
	leastGrace  = 250 * time.Millisecond
	mostGrace   = 1500 * time.Millisecond
	// longestHold is how long frames are held if the inspector never sends its start signal.
	longestHold = 5 * time.Second
	// framesBetweenNames is how often the names of the series are sent. A series has its name before it has moved for
	// long enough to be shown.
	framesBetweenNames = 10
)

// relay connects one drawing process to the inspector. It passes frames to the inspector, and commands to the probe.
// Each process that starts to draw gets a new relay, and so a new run. That is how launchers work.
type relay struct {
	pid      int64
	name     string
	started  time.Time
	steering *steering
	timeline *timeline
	inputs   *inputReader
	profiler *profiler    // It is nil if no stacks are sampled.
	feed     *source.Feed // It is nil until the run has been announced to the inspector.

	// held keeps the first frames until the inspector's start signal: an Input command, sent after its initial
	// settings.
	held           []source.FedFrame
	hasStartSignal bool
	// firstKept is the first frame to pass on. Earlier frames were drawn before the user's settings took effect.
	firstKept int64
	lastFed   int64 // This is the number of the last frame passed on, or 0.
}

func newRelay(m *memory, first *frame, o LiveOptions, tell func(text string)) *relay {
	s := newSteering(m, isGoProgram(programOf(first.PID)))
	name := cmp.Or(nameOf(first.PID), filepath.Base(o.Command[0]))
	r := &relay{
		pid: first.PID, name: strings.ToValidUTF8(name, "\uFFFD"), started: time.Now(),
		steering: s, timeline: newTimeline(m, s, first.PID), inputs: newInputReader(m.control, first),
	}
	// Do not sample a Go program. Its runtime uses SIGURG itself, and it has no .eh_frame tables for unwinding.
	if m.wantsSamples != 0 && !s.isGo {
		r.profiler = startProfiler(m, first, tell)
	}
	return r
}

// continuesWith reports whether a frame belongs to this run. It does not if it is from another process, or if the frame
// numbers have restarted after an exec.
func (r *relay) continuesWith(f *frame) bool {
	return f.PID == r.pid && f.Index > r.timeline.last.Index
}

func (r *relay) isReady() bool {
	waited := time.Since(r.started)
	return waited >= mostGrace || waited >= leastGrace && r.timeline.last.Index >= graceFrames
}

// add processes the next frame. If the frame has impossible values, add drops it and returns the reason.
func (r *relay) add(f *frame) error {
	fed := r.timeline.add(f)
	if err := fed.Report.Check(); err != nil {
		return err
	}
	r.inputs.add(f)
	r.steering.afterFrame(f, fed.Report.Watches)
	if r.firstKept > 0 && r.steering.isReadingOldFrames() {
		r.firstKept = f.Index + framesToTakeEffect + 1
	}
	if f.Index < r.firstKept && !f.has(frameStopped) {
		return nil
	}
	if r.firstKept > 0 {
		// Record how much play was dropped, because a replayed script's times count from the game's very first frame.
		r.inputs.putBack([]loopcore.Event{{Kind: loopcore.EventInput, Name: probe.PlayedEvent, Value: r.timeline.gameTime.Seconds()}})
	}
	r.firstKept = 0
	fed.Report.Events = r.inputs.take()
	if f.Index%framesBetweenNames == 0 {
		fed.Names = r.timeline.tracker.seriesNames()
	}
	if r.profiler != nil {
		r.profiler.add(fed, f.header)
	} else {
		r.hold(fed)
	}
	return nil
}

// hold queues frames until the inspector's start signal. After the signal, it passes them straight on.
func (r *relay) hold(frames ...source.FedFrame) {
	r.held = append(r.held, frames...)
	if r.hasStartSignal {
		r.passHeld()
	}
}

// pass sends a frame to the inspector. It marks a gap if earlier frames were lost, as when the ring buffer was full.
func (r *relay) pass(fed source.FedFrame) {
	report := fed.Report
	if r.lastFed > 0 && report.Index > r.lastFed+1 {
		report.Missed = report.Index - r.lastFed - 1
		report.Flags |= loopcore.Gap
	}
	r.lastFed = report.Index
	r.feed.Add(fed)
}

func (r *relay) passHeld() {
	for _, fed := range r.held {
		r.pass(fed)
	}
	r.held = nil
}

// handleStartSignal releases the held frames. If the user gave settings, it drops those frames instead: they were drawn
// without the settings, and would distort the run's statistics.
func (r *relay) handleStartSignal() {
	if r.steering.changes > 0 && !r.steering.paused {
		if r.profiler != nil {
			r.hold(r.profiler.takeAll()...)
		}
		r.firstKept = r.timeline.last.Index + framesToTakeEffect + 1
		for _, fed := range slices.Backward(r.held) {
			r.inputs.putBack(fed.Report.Events)
		}
		r.held = nil
	}
	r.hasStartSignal = true
	r.passHeld()
}

// exchange passes on finished frames, applies the inspector's commands, and reports any change of status.
func (r *relay) exchange() {
	if r.profiler != nil {
		r.hold(r.profiler.takeReady()...)
	}
	if r.feed == nil {
		return
	}
	for _, command := range r.feed.TakeCommands() {
		r.steering.obey(command)
		if command.Op == loopcore.Input {
			r.handleStartSignal()
		}
	}
	if !r.hasStartSignal && time.Since(r.started) > longestHold {
		r.handleStartSignal()
	}
	// Do not report a pause until the profiler has released every frame drawn before the pause.
	isHeldBack := r.steering.paused && r.profiler != nil && len(r.profiler.waiting) > 0
	if !isHeldBack && r.steering.takeStatusChange() {
		r.feed.SetStatus(r.steering.status())
	}
}

// finish passes on the remaining frames and ends the run. If the run was never announced to the inspector, the frames
// are dropped.
func (r *relay) finish() {
	if r.profiler != nil {
		r.hold(r.profiler.takeAll()...)
		r.profiler.close()
	}
	if r.feed != nil {
		r.passHeld()
		r.feed.Close()
	}
}
