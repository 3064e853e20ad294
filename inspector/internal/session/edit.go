package session

import (
	"fmt"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/presets"
)

// Setup returns what is being run.
func (s *Session) Setup() lanes.Setup { return s.setup }

// Spec returns what the controls show: the selected lane's settings.
func (s *Session) Spec() lanes.Spec {
	if s.Source.Can().Settings != "" || s.attached != nil {
		return lanes.Spec{Settings: s.Lane().Status.Settings}
	}
	return s.specs[s.Selected]
}

// apply makes a setup the running one. Only another scene or another number of
// lanes starts the run again.
func (s *Session) apply(setup lanes.Setup) error { return s.choose(setup, nil) }

// choose is apply, for keys that the user has just set, and which must reach the
// game even if we have sent it those values before.
func (s *Session) choose(setup lanes.Setup, chosen loopcore.Patch) error {
	specs, err := setup.Specs()
	if err != nil {
		return err
	}
	if s.attached != nil {
		s.configureAttached(setup, specs, chosen)
		return nil
	}
	if s.Stored() != nil || len(specs) != len(s.specs) || specs[0].Settings.Scene != s.specs[0].Settings.Scene {
		return s.restart(setup, s.Lane().Status.Paused)
	}
	s.setup, s.specs = setup, specs
	s.Source.Configure(specs, chosen)
	return nil
}

// Edit changes settings by hand. A key in which the lanes differ goes to the
// selected lane, and any other to all of them, unless OnlySelected is set.
func (s *Session) Edit(patch loopcore.Patch) error {
	settings, err := s.Spec().Settings.Apply(patch)
	if err != nil {
		return err
	}
	patch = patch.With(nil)
	if _, stepGiven := patch["step"]; stepGiven {
		s.StepFollowsFPS = false
	} else if s.StepFollowsFPS && settings.FPS > 0 {
		settings.Step = timestep.Hz(settings.FPS)
		patch["step"] = ""
	}
	setup := s.setup
	for key, text := range patch {
		if !lanes.IsParam(key) {
			text = settings.Patch()[key] // in its usual spelling
		}
		setup = s.edited(setup, key, text)
	}
	return s.choose(setup, patch)
}

// IsPerLane reports whether an edit of the key would go to one lane alone.
func (s *Session) IsPerLane(key string) bool {
	if len(s.setup.Lanes) == 0 || key == "scene" || key == "clock" {
		return false
	}
	return s.OnlySelected || slices.ContainsFunc(s.setup.Lanes, func(l presets.Lane) bool { return l.Settings[key] != "" })
}

func (s *Session) edited(setup lanes.Setup, key, text string) lanes.Setup {
	patch := loopcore.Patch{key: text}
	if !s.IsPerLane(key) {
		return setup.With(patch)
	}
	setup.Lanes = slices.Clone(setup.Lanes)
	setup.Lanes[s.Selected].Settings = setup.Lanes[s.Selected].Settings.With(patch)
	return setup
}

// FollowFPS switches on or off the rule that step is 1 / fps.
func (s *Session) FollowFPS(on bool) {
	s.StepFollowsFPS = on
	s.Report(s.Edit(nil))
}

// AddLane adds a copy of the selected lane, with a patch on top, and selects it.
func (s *Session) AddLane(patch loopcore.Patch) error {
	setup := s.setup
	if setup.Lanes = slices.Clone(setup.Lanes); len(setup.Lanes) == 0 {
		setup.Lanes = []presets.Lane{{}}
	}
	if len(setup.Lanes) == presets.MaxLanes {
		return fmt.Errorf("there is room for %d lanes; remove one first", presets.MaxLanes)
	}
	setup.Lanes = append(setup.Lanes, presets.Lane{Settings: setup.Lanes[s.Selected].Settings.With(patch)})
	if err := s.apply(setup); err != nil {
		return err
	}
	s.Selected = len(setup.Lanes) - 1
	return nil
}

// RemoveLane removes the selected lane, unless it is the only one.
func (s *Session) RemoveLane() {
	setup := s.setup
	if len(setup.Lanes) < 2 {
		return
	}
	setup.Lanes = slices.Delete(slices.Clone(setup.Lanes), s.Selected, s.Selected+1)
	if len(setup.Lanes) == 1 {
		setup = setup.With(setup.Lanes[0].Settings)
		setup.Lanes, s.OnlySelected = nil, false
	}
	s.Report(s.apply(setup))
}

// Differences lists the keys in which the run is not as its preset says.
func (s *Session) Differences() []string {
	want, err := s.fromPreset().Specs()
	if err != nil || len(want) != len(s.specs) {
		return []string{"lanes"}
	}
	keys := map[string]bool{}
	for i, spec := range s.specs {
		wanted := want[i].Patch()
		for key, text := range spec.Patch() {
			if text != wanted[key] && (!lanes.IsParam(key) || spec.Settings.Scene == want[i].Settings.Scene) {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// DefaultParam returns the game's own value for a parameter's key, or "".
func (s *Session) DefaultParam(key string) string {
	if s.defaults == nil {
		s.defaults = loopcore.Patch{}
		if specs, err := s.setup.WithoutParams().Specs(); err == nil {
			s.defaults = specs[0].Params
		}
	}
	return s.defaults[key]
}
