// Package judder works out what the player saw, for the loop and for the
// protocol's decoder alike. It imports only the standard library.
package judder

import (
	"math"
	"time"
)

// Shown returns the game time that a frame drew, when it drew alpha of the way
// from the previous update to the last. The step is in seconds.
func Shown(game time.Duration, alpha, step float64) time.Duration {
	return game + time.Duration(math.Round((alpha-1)*step*1e9))
}

// Of returns how much further the shown game time moved, in real time, than the
// display's time did.
func Of(shownMove time.Duration, slow float64, displayMove time.Duration) time.Duration {
	return time.Duration(float64(shownMove)*slow) - displayMove
}
