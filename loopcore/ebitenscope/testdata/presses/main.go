// Command presses is the game that the tests play. It counts presses of Space,
// and tells all that it sees in watches. T and S set its own TPS, and Q prints
// what it saw and quits.
package main

import (
	"flag"
	"fmt"
	"image/color"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/ebitenscope"
)

type game struct {
	loopcore.Probe
	presses, updates int
	red              float64
}

func (g *game) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "red", Value: &g.red, Max: 255}}
}

func (g *game) Update() error {
	defer g.Zone("input").End()
	g.updates++
	if g.updates == 1 {
		fmt.Println("started")
	}
	switch {
	case inpututil.IsKeyJustPressed(ebiten.KeySpace):
		g.presses++
	case inpututil.IsKeyJustPressed(ebiten.KeyT):
		ebiten.SetTPS(45)
	case inpututil.IsKeyJustPressed(ebiten.KeyS):
		ebiten.SetTPS(ebiten.SyncWithFPS)
	case inpututil.IsKeyJustPressed(ebiten.KeyQ):
		width, _ := ebiten.ScreenSize()
		fmt.Printf("tps=%d red=%g width=%d\n", ebiten.TPS(), g.red, width)
		return ebiten.Termination
	}
	g.Watch("presses", float64(g.presses))
	g.Watch("updates", float64(g.updates))
	g.Watch("tps", float64(ebiten.TPS()))
	return nil
}

func (g *game) Draw(screen *ebiten.Image) { screen.Fill(color.RGBA{R: uint8(g.red), A: 255}) }

func (g *game) Layout(int, int) (int, int) { return 800, 200 }

// optionalGame has every optional interface.
type optionalGame struct {
	game
	interpolated, finished bool
}

func (g *optionalGame) LayoutF(float64, float64) (float64, float64) { return 100, 50 }

func (g *optionalGame) DrawInterpolated(screen *ebiten.Image, alpha float64) {
	g.interpolated = g.interpolated || alpha > 0 && alpha < 1
	g.Draw(screen)
}

func (g *optionalGame) DrawFinalScreen(ebiten.FinalScreen, *ebiten.Image, ebiten.GeoM) {
	if g.interpolated && !g.finished {
		g.finished = true
		fmt.Println("drew between updates, and drew the final screen")
	}
}

func main() {
	optional := flag.Bool("optional", false, "have every optional interface")
	flag.Parse()
	var g ebiten.Game = new(game)
	if *optional {
		g = new(optionalGame)
	}
	ebiten.SetWindowSize(200, 100)
	if err := ebitenscope.RunGame(g); err != nil {
		log.Fatal(err)
	}
}
