package loopcore

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/hosting"
	"github.com/loopscope/loopscope/loopcore/internal/ticks"
)

func init() { hosting.NewDriver = newHostedGame }

// hostedGame measures and controls a game whose updates Ebitengine schedules. It implements
// hosting.Driver. This file measures the frames, hosted_plan.go decides how many ticks the next frame
// runs, and hosted_settings.go has the settings.
type hostedGame struct {
	ownLoopReporter
	hostedSettings
	hostedPlan

	account      ticks.Account
	intervals    intervalTracker // The engine's frame intervals, also measured during a pause.
	frameStart   time.Duration   // When the engine's current frame began, by monotonic().
	frame, last  Frame
	windowIsOpen bool
	beganPaused  bool    // The game was paused when the engine's current frame began.
	alpha        float64 // The interpolation factor for drawing. It stays the same during a pause.

	pictureObservers []func(jpeg []byte)
}

func newHostedGame(game any, gameTPS int, interpolates bool) hosting.Driver {
	h := &hostedGame{alpha: 1, frame: Frame{Index: 1, Flags: Restarted}}
	h.port = inspect(game)
	h.probe = h.port.probe
	h.interpolates = interpolates
	h.settings = Defaults()
	h.settings.FPS = 0 // Ebitengine has no cap of its own.
	h.takeTPS(gameTPS)
	return h
}

func (h *hostedGame) Traced() bool { return h.tracing }

func (h *hostedGame) Unmetered(work func()) { h.memory.leaveOut(work) }

func (h *hostedGame) ObservePictures(f func(jpeg []byte)) {
	h.pictureObservers = append(h.pictureObservers, f)
}

func (h *hostedGame) ShowPicture(jpeg []byte) {
	h.report.Picture = jpeg
	for _, observe := range h.pictureObservers {
		observe(jpeg)
	}
}

func (h *hostedGame) BeginFrame(gameTPS int) {
	now := h.beginWork()
	h.followTPS(gameTPS)
	h.hitBreakpoint = false
	h.beganPaused = h.paused
	if h.frame.Index > 1 {
		h.frame.Interval = now - h.frameStart
		h.intervals.note(h.frame.Interval)
	}
	h.frameStart = now
}

// beginWork is called before each call into the game, and returns the current time. The inspector shows a
// frame's updates and drawing with no gaps between them. So it moves the zones' time origin, to leave out
// the engine's time between the calls.
func (h *hostedGame) beginWork() time.Duration {
	now := monotonic()
	h.probe.start = now - h.frame.Update
	return now
}

func (h *hostedGame) Update(update func() error) error {
	f := &h.frame
	if h.hitBreakpoint {
		// A breakpoint was hit, but the engine cannot stop in the middle of a frame, so skip the remaining
		// ticks. No key press is lost: the engine reads input between frames, so the first tick received
		// every press.
		f.Dropped += seconds(h.step() * h.slow())
		return nil
	}
	began := h.beginWork()
	err := update()
	f.Update += monotonic() - began
	f.Updates++
	f.Tick++
	f.Game += seconds(h.step())
	h.note(Event{Kind: EventUpdate, Value: h.step()}, f)
	h.checkUpdate(f.Tick)
	return err
}

func (h *hostedGame) Draw(draw func(alpha float64)) {
	// The engine opens its window only after the first frame. A player does not see that delay as a stall,
	// so the first frame's update is reported as part of the second frame.
	windowWasOpen := h.windowIsOpen
	h.windowIsOpen = true
	if !windowWasOpen || h.beganPaused && !h.pausedFrameIsDone() {
		h.drawUnreported(draw)
		return
	}
	h.updateAccumulator()
	began := h.beginWork()
	draw(h.alpha)
	h.frame.Render = monotonic() - began
	h.finishFrame()
}

// drawUnreported draws the game without reporting a frame, and without recording zones.
func (h *hostedGame) drawUnreported(draw func(alpha float64)) {
	h.probe.tracing = false
	draw(h.alpha)
	h.probe.tracing = h.tracing
}

// updateAccumulator computes the frame's interval, dropped time and alpha. Call it after the frame's updates.
func (h *hostedGame) updateAccumulator() {
	f := &h.frame
	if h.beganPaused {
		f.Flags |= Stepped
		f.Interval = h.expectedInterval()
	}
	// A breakpoint or a step of one update ends the frame early, whatever the clock says. Such a frame
	// must not change the accumulator.
	endsAtUpdate := h.hitBreakpoint || h.beganPaused && h.nextStep() != StepFrame
	if h.stepKnown && !endsAtUpdate && f.Index > 1 {
		f.Dropped += h.account.Add(f.Interval, int(f.Updates), h.rate())
	}

	h.alpha = 1
	if h.blend() == BlendNone {
		return
	}
	f.Flags |= Blended
	f.Alpha = 1
	if !endsAtUpdate {
		f.Alpha = h.account.Alpha()
		h.alpha = h.blend().renderAlpha(f.Alpha)
	}
}

func (h *hostedGame) finishFrame() {
	f := &h.frame
	f.Time = h.last.Time + f.Interval
	f.Display = f.Time
	f.FPS = h.settings.FPS
	f.Step = h.step()
	f.Slow = h.slow()
	f.Flags |= OwnLoop
	h.noteMemory(f)
	f.Shown = f.Game
	if h.stepKnown {
		f.show(h.alpha, &h.last)
	}
	h.last = *f
	*f = Frame{Index: f.Index + 1, Tick: f.Tick, Game: f.Game}
	h.publish(&h.last)

	if h.hitBreakpoint {
		h.pendingSteps = nil
	} else if len(h.pendingSteps) > 0 {
		h.pendingSteps = h.pendingSteps[1:]
	}
	if h.paused {
		h.announce(h.Status())
	}
}

func (h *hostedGame) Status() Status {
	s := h.pauseStatus()
	s.Settings = h.settings
	s.Params = h.port.Params()
	s.Frame = h.last
	s.OwnLoop = true
	s.OwnKeys = h.keys()
	return s
}
