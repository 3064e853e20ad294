// Package ebitenscope shows an Ebitengine game in loopscope. Change
// ebiten.RunGame(game) to
//
//	ebitenscope.RunGame(game)
//
// and start the game with "loopscope attach -- go run .". Ebitengine keeps its
// own ticks and input. With neither LOOPSCOPE_ADDR nor LOOPSCOPE_RECORD set,
// the game runs as it did before.
//
// The game may embed a [loopcore.Probe] for zones and watches, implement
// [loopcore.Tunable] for parameters, and implement [Interpolator].
//
// This is the only package of loopscope that imports Ebitengine.
package ebitenscope

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/internal/hosting"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// Interpolator is a game that draws between its updates, which cures judder.
// Any other game is taken to draw its last update as it is.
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
