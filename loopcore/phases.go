package loopcore

import (
	"context"
	"math"
	"time"
)

// Phase is one line of the loop.
type Phase uint8

// The phases, in order. After PhaseSubtract comes PhaseTest again.
const (
	PhaseMeasure  Phase = iota // read the clock
	PhaseAdd                   // add the elapsed time to the accumulator
	PhaseTest                  // is an update due?
	PhaseUpdate                // run it
	PhaseSubtract              // take it off the accumulator
	PhaseDraw                  // render
)

// advance runs the next phase of a frame. It returns false if the context
// ended first, and the phase is then still to run.
func (l *Loop) advance(ctx context.Context) bool {
	switch l.phase {
	case PhaseAdd:
		l.frame.Dropped += l.algorithm.Add(l.frame.Time - l.origin)
		l.deliver(Event{Kind: EventFrame, Value: l.ideal})
		l.phase = PhaseTest
	case PhaseTest:
		l.phase = PhaseDraw
		if dt, due := l.algorithm.Next(); due {
			l.dt, l.phase = dt, PhaseUpdate
		} else if l.measured() && l.frame.Updates > 0 {
			l.frame.Update = monotonic() - l.probe.start
		}
	case PhaseUpdate:
		if !l.spend(ctx, l.settings.UpdateCost, &l.frame.Update) {
			return false
		}
		l.update()
		l.phase = PhaseSubtract
	case PhaseSubtract:
		l.algorithm.Subtract()
		l.phase = PhaseTest
		if l.checkUpdate(l.frame.Tick) {
			l.alpha = 1
		}
	case PhaseDraw:
		cost := l.settings.RenderCost
		if l.hitched {
			cost += l.settings.Hitch
		}
		if !l.spend(ctx, cost, &l.frame.Render) {
			return false
		}
		l.draw()
		return true
	case PhaseMeasure: // offer runs it, as it needs a chance
	}
	l.beat++
	return true
}

// offer runs PhaseMeasure: it starts a frame, unless a cap skips the chance.
func (l *Loop) offer(c chance) {
	c.read = max(c.read, l.chance.read)
	l.chance = c
	l.beat++
	if l.past != nil && !l.replaying {
		l.past.noteChance(c)
	}
	wanted := l.algorithm.See(c.read-l.origin) || c.forced
	if !wanted || l.capped() && !l.cap.admit(c, l.settings.FPS, l.ready) {
		return
	}
	f := &l.frame
	f.Time, f.Display, f.Interval = c.read, c.display, c.read-l.last.Time
	l.ideal += (c.display - l.last.Display).Seconds() / l.settings.Slow
	every := l.settings.HitchEvery
	if l.hitched = every > 0 && c.display >= l.nextHitch; l.hitched {
		l.nextHitch = (c.display/every + 1) * every
	}
	l.phase = PhaseAdd
}

// measured reports whether this frame's work is timed, rather than modelled.
func (l *Loop) measured() bool { return l.chance.live && !l.replaying }

// spend waits out a cost on the live clock, and otherwise adds it to total.
func (l *Loop) spend(ctx context.Context, cost time.Duration, total *time.Duration) bool {
	if !l.measured() {
		*total += cost
		return true
	}
	if cost > l.paid {
		began := monotonic()
		if now, ok := l.waiter.until(ctx, began+cost-l.paid); !ok {
			l.paid += now - began
			return false
		}
	}
	l.paid = 0
	return true
}

func (l *Loop) deliver(e Event) {
	l.cross()
	defer l.cross()
	l.port.Deliver(e)
	l.note(e, &l.frame)
}

func (l *Loop) update() {
	e := Event{Kind: EventUpdate, Value: l.dt}
	l.cross()
	defer l.cross()
	l.port.Deliver(e)
	if l.tracing {
		e.Sum = l.port.Checksum()
		l.note(e, &l.frame)
	}
	exact := float64(l.dt*1e9) + l.spare
	whole := math.Round(exact)
	l.game, l.spare = l.game+time.Duration(whole), exact-whole
	l.frame.Updates++
	l.frame.Tick++
	l.frame.Game = l.game
}

func (l *Loop) draw() {
	f, account := &l.frame, l.algorithm.State()
	switch l.blend() {
	case Interpolate:
		l.alpha, f.Flags = account.Alpha, f.Flags|Blended
	case Extrapolate:
		l.alpha, f.Flags = 1+account.Alpha, f.Flags|Blended
	case BlendNone:
		l.alpha = 1
	}
	if !l.replaying {
		l.render()
	}
	l.ready = f.Display + f.Work()
	if l.measured() {
		now := monotonic()
		f.Render = now - l.probe.start - f.Update
		l.ready = l.watch.reading
		if l.watch.running {
			l.ready = now - l.watch.offset
		}
		f.Flags |= l.collections()
	}

	f.Alpha, f.Held = account.Alpha, seconds(account.Held-account.Lead)
	f.FPS, f.Step, f.Slow = l.settings.FPS, account.Step, l.settings.Slow
	if l.kind.NoStep {
		f.Step = l.dt
	}
	f.show(l.alpha, &l.last)
	l.last = *f
	*f = Frame{Index: f.Index + 1, Tick: f.Tick, Game: f.Game}
	l.phase = PhaseMeasure
	l.beat++
	if !l.replaying {
		if l.paused {
			l.last.Flags |= Stepped
		}
		if l.last.Index <= l.reported {
			l.last.Flags |= Rewound
		}
		l.reported = l.last.Index
	}
	l.publish(&l.last)
	if !l.replaying && l.beat-l.savedBeat >= checkpointBeats {
		l.checkpoint()
	}
}

// show works out what the player saw, given the alpha that Render got.
func (f *Frame) show(alpha float64, last *Frame) {
	f.Shown = f.Game + seconds((alpha-1)*f.Step)
	if f.Index > 1 {
		f.Judder = time.Duration(float64(f.Shown-last.Shown)*f.Slow) - (f.Display - last.Display)
	}
}

func seconds(s float64) time.Duration { return time.Duration(math.Round(s * 1e9)) }
