package loopcore

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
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
)

// Command is an order to a loop, as plain data.
type Command struct {
	Op          Op            `json:"op"`
	Patch       Patch         `json:"patch,omitempty"`
	Name        string        `json:"name,omitempty"`
	Value       float64       `json:"value,omitempty"`
	Time        time.Duration `json:"time_ns,omitempty"`
	Breakpoints Breakpoints   `json:"breakpoints,omitzero"`
}

// Urgent reports whether the command cuts short a step that is under way.
func (c Command) Urgent() bool { return c.Op == Pause || c.Op == Resume }

// Do carries out a command now, on the driving goroutine. The context can cut
// a step short.
func (l *Loop) Do(ctx context.Context, c Command) error {
	err := l.do(ctx, c)
	l.answer(c, err)
	l.announce(l.Status())
	return err
}

func (l *Loop) do(ctx context.Context, c Command) error {
	switch c.Op {
	case Pause:
		l.pause()
	case Resume:
		l.paused, l.reason = false, ""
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
	l.watch.stop()
}

func (l *Loop) step(ctx context.Context, op Op) {
	l.pause()
	l.reason = ""
	tick, index, phase := l.frame.Tick, l.frame.Index, l.phase
	l.run(ctx, Forever, func() bool {
		switch op {
		case StepLine:
			return l.phase != phase && l.hasLine()
		case StepFrame:
			return l.frame.Index > index
		default: // finish the frame too, if that takes no further update
			if l.frame.Tick == tick || l.phase == PhaseSubtract {
				return false
			}
			_, due := l.algorithm.Next()
			return due || l.phase == PhaseMeasure
		}
	})
	if l.frame.Tick > tick && op != StepFrame {
		l.alpha = 1
		l.Redraw()
	}
}

// hasLine is false in the phases that a loop of one update a frame has no code for.
func (s *state) hasLine() bool {
	if s.phase == PhaseTest || s.phase == PhaseSubtract {
		return !s.kind.NoStep && !s.kind.NoClock
	}
	return s.phase != PhaseAdd || !s.kind.NoClock
}

// change is an edit from outside, as the journal keeps it.
type change struct {
	beat     int64
	settings *Settings
	events   []Event
}

func (l *Loop) set(patch Patch) error {
	next, err := l.settings.Apply(patch)
	if err != nil {
		return err
	}
	events, err := paramEvents(patch, l.port.params)
	if err != nil {
		return err
	}
	var c change
	for _, e := range events {
		for _, p := range l.port.params {
			if p.Name == e.Name && *p.Value != e.Value {
				c.events = append(c.events, e)
			}
		}
	}
	if next != l.settings {
		c.settings = &next
	}
	if c.settings != nil || c.events != nil {
		l.change(c)
		if l.paused {
			l.Redraw()
		}
	}
	return nil
}

func (l *Loop) change(c change) {
	if !l.replaying {
		l.open()
		if c.beat = l.beat; l.past != nil {
			l.past.noteChange(c)
		}
	}
	if c.settings != nil {
		l.configure(*c.settings)
	}
	for _, e := range c.events {
		l.deliver(e)
		if e.Kind == EventParam {
			l.frame.Flags |= Changed
			l.params = l.port.Params()
		}
	}
}

// configure takes new settings between any two phases.
func (l *Loop) configure(s Settings) {
	old := l.settings
	if l.phase == PhaseSubtract {
		l.algorithm.Subtract()
	}
	if l.phase == PhaseSubtract || l.phase == PhaseUpdate {
		l.phase = PhaseTest
	}
	l.settings, l.restated = s, nil
	l.frame.Flags |= Changed
	for _, k := range keys {
		if text := k.Text(s); text != k.Text(old) {
			l.note(settingEvent(k.Name, text), &l.frame)
		}
	}

	counted := l.frame.Time // up to which the algorithm has been given time
	if l.phase <= PhaseAdd {
		counted = l.last.Time
	}
	if s.Loop == old.Loop {
		l.frame.Dropped += l.algorithm.Configure(s.config())
	} else {
		l.swapAlgorithm(counted)
	}
	if s.FPS != old.FPS || s.Loop != old.Loop {
		l.cap = frameCap{anchor: max(l.last.Display, l.frame.Display)}
	}
	if s.HitchEvery != old.HitchEvery && s.HitchEvery > 0 {
		l.nextHitch = (l.chance.display/s.HitchEvery + 1) * s.HitchEvery
	}
	if !l.live() && !l.hosted() {
		l.watch.stop()
	}
}

// swapAlgorithm hands the held time to the new loop. Whole steps would come
// out as a burst, so they are dropped and counted.
func (l *Loop) swapAlgorithm(now time.Duration) {
	account := l.algorithm.State()
	held := account.Held - account.Lead
	kept := min(held, math.Mod(held, l.settings.Step.Seconds()))
	l.kind, _ = timestep.Lookup(l.settings.Loop)
	if l.kind.NoClock {
		kept = min(held, 0)
	}
	l.frame.Dropped += seconds((held - kept) * l.settings.Slow)
	l.algorithm, l.origin = l.kind.New(l.settings.config(), kept), now
}

func settingEvent(key, text string) Event { return Event{Kind: EventSetting, Name: key + "=" + text} }
