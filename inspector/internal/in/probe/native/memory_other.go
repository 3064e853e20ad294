//go:build !linux

package native

import (
	"os"
	"time"
)

func mapShared(int) (*os.File, []byte, error) { return nil, nil, errNotLinux }

func monotonicNow() time.Duration { return 0 }

func unmap([]byte) {}
