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
	// A game that speaks the protocol itself may draw before it connects, as an
	// engine's splash screen does. So the first frames wait here, until there are
	// graceFrames of them and leastGrace has passed, or else for mostGrace.
	graceFrames = 10
	leastGrace  = 250 * time.Millisecond
	mostGrace   = 1500 * time.Millisecond
	// longestHold bounds the frames that are held for an inspector that gives no cue.
	longestHold = 5 * time.Second
	// namesEvery, in frames, names a series before it has moved for long enough to be shown.
	namesEvery = 10
)

// relay is one process's run. It passes frames to the inspector, and commands to the probe.
type relay struct {
	pid      int64
	name     string
	started  time.Time
	steering *steering
	timeline *timeline
	inputs   *inputReader
	profiler *profiler    // It is nil if no stacks are sampled.
	feed     *source.Feed // It is nil until the inspector has heard of the run.

	// The first frames are held until the inspector's cue, which follows its first settings.
	held   []source.FedFrame
	isCued bool
	// Frames before this one did not have the user's settings, and are left out.
	firstKept int64
	lastFed   int64 // This is a frame's number, or 0 until one has been passed on.
}

func newRelay(m *memory, first *frame, o LiveOptions, tell func(text string)) *relay {
	s := newSteering(m, isGoProgram(programOf(first.PID)))
	name := cmp.Or(nameOf(first.PID), filepath.Base(o.Command[0]))
	r := &relay{
		pid: first.PID, name: strings.ToValidUTF8(name, "\uFFFD"), started: time.Now(),
		steering: s, timeline: newTimeline(m, s, first.PID), inputs: newInputReader(m.control, first),
	}
	// A Go program has its own use for the probe's signal, and no tables to unwind by.
	if m.wantsSamples != 0 && !s.isGo {
		r.profiler = startProfiler(m, first, tell)
	}
	return r
}

// continuesWith is false for another process's frame, and for one of a program that has started itself again.
func (r *relay) continuesWith(f *frame) bool {
	return f.PID == r.pid && f.Index > r.timeline.last.Index
}

func (r *relay) isReady() bool {
	waited := time.Since(r.started)
	return waited >= mostGrace || waited >= leastGrace && r.timeline.last.Index >= graceFrames
}

// add says what is impossible about a frame that it drops.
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
		// A script's times count from the game's first frame, which has been left out.
		r.inputs.putBack([]loopcore.Event{{Kind: loopcore.EventInput, Name: probe.PlayedEvent, Value: r.timeline.gameTime.Seconds()}})
	}
	r.firstKept = 0
	fed.Report.Events = r.inputs.take()
	if f.Index%namesEvery == 0 {
		fed.Names = r.timeline.tracker.seriesNames()
	}
	if r.profiler != nil {
		r.profiler.add(fed, f.header)
	} else {
		r.hold(fed)
	}
	return nil
}

// hold passes frames straight on once the cue has come.
func (r *relay) hold(frames ...source.FedFrame) {
	r.held = append(r.held, frames...)
	if r.isCued {
		r.passHeld()
	}
}

// pass also counts the frames that were lost before this one, as when the ring was full.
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

// takeCue lets the held frames go. If the user has given settings, they would spoil the run's figures.
func (r *relay) takeCue() {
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
	r.isCued = true
	r.passHeld()
}

// exchange obeys the commands that have come, and tells of what they changed.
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
			r.takeCue()
		}
	}
	if !r.isCued && time.Since(r.started) > longestHold {
		r.takeCue()
	}
	// The news of a pause must come after the last frame before it.
	isHeldBack := r.steering.paused && r.profiler != nil && len(r.profiler.waiting) > 0
	if !isHeldBack && r.steering.takeNews() {
		r.feed.SetStatus(r.steering.status())
	}
}

// finish drops the frames of a run that the inspector has not heard of.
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
