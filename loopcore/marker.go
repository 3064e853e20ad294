package loopcore

import (
	"context"
	"fmt"
	"math"
)

// Marker measures, pauses and steps a game that keeps its own timestep:
//
//	marker.BeginFrame()
//	for ; accumulator >= step; accumulator -= step {
//		marker.Update(step, game.Update)
//	}
//	draw()
//	marker.EndFrame()
//
// While it is paused, Update skips the game, and the game's loop keeps turning,
// so its window stays alive and nothing piles up. Only Send may be used from
// another goroutine.
type Marker struct {
	Probe
	reporter

	watch       stopwatch
	frame, last Frame
	alpha       float64
	open        bool // a frame is being measured
	pulse       pulse
	steps       []Op // asked for, and not yet made
}

// NewMarker returns a Marker that has seen no frame.
func NewMarker() *Marker {
	m := new(Marker)
	m.reporter.probe = &m.Probe
	m.frame = Frame{Index: 1, Flags: Restarted}
	return m
}

// BeginFrame marks the start of a frame's work, and obeys Send.
func (m *Marker) BeginFrame() {
	commands, _, _ := m.mail.Take(context.Background())
	for _, c := range commands {
		m.answer(c, m.do(c))
		m.announce(m.Status())
	}
	m.tripped, m.alpha = false, 1
	if m.open = !m.paused || len(m.steps) > 0; !m.open {
		return
	}
	m.clearZones()
	m.start = monotonic()
	t := m.last.Time + m.pulse.usual()
	if m.paused || !m.watch.running {
		// The game's own clock ran on, so its frames come as they did before.
		m.watch.set(t)
		if !m.paused {
			m.watch.start()
		}
	} else {
		t = m.start - m.watch.offset
		m.pulse.note(t - m.last.Time)
	}
	m.frame.Time, m.frame.Display, m.frame.Interval = t, t, t-m.last.Time
}

func (m *Marker) do(c Command) error {
	switch c.Op {
	case Pause, Resume:
		m.paused, m.steps, m.reason = c.Op == Pause, nil, ""
	case StepUpdate, StepFrame:
		m.paused, m.steps, m.reason = true, append(m.steps, c.Op), ""
	case Break:
		m.setBreakpoints(c.Breakpoints)
	default:
		return fmt.Errorf("this game keeps its own loop, and cannot %s", quote(string(c.Op)))
	}
	if m.paused {
		m.watch.stop()
	}
	return nil
}

// Update calls update with dt seconds and measures it, unless the game is paused.
func (m *Marker) Update(dt float64, update func(dt float64)) {
	f, counted := &m.frame, dt
	stepping := len(m.steps) > 0 && (m.steps[0] == StepFrame || f.Updates == 0)
	if !(math.Abs(dt) < largestDT) { // the game's fault must not spoil the recording of it
		counted = 0
	}
	if m.tripped { // the game's accumulator gives up this step all the same
		f.Dropped += seconds(counted)
	}
	if m.tripped || m.paused && !stepping {
		return
	}
	began := monotonic()
	update(dt)
	f.Update += monotonic() - began
	f.Updates++
	f.Tick++
	f.Game, f.Step = f.Game+seconds(counted), counted
	m.note(Event{Kind: EventUpdate, Value: counted}, f)
	m.checkUpdate(f.Tick)
}

// Dropped says that the game gave up so many seconds of real time in this
// frame, as when it clamps a long one. Without it, no time counts as lost.
func (m *Marker) Dropped(s float64) {
	if m.open && s > 0 && s < largestDT {
		m.frame.Dropped += seconds(s)
	}
}

// Interpolated says that this frame is drawn alpha of the way from the previous
// update to the last. Without it, judder is measured as if it showed the last.
func (m *Marker) Interpolated(alpha float64) {
	if math.Abs(alpha) < largestDT { // and so not NaN
		m.alpha, m.frame.Alpha = alpha, alpha
		m.frame.Flags |= Blended
	}
}

// EndFrame marks the end of the frame's work. Call it before waiting for vsync.
func (m *Marker) EndFrame() {
	f := &m.frame
	if !m.open {
		m.clearZones()
		return
	}
	m.open = false
	stepped := len(m.steps) > 0
	if stepped {
		if m.steps[0] == StepUpdate && f.Updates == 0 {
			return
		}
		m.steps, f.Flags = m.steps[1:], f.Flags|Stepped
	}
	f.Render = max(monotonic()-m.start-f.Update, 0)
	f.Slow, f.Flags = 1, f.Flags|OwnLoop|m.collections()
	f.show(m.alpha, &m.last)
	m.last = *f
	*f = Frame{Index: f.Index + 1, Tick: f.Tick, Game: f.Game, Step: f.Step}
	m.publish(&m.last)
	if m.tripped {
		m.watch.stop()
	}
	if m.tripped || stepped {
		m.announce(m.Status())
	}
}

// Status describes the game as it stands.
func (m *Marker) Status() Status {
	return Status{Settings: Defaults(), Paused: m.paused, Reason: m.explanation(), Frame: m.last, OwnLoop: true}
}
