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

// mostKeptPairs limits the cache of films. It is enough for every refresh rate at a few different moments. One
// film takes about 5 MB.
const mostKeptPairs = 12

// Films records and caches short films of a checked game. Each film is a film.Pair: the same moments at 60 Hz and at one other
// refresh rate. Filming runs in the background.
type Films struct {
	background *sync.WaitGroup

	of      *summary.Check // It is nil while there is nothing to film.
	shot    film.Shot
	job     Job[filmed]
	preview *atomic.Pointer[film.Pair] // The job stores its unmarked film here. Each job has its own, so a cancelled job cannot overwrite it.
	shown   filmed
	kept    []*film.Pair
}

// filmed is the outcome of a filming job.
type filmed struct {
	pair *film.Pair
	err  error
}

// startOver drops all films, and starts filming the first one for a new result. result may be nil.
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

// Rate returns the refresh rate that the chosen film compares with 60 Hz.
func (f *Films) Rate() float64 { return f.shot.Rate }

// Start returns the time, from the game's start, at which the chosen film begins.
func (f *Films) Start() time.Duration { return f.shot.Played.Start }

// Choose selects the film that begins at start, at this refresh rate, and records it if it is not cached. Choosing a film that
// has failed tries it again.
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

// Running reports whether the chosen film is still being recorded, or its differences are still being found.
func (f *Films) Running() bool { return f.job.Running() }

// Pair returns the chosen film, or nil if it has no pictures yet. Its differences are not marked until Running is false.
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
