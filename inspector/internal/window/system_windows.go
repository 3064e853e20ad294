package window

import "golang.org/x/sys/windows"

// raiseTimerResolution sets the system timer to 1 ms, until restore is called. Go's clock and sleeps depend on that timer, and
// at its default of 15.6 ms the scenes would judder.
func raiseTimerResolution() (restore func()) {
	_ = windows.TimeBeginPeriod(1) // The window works without it.
	return func() { _ = windows.TimeEndPeriod(1) }
}
