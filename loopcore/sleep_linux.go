package loopcore

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// goTimerLateness is how late a Go timer may fire. On Linux, Go's timers wake in whole milliseconds.
	goTimerLateness = 2500 * time.Microsecond
	// widestMargin limits the spin before a deadline. An idle system oversleeps by far less. A larger
	// oversleep means that the CPUs are busy, and a longer spin would only make them busier.
	widestMargin = 400 * time.Microsecond
)

// sleeper calls nanosleep directly, which is more precise than Go's timers. The zero value is ready.
type sleeper struct{}

func (*sleeper) sleep(d time.Duration) {
	spec := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&spec, nil) // The caller sleeps again after a signal.
}
