package loopcore

import (
	"time"

	"golang.org/x/sys/unix"
)

// spinMargin covers the lateness of nanosleep, and is under 7% of a frame at 240 Hz.
const spinMargin = 280 * time.Microsecond

// sleep bypasses Go's timers, which on Linux wake in whole milliseconds.
func sleep(d time.Duration) {
	spec := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&spec, nil) // the caller sleeps again after a signal
}
