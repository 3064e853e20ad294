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

// Length is that of a film. It is as long as a check watches by default, which holds a whole jump.
const Length = 2 * time.Second

// Shot says what to film.
type Shot struct {
	// Played has the play's Script and its Refreshes. The displays part at its Start.
	Played probe.Plan
	// Rate is that of the display which is shown beside 60 Hz.
	Rate float64
	// WantsMarks is false where a check found no fault, as what differs there is no fault either.
	WantsMarks bool
	// Preview, if set, gets the pair with no marks, while those are being found. It is called on the camera's goroutine.
	Preview func(*Pair)
}

// Camera films one game.
type Camera func(context.Context, Shot) (*Pair, error)

// Pair is two films that start from one state of the game.
type Pair struct {
	Rate  float64
	Start time.Duration // This is the time of the play at which the displays part.
	// Moments has one or more, probe.FilmRate of them for each second.
	Moments []Moment
	// WasCompared is set if the moments have marks wherever those can be supported.
	WasCompared bool
	// HasChance is set if something on view differs by chance. That is not marked.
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

// Shoot plays a shot, with at most so many runs at once.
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

// pair has no marks.
func (b *bothFilms) pair(shot Shot) *Pair {
	pair := &Pair{Rate: shot.Rate, Start: shot.Played.Start}
	for i := range b.length() {
		pair.Moments = append(pair.Moments, Moment{Reference: Side{JPEG: b.reference[i].JPEG}, Other: Side{JPEG: b.other[i].JPEG}})
	}
	return pair
}

// haveSameChance reports whether both runs are known to have drawn the same random numbers throughout.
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
