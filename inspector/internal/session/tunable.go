package session

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// tunable is what the tuner searches.
type tunable struct {
	// setup is the selected lane, or a stand-in with the costs that were measured in it.
	setup lanes.Setup
	// costs are those of its updates. They are nil for a capture, and on the modelled clock.
	costs *tune.Costs
}

// beginMeasuring measures the selected lane. The function that it returns does
// the rest of that on any goroutine, even if another source is on view by then.
func (t *Tuner) beginMeasuring() (finish func(context.Context) tunable) {
	about := t.run.About()
	history := &t.run.Lane().History
	setup := t.standIn()
	keepsCap := t.keepsCap()
	switch {
	case about.TimesOnly:
		finishReading := t.diagnosis.beginReading(func(context.Context) {
			setup.Frames = spool.TimesOf(history.Times(history.Bounds()))
		})
		return func(ctx context.Context) tunable {
			finishReading(ctx)
			return tunable{setup: withTuningEdits(setup, keepsCap)}
		}
	case about.RunsSetup && t.settings.Spec().Settings.Clock != loopcore.Live:
		return func(context.Context) tunable {
			return tunable{setup: withTuningEdits(setup, keepsCap)}
		}
	}
	profiler, finishReading := t.beginProfiling()
	return func(ctx context.Context) tunable {
		finishReading(ctx)
		profile := profiler.Profile(about.Builtin && !about.RunsSetup)
		return tunable{setup: withTuningEdits(setup.With(profile.Settings), keepsCap), costs: profile.Costs}
	}
}

// beginProfiling takes the mean costs from the frames that the findings are of.
// It takes each update's cost from the whole history, as a spike may be rare.
func (t *Tuner) beginProfiling() (profiler *tune.Profiler, finishReading func(context.Context)) {
	history := &t.run.Lane().History
	judged := t.diagnosis.frames()
	tally, _ := t.diagnosis.newTally(judged)
	profiler = &tune.Profiler{Analyzer: tally.Analyzer}
	addJudged := t.diagnosis.feeder(judged, &profiler.Analyzer, profiler.Add)
	addCosts := func(ctx context.Context, from, to int64) {
		for at := from; at < to && ctx.Err() == nil; at++ {
			profiler.AddCosts(history.Frame(at))
		}
	}
	first, end := history.Bounds()
	return profiler, t.diagnosis.beginReading(func(ctx context.Context) {
		addCosts(ctx, first, judged.From)
		addJudged(ctx)
		addCosts(ctx, judged.To, end)
	})
}

// standIn returns the selected lane's setup. A game that is not one of our scenes is replaced by an idle one.
func (t *Tuner) standIn() lanes.Setup {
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

// keepsCap is false for the default cap. A cap counts only if somebody chose it, as on the command line.
func (t *Tuner) keepsCap() bool {
	_, capGiven := t.settings.Setup().Given(t.run.Selected())["fps"]
	return !t.run.About().RunsSetup || capGiven || t.settings.IsPerLane("fps")
}

// withTuningEdits drops the settings that a search does not take as given.
func withTuningEdits(setup lanes.Setup, keepsCap bool) lanes.Setup {
	setup.Edits = lanes.Only(setup.Edits, loopcore.InTuning)
	if !keepsCap {
		delete(setup.Edits, "fps")
	}
	return setup
}
