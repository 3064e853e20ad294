// Package hosting joins loopcore to the package that wraps Ebitengine, so that
// neither need export its plumbing. It imports nothing.
package hosting

// Driver measures and steers a game whose engine decides when it updates. It is
// also a loopcore.Target. In each of the engine's frames, call BeginFrame, then
// Update for each tick, then Draw, and then EndFrame.
//
// A TPS is Ebitengine's: ticks a second, 0 for none, or ticks.OnePerFrame.
type Driver interface {
	PictureSource

	// BeginFrame takes the TPS that the game has asked for.
	BeginFrame(gameTPS int)
	// Update calls update, unless a breakpoint was hit earlier in the frame.
	Update(update func() error) error
	// Draw calls draw, and reports the frame.
	Draw(draw func(alpha float64))
	// EndFrame obeys the inspector, and waits for the fps cap. It takes the TPS
	// that the game has asked for, and returns the one that the game is to see
	// from now on, and the one that the engine is to use for the next frame.
	EndFrame(gameTPS int) (newGameTPS, engineTPS int)

	// Traced reports whether an inspector or a recording is listening.
	Traced() bool
	// Unmetered calls work of our own, and keeps what it allocates out of the game's figures.
	Unmetered(work func())
	// ShowPicture takes a JPEG of the game, and keeps the slice.
	ShowPicture(jpeg []byte)
}

// PictureSource is a target that has pictures even while it makes no frames.
type PictureSource interface {
	// ObservePictures has f called on the game's goroutine with each JPEG, which
	// f may keep. Call it before the game runs.
	ObservePictures(f func(jpeg []byte))
}

// NewDriver is set by loopcore. The game may embed a Probe, and be Tunable.
var NewDriver func(game any, gameTPS int, interpolates bool) Driver
