package lanes

import (
	"maps"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// IsParam reports whether a patch key names a parameter.
func IsParam(key string) bool { return strings.HasPrefix(key, loopcore.ParamPrefix) }

// ParamKey returns the patch key for a parameter's name. It normalises the spelling in the same way as a preset's keys.
func ParamKey(name string) string { return loopcore.ParamPrefix + loopcore.NormalName(name) }

// Applies reports whether a key has any effect in a kind of run, such as a run on frames from a file. It is always true for a
// parameter. It is also true for an unknown key, so that the key causes an error later and is not silently dropped.
func Applies(name string, place loopcore.Place) bool {
	if IsParam(name) {
		return true
	}
	key, err := loopcore.LookupKey(name)
	return err != nil || key.AppliesTo(place)
}

// Only returns the keys of a patch for which Applies is true.
func Only(patch loopcore.Patch, place loopcore.Place) loopcore.Patch {
	return without(patch, func(key string) bool { return !Applies(key, place) })
}

// Values returns a running game's settings and parameters.
func Values(s loopcore.Status) loopcore.Patch {
	return s.Settings.Patch().With(paramPatch(s.Params))
}

// Changes returns the keys of after whose values differ from those in before.
func Changes(before, after loopcore.Patch) loopcore.Patch {
	return without(after, func(key string) bool { return after[key] == before[key] })
}

func paramPatch(params []loopcore.Param) loopcore.Patch {
	patch := loopcore.Patch{}
	for _, p := range params {
		patch[ParamKey(p.Name)] = p.Text()
	}
	return patch
}

func without(p loopcore.Patch, unwanted func(key string) bool) loopcore.Patch {
	p = p.With(nil)
	maps.DeleteFunc(p, func(key, _ string) bool { return unwanted(key) })
	return p
}

func has(p loopcore.Patch, key string) bool {
	_, found := p[key]
	return found
}

func sceneOf(p loopcore.Patch) string {
	settings, _ := loopcore.Defaults().Apply(p) // Setup.Specs reports a bad value later.
	return settings.Scene
}

// stack merges two patches, and upper wins. If upper changes the scene, the parameters in lower are dropped, because they belong
// to the old scene.
func stack(lower, upper loopcore.Patch) loopcore.Patch {
	if has(upper, "scene") && sceneOf(upper) != sceneOf(lower) {
		lower = without(lower, IsParam)
	}
	return lower.With(upper)
}
