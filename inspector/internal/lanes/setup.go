// Package lanes turns presets and flags into loops that are ready to run, and
// runs them with no window.
package lanes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/presets"
)

// Games makes the games that lanes run.
type Games struct {
	New    func(loopcore.Settings) (loopcore.Game, error)
	Params presets.ParamsFunc
}

// Scenes is the built-in games.
func Scenes() Games {
	return Games{New: scenes.New, Params: func(s loopcore.Settings) ([]loopcore.Param, error) {
		game, err := scenes.New(s)
		if err != nil {
			return nil, err
		}
		return loopcore.NewPort(game).Params(), nil
	}}
}

// Setup is what to run, still sparse. Its methods return changed copies.
type Setup struct {
	Games  Games
	Own    loopcore.Patch // a user's game's own settings, under all the rest
	Base   loopcore.Patch
	Lanes  []presets.Lane
	Frames []time.Duration // chances to draw, in place of a clock
	Window bool            // the clock is live unless something says otherwise
}

// Spec is one lane with every setting decided.
type Spec struct {
	Title    string
	Settings loopcore.Settings
	Params   loopcore.Patch // all of them, defaults included
}

// Patch returns all of the lane's settings and parameters.
func (s Spec) Patch() loopcore.Patch { return s.Settings.Patch().With(s.Params) }

// Own returns a running game's settings and parameters.
func Own(s loopcore.Status) loopcore.Patch {
	return s.Settings.Patch().With(paramPatch(s.Params))
}

func paramPatch(params []loopcore.Param) loopcore.Patch {
	patch := loopcore.Patch{}
	for _, p := range params {
		patch[ParamKey(p.Name)] = p.Text()
	}
	return patch
}

// IsParam reports whether a patch key names a parameter.
func IsParam(key string) bool { return strings.HasPrefix(key, loopcore.ParamPrefix) }

// From replaces the settings and lanes with those of a preset, at one of its
// pages if it has any.
func (s Setup) From(p presets.Preset, page int) Setup {
	s.Base, s.Lanes = p.Settings, p.Lanes
	if page < len(p.Pages) {
		s = s.With(p.Pages[page].Settings)
		if lanes := p.Pages[page].Lanes; lanes != nil {
			s.Lanes = lanes
		}
	}
	return s
}

// With overrides the base. A change of scene drops the old scene's parameters.
func (s Setup) With(patch loopcore.Patch) Setup {
	before, _ := loopcore.Defaults().Apply(s.Base)
	if after, _ := before.Apply(patch); after.Scene != before.Scene {
		s = s.WithoutParams()
	}
	s.Base = s.Base.With(patch)
	return s
}

// Overruled applies a patch to every lane, whatever the lane itself says.
func (s Setup) Overruled(patch loopcore.Patch) Setup {
	return s.With(patch).lanesWithout(func(key string) bool { return patch[key] != "" })
}

// WithoutParams leaves every parameter at its default.
func (s Setup) WithoutParams() Setup {
	s.Base = without(s.Base, IsParam)
	return s.lanesWithout(IsParam)
}

func (s Setup) lanesWithout(unwanted func(key string) bool) Setup {
	s.Lanes = slices.Clone(s.Lanes)
	for i := range s.Lanes {
		s.Lanes[i].Settings = without(s.Lanes[i].Settings, unwanted)
	}
	return s
}

func without(p loopcore.Patch, unwanted func(key string) bool) loopcore.Patch {
	p = p.With(nil)
	maps.DeleteFunc(p, func(key, _ string) bool { return unwanted(key) })
	return p
}

// Specs decides each lane. There is always at least one.
func (s Setup) Specs() ([]Spec, error) {
	lanes := s.Lanes
	if len(lanes) == 0 {
		lanes = []presets.Lane{{}}
	}
	specs := make([]Spec, len(lanes))
	for i, lane := range lanes {
		var err error
		if specs[i], err = s.decide(s.Own.With(s.Base).With(lane.Settings)); err != nil {
			return nil, err
		}
		specs[i].Title = lane.Title
	}
	for i := range specs {
		if specs[i].Title == "" {
			specs[i].Title = describe(specs, i)
		}
	}
	return specs, nil
}

func (s Setup) decide(patch loopcore.Patch) (Spec, error) {
	settings, err := loopcore.Defaults().Apply(patch)
	if err != nil {
		return Spec{}, err
	}
	display := settings.Refresh > 0 || s.Frames != nil
	if _, given := patch["fps"]; !given && display {
		settings.FPS = 0
	}
	if _, given := patch["clock"]; !given && (display || !s.Window || len(s.Lanes) > 0) || len(s.Lanes) > 1 || s.Frames != nil {
		settings.Clock = loopcore.Modelled
	}
	if s.Frames != nil {
		settings.Refresh, settings.Jitter = 0, 0
	}
	spec := Spec{Settings: settings, Params: without(patch, func(key string) bool { return !IsParam(key) })}
	if s.Games.Params == nil {
		return spec, nil
	}
	params, err := s.Games.Params(settings)
	if err != nil {
		return Spec{}, err
	}
	port := loopcore.NewPort(standIn(params))
	if err := port.SetParams(spec.Params); err != nil {
		return Spec{}, err
	}
	spec.Params = paramPatch(port.Params())
	return spec, nil
}

// standIn is a game with parameters and nothing else.
type standIn []loopcore.Param

func (standIn) Update(float64)                   {}
func (standIn) Render(*loopcore.Canvas, float64) {}

func (g standIn) Params() []loopcore.Param {
	params := slices.Clone(g)
	for i := range params {
		params[i].Value = new(*params[i].Value)
	}
	return params
}

// ParamKey returns a parameter's key, in the spelling that presets are read into.
func ParamKey(name string) string {
	return loopcore.ParamPrefix + strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

// describe names a lane by its loop, and by where it differs from the others.
func describe(specs []Spec, lane int) string {
	words, own := []string{specs[lane].Settings.Loop}, specs[lane].Patch()
	for _, key := range own.Keys() {
		if key != "loop" && slices.ContainsFunc(specs, func(s Spec) bool { return s.Patch()[key] != own[key] }) {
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
	port := loopcore.NewPort(game)
	if err := port.SetParams(spec.Params); err != nil {
		return nil, err
	}
	loop, err := loopcore.New(game, spec.Settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec.Title, err)
	}
	if s.Frames != nil {
		loop.PlayFrames(s.Frames)
	}
	return loop, nil
}

// Model runs a lane flat out on the modelled clock, with no drawing, and hands
// each frame to the observers.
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
	return ctx.Err()
}

// Idle is a game that does nothing, to stand in for one that we cannot run.
func Idle() Games {
	return Games{
		New:    func(loopcore.Settings) (loopcore.Game, error) { return standIn(nil), nil },
		Params: func(loopcore.Settings) ([]loopcore.Param, error) { return nil, nil },
	}
}
