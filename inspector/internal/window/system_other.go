//go:build !windows

package window

// sharpenTimers has nothing to do where Go's clock is precise.
func sharpenTimers() (restore func()) { return func() {} }
