package tune

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/loopcore"
)

// This file feeds the results of a trial on the real game into the search. It also has the messages for when the
// update cost or the game's speed is unknown.

// ProfileOf returns the costs that a trial measured at the game's own rate.
func ProfileOf(t *trial.Trial) Profile {
	p := Profile{Settings: loopcore.Patch{"update_cost": "0", "render_cost": findings.CostText(t.Render)}}
	if own, _ := t.At(t.OwnHz); own.Costs != nil {
		p.Costs = newCosts(own.Costs, t.OwnHz)
		p.Settings["update_cost"] = findings.CostText(p.Costs.mean)
	}
	p.Settings = p.Settings.With(findings.CapPatch(t.FPS))
	if t.OwnHz > 0 {
		p.Trial = t
	}
	return p
}

// UseTrial limits the search to the rates that the trial ran, and rules out any rate at which the game
// misbehaved. Set Costs before calling it. If Costs is not nil, each rate then uses the costs that were measured
// at that rate.
func (o *Options) UseTrial(t *trial.Trial) {
	if t == nil {
		return
	}
	o.Trial = t
	wanted := o.Rates
	if !o.RatesGiven {
		wanted = trial.WithOwn(trial.Rates, t.OwnHz)
	}
	o.Rates = nil
	o.costsByRate = map[float64]*Costs{}
	for _, rate := range t.Rates {
		if slices.Contains(wanted, rate.Hz) {
			o.Rates = append(o.Rates, rate.Hz)
		}
		if o.Costs != nil && rate.Costs != nil {
			o.costsByRate[rate.Hz] = newCosts(rate.Costs, rate.Hz)
		}
	}
	// Add the game's own rate if no other rate can work, even if the user did not list it.
	if len(o.Rates) == 0 || t.Speed.Verdict == trial.Changes {
		o.Rates = slices.Insert(o.Rates, 0, t.OwnHz)
	}
}

// measuredAt returns the measured update costs to use at a rate, or nil if there are none.
func (o *Options) measuredAt(rate float64) *Costs {
	if o.Costs == nil {
		return nil
	}
	return cmp.Or(o.costsByRate[rate], o.Costs)
}

// IsCostAssumed reports whether the cost of an update is unknown, so that the search treats updates as free.
func (o *Options) IsCostAssumed() bool { return o.Costs == nil && o.meanCost() == 0 && !o.CostIsGiven }

// NoRateHeadline is shown in place of the rate to ship when the cost of an update is unknown.
const NoRateHeadline = "No rate to ship yet: the cost of an update is not known"

// WhateverTheCost describes the rates that fail even with free updates, and so fail at any cost. It may return "".
func (r Result) WhateverTheCost() string {
	switch {
	case r.Range == nil:
		return "The tuner also searched as if updates took no time. " + r.Obstacle
	case r.Range.Below.RateHz == 0:
		return ""
	}
	return "Some rates are too low even if updates take no time: " + r.Range.Below.cause
}

// SpeedWarning returns a warning if a trial showed that the game's speed changes with the update rate, and otherwise "".
func (o *Options) SpeedWarning() string {
	if o.Trial == nil || o.Trial.Speed.Verdict != trial.Changes {
		return ""
	}
	return o.Trial.Speed.Text
}

// OutcomeWarning returns a warning if the game plays differently at its own rate than at higher ones, and otherwise "".
func (o *Options) OutcomeWarning() string {
	if o.Trial == nil {
		return ""
	}
	return o.Trial.DoubtAboutReference()
}

// Caution returns the sentence about the game's speed that goes with a choice. isAssumed is true if no trial
// confirmed that the speed stays the same at other rates. The text is empty if the speed changes, as SpeedWarning then says so.
func (o *Options) Caution() (text string, isAssumed bool) {
	const check = "After you change the rate, check that speeds and jump heights stay the same."
	switch {
	case o.Trial == nil:
		return "This assumes that your update multiplies all motion by the step (delta time). " + check, true
	case o.Trial.Speed.Verdict == trial.Unknown:
		return o.Trial.Speed.Text + " " + check, true
	case o.Trial.Speed.Verdict == trial.Same:
		return o.Trial.Speed.Text + " A move that the test never made, such as a jump, may still change.", false
	}
	return "", false
}

// Remedy tells the user how to get the cost of an update measured.
type Remedy struct {
	Text string `json:"text"`
	// Line is a line of code to add, or a command to run. It is empty if Text is enough.
	Line string `json:"line,omitempty"`
}

// RemedyFor returns the Remedy for a language or engine, named as in "loopscope code". An empty target means
// that the user gave no game.
func RemedyFor(target string) Remedy {
	const log = "Make the game write a CSV file. Print frame_ms,updates,update_ms as its first line, and run the line below once in each frame. Then run: loopscope tune FILE"
	switch target {
	case "":
		return Remedy{Text: "Say how long one update takes, as in --update-cost 2ms. " +
			`Or let loopscope measure it on your game. For a browser game, run "loopscope tune PAGE". For any other game, run "loopscope tune -- COMMAND".`}
	case "js":
		return Remedy{Text: "Add this line to the page's loop, and use its step as the delta time of each update. The tuner can then try each rate on your game.", Line: trial.StepLine}
	case "ebitengine":
		return Remedy{Text: "In an Ebitengine game, call this in place of ebiten.RunGame. The tuner can then try each rate on your game.", Line: "ebitenscope.RunGame(game)"}
	case "godot", "godot3":
		client := map[string]string{"godot": "godot4", "godot3": "godot3"}[target]
		return Remedy{Text: "Run this command, and add the file that it writes to your project as an autoload named Loopscope.", Line: fmt.Sprintf("loopscope client %s -o loopscope.gd", client)}
	case "lua":
		return Remedy{Text: log, Line: `print(frame_ms .. "," .. updates .. "," .. update_ms)`}
	case "python":
		return Remedy{Text: log, Line: `print(frame_ms, updates, update_ms, sep=",")`}
	}
	return Remedy{
		Text: `In C or C++, include the header that "loopscope client c" prints. Then run each update like this.`,
		Line: "if (loopscope_begin_update(step)) { update(step); loopscope_end_update(); }",
	}
}
