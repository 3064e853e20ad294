package loopcore

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/hosting"
	"github.com/loopscope/loopscope/loopcore/internal/ticks"
)

func init() { hosting.NewDriver = newHostedGame }

// hostedGame is the hosting.Driver. This file measures the engine's frames,
// hosted_plan.go decides what the next one does, and hosted_settings.go has the
// settings.
type hostedGame struct {
	follower
	hostedSettings
	hostedPlan

	account      ticks.Account
	pulse        pulse         // It follows the engine's frames, paused or not.
	frameStart   time.Duration // The engine's present frame began then, by monotonic.
	frame, last  Frame
	windowIsOpen bool
	beganPaused  bool    // The engine's present frame did.
	alpha        float64 // The game is drawn with this until the next frame is reported.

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
	h.tripped = false
	h.beganPaused = h.paused
	if h.frame.Index > 1 {
		h.frame.Interval = now - h.frameStart
		h.pulse.note(h.frame.Interval)
	}
	h.frameStart = now
}

// beginWork returns the time. A frame is shown as its updates and its drawing
// end to end, so zones must leave out the time between the calls to the game.
func (h *hostedGame) beginWork() time.Duration {
	now := monotonic()
	h.probe.start = now - h.frame.Update
	return now
}

func (h *hostedGame) Update(update func() error) error {
	f := &h.frame
	if h.tripped {
		// The engine cannot be told to stop in the middle of a frame. It reads input
		// between frames, so the first tick has had every press.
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
	// The engine opens its window only after one frame. That wait is no stall
	// that a player sees, so the frame's update is reported with the next one.
	windowWasOpen := h.windowIsOpen
	h.windowIsOpen = true
	if !windowWasOpen || h.beganPaused && !h.pausedFrameIsDone() {
		h.drawUnreported(draw)
		return
	}
	h.keepAccount()
	began := h.beginWork()
	draw(h.alpha)
	h.frame.Render = monotonic() - began
	h.finishFrame()
}

// drawUnreported draws without making a frame, so the drawing's zones are not kept.
func (h *hostedGame) drawUnreported(draw func(alpha float64)) {
	h.probe.tracing = false
	draw(h.alpha)
	h.probe.tracing = h.tracing
}

// keepAccount works out the frame's interval, lost time and alpha, once its updates have run.
func (h *hostedGame) keepAccount() {
	f := &h.frame
	if h.beganPaused {
		f.Flags |= Stepped
		f.Interval = h.expectedInterval()
	}
	// These end at an update, and not where the clock says, so the account is left as it is.
	endsAtUpdate := h.tripped || h.beganPaused && h.nextStep() != StepFrame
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

	if h.tripped {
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
