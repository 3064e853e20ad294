package lanes

import (
	"maps"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Layers stores all the settings. Each layer holds only the keys that were set in it, and overrides the layers listed before it. A
// key that is in no layer has its default.
//
// A Layers is safe to copy, because no method changes a patch that it holds.
type Layers struct {
	Own    loopcore.Patch // These are the settings that the user's game itself starts with.
	Preset loopcore.Patch // These come from the preset, and from the current page if it is a lesson.
	Flags  loopcore.Patch
	Edits  loopcore.Patch // These are the user's changes while running, for all lanes.
	Lanes  []Lane         // If this is empty, there is one lane with no settings of its own.
}

// Lane holds the settings of one lane alone. Its two layers override all the shared layers.
type Lane struct {
	Title  string
	Preset loopcore.Patch
	Edits  loopcore.Patch
}

// Shared returns the settings that the preset, the flags and the edits give to all lanes.
func (l Layers) Shared() loopcore.Patch { return stack(stack(l.Preset, l.Flags), l.Edits) }

// usesPresetScene reports whether the scene is still the preset's. It is false once a flag or an edit has chosen another scene.
func (l Layers) usesPresetScene() bool { return sceneOf(l.Shared()) == sceneOf(l.Preset) }

// OfLane returns the settings that apply to lane i alone.
func (l Layers) OfLane(i int) loopcore.Patch {
	if i >= len(l.Lanes) {
		return nil
	}
	preset := l.Lanes[i].Preset
	if !l.usesPresetScene() {
		preset = without(preset, IsParam)
	}
	return preset.With(l.Lanes[i].Edits)
}

// Given merges all the layers for one lane. The result does not include defaults.
func (l Layers) Given(lane int) loopcore.Patch { return l.Own.With(l.Shared()).With(l.OfLane(lane)) }

// LanesDifferIn reports whether any lane has a value of its own for a key.
func (l Layers) LanesDifferIn(key string) bool {
	for i := range l.Lanes {
		if has(l.OfLane(i), key) {
			return true
		}
	}
	return false
}

// AsPreset returns a preset that gives the same settings.
func (l Layers) AsPreset(title string) presets.Preset {
	p := presets.Preset{Title: title, Settings: l.Shared()}
	for i, lane := range l.Lanes {
		p.Lanes = append(p.Lanes, presets.Lane{Title: lane.Title, Settings: l.OfLane(i)})
	}
	return p
}

// From replaces the settings with those of a preset, at the given page if the preset is a lesson. Only the layer Own is kept.
func (s Setup) From(p presets.Preset, page int) Setup {
	s.Layers = Layers{Own: s.Own, Preset: p.Settings}
	lanes := p.Lanes
	if page < len(p.Pages) {
		s.Preset = stack(p.Settings, p.Pages[page].Settings)
		if own := p.Pages[page].Lanes; own != nil {
			lanes = own
		} else if sceneOf(s.Preset) != sceneOf(p.Settings) {
			lanes = slices.Clone(lanes)
			for i := range lanes {
				lanes[i].Settings = without(lanes[i].Settings, IsParam)
			}
		}
	}
	for _, lane := range lanes {
		s.Lanes = append(s.Lanes, Lane{Title: lane.Title, Preset: lane.Settings})
	}
	return s
}

// With adds an edit for all lanes. If the edit changes the scene, earlier edits of the old scene's parameters are dropped.
func (s Setup) With(patch loopcore.Patch) Setup {
	if has(patch, "scene") && sceneOf(patch) != sceneOf(s.Shared()) {
		s.Layers = s.editsWithout(IsParam)
	}
	s.Edits = s.Edits.With(patch)
	return s
}

// WithInLane edits one lane.
func (s Setup) WithInLane(i int, patch loopcore.Patch) Setup {
	s.Lanes = slices.Clone(s.Lanes)
	s.Lanes[i].Edits = s.Lanes[i].Edits.With(patch)
	return s
}

// Overruled is like With, but also removes the patch's keys from each lane's own layers, so that the edit takes effect in every
// lane.
func (s Setup) Overruled(patch loopcore.Patch) Setup {
	s = s.With(patch)
	s.Layers = s.lanesWithout(func(key string) bool { return has(patch, key) })
	return s
}

// WithoutParams removes the game's parameters from the preset, the flags and the edits.
func (s Setup) WithoutParams() Setup {
	s.Layers = s.editsWithout(IsParam).lanesWithout(IsParam)
	s.Preset = without(s.Preset, IsParam)
	s.Flags = without(s.Flags, IsParam)
	return s
}

func (l Layers) editsWithout(unwanted func(key string) bool) Layers {
	l.Edits = without(l.Edits, unwanted)
	l.Lanes = slices.Clone(l.Lanes)
	for i := range l.Lanes {
		l.Lanes[i].Edits = without(l.Lanes[i].Edits, unwanted)
	}
	return l
}

func (l Layers) lanesWithout(unwanted func(key string) bool) Layers {
	l.Lanes = slices.Clone(l.Lanes)
	for i, lane := range l.Lanes {
		l.Lanes[i].Preset = without(lane.Preset, unwanted)
		l.Lanes[i].Edits = without(lane.Edits, unwanted)
	}
	return l
}

// AddLane adds a copy of a lane, with a patch on top.
func (s Setup) AddLane(original int, patch loopcore.Patch) Setup {
	copied := Lane{Edits: s.OfLane(original).With(patch)}
	if len(s.Lanes) == 0 {
		s.Lanes = []Lane{{}}
	}
	s.Lanes = append(slices.Clone(s.Lanes), copied)
	return s
}

// RemoveLane removes one of several lanes. If only one lane is left, its own settings become shared edits.
func (s Setup) RemoveLane(i int) Setup {
	s.Lanes = slices.Delete(slices.Clone(s.Lanes), i, i+1)
	if len(s.Lanes) == 1 {
		s = s.With(s.OfLane(0))
		s.Lanes = nil
	}
	return s
}

// Reloaded applies a change to a preset's file. before and after are the layers of the old and the new file. A key that changed in
// the file overrides any edit or flag. A key that was removed falls back to its flag or its default. Reloaded also returns the
// keys that changed.
func (s Setup) Reloaded(before, after Layers) (_ Setup, changed []string) {
	sceneChanged := sceneOf(before.Preset) != sceneOf(after.Preset)
	if sceneChanged {
		// The old scene's parameters do not apply to the new scene.
		s = s.WithoutParams()
		before = Setup{Layers: before}.WithoutParams().Layers
	}
	// If the user has switched to another scene, the preset's parameters do not apply.
	ignoreParams := !sceneChanged && !s.usesPresetScene()
	changedKeys := func(before, after loopcore.Patch) []string {
		keys := slices.DeleteFunc(before.With(after).Keys(), func(key string) bool {
			return before[key] == after[key] || ignoreParams && IsParam(key)
		})
		changed = append(changed, keys...)
		return keys
	}

	s.Preset = after.Preset
	s.Edits = s.Edits.With(nil)
	for _, key := range changedKeys(before.Preset, after.Preset) {
		delete(s.Edits, key)
		if has(s.Flags, key) && has(after.Preset, key) {
			s.Edits[key] = after.Preset[key]
		}
	}

	if len(before.Lanes) != len(after.Lanes) {
		s.Lanes = after.Lanes
		changed = append(changed, "lanes")
	} else {
		// The user may have added or removed lanes, so s.Lanes can have another length than the file's.
		s.Lanes = slices.Clone(s.Lanes)
		for i := range min(len(after.Lanes), len(s.Lanes)) {
			keys := changedKeys(before.Lanes[i].Preset, after.Lanes[i].Preset)
			s.Lanes[i] = s.Lanes[i].reloaded(after.Lanes[i], keys)
		}
	}
	slices.Sort(changed)
	return s, slices.Compact(changed)
}

func (l Lane) reloaded(after Lane, keys []string) Lane {
	isChanged := func(key string) bool { return slices.Contains(keys, key) }
	preset := without(l.Preset, isChanged)
	maps.Copy(preset, without(after.Preset, func(key string) bool { return !isChanged(key) }))
	return Lane{Title: after.Title, Preset: preset, Edits: without(l.Edits, isChanged)}
}
