package cli

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

// finder finds the games that the user names in the window. It lives here because package session must not import
// package game. If it did, every program that embeds the inspector would link the browser driver.
type finder struct {
	// These come from the command line, and apply to every game that the window opens.
	options game.Options
	play    game.Play
}

// Find implements session.Finder.
func (f finder) Find(text string) (session.Target, error) {
	g, err := game.Find(text, f.options, f.play)
	g.KeepsOutput = true
	return targetOf(g), err
}

// LooksLikeGame implements session.Finder.
func (finder) LooksLikeGame(path string) bool { return game.LooksLikeGame(path) }

func targetOf(g game.Game) session.Target {
	target := session.Target{Text: g.Text(), IsPage: g.Page != nil, WrittenIn: g.WrittenIn()}
	target.IsHomework = target.IsPage && isSubmission(target.Text)
	target.Connect = func(ctx context.Context, observer source.Observer) (source.Source, error) {
		return g.Attach(ctx, observer)
	}
	if g.Page != nil {
		target.PageWidth = g.Play.Width
		target.TryRates = func(ctx context.Context, play session.MyPlay, o trial.PageOptions) (*trial.Trial, error) {
			return withOrder(g, session.CheckOrder{Play: play}).TryRates(ctx, o)
		}
	}
	if g.CanCheck() {
		target.Check = func(ctx context.Context, order session.CheckOrder) (summary.Check, error) {
			return withOrder(g, order).Check(ctx, order.Progress)
		}
		target.Project = project.Locate(g)
		target.OpenInEditor = g.Editor()
	}
	return target
}

// withOrder returns the game, set up for a check of the input that the user played in the window. The seed stays the
// same.
func withOrder(g game.Game, order session.CheckOrder) game.Game {
	mine := order.Play.Recorded
	g.Play = g.Play.With(game.Input{Script: mine.Script, Refreshes: mine.Refreshes, Width: mine.Width, Height: mine.Height})
	g.Play.From, g.Play.Until = order.Play.From, order.Play.Until
	g.Play.Accepts = order.Accepts
	g.Play.WantsPicture = true
	g.Play.WantsPatch = true
	g.Play.BeforePatch = order.BeforePatch
	return g
}
