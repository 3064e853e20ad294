//go:build !windows

package loopcore

import "time"

var epoch = time.Now()

// monotonic is one read of the clock; time.Now is two.
func monotonic() time.Duration { return time.Since(epoch) }
