package native

import (
	"os"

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

func unmap(mapped []byte) { _ = unix.Munmap(mapped) }
