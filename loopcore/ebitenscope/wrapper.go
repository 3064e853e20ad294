package ebitenscope

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/loopscope/loopscope/loopcore/internal/hosting"
)

// wrapper is the game as Ebitengine sees it. In each frame, Ebitengine counts
// the ticks that are due, and then calls Layout, Update for each tick, Draw, and
// usually DrawFinalScreen.
type wrapper struct {
	game   ebiten.Game
	driver hosting.Driver
	tps    *tpsSwitch
	camera camera
}

func (w *wrapper) beginFrame() { w.driver.BeginFrame(w.tps.showGame()) }

func (w *wrapper) Layout(outsideWidth, outsideHeight int) (screenWidth, screenHeight int) {
	w.beginFrame()
	return w.game.Layout(outsideWidth, outsideHeight)
}

func (w *wrapper) Update() error { return w.driver.Update(w.game.Update) }

func (w *wrapper) Draw(screen *ebiten.Image) {
	if w.camera.unread {
		w.driver.Unmetered(w.camera.readBack)
	}
	if jpeg := w.camera.finishedJPEG(); jpeg != nil {
		w.driver.ShowPicture(jpeg)
	}
	w.driver.Draw(func(alpha float64) {
		if interpolator, ok := w.game.(Interpolator); ok {
			interpolator.DrawInterpolated(screen, alpha)
		} else {
			w.game.Draw(screen)
		}
	})
	if w.driver.Traced() {
		w.camera.capture(screen)
	}

	w.tps.set(w.driver.EndFrame(w.tps.showGame()))
	w.tps.showEngine()
}

// DrawFinalScreen calls the game's DrawFinalScreen, or Ebitengine's default if the game has none.
func (w *wrapper) DrawFinalScreen(screen ebiten.FinalScreen, offscreen *ebiten.Image, geoM ebiten.GeoM) {
	drawer, ok := w.game.(ebiten.FinalScreenDrawer)
	if !ok {
		ebiten.DefaultDrawFinalScreen(screen, offscreen, geoM)
		return
	}
	w.tps.showGame()
	drawer.DrawFinalScreen(screen, offscreen, geoM)
	w.tps.showEngine()
}

// floatWrapper wraps a game that has LayoutF, which Ebitengine then calls in place of Layout.
type floatWrapper struct {
	*wrapper
	layouter ebiten.LayoutFer
}

func (w floatWrapper) LayoutF(outsideWidth, outsideHeight float64) (screenWidth, screenHeight float64) {
	w.beginFrame()
	return w.layouter.LayoutF(outsideWidth, outsideHeight)
}
