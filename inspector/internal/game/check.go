package game

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Progress is called before each run is played. It may be nil.
type Progress = func(done, total int, doing string)

// Check checks a separate copy of the game. Call it only if CanCheck is true.
func (g Game) Check(ctx context.Context, progress Progress) (summary.Check, error) {
	if g.Page == nil {
		return CheckProgram(ctx, g.Command, g.Play, progress)
	}
	options := g.Options
	options.Root = g.Page.Root()
	checker := NewPageChecker(options)
	defer checker.Close()
	result, err := checker.Check(ctx, g.Page.Location(), g.Play, progress)
	result.WarnOfUnusedAccepts()
	return result, err
}

// CheckProgram checks a Linux program. A problem with the game is reported in the result. An error means that loopscope
// itself failed.
func CheckProgram(ctx context.Context, command process.Line, play Play, progress Progress) (summary.Check, error) {
	library, err := native.FindLibrary()
	if err != nil {
		return summary.Check{}, err
	}
	var result check.Result
	var camera film.Camera
	if player, unplayable := native.NewPlayer(command, library, play.Seed, play.Timeout); unplayable != nil {
		result = check.Unplayable(unplayable)
	} else {
		options := play.checkOptions(progress)
		options.Attempts = programAttempts
		options.PacesItself = true
		camera = programCamera(player)
		result, err = checkHidden(ctx, player, options)
	}
	result.Game = strings.Join(command.Args, " ")
	return summary.Check{Result: result, Camera: camera}, err
}

// checkHidden runs the check on a hidden display, so that the program's windows do not appear. If that is not possible,
// it runs the check anyway, and adds a warning.
func checkHidden(ctx context.Context, player *native.Player, options check.Options) (check.Result, error) {
	done, warning := player.Hide(ctx)
	defer done()
	result, err := check.Run(ctx, player, options)
	if warning != "" {
		result.Warnings = append(result.Warnings, warning)
	}
	return result, err
}

// PageChecker checks pages one after another, in one browser.
type PageChecker struct {
	options Options
	browser *web.Browser // It is nil until a page needs it.
}

// NewPageChecker starts nothing yet. Call Close at the end.
func NewPageChecker(options Options) *PageChecker { return &PageChecker{options: options} }

// Close ends the browser.
func (c *PageChecker) Close() {
	if c.browser != nil {
		c.browser.Close()
		c.browser = nil
	}
}

// Check checks a page, or grades it if it is a homework submission. One page must not stop the others, so any problem
// with the page is reported in its result. An error means that the context ended, or that no browser could be started.
func (c *PageChecker) Check(ctx context.Context, name string, play Play, progress Progress) (summary.Check, error) {
	if c.browser == nil {
		browser, err := web.StartBrowser(ctx, c.options.browserOptions())
		if err != nil {
			return summary.Check{}, err
		}
		c.browser = browser
	}
	result, err := c.check(ctx, name, play, progress)
	if ctx.Err() != nil {
		return summary.Check{}, ctx.Err()
	}
	if err != nil {
		c.Close() // The next page gets a new browser, as this one may have ended.
		result = summary.Check{Result: check.Unplayable(fmt.Errorf("loopscope itself failed, so run the check again: %w", err))}
	}
	result.Game = name
	result.Camera = pageCamera(name, c.options, play)
	return result, nil
}

func (c *PageChecker) check(ctx context.Context, name string, play Play, progress Progress) (summary.Check, error) {
	if submission, ok := homework.Find(name); ok {
		open := func(folder string) (probe.Player, func(), error) { return c.open(folder, "", play) }
		result, marks, err := homework.Mark(ctx, submission, homework.Options{Open: open, Progress: progress})
		return summary.Check{Result: result, Marks: marks}, err
	}
	player, closePlayer, err := c.open(name, c.options.Root, play)
	if err != nil {
		return summary.Check{Result: check.Unplayable(err)}, nil //nolint:nilerr // The result reports the error.
	}
	defer closePlayer()
	options := play.checkOptions(progress)
	options.WatchesState = true
	if play.BeforePatch != nil {
		options.BeforePatch = func(r check.Result) {
			r.Game = name
			r.WarnOfUnusedAccepts()
			play.BeforePatch(summary.Check{Result: r, Camera: pageCamera(name, c.options, play)})
		}
	}
	result, err := check.Run(ctx, player, options)
	return summary.Check{Result: result}, err
}

func (c *PageChecker) open(name, root string, play Play) (_ probe.Player, closePlayer func(), err error) {
	page, err := web.FindPage(name)
	if err == nil {
		page, err = page.Under(root)
	}
	if err != nil {
		return nil, nil, err
	}
	player, err := web.NewPlayer(c.browser, page, play.pageSetup(), play.Timeout)
	if err != nil {
		return nil, nil, err
	}
	return player, player.Close, nil
}
