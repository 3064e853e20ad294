package lanes

import (
	"maps"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// IsParam reports whether a patch key names a parameter.
func IsParam(key string) bool { return strings.HasPrefix(key, loopcore.ParamPrefix) }

// ParamKey returns a parameter's key, in the spelling that presets are read into.
func ParamKey(name string) string { return loopcore.ParamPrefix + loopcore.NormalName(name) }

// Applies reports whether a key counts in a place. A parameter counts everywhere,
// and so does an unknown key, so that it is refused and not dropped.
func Applies(name string, place loopcore.Place) bool {
	if IsParam(name) {
		return true
	}
	key, err := loopcore.LookupKey(name)
	return err != nil || key.AppliesTo(place)
}

// Only returns the part of a patch that counts in a place.
func Only(patch loopcore.Patch, place loopcore.Place) loopcore.Patch {
	return without(patch, func(key string) bool { return !Applies(key, place) })
}

// Values returns a running game's settings and parameters.
func Values(s loopcore.Status) loopcore.Patch {
	return s.Settings.Patch().With(paramPatch(s.Params))
}

// Changes returns what of after is not as it is in before.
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
	settings, _ := loopcore.Defaults().Apply(p) // A bad value is refused when lanes are decided.
	return settings.Scene
}

// stack lays one patch over another. Parameters belong to their scene, so a
// change of scene drops those beneath.
func stack(lower, upper loopcore.Patch) loopcore.Patch {
	if has(upper, "scene") && sceneOf(upper) != sceneOf(lower) {
		lower = without(lower, IsParam)
	}
	return lower.With(upper)
}
