package loopcore

import (
	"context"
	"fmt"
	"math"
	"time"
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
// During a pause, Update does not call the game. The game's own loop keeps running, so its window stays
// responsive and its accumulator does not fill up. Only Send may be called from another goroutine. The
// zero value is ready, and must not be copied once used.
type Marker struct {
	Probe
	ownLoopReporter

	stopwatch   stopwatch
	intervals   intervalTracker
	frame, last Frame
	alpha       float64
	measuring   bool // BeginFrame was called, and this frame will be reported.

	settings Settings
	keys     []string // The settings that the game supports: "slow" once it has called Scaled.
}

// NewMarker returns a Marker that has seen no frame.
func NewMarker() *Marker { return new(Marker) }

// prepare initialises a zero Marker on first use.
func (m *Marker) prepare() {
	if m.reporter.probe == nil {
		m.reporter.probe = &m.Probe
		m.frame = Frame{Index: 1, Flags: Restarted}
		m.settings = Defaults()
	}
}

// Trace adds zones, events, memory and garbage collections to the reports. Call it before the first frame.
// Tracing ends when every caller of Trace has called its stop function. stop is safe on any goroutine.
func (m *Marker) Trace() (stop func()) {
	m.prepare()
	return m.reporter.Trace()
}

// BeginFrame marks the start of a frame's work, and runs the commands queued by Send.
func (m *Marker) BeginFrame() {
	m.prepare()
	ctx := context.Background()
	commands, _, _ := m.mail.Take(ctx)
	for _, c := range commands {
		_ = m.perform(ctx, m, c) // An error is reported through Status.Reason.
	}
	m.hitBreakpoint = false
	m.alpha = 1
	m.measuring = !m.paused || len(m.pendingSteps) > 0
	if !m.measuring {
		return
	}
	m.clearZones()
	m.start = monotonic()
	t := m.readClock()
	m.frame.Time = t
	m.frame.Display = t
	m.frame.Interval = t - m.last.Time
}

func (m *Marker) readClock() time.Duration {
	if !m.paused && m.stopwatch.running {
		t := m.stopwatch.at(m.start)
		m.intervals.note(t - m.last.Time)
		return t
	}
	// This is the first frame, a stepped frame, or the first frame after a pause. Give it the typical
	// interval, because the game's own loop kept running at that rate during the pause.
	t := m.last.Time + m.intervals.usual()
	m.stopwatch.set(t)
	if !m.paused {
		m.stopwatch.start()
	}
	return t
}

// Scaled returns the delta time divided by the slow-motion factor. Add the result to the game's
// accumulator. After the first call, the inspector offers the slow setting.
func (m *Marker) Scaled(frameTime float64) float64 {
	m.prepare()
	if m.keys == nil {
		m.keys = []string{"slow"}
		m.announce(m.Status())
	}
	return frameTime / m.settings.Slow
}

func (m *Marker) values() Patch { return m.settings.only(m.keys) }

func (m *Marker) set(patch Patch) error {
	if _, err := paramEvents(patch, nil); err != nil {
		return err
	}
	next, err := m.settings.applyOnly(m.keys, patch)
	if next != m.settings {
		m.settings = next
		m.frame.Flags |= Changed
	}
	return err
}

func (m *Marker) do(_ context.Context, c Command) error {
	if c.Op == Set {
		return m.set(c.Patch)
	}
	if !m.pauseOrStep(c) {
		return fmt.Errorf("this game runs its own loop, and does not support the command %s", quote(string(c.Op)))
	}
	if m.paused {
		m.stopwatch.stop()
	}
	return nil
}

// Update calls update with dt seconds and measures it, unless the game is paused.
func (m *Marker) Update(dt float64, update func(dt float64)) {
	m.prepare()
	f := &m.frame
	// A huge or NaN dt is a bug in the game. Record it as 0, so that the recording stays valid.
	countedDT := 0.0
	if math.Abs(dt) < largestDT {
		countedDT = dt
	}
	if m.hitBreakpoint {
		// A breakpoint was hit, so the update is skipped. The game still subtracts the step from its
		// accumulator, so that time is dropped.
		f.Dropped += seconds(countedDT * m.settings.Slow)
		return
	}
	if m.paused && !m.stepWantsUpdate() {
		return
	}
	began := monotonic()
	update(dt)
	f.Update += monotonic() - began
	f.Updates++
	f.Tick++
	f.Game += seconds(countedDT)
	f.Step = countedDT
	m.note(Event{Kind: EventUpdate, Value: countedDT}, f)
	m.checkUpdate(f.Tick)
}

func (m *Marker) stepWantsUpdate() bool {
	step := m.nextStep()
	return step == StepFrame || step == StepUpdate && m.frame.Updates == 0
}

// Dropped reports that the game discarded s seconds of real time in this frame, as when it clamps a long
// delta time. Without this call, no time counts as lost.
func (m *Marker) Dropped(s float64) {
	if m.measuring && s > 0 && s < largestDT {
		m.frame.Dropped += seconds(s)
	}
}

// Interpolated reports that this frame is drawn at previous + (current - previous) * alpha. Without this
// call, judder is measured as if the frame showed the latest update.
func (m *Marker) Interpolated(alpha float64) {
	// NaN fails this test too.
	if math.Abs(alpha) < largestDT {
		m.alpha = alpha
		m.frame.Alpha = alpha
		m.frame.Flags |= Blended
	}
}

// EndFrame marks the end of the frame's work. Call it before waiting for vsync.
func (m *Marker) EndFrame() {
	f := &m.frame
	if !m.measuring {
		m.clearZones()
		return
	}
	m.measuring = false
	stepped := len(m.pendingSteps) > 0
	if stepped {
		if m.nextStep() == StepUpdate && f.Updates == 0 {
			return // The step goes on until the game's loop runs an update.
		}
		m.pendingSteps = m.pendingSteps[1:]
		f.Flags |= Stepped
	}
	f.Render = max(monotonic()-m.start-f.Update, 0)
	f.Slow = m.settings.Slow
	f.Flags |= OwnLoop
	m.noteMemory(f)
	f.show(m.alpha, &m.last)
	m.last = *f
	*f = Frame{Index: f.Index + 1, Tick: f.Tick, Game: f.Game, Step: f.Step}
	m.publish(&m.last)
	if m.hitBreakpoint {
		m.stopwatch.stop()
	}
	if m.hitBreakpoint || stepped {
		m.announce(m.Status())
	}
}

// Status returns the game's current state.
func (m *Marker) Status() Status {
	m.prepare()
	s := m.pauseStatus()
	s.Settings = m.settings
	s.Frame = m.last
	s.OwnLoop = true
	s.OwnKeys = m.keys
	return s
}
