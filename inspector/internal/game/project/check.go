package project

import (
	"cmp"
	"context"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Begin hears of each play as its check begins. It returns what is to hear of that check's progress, and of its end.
type Begin func(play string) (progress game.Progress, end func())

// Check checks each play on the game that FindGame gave, and returns their results in the same order.
func (p *Project) Check(ctx context.Context, g game.Game, begin Begin) (results []summary.Check, err error) {
	pages := game.NewPageChecker(g.Options)
	defer pages.Close()
	checkOne := func(play Play) (r summary.Check, err error) {
		progress, end := begin(play.Name)
		defer end()
		play.Accepts = p.Accepts
		if g.Page == nil {
			r, err = game.CheckProgram(ctx, g.Command, play.Play, progress)
		} else {
			r, err = pages.Check(ctx, p.Page, play.Play, progress)
		}
		r.Game = cmp.Or(p.Page, strings.Join(p.Command.Args, " "))
		r.Play = play.Name
		return r, err
	}
	for _, play := range p.Plays {
		r, err := checkOne(play)
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}
