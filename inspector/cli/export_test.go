package cli

import (
	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

// RootCommand lets a test list every command and flag, the hidden ones too.
var RootCommand = rootCommand

// ForWindow lets a test make the session that the window would have.
var ForWindow = forWindow

// HeadlessFinder is the window's finder, with a browser that needs no display and stays on this machine.
func HeadlessFinder(seed int64) session.Finder {
	play := game.DefaultPlay()
	play.Seed = seed
	play.Displays = []float64{144}
	return finder{options: game.Options{Offline: true, Headless: true}, play: play}
}
