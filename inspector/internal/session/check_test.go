package session

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// slowToFilm has games with a line to change. Each film, and each patch, is what the test sends.
type slowToFilm struct {
	*fakeGames
	filmErrors chan error
	diffs      chan string
}

func (g slowToFilm) Find(text string) (Target, error) {
	target, err := g.fakeGames.Find(text)
	camera := func(ctx context.Context, shot film.Shot) (*film.Pair, error) {
		select {
		case err := <-g.filmErrors:
			return &film.Pair{Rate: shot.Rate, Start: shot.Played.Start}, err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	target.Check = func(ctx context.Context, order CheckOrder) (summary.Check, error) {
		r := check.Result{Verdict: check.Partly, Lines: []lines.Line{{Diagnostic: lines.Diagnostic{File: "game.js", Source: "x++"}}}}
		order.BeforePatch(summary.Check{Result: r, Camera: camera})
		r.Patch = &check.Patch{}
		select {
		case r.Patch.Diff = <-g.diffs:
		case <-ctx.Done():
		}
		return summary.Check{Result: r, Camera: camera}, ctx.Err()
	}
	return target, err
}

func TestTheVerdictComesBeforeTheFilmAndThePatch(t *testing.T) {
	games := slowToFilm{newFakeGames(t), make(chan error, 1), make(chan string, 1)}
	s := start(t, Options{Finder: games})
	s.attachFake(t, "page")
	s.Check.Start()
	s.await(t, "the verdict", func() bool { return s.Check.Result() != nil })
	films := s.Check.Films()
	if films.Pair() != nil || !films.Running() || !s.Check.IsProving() || !s.Diagnosis.isHeld {
		t.Fatal("the film and the patch are not under way")
	}
	games.filmErrors <- nil
	games.diffs <- "a diff"
	s.await(t, "the patch", func() bool { return !s.Check.IsBusy() })
	first := films.Pair()
	if first.Rate != 144 || s.Check.Result().Patch.Diff != "a diff" {
		t.Fatalf("the film is %+v, and the patch %+v", first, s.Check.Result().Patch)
	}

	films.Choose(0, 30)
	games.filmErrors <- errors.New("it throws")
	s.await(t, "the failure", func() bool { return films.Err() != nil })
	films.Choose(0, 144)
	if films.Pair() != first || films.Err() != nil {
		t.Error("the first film was not kept")
	}

	s.Check.StartAgain()
	games.filmErrors <- nil
	s.await(t, "the second film", func() bool { return s.Check.IsProving() && !films.Running() })
	s.Check.StartAgain()
	s.Check.Cancel()
	s.await(t, "the end", func() bool { return !s.Check.IsBusy() })
	if patch := s.Check.Result().Patch; patch.Diff != "" || !strings.Contains(patch.Text, "Another check") || films.Pair() == first {
		t.Errorf("a patch that was cut short is %+v", patch)
	}
}
