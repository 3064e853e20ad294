package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

// This file measures a running game for "tune". The game is a page or a command.

const (
	// usualStart is the default of --start. It gives a game time to load and to report its settings.
	usualStart = 2 * time.Second
	// firstFrameWait is the timeout for the game's first frame. It is long enough for "go run" to compile a large game.
	firstFrameWait = 5 * time.Minute
	// trialInterval is how often the session is polled. It is short because each poll sends the game only its next step
	// command.
	trialInterval = 5 * time.Millisecond
)

func (f *tuneFlags) tryPage(rates []float64, tolerance float64) (tune.Profile, error) {
	g := f.game()
	g.Play = f.play
	progress, finish := showProgress(f.page.Name)
	defer finish()
	tried, err := g.TryRates(f.cmd.Context(), trial.PageOptions{
		Duration: cmp.Or(time.Duration(f.length), trial.DefaultDuration), Rates: rates, Tolerance: tolerance, Progress: progress,
	})
	if err != nil {
		return tune.Profile{}, err
	}
	return tune.ProfileOf(tried), nil
}

// tryCommand starts the game, lets it run for --start, measures it at each rate, and then stops it.
func (f *tuneFlags) tryCommand(rates []float64) (_ tune.Profile, err error) {
	var end exitWatcher
	s, err := session.New(session.Options{
		Games: session.AttachedGames(), PresetDir: f.dir,
		Connect: func(files *writers.Files) (_ source.Source, err error) {
			end.game, err = f.game().Attach(f.cmd.Context(), toFiles{files})
			return end.game, err
		},
	})
	if err != nil {
		return tune.Profile{}, err
	}
	if err := s.Start(); err != nil {
		return tune.Profile{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	pollUntil := func(isDone func() bool) error {
		for s.Poll(); !isDone(); s.Poll() {
			if err := cmp.Or(f.cmd.Context().Err(), end.endError()); err != nil {
				return err
			}
			time.Sleep(trialInterval)
		}
		return nil
	}
	hasFrames := func() bool {
		_, ok := s.Run.Lane().Now()
		return ok
	}
	after := func(wait time.Duration) func() bool {
		deadline := time.Now().Add(wait)
		return func() bool { return time.Now().After(deadline) }
	}
	isLate := after(firstFrameWait)
	if err := pollUntil(func() bool { return hasFrames() || isLate() }); err != nil || !hasFrames() {
		return tune.Profile{}, errors.Join(err, f.notConnectedError(end.game.Progress()))
	}
	if err := pollUntil(after(cmp.Or(time.Duration(f.start), usualStart))); err != nil {
		return tune.Profile{}, err
	}

	progress, finish := showProgress(s.Run.About().Title)
	defer finish()
	result := s.Tuner.Measure(rates)
	var profile tune.Profile
	var failure error
	err = pollUntil(func() (isDone bool) {
		const steps = 100
		share, doing, _ := s.Tuner.Progress()
		progress(int(share*steps), steps, doing)
		profile, isDone, failure = result()
		return isDone
	})
	return profile, cmp.Or(failure, err)
}

// endError returns an error if the game has failed or ended, and nil while it is running.
func (e *exitWatcher) endError() error {
	progress := e.game.Progress()
	switch {
	case progress.HasStopped:
		return errors.New("the game failed: " + progress.Error)
	case e.hasEnded():
		return errors.New("the game ended before it was measured: " + progress.Process.How)
	}
	return nil
}
