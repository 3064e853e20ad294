package loopcore

import (
	"context"
	"fmt"
	"math"
	"time"
)

// Op is what a Command asks for.
type Op string

// The commands. A command that steps or seeks pauses the loop first.
const (
	Pause      Op = "pause"
	Resume     Op = "resume"
	StepLine   Op = "step-line"   // one phase
	StepUpdate Op = "step-update" // one update, drawn without interpolation
	StepFrame  Op = "step-frame"  // one frame, or the rest of this one
	StepBack   Op = "step-back"   // undo one update
	Seek       Op = "seek"        // go to the last frame shown at or before Time
	Set        Op = "set"         // apply Patch, or nothing if any of it is invalid
	Input      Op = "input"       // hand Name and Value to the game
	Break      Op = "break"       // replace the breakpoints
	Release    Op = "release"     // undo the inspector's pause and breakpoints; see Command.Guest
	Leave      Op = "leave"       // like Release, and also undo the inspector's setting changes
)

// Command is an order to a loop, as plain data.
type Command struct {
	Op          Op            `json:"op"`
	Patch       Patch         `json:"patch,omitempty"`
	Name        string        `json:"name,omitempty"`
	Value       float64       `json:"value,omitempty"`
	Time        time.Duration `json:"time_ns,omitempty"`
	Breakpoints Breakpoints   `json:"breakpoints,omitzero"`
	// Guest marks a command that came from an inspector, not from the game itself. Release and Leave undo
	// such a command, unless the game has changed the same thing since.
	Guest bool `json:"-"`
}

// Urgent reports whether the command interrupts a step command that is still running.
func (c Command) Urgent() bool { return c.Op == Pause || c.Op == Resume || c.undoesGuest() }

func (c Command) undoesGuest() bool { return c.Op == Release || c.Op == Leave }

// Do runs a command immediately. Call it on the goroutine that runs the loop. Cancelling the context
// interrupts a step command.
func (l *Loop) Do(ctx context.Context, c Command) error { return l.perform(ctx, l, c) }

func (l *Loop) do(ctx context.Context, c Command) error {
	switch c.Op {
	case Pause:
		l.pause()
	case Resume:
		l.paused = false
		l.reason = ""
	case StepLine, StepUpdate, StepFrame:
		l.step(ctx, c.Op)
	case StepBack, Seek:
		return l.rewind(c)
	case Set:
		return l.set(c.Patch)
	case Input:
		if math.IsNaN(c.Value) || math.IsInf(c.Value, 0) {
			return fmt.Errorf("input %s is not a finite number", quote(c.Name))
		}
		l.change(change{events: []Event{{Kind: EventInput, Name: c.Name, Value: c.Value}}})
	case Break:
		l.setBreakpoints(c.Breakpoints)
	default:
		return fmt.Errorf("unknown command %s", quote(string(c.Op)))
	}
	return nil
}

func (l *Loop) pause() {
	l.paused = true
	l.clock.stopwatch.stop()
}

func (l *Loop) step(ctx context.Context, op Op) {
	l.pause()
	l.reason = ""
	before, phase := l.frame, l.phase
	l.run(ctx, Forever, func() bool {
		switch op {
		case StepLine:
			// Loops such as throttled have a line of code that skips a refresh. Stepping by line stops there too.
			hasSkipped := l.kind.OwnCap && l.settings.Refresh > 0 && l.skippedAt() > 0
			return l.phase != phase && l.phaseHasCodeLine() || hasSkipped
		case StepFrame:
			return l.frame.Index > before.Index
		default:
			return l.frame.Tick > before.Tick && l.updateIsOver()
		}
	})
	if l.frame.Tick > before.Tick && op != StepFrame {
		l.showNewestState()
	}
}

// updateIsOver reports whether StepUpdate can stop here. If no other update is due, the step continues to
// the end of the frame.
func (l *Loop) updateIsOver() bool {
	if l.phase == PhaseSubtract {
		return false
	}
	_, anotherDue := l.algorithm.Next()
	return anotherDue || l.phase == PhaseMeasure
}

// phaseHasCodeLine reports whether this kind of loop has a line of code for the next phase. A loop that runs one
// update per frame has no test and no subtraction, so StepLine does not stop at those phases.
func (s *state) phaseHasCodeLine() bool {
	switch s.phase {
	case PhaseTest, PhaseSubtract:
		return !s.kind.NoStep && !s.kind.NoClock
	case PhaseAdd:
		return !s.kind.NoClock
	default:
		return true
	}
}

// skippedAt returns the time of the latest chance to draw, if the frame cap skipped that chance. Otherwise it returns 0.
func (s *state) skippedAt() time.Duration {
	if s.phase != PhaseMeasure || s.chance.display <= s.last.Display {
		return 0
	}
	return s.chance.display
}
