package loopcore

import (
	"context"
	"fmt"
	"time"

	"github.com/loopscope/loopscope/loopcore/internal/ticks"
)

// hostedPlan is the state that decides when an Ebitengine game's next frame starts, and how many ticks it
// runs. Commands run only between frames, before the engine counts the ticks.
type hostedPlan struct {
	waiter   waiter
	released time.Duration // When the frame cap last stopped waiting, by monotonic().
	// emptiesAccumulator is set if the next frame must run no ticks. A TPS of 0 empties the engine's accumulator.
	emptiesAccumulator bool
}

func (h *hostedGame) EndFrame(gameTPS int) (newGameTPS, engineTPS int) {
	h.followTPS(gameTPS)
	for capIsMet := false; !capIsMet; {
		capIsMet = h.awaitCap(h.obey())
	}
	engineTPS = h.planTicks()
	h.emptiesAccumulator = false
	return h.gameTPS, engineTPS
}

// obey runs the queued commands. It returns a context that is cancelled by the next Send.
func (h *hostedGame) obey() context.Context {
	ctx := context.Background()
	commands, untilMail, _ := h.mail.Take(ctx)
	for _, c := range commands {
		_ = h.perform(ctx, h, c) // An error is reported through Status.Reason.
	}
	return untilMail
}

func (h *hostedGame) do(_ context.Context, c Command) error {
	if c.Op == Set {
		return h.set(c.Patch)
	}
	if !h.pauseOrStep(c) {
		return fmt.Errorf("this game's engine runs the loop, and does not support the command %s", quote(string(c.Op)))
	}
	return nil
}

// awaitCap waits until the frame cap allows the next frame. It cannot skip frames instead, because
// Ebitengine starts to sleep after a few frames in which nothing was drawn. It returns false if the
// context ended first.
func (h *hostedGame) awaitCap(ctx context.Context) bool {
	if h.paused || h.settings.FPS == 0 {
		h.released = monotonic()
		return true
	}
	deadline := h.released + timeOfNth(1, h.settings.FPS)
	now, reached := h.waiter.until(ctx, deadline)
	if !reached {
		return false
	}
	h.released = deadline
	if now-deadline > halfPeriod(h.settings.FPS) {
		h.released = now // After a stall, count from now. Do not run extra frames to catch up.
	}
	return true
}

// expectedInterval is how long the next frame will take, if the game is running.
func (h *hostedGame) expectedInterval() time.Duration {
	interval := max(h.intervals.usual(), leastInterval)
	if h.settings.FPS > 0 {
		interval = max(interval, timeOfNth(1, h.settings.FPS))
	}
	return interval
}

// planTicks returns the engine's TPS for the next frame.
func (h *hostedGame) planTicks() int {
	switch {
	case h.paused && int(h.frame.Updates) < h.updatesOfStep():
		// Only this TPS runs an exact number of ticks. So a step runs its ticks one at a time, one in each engine frame.
		return ticks.OnePerFrame
	case h.paused || h.emptiesAccumulator:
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

// pausedFrameIsDone reports whether a paused game has a frame to report: a step has finished, or the engine forced a tick.
func (h *hostedGame) pausedFrameIsDone() bool {
	if h.nextStep() == "" {
		// The engine forces a tick when the window is resized.
		return h.frame.Updates > 0
	}
	return h.hitBreakpoint || int(h.frame.Updates) >= h.updatesOfStep()
}
