// Package hosting is the interface between loopcore and ebitenscope. It is internal, so that neither
// package has to export these details. It imports nothing.
package hosting

// Driver measures and steers a game whose engine decides when it updates. It is
// also a loopcore.Target. In each of the engine's frames, call BeginFrame, then
// Update for each tick, then Draw, and then EndFrame.
//
// TPS means Ebitengine's ticks per second. It can also be 0 for no ticks, or ticks.OnePerFrame.
type Driver interface {
	PictureSource

	// BeginFrame starts a frame. gameTPS is the TPS that the game has set.
	BeginFrame(gameTPS int)
	// Update calls update, unless a breakpoint was hit earlier in the frame.
	Update(update func() error) error
	// Draw calls draw, and reports the frame.
	Draw(draw func(alpha float64))
	// EndFrame runs the inspector's commands, and waits for the fps cap. gameTPS is the TPS that the game
	// has set. newGameTPS is the TPS that the game should see from now on. engineTPS is the TPS that the
	// engine should use for the next frame.
	EndFrame(gameTPS int) (newGameTPS, engineTPS int)

	// Traced reports whether an inspector or a recording is listening.
	Traced() bool
	// Unmetered calls work, and excludes its allocations from the game's memory figures. It is for loopscope's own work.
	Unmetered(work func())
	// ShowPicture takes a JPEG of the game, and keeps the slice.
	ShowPicture(jpeg []byte)
}

// PictureSource is a target that can send pictures even while it is paused and reports no frames.
type PictureSource interface {
	// ObservePictures has f called on the game's goroutine with each JPEG, which
	// f may keep. Call it before the game runs.
	ObservePictures(f func(jpeg []byte))
}

// NewDriver is set by loopcore. The game may embed a Probe, and be Tunable.
var NewDriver func(game any, gameTPS int, interpolates bool) Driver
