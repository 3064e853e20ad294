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
	// Builtin is set for the built-in scenes. Any other game has a Title instead.
	Builtin bool
	Title   string
	New     func(loopcore.Settings) (loopcore.Game, error)
	// Params is nil while the game's parameters are not known.
	Params presets.ParamsFunc
	// MoreParamsMayCome is set for a game that can declare a new parameter at any time. An unknown parameter is then kept, and is
	// not an error.
	MoreParamsMayCome bool
}

// Scenes returns the built-in games.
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

// MovesSteadily reports whether the chosen scene moves at a constant speed, so that judder is visible in it.
func MovesSteadily(s loopcore.Settings) bool { return sceneIn(s).Steady }

// OnlyCostMatters reports whether the chosen scene exists only to use CPU time. A model of such a scene needs only the cost of an
// update.
func OnlyCostMatters(s loopcore.Settings) bool { return sceneIn(s).LoadOnly }

// TakesPointer reports whether the chosen scene follows the mouse pointer.
func TakesPointer(s loopcore.Settings) bool { return sceneIn(s).TakesPointer }

// HasAccumulator reports whether the chosen loop has an accumulator.
func HasAccumulator(s loopcore.Settings) bool {
	kind, _ := timestep.Lookup(s.Loop)
	return !kind.NoStep && !kind.NoClock
}

// Idle returns a game that does nothing. It takes the place of a game that cannot run in this process.
func Idle() Games {
	return Games{
		New:    func(loopcore.Settings) (loopcore.Game, error) { return paramsOnlyGame(nil), nil },
		Params: FixedParams(nil),
	}
}

// FixedParams returns a ParamsFunc for a game whose parameters do not depend on its settings.
func FixedParams(params []loopcore.Param) presets.ParamsFunc {
	return func(loopcore.Settings) ([]loopcore.Param, error) { return params, nil }
}

// paramsOnlyGame is a game that has parameters, but does not update or draw anything.
type paramsOnlyGame []loopcore.Param

func (paramsOnlyGame) Update(float64)                   {}
func (paramsOnlyGame) Render(*loopcore.Canvas, float64) {}

func (g paramsOnlyGame) Params() []loopcore.Param {
	params := slices.Clone(g)
	for i := range params {
		params[i].Value = new(*params[i].Value)
	}
	return params
}
