package session

import (
	"cmp"
	"context"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// tunable is the model of a game that the tuner searches on.
type tunable struct {
	// setup holds the selected lane's settings. A user's game is replaced by an idle game with the same measured costs.
	setup lanes.Setup
	// profile holds the measurements. It is empty on the modelled clock, where nothing needs measuring.
	profile tune.Profile
	err     error
}

// beginMeasuring returns a function that measures the selected lane. It captures what it needs now, so the function can run on
// another goroutine, even after the source has been replaced.
func (t *Tuner) beginMeasuring(rates []float64) func(context.Context) tunable {
	setup := t.modelSetup()
	keepsCap := t.keepsCap()
	withProfile := func(profile tune.Profile) tunable {
		return tunable{setup: withTuningEdits(setup.With(profile.Settings), keepsCap), profile: profile}
	}
	switch about := t.run.About(); {
	case about.TimesOnly:
		history := t.run.Lane().History.Clone()
		return func(context.Context) tunable {
			setup.Frames = spool.TimesOf(history.Times(history.Bounds()))
			return withProfile(tune.ProfileOfCapture(about.Stream))
		}
	case about.RunsSetup && t.settings.Spec().Settings.Clock != loopcore.Live:
		return func(context.Context) tunable { return withProfile(tune.Profile{}) }
	case t.TriesTheGame():
		try := t.beginTrial(rates)
		return func(ctx context.Context) tunable {
			tried, err := try(ctx)
			if err != nil {
				return tunable{err: err}
			}
			return withProfile(tune.ProfileOf(tried))
		}
	}
	profile := t.beginProfiling()
	return func(ctx context.Context) tunable { return withProfile(profile(ctx)) }
}

// TriesTheGame reports whether a search starts by trying each update rate on the real game. The built-in scenes need no trial,
// because the model runs them exactly.
func (t *Tuner) TriesTheGame() bool {
	about := t.run.About()
	settings := t.settings.Spec().Settings
	isModelled := about.RunsSetup && (settings.Clock != loopcore.Live || about.Builtin && !lanes.OnlyCostMatters(settings))
	return !about.Complete && !isModelled && t.run.Source().Takes("step").OK() && settings.Ignores("step") == ""
}

// beginTrial returns a function that tries the rates. A page is paused while a copy of it is tried. Any other game has its own
// step changed. t.undo restores the game in both cases.
func (t *Tuner) beginTrial(rates []float64) func(context.Context) (*trial.Trial, error) {
	wasPaused := t.run.Lane().Status.Paused
	restore := t.settings.saveEdits("step", "slow")
	runNumber := t.run.Number()
	t.undo = func() {
		if t.run.Number() != runNumber {
			return
		}
		restore()
		if wasPaused {
			t.run.Send(loopcore.Pause)
		} else {
			t.run.Send(loopcore.Resume)
		}
	}
	progress := t.progress.startOver()
	if tryCopy := t.game.target.TryRates; tryCopy != nil {
		play := t.check.PlaySoFar()
		options := trial.PageOptions{Duration: trial.DefaultDuration, Rates: rates, Tolerance: t.Limits.tolerance(), Progress: progress}
		t.run.Send(loopcore.Pause) // The live page would take CPU time from the copy, whose updates are being timed.
		// Session.Close must wait until a cancelled copy has closed its browser.
		t.run.background.Add(1)
		return func(ctx context.Context) (*trial.Trial, error) {
			defer t.run.background.Done()
			return tryCopy(ctx, play, options)
		}
	}
	live := &liveTrial{
		run: t.run, settings: t.settings, calls: t.calls, progress: progress,
		ownHz: trial.RateOf(t.settings.Spec().Settings.Step.Seconds()), ownSlow: t.settings.Spec().Settings.Slow, runNumber: runNumber,
	}
	return func(ctx context.Context) (*trial.Trial, error) { return live.try(ctx, rates) }
}

// beginProfiling returns a function that measures costs from the recorded frames. The means come from the frames that the
// findings cover. The costs of single updates come from the whole history, because a spike may be rare.
func (t *Tuner) beginProfiling() func(context.Context) tune.Profile {
	history := t.run.Lane().History.Clone()
	about := t.run.About()
	judged := t.diagnosis.frames()
	tally, _ := t.diagnosis.newTally(judged)
	profiler := &tune.Profiler{Analyzer: tally.Analyzer}
	addJudged := t.diagnosis.feeder(history, judged, &profiler.Analyzer, profiler.Add)
	addCosts := func(ctx context.Context, from, to int64) {
		for at := from; at < to && ctx.Err() == nil; at++ {
			profiler.AddCosts(history.Frame(at))
		}
	}
	return func(ctx context.Context) tune.Profile {
		first, end := history.Bounds()
		addCosts(ctx, first, judged.From)
		addJudged(ctx)
		addCosts(ctx, judged.To, end)
		return profiler.Profile(about.Builtin && !about.RunsSetup)
	}
}

// remedy returns advice for when the cost of an update is unknown. It tells the user how to get it measured.
func (t *Tuner) remedy() tune.Remedy {
	if t.run.About().Attached {
		return tune.RemedyFor(cmp.Or(t.game.WrittenIn(), "c"))
	}
	return tune.Remedy{Text: "Type the cost of an update below, and search again. Or attach your game, and loopscope will measure it."}
}

// modelSetup returns the selected lane's setup, for the tuner's model. A user's game is replaced by a game that does nothing.
func (t *Tuner) modelSetup() lanes.Setup {
	about := t.run.About()
	setup := lanes.Setup{Games: lanes.Scenes(), Frames: t.settings.Setup().Frames}
	if about.RunsSetup {
		setup = setup.With(t.settings.Spec().Patch())
	}
	if !about.Builtin {
		setup = setup.WithoutParams()
		setup.Games = lanes.Idle()
	}
	return setup
}

// keepsCap reports whether the search keeps the current fps cap. As in "loopscope tune", the default cap is dropped, and a cap
// that the user chose is kept.
func (t *Tuner) keepsCap() bool {
	_, capGiven := t.settings.Setup().Given(t.run.Selected())["fps"]
	return !t.run.About().RunsSetup || capGiven || t.settings.IsPerLane("fps")
}

// withTuningEdits keeps only the settings that are inputs to a search. The search chooses the others itself.
func withTuningEdits(setup lanes.Setup, keepsCap bool) lanes.Setup {
	setup.Edits = lanes.Only(setup.Edits, loopcore.InTuning)
	if !keepsCap {
		delete(setup.Edits, "fps")
	}
	return setup
}
