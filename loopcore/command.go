package loopcore

import (
	"context"
	"fmt"
	"math"
	"time"
)

// Op is what a Command asks for.
type Op string

// The commands. Each that steps or seeks pauses first.
const (
	Pause      Op = "pause"
	Resume     Op = "resume"
	StepLine   Op = "step-line"   // one phase
	StepUpdate Op = "step-update" // one update; the new state itself is drawn
	StepFrame  Op = "step-frame"  // one frame, or the rest of this one
	StepBack   Op = "step-back"   // undo one update
	Seek       Op = "seek"        // go to the last frame shown at or before Time
	Set        Op = "set"         // apply Patch, whole or not at all
	Input      Op = "input"       // hand Name and Value to the game
	Break      Op = "break"       // replace the breakpoints
	Release    Op = "release"     // undo a guest's pause and breakpoints
	Leave      Op = "leave"       // undo those, and a guest's settings too
)

// Command is an order to a loop, as plain data.
type Command struct {
	Op          Op            `json:"op"`
	Patch       Patch         `json:"patch,omitempty"`
	Name        string        `json:"name,omitempty"`
	Value       float64       `json:"value,omitempty"`
	Time        time.Duration `json:"time_ns,omitempty"`
	Breakpoints Breakpoints   `json:"breakpoints,omitzero"`
	// Guest marks a command from an inspector, and not from the game itself.
	// Release and Leave undo it, unless the game has chosen otherwise since.
	Guest bool `json:"-"`
}

// Urgent reports whether the command cuts short a step that is under way.
func (c Command) Urgent() bool { return c.Op == Pause || c.Op == Resume || c.undoesGuest() }

func (c Command) undoesGuest() bool { return c.Op == Release || c.Op == Leave }

// Do carries out a command now, on the driving goroutine. The context can cut
// a step short.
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
			// A loop with its own cap has a line that skips a refresh, and that is a step too.
			hasSkipped := l.kind.OwnCap && l.settings.Refresh > 0 && l.skippedAt() > 0
			return l.phase != phase && l.hasLine() || hasSkipped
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

// updateIsOver says where a step of one update ends. It finishes the frame too,
// if that takes no further update.
func (l *Loop) updateIsOver() bool {
	if l.phase == PhaseSubtract {
		return false
	}
	_, anotherDue := l.algorithm.Next()
	return anotherDue || l.phase == PhaseMeasure
}

// hasLine is false in the phases that a loop of one update a frame has no code for.
func (s *state) hasLine() bool {
	switch s.phase {
	case PhaseTest, PhaseSubtract:
		return !s.kind.NoStep && !s.kind.NoClock
	case PhaseAdd:
		return !s.kind.NoClock
	default:
		return true
	}
}

// skippedAt returns when the last chance to draw was, if a cap has skipped it, or else 0.
func (s *state) skippedAt() time.Duration {
	if s.phase != PhaseMeasure || s.chance.display <= s.last.Display {
		return 0
	}
	return s.chance.display
}
