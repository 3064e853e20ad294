package session

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Tunable is what the tuner searches.
type Tunable struct {
	// Setup is the selected lane, or a stand-in with the costs that were measured in it.
	Setup lanes.Setup
	// Costs are those of its updates. They are nil for a capture, and on the modelled clock.
	Costs *tune.Costs
}

// MeasureForTuner starts a job that reads the selected lane.
func (d *Diagnosis) MeasureForTuner(job *Job[Tunable]) {
	measure := d.measurer()
	var game Tunable
	finishReading := d.beginReading(func(ctx context.Context) { game = measure(ctx) })
	job.Start(func(ctx context.Context) Tunable {
		finishReading(ctx)
		return game
	})
}

// measurer returns a function that reads the lane's history, and nothing else of the session.
func (d *Diagnosis) measurer() func(context.Context) Tunable {
	about := d.run.About()
	history := &d.run.Lane().History
	setup := d.standIn()
	keepsCap := d.tunerKeepsCap()
	switch {
	case about.TimesOnly:
		return func(context.Context) Tunable {
			setup.Frames = spool.TimesOf(history.Times(history.Bounds()))
			return Tunable{Setup: withTuningEdits(setup, keepsCap)}
		}
	case about.RunsSetup && d.settings.Spec().Settings.Clock != loopcore.Live:
		return func(context.Context) Tunable {
			return Tunable{Setup: withTuningEdits(setup, keepsCap)}
		}
	}
	frames := d.frames()
	tally, _ := d.newTally(frames)
	feed := d.feeder(tally, frames)
	return func(ctx context.Context) Tunable {
		feed(ctx)
		measured := setup.With(tally.Analyzer.Game(about.Builtin && !about.RunsSetup))
		return Tunable{Setup: withTuningEdits(measured, keepsCap), Costs: updateCosts(ctx, history)}
	}
}

// standIn returns the selected lane's setup. A game that is not one of our scenes is replaced by an idle one.
func (d *Diagnosis) standIn() lanes.Setup {
	about := d.run.About()
	setup := lanes.Setup{Games: lanes.Scenes(), Frames: d.settings.Setup().Frames}
	if about.RunsSetup {
		setup = setup.With(d.settings.Spec().Patch())
	}
	if !about.Builtin {
		setup = setup.WithoutParams()
		setup.Games = lanes.Idle()
	}
	return setup
}

// tunerKeepsCap is false for the default cap. A cap counts only if somebody chose it, as on the command line.
func (d *Diagnosis) tunerKeepsCap() bool {
	_, capGiven := d.settings.Setup().Given(d.run.Selected())["fps"]
	return !d.run.About().RunsSetup || capGiven || d.settings.IsPerLane("fps")
}

// withTuningEdits drops the settings that a search does not take as given.
func withTuningEdits(setup lanes.Setup, keepsCap bool) lanes.Setup {
	setup.Edits = lanes.Only(setup.Edits, loopcore.InTuning)
	if !keepsCap {
		delete(setup.Edits, "fps")
	}
	return setup
}

func updateCosts(ctx context.Context, history *loopcore.History) *tune.Costs {
	var log tune.CostLog
	first, end := history.Bounds()
	for at := first; at < end && ctx.Err() == nil; at++ {
		log.Add(history.Frame(at))
	}
	return log.Costs()
}
