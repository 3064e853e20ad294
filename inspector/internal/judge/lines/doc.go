// Package lines finds the lines of a game that depend on the frame rate, and the outcomes
// that differ, from runs in which the game's state was watched. Start at faults.go, which
// tells how an amount is judged. It may import base and in.
package lines
