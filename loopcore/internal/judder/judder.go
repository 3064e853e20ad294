// Package judder computes the game time that a frame showed, and its judder. The loop and the protocol's
// decoder share it. It imports only the standard library.
package judder

import (
	"math"
	"time"
)

// Shown returns the game time that a frame drew. game is the time of the latest update, alpha is the
// interpolation factor, and step is in seconds.
func Shown(game time.Duration, alpha, step float64) time.Duration {
	return game + time.Duration(math.Round((alpha-1)*step*1e9))
}

// Of returns a frame's judder: how far the drawn game time moved, converted to real time, minus how far
// the display's time moved.
func Of(shownMove time.Duration, slow float64, displayMove time.Duration) time.Duration {
	return time.Duration(float64(shownMove)*slow) - displayMove
}
