//go:build !linux && !windows

package loopcore

import "time"

// These are assumed, and not measured. They allow for a timer that wakes in whole milliseconds.
const (
	goTimerLateness = 2500 * time.Microsecond
	widestMargin    = 2 * time.Millisecond
)

// sleeper uses Go's timers. The zero value is ready.
type sleeper struct{}

func (*sleeper) sleep(d time.Duration) { time.Sleep(d) }
