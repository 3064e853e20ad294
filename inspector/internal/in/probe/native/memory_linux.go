package native

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func mapShared(length int) (*os.File, []byte, error) {
	descriptor, err := unix.MemfdCreate("loopscope", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(descriptor), "shared memory")
	var mapped []byte
	if err = file.Truncate(int64(length)); err == nil {
		mapped, err = unix.Mmap(descriptor, 0, length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, mapped, nil
}

// monotonicNow reads CLOCK_MONOTONIC, the clock that the probe uses for real times.
func monotonicNow() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // Every Linux has this clock.
	return time.Duration(now.Nano())
}

func unmap(mapped []byte) { _ = unix.Munmap(mapped) }
