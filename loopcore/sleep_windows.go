package loopcore

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	// goTimerLateness is how late a Go timer may fire. It allows two system ticks of 15.6 ms: one for Go's
	// clock, and one for Go's timer.
	goTimerLateness = 32 * time.Millisecond
	// widestMargin limits the spin before a deadline. It is enough for an ordinary waitable timer, which
	// wakes in whole milliseconds.
	widestMargin = 2 * time.Millisecond
)

var (
	createTimer = kernel32.NewProc("CreateWaitableTimerExW").Addr()
	setTimer    = kernel32.NewProc("SetWaitableTimer").Addr()
)

// sleeper sleeps on a waitable timer. The zero value is ready.
type sleeper struct{ timer *waitableTimer }

// waitableTimer is a Windows timer handle. The garbage collector closes it, because a Loop has no Close method.
type waitableTimer struct{ handle windows.Handle }

// newWaitableTimer prefers a high-resolution timer. It returns nil if Windows cannot create any timer.
func newWaitableTimer() *waitableTimer {
	const highResolution = 0x2 // Windows 10 refuses this before version 1803.
	for _, flags := range []uintptr{highResolution, 0} {
		handle, _, _ := syscall.SyscallN(createTimer, 0, 0, flags, windows.SYNCHRONIZE|windows.TIMER_MODIFY_STATE)
		if handle != 0 {
			timer := &waitableTimer{handle: windows.Handle(handle)}
			runtime.AddCleanup(timer, func(h windows.Handle) { _ = windows.CloseHandle(h) }, timer.handle)
			return timer
		}
	}
	return nil
}

func (s *sleeper) sleep(d time.Duration) {
	if s.timer == nil {
		s.timer = newWaitableTimer()
	}
	if s.timer == nil || !s.timer.wait(d) {
		time.Sleep(d)
	}
}

// wait returns false if the timer could not be used.
func (t *waitableTimer) wait(d time.Duration) bool {
	defer runtime.KeepAlive(t)
	// The unit is 100 ns, and a negative time counts from now.
	due := -int64(d / 100)
	isSet, _, _ := syscall.SyscallN(setTimer, uintptr(t.handle), uintptr(unsafe.Pointer(&due)), 0, 0, 0, 0)
	if isSet == 0 {
		return false
	}
	_, err := windows.WaitForSingleObject(t.handle, windows.INFINITE)
	return err == nil
}
