package loopcore

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// goTimerLateness covers Go's timers, which wake in whole milliseconds here.
	goTimerLateness = 2500 * time.Microsecond
	// widestMargin is far more than an idle system needs. A later wake-up means
	// that the processors are busy, and a longer spin would only add to that.
	widestMargin = 400 * time.Microsecond
)

// sleeper bypasses Go's timers. The zero value is ready.
type sleeper struct{}

func (*sleeper) sleep(d time.Duration) {
	spec := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&spec, nil) // The caller sleeps again after a signal.
}
