//go:build !linux

package native

import "os"

func mapShared(int) (*os.File, []byte, error) { return nil, nil, errNotLinux }

func unmap([]byte) {}
