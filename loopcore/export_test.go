package loopcore

import "time"

// Monotonic is the precise clock, which a game on Windows would have to read for itself.
var Monotonic = monotonic

// PlainSleeper returns the system call on which the loop sleeps, with no margin and no spin.
func PlainSleeper() func(time.Duration) { return new(sleeper).sleep }
