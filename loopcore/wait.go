package loopcore

import (
	"context"
	"runtime"
	"time"
)

const (
	// longestSleep limits one sleep, because a sleep cannot be interrupted by a command. It is also under
	// 10 ms, after which Go's runtime preempts a goroutine that has not yielded.
	longestSleep = 5 * time.Millisecond
	// longWait is the shortest wait that starts with a Go timer. From this length on, one timer uses less
	// CPU than a series of short sleeps.
	longWait = goTimerLateness + 4*longestSleep
	// lastSleepMargins is the length of the last sleep, as a multiple of the margin. A CPU wakes late from
	// a long sleep, and more punctually from a short sleep. A short last sleep also absorbs the oversleep
	// of the sleep before it.
	lastSleepMargins = 2
)

// waiter waits precisely for deadlines. It sleeps until only the margin is left, and then spins on the clock.
type waiter struct {
	timer   *time.Timer
	sleeper sleeper
	margin  margin
	yielded time.Duration
}

// until waits for the deadline, and returns the time at which it stopped waiting. It returns false if the
// context ended first.
func (w *waiter) until(ctx context.Context, deadline time.Duration) (time.Duration, bool) {
	now := monotonic()
	if deadline-now > longWait {
		if !w.waitOnGoTimer(ctx, deadline-now-goTimerLateness) {
			return monotonic(), false
		}
		now = monotonic()
	}

	spinFrom := deadline - w.margin.length()
	lastSleepFrom := spinFrom - lastSleepMargins*w.margin.length()
	hasSleep := now < spinFrom
	dueAwake := lastSleepFrom
	for now < lastSleepFrom {
		if ctx.Err() != nil {
			return now, false
		}
		w.yield(now)
		w.sleeper.sleep(min(lastSleepFrom-monotonic(), longestSleep))
		now = monotonic()
	}
	if now < spinFrom {
		dueAwake = spinFrom
		w.sleeper.sleep(spinFrom - now)
		now = monotonic()
	}
	if hasSleep {
		w.margin.learn(now - dueAwake)
	}

	for now < deadline {
		now = monotonic()
	}
	return now, true
}

// waitOnGoTimer waits on a Go timer, which is cheap but imprecise. It returns false if the context ended first.
func (w *waiter) waitOnGoTimer(ctx context.Context, length time.Duration) bool {
	if w.timer == nil {
		w.timer = time.NewTimer(length)
	} else {
		w.timer.Reset(length)
	}
	select {
	case <-w.timer.C:
		return true
	case <-ctx.Done():
		w.timer.Stop()
		return false
	}
}

// yield calls the Go scheduler every few milliseconds. Otherwise the runtime would preempt this goroutine.
// Preemption makes the runtime's monitor thread poll often, which doubles the CPU time.
func (w *waiter) yield(now time.Duration) {
	if now-w.yielded >= longestSleep {
		runtime.Gosched()
		w.yielded = now
	}
}
