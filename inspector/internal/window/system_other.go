//go:build !windows

package window

// raiseTimerResolution does nothing here. Only Windows has a coarse system timer.
func raiseTimerResolution() (restore func()) { return func() {} }
