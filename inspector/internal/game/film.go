package game

import (
	"context"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
)

// pageCamera films a page on both displays at once. It starts its own browser, because the check's browser may be
// closed by the time a film is wanted.
func pageCamera(name string, options Options, play Play) film.Camera {
	return func(ctx context.Context, shot film.Shot) (*film.Pair, error) {
		browser, err := web.StartBrowser(ctx, options.browserOptions())
		if err != nil {
			return nil, err
		}
		checker := &PageChecker{options: options, browser: browser}
		defer checker.Close()
		player, closePlayer, err := checker.open(name, options.Root, play)
		if err != nil {
			return nil, err
		}
		defer closePlayer()
		return film.Shoot(ctx, player, shot, 2)
	}
}

// programCamera films a program on one display after the other, as two copies would take the focus from each other.
func programCamera(player *native.Player) film.Camera {
	var filming sync.Mutex // A shot that was cancelled may still be ending.
	return func(ctx context.Context, shot film.Shot) (*film.Pair, error) {
		filming.Lock()
		defer filming.Unlock()
		done, _ := player.Hide(ctx) // The check has already warned if the windows cannot be hidden.
		defer done()
		return film.Shoot(ctx, player, shot, 1)
	}
}
