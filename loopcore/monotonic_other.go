//go:build !windows

package loopcore

import "time"

var epoch = time.Now()

// monotonic returns the time since the program started. It reads one clock, where time.Now would read two.
func monotonic() time.Duration { return time.Since(epoch) }
