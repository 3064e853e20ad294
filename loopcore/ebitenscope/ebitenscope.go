package ebitenscope

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/internal/hosting"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Interpolator is a game that interpolates between its updates, which cures judder. For any other game,
// judder is measured as if each frame showed the latest update.
type Interpolator interface {
	// DrawInterpolated is called in place of Draw, with or without an inspector.
	// It draws previous + (current - previous) * alpha. Alpha is from 0 to 1,
	// unless the inspector asks for extrapolation. It is 1 with [ebiten.SyncWithFPS].
	DrawInterpolated(screen *ebiten.Image, alpha float64)
}

// RunGame is [ebiten.RunGame], with the inspector listening.
func RunGame(game ebiten.Game) error { return RunGameWithOptions(game, nil) }

// RunGameWithOptions is [ebiten.RunGameWithOptions], with the inspector listening.
func RunGameWithOptions(game ebiten.Game, options *ebiten.RunGameOptions) error {
	_, interpolates := game.(Interpolator)
	tps := newTPSSwitch()
	driver := hosting.NewDriver(game, tps.forGame, interpolates)
	defer remote.Attach(driver.(loopcore.Target))()
	if !driver.Traced() && !interpolates {
		return ebiten.RunGameWithOptions(game, options)
	}

	defer tps.showGame()
	w := &wrapper{game: game, driver: driver, tps: tps}
	if layouter, ok := game.(ebiten.LayoutFer); ok {
		return ebiten.RunGameWithOptions(floatWrapper{w, layouter}, options)
	}
	return ebiten.RunGameWithOptions(w, options)
}
