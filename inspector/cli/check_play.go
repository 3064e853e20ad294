package cli

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
)

// defaultSeed decides a game's random numbers, unless --seed does.
const defaultSeed = 1

func defaultCheckOptions() check.Options {
	return check.Options{Displays: []float64{30, 60, 75, 144, 240}, Duration: check.DefaultDuration}
}

func checkPage(ctx context.Context, browser *web.Browser, name string, o check.Options) (check.Result, error) {
	if submission, ok := homework.Find(name); ok {
		r, err := markSubmission(ctx, browser, submission, o)
		r.Game = name
		return r, err
	}
	page, err := web.FindPage(name)
	var player *web.Player
	if err == nil {
		player, err = web.NewPlayer(browser, page)
	}
	if err != nil {
		return check.Unplayable(name, err), nil //nolint:nilerr // One missing game must not stop the others.
	}
	defer player.Close()
	return playChecked(ctx, player, name, o)
}

func checkCommandLine(ctx context.Context, line process.Line, library string, seed int64, o check.Options) (check.Result, error) {
	name := commandName(line.Args)
	player, err := native.NewPlayer(line, library, seed, probe.DefaultTimeout)
	if err != nil {
		return check.Unplayable(name, err), nil //nolint:nilerr // As for a page, the verdict tells of it.
	}
	o.IsProgram = true
	return playChecked(ctx, player, name, o)
}

func playChecked(ctx context.Context, player probe.Player, name string, o check.Options) (check.Result, error) {
	r, err := check.Run(ctx, player, o)
	r.Game = name
	return r, err
}
