package ebitenscope

import "github.com/hajimehoshi/ebiten/v2"

// tpsSwitch swaps Ebitengine's single TPS (ticks per second) between two values. Between frames, the
// engine reads forEngine, which slows, pauses or steps the game. Inside a frame, the game reads forGame,
// its own rate. So 1 / ebiten.TPS() is always the step, and never divides by zero during a pause.
type tpsSwitch struct {
	forGame, forEngine int
	shown              int // The TPS that we last set or read.
}

func newTPSSwitch() *tpsSwitch {
	tps := ebiten.TPS()
	return &tpsSwitch{forGame: tps, forEngine: tps, shown: tps}
}

func (s *tpsSwitch) set(forGame, forEngine int) {
	s.forGame = forGame
	s.forEngine = forEngine
}

// showGame sets Ebitengine's TPS to the game's own rate, and returns that rate.
func (s *tpsSwitch) showGame() int {
	s.detectSetTPS()
	s.show(s.forGame)
	return s.forGame
}

func (s *tpsSwitch) showEngine() {
	s.detectSetTPS()
	s.show(s.forEngine)
}

// detectSetTPS detects that the game has called ebiten.SetTPS, and keeps the new value as the game's rate.
func (s *tpsSwitch) detectSetTPS() {
	tps := ebiten.TPS()
	if tps == s.shown {
		return
	}
	if s.forEngine == s.forGame {
		s.forEngine = tps
	}
	s.forGame = tps
	s.shown = tps
}

func (s *tpsSwitch) show(tps int) {
	if tps != s.shown {
		ebiten.SetTPS(tps)
		s.shown = tps
	}
}
