package loopcore

import (
	"context"
	"math"
	"time"
)

// Forever is a time that no loop reaches.
const Forever time.Duration = math.MaxInt64

// Run runs frames at the set rate, and handles commands from Send. It returns when the context ends, or
// when the times given to PlayFrames run out. It can stop between two updates, so a long frame does not
// delay it. On the modelled clock it never waits.
func (l *Loop) Run(ctx context.Context) {
	defer l.clock.stopwatch.stop()
	for ctx.Err() == nil {
		untilMail := l.obey(ctx)
		if l.paused {
			<-untilMail.Done()
		} else if !l.RunUntil(untilMail, Forever) {
			return
		}
	}
}

// Frame runs one frame, for an engine that has its own main loop. Call it once in each of the engine's
// frames. It handles commands from Send, runs the updates that are due, and renders. It returns false
// immediately if the loop is paused, or if the fps cap skips this frame.
//
// A frame may run no update or several. So input that lasts for one engine frame, such as "just pressed",
// can be lost or seen twice. Send it as an [Input] command instead.
func (l *Loop) Frame() (drawn bool) {
	before := l.stage.drawings
	untilMail := l.obey(context.Background())
	if l.paused {
		return l.stage.drawings != before
	}
	l.startRunning()
	defer l.stopRunning()
	if l.phase == PhaseMeasure {
		l.startFrameAt(l.clock.engineChance(l.chance, l.probe))
	}
	for l.phase != PhaseMeasure && !l.paused {
		interrupted := untilMail.Err() != nil || !l.runPhase(untilMail)
		if interrupted {
			l.stopRunning()
			untilMail = l.obey(context.Background())
			l.startRunning()
		}
	}
	if l.phase != PhaseMeasure {
		l.Redraw()
	}
	return l.stage.drawings != before
}

// obey runs the queued commands. It returns a context that is cancelled by the next Send.
func (l *Loop) obey(ctx context.Context) context.Context {
	return l.mail.Deliver(ctx, func(untilUrgent context.Context, c Command) {
		_ = l.Do(untilUrgent, c) // An error is reported through Status.Reason.
	})
}

// RunUntil runs every frame whose display time is at or before t. It stops early if the context ends or a
// breakpoint is hit. If the loop is paused, the frames get the Stepped flag. It returns false when the
// times given to PlayFrames have run out.
func (l *Loop) RunUntil(ctx context.Context, t time.Duration) (more bool) {
	return l.run(ctx, t, nil)
}

// run runs phases until the next frame would be later than limit. If done is not nil, run calls it after
// each phase, and stops when it returns true.
func (l *Loop) run(ctx context.Context, limit time.Duration, done func() bool) (more bool) {
	l.startRunning()
	defer l.stopRunning()
	for !l.hitBreakpoint && ctx.Err() == nil {
		if l.phase == PhaseMeasure {
			c, ok := l.clock.next(&l.state, l.paused)
			if !ok {
				return false
			}
			if c.display > limit || !l.clock.await(ctx, &c, l.startRate(), l.probe) {
				break
			}
			l.startFrameAt(c)
		} else if !l.runPhase(ctx) {
			break
		}
		if done != nil && done() {
			break
		}
	}
	if l.hitBreakpoint && l.phase != PhaseMeasure {
		l.Redraw()
	}
	return true
}

// startFrameAt runs PhaseMeasure for a new chance to draw, and records the chance so that a rewind can repeat it.
func (l *Loop) startFrameAt(c chance) {
	l.clock.measuring = c.live
	l.measure(c)
	if l.journal != nil {
		l.journal.noteChance(l.chance)
	}
}

// runPhase runs any phase after PhaseMeasure, checks the breakpoints and calls the observers. A rewind
// uses advance instead. It returns false if the context ended before the phase ran.
func (l *Loop) runPhase(ctx context.Context) bool {
	if !l.payCost(ctx) {
		return false
	}
	phase := l.phase
	l.advance()
	switch phase {
	case PhaseSubtract:
		if l.checkUpdate(l.frame.Tick) {
			l.stage.alpha = 1
		}
	case PhaseDraw:
		l.reportFrame()
	}
	return true
}

func (l *Loop) reportFrame() {
	f := &l.last
	if l.clock.measuring {
		l.noteMemory(f)
	}
	if l.paused {
		f.Flags |= Stepped
	}
	l.publish(f)
	if l.phasesRun-l.lastCheckpoint >= checkpointPhases {
		l.checkpoint()
	}
}

// startRunning must be called before running phases, and stopRunning afterwards. They keep paused time out
// of the clock and out of the frame's measured work.
func (l *Loop) startRunning() {
	l.hitBreakpoint = false
	l.prepareToAdvance()
	if l.clock.live(&l.settings) && !l.paused {
		l.clock.stopwatch.start()
	}
	if l.phase != PhaseMeasure {
		l.clock.resumeWork(l.probe)
	}
}

func (l *Loop) stopRunning() {
	if l.phase != PhaseMeasure {
		l.clock.suspendWork(l.probe)
	}
	if l.paused {
		l.clock.stopwatch.stop()
	}
	if l.hitBreakpoint {
		l.announce(l.Status())
	}
}
