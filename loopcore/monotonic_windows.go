package loopcore

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32         = windows.NewLazySystemDLL("kernel32.dll")
	queryCounter     = kernel32.NewProc("QueryPerformanceCounter").Addr()
	countsPerSecond  = query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
	countAtBeginning = query(queryCounter)
)

// query calls one of the performance counter's functions, which cannot fail.
func query(function uintptr) int64 {
	var result int64
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&result)))
	return result
}

// monotonic reads the performance counter. Go's own clock moves in ticks of up
// to 15.6 ms here, which is most of a frame.
func monotonic() time.Duration {
	counts := query(queryCounter) - countAtBeginning
	// Convert the whole seconds separately, because counts * time.Second would overflow after 15 minutes.
	seconds := counts / countsPerSecond
	rest := counts % countsPerSecond
	return time.Duration(seconds)*time.Second + time.Duration(rest*int64(time.Second)/countsPerSecond)
}
