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
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Progress hears of each run before it is played. It may be nil.
type Progress = func(done, total int, doing string)

// Check plays a separate copy of a game that CanCheck.
func (g Game) Check(ctx context.Context, progress Progress) (summary.Check, error) {
	if g.Page == nil {
		return CheckProgram(ctx, g.Command, g.Play, progress)
	}
	options := g.Options
	options.Root = g.Page.Root()
	checker, err := NewPageChecker(ctx, options, g.Play)
	if err != nil {
		return summary.Check{}, err
	}
	defer checker.Close()
	return checker.Check(ctx, g.Page.Location(), progress)
}

// CheckProgram checks a Linux program. An error is ours, and not the game's.
func CheckProgram(ctx context.Context, command process.Line, play Play, progress Progress) (summary.Check, error) {
	library, err := native.FindLibrary()
	if err != nil {
		return summary.Check{}, err
	}
	var result check.Result
	if player, unplayable := native.NewPlayer(command, library, play.Seed, play.Timeout); unplayable != nil {
		result = check.Unplayable(unplayable)
	} else {
		options := play.checkOptions(programAttempts, progress)
		options.PacesItself = true
		result, err = check.Run(ctx, player, options)
	}
	result.Game = strings.Join(command.Args, " ")
	return summary.Check{Result: result}, err
}

// PageChecker checks pages one after another, in one browser.
type PageChecker struct {
	options Options
	play    Play
	browser *web.Browser // It is nil after a failure, until the next page needs it.
}

// NewPageChecker starts the browser. The context bounds only that: call Close.
func NewPageChecker(ctx context.Context, options Options, play Play) (*PageChecker, error) {
	c := &PageChecker{options: options, play: play}
	return c, c.startBrowser(ctx)
}

func (c *PageChecker) startBrowser(ctx context.Context) (err error) {
	if c.browser == nil {
		c.browser, err = web.StartBrowser(ctx, c.options.browserOptions(c.play))
	}
	return err
}

// Close ends the browser.
func (c *PageChecker) Close() {
	if c.browser != nil {
		c.browser.Close()
		c.browser = nil
	}
}

// Check checks a page, or marks it if it is the homework. One page must not stop the
// others, so whatever goes wrong is in its result. The only error is the context's.
func (c *PageChecker) Check(ctx context.Context, name string, progress Progress) (summary.Check, error) {
	result, err := c.check(ctx, name, progress)
	if ctx.Err() != nil {
		return summary.Check{}, ctx.Err()
	}
	if err != nil {
		c.Close() // The next page gets a new browser, as this one may have ended.
		result = summary.Check{Result: check.Unplayable(fmt.Errorf("loopscope failed on it, so check it again: %w", err))}
	}
	result.Game = name
	return result, nil
}

func (c *PageChecker) check(ctx context.Context, name string, progress Progress) (summary.Check, error) {
	if err := c.startBrowser(ctx); err != nil {
		return summary.Check{}, err
	}
	if submission, ok := homework.Find(name); ok {
		open := func(folder string) (probe.Player, func(), error) { return c.open(folder, "") }
		result, stages, err := homework.Mark(ctx, submission, homework.Options{Open: open, Progress: progress})
		return summary.Check{Result: result, Stages: stages}, err
	}
	player, closePlayer, err := c.open(name, c.options.Root)
	if err != nil {
		return summary.Check{Result: check.Unplayable(err)}, nil //nolint:nilerr // The verdict tells of it.
	}
	defer closePlayer()
	result, err := check.Run(ctx, player, c.play.checkOptions(c.play.pageAttempts(), progress))
	return summary.Check{Result: result}, err
}

func (c *PageChecker) open(name, root string) (_ probe.Player, closePlayer func(), err error) {
	page, err := web.FindPage(name)
	if err == nil {
		page, err = page.Under(root)
	}
	if err != nil {
		return nil, nil, err
	}
	player, err := web.NewPlayer(c.browser, page, c.play.Timeout)
	if err != nil {
		return nil, nil, err
	}
	return player, player.Close, nil
}
