package loopcore

import (
	"context"
	"math"
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/judder"
)

// This file is the game loop itself, split into phases. The phases do not touch observers, breakpoints or
// the journal, so a rewind can run the same code again.

// Phase is one line of the textbook game loop. The loop can pause between any two phases.
type Phase uint8

// The phases, in order. After PhaseSubtract comes PhaseTest again.
const (
	PhaseMeasure  Phase = iota // read the clock
	PhaseAdd                   // add the elapsed time to the accumulator
	PhaseTest                  // is an update due?
	PhaseUpdate                // run one update
	PhaseSubtract              // subtract that update's time from the accumulator
	PhaseDraw                  // render
)

// advance runs the next phase of the current frame. Call measure first, to start the frame.
func (l *Loop) advance() {
	switch l.phase {
	case PhaseAdd:
		l.frame.Dropped += l.algorithm.Add(l.frame.Time - l.origin)
		l.deliver(Event{Kind: EventFrame, Value: l.idealTime})
		l.phase = PhaseTest
	case PhaseTest:
		if dt, due := l.algorithm.Next(); due {
			l.dt = dt
			l.phase = PhaseUpdate
		} else {
			l.clock.endUpdates(&l.frame, l.probe)
			l.phase = PhaseDraw
		}
	case PhaseUpdate:
		l.update()
		l.phase = PhaseSubtract
	case PhaseSubtract:
		l.algorithm.Subtract()
		l.phase = PhaseTest
	case PhaseDraw:
		l.draw()
		l.finishFrame()
		l.phase = PhaseMeasure
	}
	l.phasesRun++
}

// measure runs PhaseMeasure. It starts a frame at this chance to draw, unless the frame cap skips the chance.
func (l *Loop) measure(c chance) {
	c.read = max(c.read, l.chance.read)
	l.chance = c
	l.phasesRun++
	wanted := l.algorithm.See(c.read-l.origin) || c.forced
	if !wanted {
		return
	}
	if l.capped() && !l.cap.admit(c, l.settings.FPS, l.workEnd) {
		return
	}
	l.frame.Time = c.read
	l.frame.Display = c.display
	l.frame.Interval = c.read - l.last.Time
	l.idealTime += (c.display - l.last.Display).Seconds() / l.settings.Slow
	l.planHitch(l.settings.HitchEvery)
	l.phase = PhaseAdd
}

// payCost spends the artificial time that the settings add to the next phase: update_cost, render_cost and
// hitch. A hitch counts as rendering. It returns false if the context ended first, and the phase must not
// run yet.
func (l *Loop) payCost(ctx context.Context) bool {
	switch l.phase {
	case PhaseUpdate:
		cost := l.settings.UpdateCost
		if len(l.costs) > 0 {
			cost = l.costs[l.frame.Tick%int64(len(l.costs))]
		}
		return l.clock.spend(ctx, cost, &l.frame.Update)
	case PhaseDraw:
		cost := l.settings.RenderCost
		if l.hitchDue {
			cost += l.settings.Hitch
		}
		return l.clock.spend(ctx, cost, &l.frame.Render)
	default:
		return true
	}
}

func (l *Loop) deliver(e Event) {
	e.Sum = l.stage.deliver(e, l.tracing)
	l.note(e, &l.frame)
}

func (l *Loop) update() {
	l.deliver(Event{Kind: EventUpdate, Value: l.dt})
	exact := float64(l.dt*1e9) + l.roundingCarry
	whole := math.Round(exact)
	l.gameTime += time.Duration(whole)
	l.roundingCarry = exact - whole
	l.frame.Updates++
	l.frame.Tick++
	l.frame.Game = l.gameTime
}

func (l *Loop) draw() {
	account := l.algorithm.State()
	blend := l.blend()
	l.stage.alpha = blend.renderAlpha(account.Alpha)
	l.stage.render(blend, l.tracing)

	f := &l.frame
	f.Alpha = account.Alpha
	f.Held = seconds(account.Held - account.Lead)
	f.Step = account.Step
	if l.kind.NoStep {
		f.Step = l.dt
	}
	if blend != BlendNone {
		f.Flags |= Blended
	}
}

// finishFrame completes the frame's record, and readies the next.
func (l *Loop) finishFrame() {
	f := &l.frame
	l.workEnd = l.clock.endWork(f, l.probe)
	if l.clock.playlist == nil && !l.clock.hosted() {
		l.present(f)
	}
	f.FPS = l.settings.FPS
	f.Slow = l.settings.Slow
	f.show(l.stage.alpha, &l.last)
	l.last = *f
	*f = Frame{Index: f.Index + 1, Tick: f.Tick, Game: f.Game}
}

// renderAlpha turns the accumulator's alpha into the one that Render is given.
func (b Blend) renderAlpha(alpha float64) float64 {
	switch b {
	case Interpolate:
		return alpha
	case Extrapolate:
		return 1 + alpha
	default:
		return 1
	}
}

// show computes the frame's Shown and Judder from the alpha that was passed to Render.
func (f *Frame) show(alpha float64, last *Frame) {
	f.Shown = judder.Shown(f.Game, alpha, f.Step)
	elapsed := f.Display - last.Display
	if f.OnScreen != 0 && last.OnScreen != 0 {
		elapsed = f.OnScreen - last.OnScreen
	}
	if f.Index > 1 {
		f.Judder = judder.Of(f.Shown-last.Shown, f.Slow, elapsed)
	}
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * 1e9)) }
