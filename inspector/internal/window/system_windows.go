package window

import "golang.org/x/sys/windows"

// sharpenTimers has the system tick every millisecond, until restore is called.
// Go's clock and sleeps follow those ticks, and at 15.6 ms the scenes would judder.
func sharpenTimers() (restore func()) {
	_ = windows.TimeBeginPeriod(1) // The window works without it.
	return func() { _ = windows.TimeEndPeriod(1) }
}
