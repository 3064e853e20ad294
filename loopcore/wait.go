package loopcore

import (
	"context"
	"runtime"
	"time"
)

var epoch = time.Now()

// monotonic is one read of the clock; time.Now is two.
func monotonic() time.Duration { return time.Since(epoch) }

const (
	// coarseMargin is how late a Go timer can be.
	coarseMargin = 2500 * time.Microsecond
	// coarseLeast is the shortest wait that is worth a timer's extra wake-up.
	// A command is heard this much later at worst.
	coarseLeast = 5 * time.Millisecond
)

// waiter meets deadlines in three stages: a timer that a context can cut
// short, a precise sleep, and a short spin.
type waiter struct{ timer *time.Timer }

// until returns the time at which it stopped waiting, and false if that was
// because the context ended.
func (w *waiter) until(ctx context.Context, deadline time.Duration) (time.Duration, bool) {
	now := monotonic()
	if deadline-now > 2*spinMargin {
		// A goroutine that never yields is preempted every 10 ms, which sets the
		// runtime's monitor polling and doubles the processor time.
		runtime.Gosched()
		now = monotonic()
	}
	if deadline-now > coarseLeast {
		coarse := deadline - now - coarseMargin
		if w.timer == nil {
			w.timer = time.NewTimer(coarse)
		} else {
			w.timer.Reset(coarse)
		}
		select {
		case <-w.timer.C:
			now = monotonic()
		case <-ctx.Done():
			w.timer.Stop()
			return monotonic(), false
		}
	}
	for now < deadline {
		if rest := deadline - now - spinMargin; rest > 0 {
			sleep(rest)
		}
		now = monotonic()
	}
	return now, true
}
