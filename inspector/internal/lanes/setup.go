// Package lanes turns settings into running loops. A lane is one loop running one game, and several lanes can run side by side.
// The package stores the settings in layers, works out each lane's final settings, and can run a lane without a window.
package lanes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/loopcore"
)

// Setup is a game and its settings. Its methods return a changed copy, and leave the original as it is.
type Setup struct {
	Layers
	Games  Games
	Frames *spool.Times // If not nil, these frame times from a file drive the loop, in place of a clock.
	Window bool         // It is set in the window, where a single lane uses the live clock by default.

	// UpdateCosts, if not empty, gives the cost of each update in turn. It replaces the setting update_cost.
	UpdateCosts []time.Duration
}

// Spec is the final settings of one lane. It is worked out from a Setup, and is never edited.
type Spec struct {
	Title    string
	Settings loopcore.Settings
	Params   loopcore.Patch // It has every parameter of the game, including those left at their defaults.
}

// Patch returns all of the lane's settings and parameters.
func (s Spec) Patch() loopcore.Patch { return s.Settings.Patch().With(s.Params) }

// Specs returns the final settings of each lane. There is always at least one lane.
func (s Setup) Specs() ([]Spec, error) {
	specs := make([]Spec, max(len(s.Lanes), 1))
	for i := range specs {
		var err error
		if specs[i], err = s.decide(s.Given(i)); err != nil {
			return nil, err
		}
	}
	for i := range specs {
		if i < len(s.Lanes) && s.Lanes[i].Title != "" {
			specs[i].Title = s.Lanes[i].Title
		} else {
			specs[i].Title = describe(specs, i)
		}
	}
	return specs, nil
}

func (s Setup) decide(given loopcore.Patch) (Spec, error) {
	if s.Frames != nil {
		given = Only(given, loopcore.WithFileFrames)
	}
	settings, err := loopcore.Defaults().Apply(given)
	if err != nil {
		return Spec{}, err
	}
	settings = withDisplayDefaults(settings, given)
	hasDisplay := settings.Refresh > 0 || s.Frames != nil
	if hasDisplay && !has(given, "fps") {
		settings.FPS = 0
	}
	liveByDefault := s.Window && !hasDisplay && len(s.Lanes) == 0
	lanesShareFrames := len(s.Lanes) > 1
	if lanesShareFrames || !liveByDefault && !has(given, "clock") {
		settings.Clock = loopcore.Modelled
	}
	params, err := s.resolveParams(settings, without(given, func(key string) bool { return !IsParam(key) }))
	return Spec{Settings: settings, Params: params}, err
}

// defaultRefresh is the refresh rate in Hz for a user who sets sync or queue, but not refresh.
const defaultRefresh = 60

// withDisplayDefaults fills in the other display settings if the user has set sync or queue. Those two settings need a modelled
// display to have any effect.
func withDisplayDefaults(settings loopcore.Settings, given loopcore.Patch) loopcore.Settings {
	if has(given, "sync") && !has(given, "queue") {
		settings.Queue = 1
	}
	if !has(given, "refresh") && (settings.Queue > 0 || settings.Sync != loopcore.VSync) {
		settings.Refresh = defaultRefresh
	}
	return settings
}

func (s Setup) resolveParams(settings loopcore.Settings, given loopcore.Patch) (loopcore.Patch, error) {
	if s.Games.Params == nil {
		return given, nil
	}
	params, err := s.Games.Params(settings)
	if err != nil {
		return nil, err
	}
	port := loopcore.NewPort(paramsOnlyGame(params))
	checked := given
	if s.Games.MoreParamsMayCome {
		declared := paramPatch(params)
		checked = without(given, func(key string) bool { return !has(declared, key) })
	}
	if err := port.SetParams(checked); err != nil {
		return nil, err
	}
	return without(given, func(key string) bool { return has(checked, key) }).With(paramPatch(port.Params())), nil
}

// describe makes a title for a lane, from its loop's name and the settings in which the lanes differ.
func describe(specs []Spec, lane int) string {
	words := []string{specs[lane].Settings.Loop}
	own := specs[lane].Patch()
	delete(own, "loop")
	for _, key := range own.Keys() {
		if slices.ContainsFunc(specs, func(s Spec) bool { return s.Patch()[key] != own[key] }) {
			words = append(words, strings.TrimPrefix(key, loopcore.ParamPrefix)+" "+own[key])
		}
	}
	return strings.Join(words, ", ")
}

// Start makes a lane's game and its loop.
func (s Setup) Start(spec Spec) (*loopcore.Loop, error) {
	game, err := s.Games.New(spec.Settings)
	if err != nil {
		return nil, err
	}
	if err := loopcore.NewPort(game).SetParams(spec.Params); err != nil {
		return nil, err
	}
	loop, err := loopcore.New(game, spec.Settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Title, err)
	}
	if s.Frames != nil {
		loop.PlayFramesFunc(s.Frames.Len(), s.Frames.Reader())
	}
	loop.PlayCosts(s.UpdateCosts)
	return loop, nil
}

// PageLength is how long a lesson's page runs on the modelled clock. It matches the default of "loopscope run".
const PageLength = 10 * time.Second

// Model runs a lane as fast as possible on the modelled clock, without drawing. It passes each frame to the observers.
func (s Setup) Model(ctx context.Context, spec Spec, length time.Duration, observers ...func(*loopcore.Report)) error {
	spec.Settings.Clock = loopcore.Modelled
	loop, err := s.Start(spec)
	if err != nil {
		return err
	}
	loop.DrawTo(nil)
	for _, observe := range observers {
		loop.Observe(observe)
	}
	loop.RunUntil(ctx, length)
	return cmp.Or(ctx.Err(), s.Frames.Err())
}
