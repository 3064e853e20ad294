package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Begin is called when the check of a play starts. It returns the functions to call with that check's progress, and at
// its end.
type Begin func(play string) (progress game.Progress, end func())

// Checker checks a project's plays, in one browser.
type Checker struct {
	project *Project
	game    game.Game
	begin   Begin
	pages   *game.PageChecker
	results []summary.Check
}

// NewChecker takes the game that FindGame gave. Call Close at the end.
func (p *Project) NewChecker(g game.Game, begin Begin) *Checker {
	return &Checker{project: p, game: g, begin: begin, pages: game.NewPageChecker(g.Options)}
}

// Close ends the browser.
func (c *Checker) Close() { c.pages.Close() }

// Game returns the page or the command, as it is shown in a result.
func (p *Project) Game() string { return cmp.Or(p.Page, strings.Join(p.Command.Args, " ")) }

// Result returns the result for one play, after checking any earlier plays that are not done yet. If a patch is wanted
// it checks all the plays first, because they share one patch.
func (c *Checker) Result(ctx context.Context, play int) (summary.Check, error) {
	plays := c.project.Plays
	for len(c.results) < len(plays) && (len(c.results) <= play || plays[play].WantsPatch) {
		r, err := c.check(ctx, plays[len(c.results)])
		if err != nil {
			return r, err
		}
		c.results = append(c.results, r)
		if len(c.results) == len(plays) {
			if err := c.conclude(ctx); err != nil {
				return r, err
			}
		}
	}
	return c.results[play], nil
}

func (c *Checker) check(ctx context.Context, play Play) (r summary.Check, err error) {
	progress, end := c.begin(play.Name)
	defer end()
	play.Accepts = c.project.Accepts
	if c.game.Page == nil {
		r, err = game.CheckProgram(ctx, c.game.Command, play.Play, progress)
	} else {
		r, err = c.pages.Check(ctx, c.project.Page, play.Play, progress)
	}
	r.Game = c.project.Game()
	r.Play = play.Name
	return r, err
}

// conclude runs after the last play. It warns of the [[accept]] entries that no play used, and chooses one patch for
// all the plays.
func (c *Checker) conclude(ctx context.Context) error {
	last := &c.results[len(c.results)-1]
	last.UnusedAccepts = slices.DeleteFunc(last.UnusedAccepts, func(accept lines.Accept) bool {
		return slices.ContainsFunc(c.results, func(r summary.Check) bool {
			isUnused := slices.ContainsFunc(r.UnusedAccepts, func(unused lines.Accept) bool { return unused.Where == accept.Where })
			return r.Play != last.Play && (!isUnused || r.Verdict == check.Unknown)
		})
	})
	last.WarnOfUnusedAccepts()
	return shareOnePatch(c.results, func(i int, patch lines.Patch) (*check.Patch, error) {
		play := c.project.Plays[i]
		play.Patch = &patch
		r, err := c.check(ctx, play)
		return cmp.Or(r.Patch, &check.Patch{Verdict: check.Unknown, Text: r.Summary}), err
	})
}
