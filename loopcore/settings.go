package loopcore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Blend is how to draw between updates.
type Blend string

// The ways to blend.
const (
	BlendNone   Blend = "none"        // draw the latest update unchanged
	Interpolate Blend = "interpolate" // draw between the last two updates; adds one step of latency
	Extrapolate Blend = "extrapolate" // draw ahead of the latest update; may overshoot
)

// Clock is where a loop's time comes from.
type Clock string

// The clocks.
const (
	Live     Clock = "live"     // real time: the loop waits for each frame
	Modelled Clock = "modelled" // computed, so the same settings give the same run
)

// Settings is all that can be set on a Loop. Start from [Defaults]; [Keys]
// describes each field and its range.
type Settings struct {
	FPS        float64
	Step       timestep.Step
	Slow       float64
	Loop       string
	Blend      Blend
	MaxFrame   time.Duration
	MaxUpdates int
	Scene      string
	UpdateCost time.Duration
	RenderCost time.Duration
	Hitch      time.Duration
	HitchEvery time.Duration
	Clock      Clock
	Refresh    float64
	Jitter     time.Duration
	Seed       int64
	Sync       Sync // If it is empty, New takes VSync.
	Queue      int
}

// Defaults returns the smooth loop on the live clock, at 60 frames and 60
// updates a second.
func Defaults() Settings {
	return Settings{
		FPS: 60, Step: timestep.Hz(60), Slow: 1, Loop: "smooth", Blend: Interpolate,
		MaxFrame: time.Second, Scene: "logo", Clock: Live, Seed: 1, Sync: VSync,
	}
}

// Patch is a change to some settings. It maps each key to its new value, as written in a preset. A game's
// parameters have keys that start with [ParamPrefix].
type Patch map[string]string

// Keys returns the patch's keys, sorted.
func (p Patch) Keys() []string { return slices.Sorted(maps.Keys(p)) }

// With returns a new patch in which later overrides p.
func (p Patch) With(later Patch) Patch {
	out := make(Patch, len(p)+len(later))
	maps.Copy(out, p)
	maps.Copy(out, later)
	return out
}

// Check validates the patch for a game with these parameters.
func (p Patch) Check(params []Param) error {
	if _, err := Defaults().Apply(p); err != nil {
		return err
	}
	_, err := paramEvents(p, params)
	return err
}

// Apply returns a copy of the settings with the patch applied. If any value is invalid, it returns the
// settings unchanged, and an error. It ignores the patch's parameters.
func (s Settings) Apply(p Patch) (Settings, error) {
	out := s
	for _, name := range p.Keys() {
		if strings.HasPrefix(name, ParamPrefix) {
			continue
		}
		key, err := LookupKey(name)
		if err != nil {
			return s, err
		}
		if err := key.set(&out, p[name]); err != nil {
			return s, fmt.Errorf("%s %s %w", key.Name, quote(p[name]), err)
		}
	}
	return out, nil
}

// Patch returns every setting as text.
func (s Settings) Patch() Patch {
	s.Sync = cmp.Or(s.Sync, VSync)
	p := make(Patch, len(keys))
	for _, k := range keys {
		p[k.Name] = k.Text(s)
	}
	return p
}

// only returns the values of some keys as text.
func (s Settings) only(names []string) Patch {
	p := s.Patch()
	maps.DeleteFunc(p, func(name, _ string) bool { return !slices.Contains(names, name) })
	return p
}

// applyOnly is Apply for a game that has only some of the settings.
func (s Settings) applyOnly(names []string, p Patch) (Settings, error) {
	for _, name := range p.Keys() {
		if !strings.HasPrefix(name, ParamPrefix) && !slices.Contains(names, NormalName(name)) {
			return s, fmt.Errorf("this game runs its own loop, and has no setting %s", quote(name))
		}
	}
	return s.Apply(p)
}

// Ignores says why the key has no effect with these settings, or returns "".
func (s Settings) Ignores(key string) string {
	kind, _ := timestep.Lookup(s.Loop)
	switch {
	case key == "step" && kind.NoStep:
		return s.Loop + " has no step: each update is as long as its frame"
	case (key == "slow" || key == "max_frame" || key == "max_updates") && kind.NoClock:
		return s.Loop + " never reads the clock"
	case key == "blend" && !kind.HasAlpha:
		return s.Loop + " gives no alpha to blend with"
	case key == "max_updates" && kind.NoStep:
		return s.Loop + " always runs one update"
	case (key == "max_frame" || key == "max_updates") && !kind.HasLimits:
		return s.Loop + " keeps its original's limits"
	case key == "jitter" && s.Clock == Live:
		return "the live clock has real noise, not modelled noise"
	case key == "sync" || key == "queue":
		return s.ignoresOfDisplay(key, kind)
	}
	return ""
}

func (s Settings) ignoresOfDisplay(key string, kind timestep.Kind) string {
	switch {
	case s.Refresh == 0:
		return "no display is modelled"
	case key == "sync" && kind.OwnCap:
		return s.Loop + " runs in a browser's frame callbacks, which come with vsync"
	case key == "queue" && s.Sync == SyncOff && !kind.OwnCap:
		return "with vsync off, no frame waits"
	}
	return ""
}

func (s Settings) config() timestep.Config {
	return timestep.Config{Step: s.Step, Slow: s.Slow, FPS: s.FPS, MaxFrame: s.MaxFrame, MaxUpdates: s.MaxUpdates}
}
