// Package film shows the same moments of a game on two displays. It plays the game through a
// probe.Player, and marks what differs by comparing the pictures, so it suits any kind of game.
// Start at marks.go, which says what counts as a difference. It may import base and in.
package film

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Length is how long a film lasts. It equals a check's default duration, which is enough for a whole jump.
const Length = 2 * time.Second

// Shot says what to film.
type Shot struct {
	// Played has the play's Script and Refreshes. Both displays are identical until its Start.
	Played probe.Plan
	// Rate is the refresh rate to show beside 60 Hz.
	Rate float64
	// WantsMarks asks for boxes round what differs. It is false if the check found no fault, because any differences
	// are then harmless.
	WantsMarks bool
	// Preview, if set, is called with the unmarked pair before the marks are computed. It is called on the camera's
	// goroutine.
	Preview func(*Pair)
}

// Camera films one game.
type Camera func(context.Context, Shot) (*Pair, error)

// Pair is two films that start from one state of the game.
type Pair struct {
	Rate  float64
	Start time.Duration // This is the time in the play at which the films begin.
	// Moments has one or more, probe.FilmRate of them for each second.
	Moments []Moment
	// WasCompared is set if the pictures were compared, so that a moment with no marks has no clear difference.
	WasCompared bool
	// HasChance is set if something visible depends on random numbers. Such things are not marked.
	HasChance bool
}

// Moment is what both displays show at one time.
type Moment struct {
	Reference, Other Side
	// IsAllDifferent is set if too much differs for any one thing to be marked.
	IsAllDifferent bool
}

// Side is one display's part of a moment.
type Side struct {
	JPEG  []byte
	Marks []Mark
}

// TimeOf is a moment's time in the play.
func (p *Pair) TimeOf(moment int) time.Duration {
	return p.Start + time.Duration(moment)*time.Second/probe.FilmRate
}

// Shoot films a shot on both displays. It plays at most atOnce runs in parallel.
func Shoot(ctx context.Context, player probe.Player, shot Shot, atOnce int) (*Pair, error) {
	plan := shot.Played
	plan.Watch = Length
	plan.Follow = []probe.SeriesID{}
	plan.WantsFilm = true
	films, err := playBoth(ctx, player, plan, shot.Rate, atOnce)
	if err != nil {
		return nil, err
	}
	if !shot.WantsMarks {
		return films.pair(shot), nil
	}
	if shot.Preview != nil {
		shot.Preview(films.pair(shot))
	}
	var controls *bothFilms
	if !films.haveSameChance() {
		plan.Reseed = true
		if controls, err = playBoth(ctx, player, plan, shot.Rate, atOnce); err != nil {
			return nil, err
		}
	}
	pair := films.pair(shot)
	return pair, pair.mark(ctx, films, controls)
}

// bothFilms has a film from each display.
type bothFilms struct{ reference, other []probe.Still }

func (b *bothFilms) length() int { return min(len(b.reference), len(b.other)) }

// pair returns the two films as a Pair, without marks.
func (b *bothFilms) pair(shot Shot) *Pair {
	pair := &Pair{Rate: shot.Rate, Start: shot.Played.Start}
	for i := range b.length() {
		pair.Moments = append(pair.Moments, Moment{Reference: Side{JPEG: b.reference[i].JPEG}, Other: Side{JPEG: b.other[i].JPEG}})
	}
	return pair
}

// haveSameChance reports whether both runs are known to have the same random generator state at every still.
func (b *bothFilms) haveSameChance() bool {
	return slices.EqualFunc(b.reference, b.other, func(x, y probe.Still) bool {
		return x.RandomState != nil && y.RandomState != nil && *x.RandomState == *y.RandomState
	})
}

func playBoth(ctx context.Context, player probe.Player, plan probe.Plan, rate float64, atOnce int) (*bothFilms, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	play := func(rate float64, film *[]probe.Still) {
		own := plan
		own.Refresh = rate
		group.Go(func() error {
			trace, err := player.Play(ctx, own)
			*film = trace.Film
			return err
		})
	}
	var films bothFilms
	play(probe.ReferenceRate, &films.reference)
	play(rate, &films.other)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if films.length() == 0 {
		return nil, errors.New("no picture of it could be taken")
	}
	return &films, nil
}
