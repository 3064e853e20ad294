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

// Settings owns the layers of settings. Every change goes through its method
// change, which tells the source what differs.
type Settings struct {
	notices *Notices
	run     *Run

	setup lanes.Setup
	// specs and defaultParams are worked out from setup, and kept only because
	// the window reads them in every frame.
	specs         []lanes.Spec
	defaultParams loopcore.Patch

	onlySelected   bool // Edits go to the selected lane alone.
	stepFollowsFPS bool
	ownVersion     int // The game's own layer is from this version of what the source tells.
}

// Setup returns what is being run.
func (s *Settings) Setup() lanes.Setup { return s.setup }

// Games returns the games that it is for.
func (s *Settings) Games() lanes.Games { return s.setup.Games }

// Spec returns what the controls show: the selected lane's settings.
func (s *Settings) Spec() lanes.Spec {
	if !s.run.About().RunsSetup {
		return lanes.Spec{Settings: s.run.Lane().Status.Settings}
	}
	return s.specs[s.run.Selected()]
}

// store keeps a setup that is sound, and tells no source.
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

// intent is what comes with a new setup.
type intent struct {
	// chosen is what the user has just set. It must reach the game even if we
	// hold those values already, as the game may have changed them itself.
	chosen loopcore.Patch
	afresh bool // The run starts again, with every setting.
	paused bool // A new run starts paused.
}

// change makes a setup the running one, or changes nothing and says why.
func (s *Settings) change(setup lanes.Setup, how intent) error {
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
	return s.change(setup, intent{paused: s.run.Lane().Status.Paused})
}

// startAfresh runs a setup from the start, as if the user had not touched it.
func (s *Settings) startAfresh(setup lanes.Setup, paused bool) error {
	s.run.Select(0)
	s.onlySelected = false
	s.stepFollowsFPS = false
	return s.change(setup, intent{afresh: true, paused: paused})
}

// startOver keeps the setup of another game, and tells no source.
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

// poll gives all that the user has set to a game that has just connected, or
// has told of a new setting.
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

	// The game starts from its own layer alone, so it is told all the rest.
	asItCame := setup
	asItCame.Layers = lanes.Layers{Own: setup.Own}
	if s.notices.Report(s.store(asItCame)) {
		return
	}
	if s.notices.Report(s.apply(setup)) {
		// A parameter is out of this game's range. The settings are sound.
		s.notices.Report(s.apply(setup.WithoutParams()))
	}
}

// Untaken lists what the user has set, and the game has no use for.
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

// decided returns every lane's settings.
func (s *Settings) decided() []lanes.Spec { return s.specs }

// revert drops the edits, for a setup that has none.
func (s *Settings) revert(setup lanes.Setup) error {
	s.stepFollowsFPS = false
	return s.apply(setup)
}

// followReload keeps the rule that step is 1 / fps, unless the file changed the step.
func (s *Settings) followReload(changed []string) {
	if slices.Contains(changed, "step") {
		s.stepFollowsFPS = false
	} else if slices.Contains(changed, "fps") && s.stepFollowsFPS {
		s.FollowFPS(true)
	}
}

// Edit changes settings by hand. A key in which the lanes differ goes to the
// selected lane, and any other to all of them, unless OnlySelected is set.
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
	return s.change(setup, intent{chosen: chosen, paused: s.run.Lane().Status.Paused})
}

// hold returns a function that undoes later edits of some keys, and leaves other edits alone.
func (s *Settings) hold(keys ...string) (restore func()) {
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

// SetOnlySelected switches that on or off.
func (s *Settings) SetOnlySelected(on bool) { s.onlySelected = on }

// StepFollowsFPS reports whether step is kept at 1 / fps.
func (s *Settings) StepFollowsFPS() bool { return s.stepFollowsFPS }

// FollowFPS switches that on or off.
func (s *Settings) FollowFPS(on bool) {
	s.stepFollowsFPS = on
	s.notices.Report(s.Edit(nil))
}

// AddLane adds a copy of the selected lane, with a patch on top, and selects it.
func (s *Settings) AddLane(patch loopcore.Patch) error {
	if len(s.setup.Lanes) == presets.MaxLanes {
		return fmt.Errorf("there is room for %d lanes; remove one first", presets.MaxLanes)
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

// PlayAsClock runs the lanes on the frame times that are on view.
func (s *Settings) PlayAsClock() {
	h := &s.run.Lane().History
	setup := s.setup
	setup.Frames = spool.TimesOf(h.Times(h.Bounds()))
	s.notices.Report(s.change(setup, intent{afresh: true}))
}

// DropFrames goes back from a file's frame times to a clock.
func (s *Settings) DropFrames() {
	setup := s.setup
	setup.Frames = nil
	s.notices.Report(s.change(setup, intent{afresh: true}))
}

// Try runs some settings: on the present game if it is still going on, and
// otherwise on the setup that the tuner searched.
func (s *Settings) Try(patch loopcore.Patch, searched lanes.Setup) error {
	if !s.run.About().Complete {
		return s.Edit(patch)
	}
	setup := s.setup
	setup.Layers = lanes.Layers{Own: setup.Own, Edits: searched.Shared().With(patch)}
	setup.Frames = searched.Frames
	return s.change(setup, intent{afresh: true})
}
