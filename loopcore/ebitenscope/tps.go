package ebitenscope

import "github.com/hajimehoshi/ebiten/v2"

// tpsSwitch keeps two values in Ebitengine's one TPS. The engine reads it only
// between frames, and finds there the rate that slows, pauses or steps the game.
// The game reads it inside a frame, and finds its own rate, so 1 / ebiten.TPS()
// is always the step and never divides by zero.
type tpsSwitch struct {
	forGame, forEngine int
	shown              int // Ebitengine had this when we last looked.
}

func newTPSSwitch() *tpsSwitch {
	tps := ebiten.TPS()
	return &tpsSwitch{forGame: tps, forEngine: tps, shown: tps}
}

func (s *tpsSwitch) set(forGame, forEngine int) {
	s.forGame = forGame
	s.forEngine = forEngine
}

// showGame also returns the game's rate.
func (s *tpsSwitch) showGame() int {
	s.noticeGamesChoice()
	s.show(s.forGame)
	return s.forGame
}

func (s *tpsSwitch) showEngine() {
	s.noticeGamesChoice()
	s.show(s.forEngine)
}

// noticeGamesChoice takes a value that we did not put there as the game's own.
func (s *tpsSwitch) noticeGamesChoice() {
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
