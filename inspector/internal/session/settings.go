package session

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/presets"
)

// Settings owns the layers of settings. The method change applies every change to a running game, and sends the
// source only the keys that differ.
type Settings struct {
	notices *Notices
	run     *Run

	setup lanes.Setup
	// specs and defaultParams are derived from setup. They are cached because the window reads them in every frame.
	specs         []lanes.Spec
	defaultParams loopcore.Patch

	onlySelected   bool // Edits go to the selected lane alone.
	stepFollowsFPS bool
	ownVersion     int // This is the About.OwnVersion that setup.Own was copied from.
}

// Setup returns the current game and all its layers of settings.
func (s *Settings) Setup() lanes.Setup { return s.setup }

// Games returns the games that the settings apply to.
func (s *Settings) Games() lanes.Games { return s.setup.Games }

// Spec returns what the controls show: the selected lane's settings.
func (s *Settings) Spec() lanes.Spec {
	if !s.run.About().RunsSetup {
		return lanes.Spec{Settings: s.run.Lane().Status.Settings}
	}
	return s.specs[s.run.Selected()]
}

// store validates a setup and keeps it. It sends nothing to the source.
func (s *Settings) store(setup lanes.Setup) error {
	specs, err := setup.Specs()
	if err == nil {
		s.keep(setup, specs)
	}
	return err
}

func (s *Settings) keep(setup lanes.Setup, specs []lanes.Spec) {
	s.setup = setup
	s.specs = specs
	s.defaultParams = nil
}

// changeOptions says how change applies a new setup.
type changeOptions struct {
	// chosen holds the keys that the user has just set. They are sent even if they match our values, because the
	// game may have changed them itself.
	chosen loopcore.Patch
	afresh bool // The run starts again, with every setting.
	paused bool // A new run starts paused.
}

// change applies a setup to the source, and starts a new run if the source cannot take it. If the setup is
// invalid, nothing changes.
func (s *Settings) change(setup lanes.Setup, how changeOptions) error {
	specs, err := setup.Specs()
	if err != nil {
		return err
	}
	c := source.Change{Specs: specs, Afresh: how.afresh}
	for i, spec := range specs {
		var before loopcore.Patch
		if !how.afresh && i < len(s.specs) {
			before = s.specs[i].Patch()
		}
		for key := range how.chosen {
			delete(before, key)
		}
		c.Patches = append(c.Patches, lanes.Changes(before, spec.Patch()))
	}
	if !s.run.Source().Configure(c) {
		if err := s.run.startLanes(setup, how.paused); err != nil {
			return err
		}
	}
	s.keep(setup, specs)
	return nil
}

// apply changes the setup, and keeps the run if it can.
func (s *Settings) apply(setup lanes.Setup) error {
	return s.change(setup, changeOptions{paused: s.run.Lane().Status.Paused})
}

// startAfresh restarts the run with a setup. It also selects the first lane, and turns off the editing options.
func (s *Settings) startAfresh(setup lanes.Setup, paused bool) error {
	s.run.Select(0)
	s.onlySelected = false
	s.stepFollowsFPS = false
	return s.change(setup, changeOptions{afresh: true, paused: paused})
}

// startOver stores the setup for a new game. It sends nothing to the source.
func (s *Settings) startOver(setup lanes.Setup) error {
	s.onlySelected = false
	s.stepFollowsFPS = false
	s.ownVersion = 0
	return s.store(setup)
}

// Reset starts the run again with the same settings, paused if it was paused.
func (s *Settings) Reset() {
	if !s.run.Source().Restart() {
		s.notices.Report(s.run.startLanes(s.setup, s.run.Lane().Status.Paused))
	}
}

// poll sends the user's settings to a game that has just connected, or that has just reported a new setting or parameter.
func (s *Settings) poll() {
	about := s.run.About()
	if about.OwnVersion == s.ownVersion {
		return
	}
	s.ownVersion = about.OwnVersion
	setup := s.setup
	setup.Own = about.Own.Settings.Patch()
	setup.Games.Params = lanes.FixedParams(about.Own.Params)
	setup.Games.MoreParamsMayCome = true

	// The game has only its own settings so far. Store those first, so that apply sees every other layer as a
	// change and sends it.
	ownOnly := setup
	ownOnly.Layers = lanes.Layers{Own: setup.Own}
	if s.notices.Report(s.store(ownOnly)) {
		return
	}
	if s.notices.Report(s.apply(setup)) {
		// A parameter is outside this game's range. The other settings are valid, so apply them without the parameters.
		s.notices.Report(s.apply(setup.WithoutParams()))
	}
}

// Untaken lists the keys that the user has set, but that the attached game does not support.
func (s *Settings) Untaken() (keys []string) {
	if s.run.About().RunsSetup {
		return nil
	}
	chosen := s.setup.Shared().With(s.setup.OfLane(0))
	for _, key := range chosen.Keys() {
		if lanes.Applies(key, loopcore.InAttachedGame) && !s.run.Source().Takes(key).OK() {
			keys = append(keys, key)
		}
	}
	return keys
}

// laneSpecs returns every lane's final settings, with all layers applied.
func (s *Settings) laneSpecs() []lanes.Spec { return s.specs }

// revert applies a setup that has no edits, and stops keeping step at 1 / fps.
func (s *Settings) revert(setup lanes.Setup) error {
	s.stepFollowsFPS = false
	return s.apply(setup)
}

// followReload runs after a preset is reloaded. If step is being kept at 1 / fps, a new fps updates the step,
// and a new step ends that rule.
func (s *Settings) followReload(changed []string) {
	if slices.Contains(changed, "step") {
		s.stepFollowsFPS = false
	} else if slices.Contains(changed, "fps") && s.stepFollowsFPS {
		s.FollowFPS(true)
	}
}

// Edit applies the user's changes. A key in which the lanes differ changes only in the selected lane. Any other key changes in
// all lanes, unless OnlySelected is set.
func (s *Settings) Edit(patch loopcore.Patch) error {
	settings, err := s.Spec().Settings.Apply(patch)
	if err != nil {
		return err
	}
	chosen := patch.With(nil)
	if _, stepGiven := patch["step"]; stepGiven {
		s.stepFollowsFPS = false
	} else if s.stepFollowsFPS && settings.FPS > 0 {
		settings.Step = timestep.Hz(settings.FPS)
		chosen["step"] = settings.Step.String()
	}
	usualSpellings := settings.Patch()
	shared, inLane := loopcore.Patch{}, loopcore.Patch{}
	for key, text := range chosen {
		if !lanes.IsParam(key) {
			text = usualSpellings[key]
		}
		if s.IsPerLane(key) {
			inLane[key] = text
		} else {
			shared[key] = text
		}
	}
	setup := s.setup.With(shared)
	if len(inLane) > 0 {
		setup = setup.WithInLane(s.run.Selected(), inLane)
	}
	return s.change(setup, changeOptions{chosen: chosen, paused: s.run.Lane().Status.Paused})
}

// saveEdits remembers the user's edits of some keys, and returns a function that restores them. Other keys are not affected.
func (s *Settings) saveEdits(keys ...string) (restore func()) {
	before := s.setup.Edits.With(nil)
	followed := s.stepFollowsFPS
	return func() {
		setup := s.setup
		setup.Edits = setup.Edits.With(nil)
		for _, key := range keys {
			delete(setup.Edits, key)
			if text, wasEdited := before[key]; wasEdited {
				setup.Edits[key] = text
			}
		}
		s.stepFollowsFPS = followed
		s.notices.Report(s.apply(setup))
	}
}

// IsPerLane reports whether an edit of the key would go to one lane alone.
func (s *Settings) IsPerLane(key string) bool {
	if len(s.setup.Lanes) == 0 || !lanes.Applies(key, loopcore.InLane) {
		return false
	}
	return s.onlySelected || s.setup.LanesDifferIn(key)
}

// OnlySelected reports whether all edits go to the selected lane alone.
func (s *Settings) OnlySelected() bool { return s.onlySelected }

// SetOnlySelected sets whether all edits go to the selected lane alone.
func (s *Settings) SetOnlySelected(on bool) { s.onlySelected = on }

// StepFollowsFPS reports whether step is kept at 1 / fps.
func (s *Settings) StepFollowsFPS() bool { return s.stepFollowsFPS }

// FollowFPS sets whether step is kept at 1 / fps.
func (s *Settings) FollowFPS(on bool) {
	s.stepFollowsFPS = on
	s.notices.Report(s.Edit(nil))
}

// AddLane adds a copy of the selected lane, with a patch on top, and selects it.
func (s *Settings) AddLane(patch loopcore.Patch) error {
	if len(s.setup.Lanes) == presets.MaxLanes {
		return fmt.Errorf("there can be at most %d lanes; remove one first", presets.MaxLanes)
	}
	if err := s.apply(s.setup.AddLane(s.run.Selected(), patch)); err != nil {
		return err
	}
	s.run.Select(len(s.setup.Lanes) - 1)
	return nil
}

// RemoveLane removes the selected lane, unless it is the only one.
func (s *Settings) RemoveLane() {
	if len(s.setup.Lanes) < 2 {
		return
	}
	s.notices.Report(s.apply(s.setup.RemoveLane(s.run.Selected())))
	if len(s.setup.Lanes) == 0 {
		s.onlySelected = false
	}
}

// defaultParam returns the game's own value for a parameter's key, or "".
func (s *Settings) defaultParam(key string) string {
	if s.defaultParams == nil {
		s.defaultParams = loopcore.Patch{}
		if specs, err := s.setup.WithoutParams().Specs(); err == nil {
			s.defaultParams = specs[0].Params
		}
	}
	return s.defaultParams[key]
}

// PlayAsClock starts a new run whose clock replays the frame times of the open file.
func (s *Settings) PlayAsClock() {
	h := &s.run.Lane().History
	setup := s.setup
	setup.Frames = spool.TimesOf(h.Times(h.Bounds()))
	s.notices.Report(s.change(setup, changeOptions{afresh: true}))
}

// DropFrames undoes PlayAsClock. It restarts the run on the normal clock.
func (s *Settings) DropFrames() {
	setup := s.setup
	setup.Frames = nil
	s.notices.Report(s.change(setup, changeOptions{afresh: true}))
}

// Try applies a patch that the tuner suggests. A running game gets it as an edit. If a file is open instead, a new run starts
// with the setup that the tuner searched.
func (s *Settings) Try(patch loopcore.Patch, searched lanes.Setup) error {
	if !s.run.About().Complete {
		return s.Edit(patch)
	}
	setup := s.setup
	setup.Layers = lanes.Layers{Own: setup.Own, Edits: searched.Shared().With(patch)}
	setup.Frames = searched.Frames
	return s.change(setup, changeOptions{afresh: true})
}
