package loopcore

import (
	"context"
	"runtime"
	"time"
)

const (
	// longestSleep is how long a command can go unheard. It is also under the
	// 10 ms after which Go's runtime takes an interest in a sleeping thread.
	longestSleep = 5 * time.Millisecond
	// longWait is the time from which one Go timer costs less than a row of sleeps.
	longWait = goTimerLateness + 4*longestSleep
)

// waiter meets deadlines. It sleeps for as long as it dares, and spins for the rest.
type waiter struct {
	timer   *time.Timer
	sleeper sleeper
	margin  margin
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
	for wake := deadline - w.margin.length(); now < wake; now = monotonic() {
		if wake-now > longestSleep && ctx.Err() != nil {
			return now, false
		}
		runtime.Gosched()
		now = monotonic()
		if wake-now > longestSleep {
			w.sleeper.sleep(longestSleep)
		} else if wake > now {
			w.sleeper.sleep(wake - now)
			w.margin.learn(monotonic() - wake)
		}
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

type margin struct{}

func (*margin) length() time.Duration { return widestMargin }
func (*margin) learn(time.Duration)   {}
