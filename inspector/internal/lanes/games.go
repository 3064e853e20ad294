package lanes

import (
	"slices"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/loopcore/timestep"
	"github.com/loopscope/loopscope/presets"
)

// Games makes the games that lanes run.
type Games struct {
	// Builtin is set for our own scenes. Any other game has a Title.
	Builtin bool
	Title   string
	New     func(loopcore.Settings) (loopcore.Game, error)
	// Params is nil while the game's parameters are not known.
	Params presets.ParamsFunc
	// MoreParamsMayCome is set for a game that can tell of a parameter at any time.
	MoreParamsMayCome bool
}

// Scenes is the built-in games.
func Scenes() Games {
	return Games{Builtin: true, New: scenes.New, Params: sceneParams}
}

func sceneParams(s loopcore.Settings) ([]loopcore.Param, error) {
	game, err := scenes.New(s)
	if err != nil {
		return nil, err
	}
	return loopcore.NewPort(game).Params(), nil
}

func sceneIn(s loopcore.Settings) scenes.Scene {
	all := scenes.All()
	if i := slices.IndexFunc(all, func(scene scenes.Scene) bool { return scene.Name == s.Scene }); i >= 0 {
		return all[i]
	}
	return scenes.Scene{}
}

// MovesSteadily reports whether the settings' scene is one in which judder shows.
func MovesSteadily(s loopcore.Settings) bool { return sceneIn(s).Steady }

// OnlyCostMatters reports whether the settings' scene can be modelled by its cost alone.
func OnlyCostMatters(s loopcore.Settings) bool { return sceneIn(s).LoadOnly }

// TakesPointer reports whether the settings' scene follows the pointer.
func TakesPointer(s loopcore.Settings) bool { return sceneIn(s).TakesPointer }

// HasAccumulator reports whether the settings' loop keeps one.
func HasAccumulator(s loopcore.Settings) bool {
	kind, _ := timestep.Lookup(s.Loop)
	return !kind.NoStep && !kind.NoClock
}

// Idle is a game that does nothing, to stand in for one that we cannot run.
func Idle() Games {
	return Games{
		New:    func(loopcore.Settings) (loopcore.Game, error) { return standIn(nil), nil },
		Params: FixedParams(nil),
	}
}

// FixedParams is for a game whose parameters are the same with any settings.
func FixedParams(params []loopcore.Param) presets.ParamsFunc {
	return func(loopcore.Settings) ([]loopcore.Param, error) { return params, nil }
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
