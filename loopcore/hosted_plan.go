package loopcore

import (
	"context"
	"fmt"
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/ticks"
)

// hostedPlan is what decides when a hosted game's next frame comes, and its ticks.
// Commands are obeyed only between frames, before the engine counts those ticks.
type hostedPlan struct {
	waiter   waiter
	released time.Duration // The cap let the last frame go then, by monotonic.
	// clearsEngine is set if the next frame is to run no ticks, which empties the engine's account.
	clearsEngine bool
}

func (h *hostedGame) EndFrame(gameTPS int) (newGameTPS, engineTPS int) {
	h.followTPS(gameTPS)
	for capIsMet := false; !capIsMet; {
		capIsMet = h.awaitCap(h.obey())
	}
	engineTPS = h.planTicks()
	h.clearsEngine = false
	return h.gameTPS, engineTPS
}

// obey carries out what was sent, and returns a context that the next Send ends.
func (h *hostedGame) obey() context.Context {
	ctx := context.Background()
	commands, untilMail, _ := h.mail.Take(ctx)
	for _, c := range commands {
		_ = h.perform(ctx, h, c) // A refusal is in the status.
	}
	return untilMail
}

func (h *hostedGame) do(_ context.Context, c Command) error {
	if c.Op == Set {
		return h.set(c.Patch)
	}
	if !h.pauseOrStep(c) {
		return fmt.Errorf("this game's engine keeps the loop, and cannot %s", quote(string(c.Op)))
	}
	return nil
}

// awaitCap holds the frame back until the cap allows it. It waits, and does not
// skip frames, because Ebitengine sleeps by itself once a few are left undrawn.
// It returns false if the context ended first.
func (h *hostedGame) awaitCap(ctx context.Context) bool {
	if h.paused || h.settings.FPS == 0 {
		h.released = monotonic()
		return true
	}
	deadline := h.released + nth(1, h.settings.FPS)
	now, reached := h.waiter.until(ctx, deadline)
	if !reached {
		return false
	}
	h.released = deadline
	if now-deadline > halfPeriod(h.settings.FPS) {
		h.released = now // The cap starts afresh, and does not hurry to catch up.
	}
	return true
}

// expectedInterval is how long the next frame will take, if the game is running.
func (h *hostedGame) expectedInterval() time.Duration {
	interval := max(h.pulse.usual(), leastInterval)
	if h.settings.FPS > 0 {
		interval = max(interval, nth(1, h.settings.FPS))
	}
	return interval
}

// planTicks returns the engine's TPS for the next frame.
func (h *hostedGame) planTicks() int {
	switch {
	case h.paused && int(h.frame.Updates) < h.updatesOfStep():
		// Only this TPS gives an exact count, so a step runs one tick in each of the engine's frames.
		return ticks.OnePerFrame
	case h.paused || h.clearsEngine:
		return ticks.None
	case !h.stepKnown:
		return h.gameTPS
	default:
		return h.account.TPS(h.expectedInterval(), h.rate())
	}
}

func (h *hostedGame) updatesOfStep() int {
	switch {
	case h.nextStep() == "":
		return 0
	case h.nextStep() == StepUpdate:
		return 1
	case h.stepKnown:
		return h.account.Due(h.expectedInterval(), h.rate())
	case h.gameTPS == ticks.None:
		return 0
	default:
		return 1
	}
}

// pausedFrameIsDone reports whether a paused game has made a frame to report.
func (h *hostedGame) pausedFrameIsDone() bool {
	if h.nextStep() == "" {
		// The engine forces a tick when the window is resized.
		return h.frame.Updates > 0
	}
	return h.tripped || int(h.frame.Updates) >= h.updatesOfStep()
}
