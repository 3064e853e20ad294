package session

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Tuner searches in the background for the step that suits the selected lane.
type Tuner struct {
	// Limits applies from the next search on.
	Limits TunerLimits

	notices   *Notices
	run       *Run
	settings  *Settings
	diagnosis *Diagnosis
	game      *Game
	check     *Check

	// Start runs the measuring job and then the searching job. Measure runs only the first.
	measuring      Job[tunable]
	searching      Job[searched]
	isSearchWanted bool
	measured       *tunable
	progress       jobProgress

	// A liveTrial sends functions on calls, to run on the session's goroutine. undo restores the game after a trial.
	calls chan func()
	undo  func()

	options    *tune.Options
	tuning     *Tuning
	lastInputs string // This is the value of searchInputs when the last search began.
}

// TunerLimits holds the user's limits for a search. A number that is 0 takes its default.
type TunerLimits struct {
	UpdateCostMS     float64 // If set, this overrides the measured cost.
	MaxCPUPercent    float64
	MaxLatencyMS     float64
	MaxChangePercent float64
	Server           bool
}

// Tuning is a finished search: its result, and the options that it ran with.
type Tuning struct {
	tune.Result
	Options *tune.Options
}

type searched struct {
	result tune.Result
	err    error
}

// Start drops the last result, and begins to measure the game and then to search.
func (t *Tuner) Start() {
	t.Measure(trial.Rates)
	t.isSearchWanted = true
}

// Measure starts to measure the game, without a search afterwards. Call the returned function after each Poll,
// until isDone is true.
func (t *Tuner) Measure(rates []float64) func() (profile tune.Profile, isDone bool, err error) {
	t.Stop()
	t.tuning = nil
	t.measured = nil
	t.isSearchWanted = false
	t.lastInputs = t.searchInputs()
	t.progress = jobProgress{}
	t.measuring.Start(t.beginMeasuring(rates))
	return func() (tune.Profile, bool, error) {
		if t.measured == nil {
			return tune.Profile{}, false, nil
		}
		return t.measured.profile, true, t.measured.err
	}
}

// Stop cancels the measuring or the search, and restores the game's settings.
func (t *Tuner) Stop() {
	t.measuring.Cancel()
	t.searching.Cancel()
	if t.undo != nil {
		t.undo()
		t.undo = nil
	}
}

// IsMeasuring reports whether the game is being measured, before a search.
func (t *Tuner) IsMeasuring() bool { return t.measuring.Running() }

// Progress returns the fraction of the measuring or the search that is done. During a trial, trying describes the current step.
func (t *Tuner) Progress() (shareDone float64, trying string, isBusy bool) {
	switch {
	case t.measuring.Running():
		shareDone, trying = t.progress.read()
		return shareDone, trying, true
	case t.searching.Running():
		return t.options.Progress(), "", true
	}
	return 0, "", false
}

// Use applies the recommended settings that the game supports. A notice lists the rest, which the user must
// change in the game's code.
func (t *Tuner) Use() error {
	taken, left := loopcore.Patch{}, loopcore.Patch{}
	for key, text := range t.tuning.Choice.Patch {
		if t.run.Source().Takes(key).OK() {
			taken[key] = text
		} else {
			left[key] = text
		}
	}
	if err := t.settings.Edit(taken); err != nil {
		return err
	}
	notice := "Set " + findings.Describe(taken) + "."
	if len(left) > 0 {
		notice += " Change the rest in your game's code: " + findings.Describe(left) + "."
	}
	t.notices.Tell(notice)
	return nil
}

// Tuning returns the result of the last search, or nil if it has none.
func (t *Tuner) Tuning() *Tuning { return t.tuning }

// IsOutOfDate reports whether the game or the limits have changed since the last search began.
func (t *Tuner) IsOutOfDate() bool { return t.lastInputs != t.searchInputs() }

// Try runs one candidate from the last search. If refresh is above 0 and the source can model a display, it runs
// on a display of that rate.
func (t *Tuner) Try(c tune.Candidate, refresh float64) error {
	patch := t.options.Patch(c)
	if refresh > 0 && t.run.Can().Lanes.OK() {
		patch["refresh"] = strconv.FormatFloat(refresh, 'f', -1, 64)
		patch["clock"] = string(loopcore.Modelled)
		patch["fps"] = cmp.Or(t.options.Setup.Shared()["fps"], "0")
	}
	// Trying a candidate does not put the result out of date.
	wasOutOfDate := t.IsOutOfDate()
	err := t.settings.Try(patch, t.options.Setup)
	if !wasOutOfDate {
		t.lastInputs = t.searchInputs()
	}
	return err
}

// searchInputs returns a string that changes whenever an input to the search changes.
func (t *Tuner) searchInputs() string {
	given := lanes.Only(t.settings.Setup().Shared(), loopcore.InTuning)
	delete(given, "fps") // Try sets the cap, and that must not count as a change.
	otherRun := 0
	if !t.run.About().RunsSetup {
		otherRun = t.run.Number()
	}
	return fmt.Sprint(given, otherRun, t.settings.Setup().Frames.Len(), t.Limits)
}

func (t *Tuner) poll() {
	select {
	case call := <-t.calls:
		call()
	default:
	}
	if game, ok := t.measuring.Take(); ok {
		t.Stop()
		t.measured = &game
		if t.isSearchWanted && !t.notices.Report(game.err) {
			t.search(game)
		}
	}
	done, ok := t.searching.Take()
	if ok && !t.notices.Report(done.err) {
		t.tuning = &Tuning{Result: done.result, Options: t.options}
	}
}

func (t *Tuner) search(game tunable) {
	options := t.Limits.optionsFor(game)
	options.Remedy = t.remedy()
	t.options = options
	t.searching.Start(func(ctx context.Context) (done searched) {
		done.result, done.err = tune.Search(ctx, options)
		return done
	})
}

func (l TunerLimits) tolerance() float64 { return cmp.Or(l.MaxChangePercent, trial.DefaultTolerance) }

func (l TunerLimits) optionsFor(game tunable) *tune.Options {
	options := tune.Defaults(game.setup)
	options.Server = l.Server
	options.EveryBlend = true
	if l.UpdateCostMS > 0 {
		options.Setup = game.setup.With(loopcore.Patch{"update_cost": readable.Rounded(l.UpdateCostMS, 6) + "ms"})
	} else {
		options.Costs = game.profile.Costs
	}
	options.UseTrial(game.profile.Trial)
	if l.MaxCPUPercent > 0 {
		options.MaxCPU = l.MaxCPUPercent
	}
	if l.MaxLatencyMS > 0 {
		options.MaxLatency = time.Duration(l.MaxLatencyMS * float64(time.Millisecond))
	}
	return options
}
