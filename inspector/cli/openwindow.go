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

// forWindow lets the window move to any game or to our scenes, whatever it starts with.
func forWindow(o session.Options) session.Options {
	if o.Finder == nil {
		o.Finder = finder{play: game.DefaultPlay()}
	}
	o.OpenLesson = game.OpenLesson
	o.Past = cmp.Or(o.Past, loopcore.DefaultPast)
	return o
}
