//go:build !linux

package loopcore

import "time"

// spinMargin covers the half millisecond by which Windows's timers can be late.
const spinMargin = 600 * time.Microsecond

func sleep(d time.Duration) { time.Sleep(d) }
