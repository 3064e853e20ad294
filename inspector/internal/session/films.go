package session

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// mostKeptPairs is every display for a few lines. A pair takes about 5 MB.
const mostKeptPairs = 12

// Films shows a checked game on two displays. It films in the background, and keeps what it has filmed.
type Films struct {
	background *sync.WaitGroup

	of      *summary.Check // It is nil while there is nothing to film.
	shot    film.Shot
	job     Job[filmed]
	preview *atomic.Pointer[film.Pair] // Each job has its own.
	shown   filmed
	kept    []*film.Pair
}

// filmed is the outcome of a shot.
type filmed struct {
	pair *film.Pair
	err  error
}

// startOver drops all films, and begins the first of a result. That may be nil.
func (f *Films) startOver(result *summary.Check) {
	f.job.Cancel()
	*f = Films{background: f.background}
	if result != nil && result.CanBeFilmed() {
		f.of = result
		f.shoot(result.FirstShot())
	}
}

// Can reports whether the last check's game can be filmed.
func (f *Films) Can() bool { return f.of != nil }

// Rate is that of the display which is chosen to be beside 60 Hz.
func (f *Films) Rate() float64 { return f.shot.Rate }

// Start is the time of the play at which the chosen film starts.
func (f *Films) Start() time.Duration { return f.shot.Played.Start }

// Choose shows the play from a time, on a display. Choosing a film that has failed tries it again.
func (f *Films) Choose(start time.Duration, rate float64) {
	if f.Can() && (start != f.Start() || rate != f.Rate() || f.shown.err != nil) {
		f.shoot(f.of.ShotAt(start, rate))
	}
}

func (f *Films) shoot(shot film.Shot) {
	f.job.Cancel()
	f.shot = shot
	f.shown = filmed{}
	isWanted := func(pair *film.Pair) bool { return pair.Start == shot.Played.Start && pair.Rate == shot.Rate }
	if i := slices.IndexFunc(f.kept, isWanted); i >= 0 {
		f.shown.pair = f.kept[i]
		return
	}
	f.preview = new(atomic.Pointer[film.Pair])
	shot.Preview = f.preview.Store
	camera, background := f.of.Camera, f.background
	background.Add(1)
	f.job.Start(func(ctx context.Context) filmed {
		defer background.Done()
		pair, err := camera(ctx, shot)
		return filmed{pair: pair, err: err}
	})
}

// Running reports whether the chosen film is still being taken or marked.
func (f *Films) Running() bool { return f.job.Running() }

// Pair returns the chosen film, which has no marks while Running. It is nil until there are pictures.
func (f *Films) Pair() *film.Pair {
	if f.Running() {
		return f.preview.Load()
	}
	return f.shown.pair
}

// Err says why the chosen film could not be taken.
func (f *Films) Err() error { return f.shown.err }

func (f *Films) poll() {
	outcome, ok := f.job.Take()
	if !ok {
		return
	}
	if outcome.err != nil {
		f.shown = filmed{err: outcome.err}
		return
	}
	f.shown = outcome
	f.kept = append(f.kept[max(len(f.kept)+1-mostKeptPairs, 0):], outcome.pair)
}
