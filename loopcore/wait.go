package loopcore

import (
	"context"
	"runtime"
	"time"
)

const (
	// longestSleep is how long a command can go unheard. It is also under the 10 ms
	// after which Go's runtime takes an interest in a goroutine that has not yielded.
	longestSleep = 5 * time.Millisecond
	// longWait is the time from which one Go timer costs less than a row of sleeps.
	longWait = goTimerLateness + 4*longestSleep
	// lastSleepMargins is the length of the last sleep. A processor wakes slowly from a
	// long sleep, and more evenly from a short one, which can also make up for the long one.
	lastSleepMargins = 2
)

// waiter meets deadlines. It sleeps until only its margin is left, and spins for that.
type waiter struct {
	timer   *time.Timer
	sleeper sleeper
	margin  margin
	yielded time.Duration
}

// until returns the time at which it stopped waiting, and false if that was
// because the context ended.
func (w *waiter) until(ctx context.Context, deadline time.Duration) (time.Duration, bool) {
	now := monotonic()
	if deadline-now > longWait {
		if !w.doze(ctx, deadline-now-goTimerLateness) {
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

// doze waits roughly, and returns false if the context ended first.
func (w *waiter) doze(ctx context.Context, length time.Duration) bool {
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

// yield lets the scheduler run now and then. Otherwise the runtime would preempt
// this goroutine, which sets its monitor polling and doubles the processor time.
func (w *waiter) yield(now time.Duration) {
	if now-w.yielded >= longestSleep {
		runtime.Gosched()
		w.yielded = now
	}
}
