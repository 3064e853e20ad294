package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/progress"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

func openWindow(ctx context.Context, o session.Options, length time.Duration) error {
	o.ProgressPath = progress.Path()
	s, err := session.New(forWindow(o))
	if err != nil {
		return err
	}
	return showWindow(ctx, s, length)
}

// forWindow completes the options, so that the user can switch to any game or built-in scene after the window has
// opened.
func forWindow(o session.Options) session.Options {
	if o.Finder == nil {
		o.Finder = finder{play: game.DefaultPlay()}
	}
	o.OpenLesson = game.OpenLesson
	o.Past = cmp.Or(o.Past, loopcore.DefaultPast)
	return o
}
