// Package trial runs a real game at several update rates. It measures what an update costs at each rate, and
// tests whether the game's speed changes with the rate. For a browser game (a page), it also compares outcomes,
// such as the height of a jump. The caller starts the browser or the process.
//
// There are two kinds of trial:
//
//   - For a page, Page replays the same input at each rate, with one probe.Plan for each run. channel.go
//     summarises how each of the game's numbers moved. speed.go and outcome.go compare those summaries across
//     the rates. confirm.go replays the lowest passing rate, in case it passed by luck.
//   - For a running game, session/livetrial.go pauses the game, steps it and changes its step. SpeedIn, in
//     live.go, judges what was seen. The command "tune -- COMMAND" uses a session for this too.
//
// tune.Options.UseTrial then gives the search the costs at each rate, and rules out the rates at which the game
// misbehaved.
package trial

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// Rates are the default rates to try. Each needs a run of the real game, so there are fewer than the tuner models.
var Rates = []float64{20, 30, 40, 50, 60, 75, 90, 120, 144, 180, 240, 360, 480}

// HighestHz is the highest update rate that a loop accepts.
const HighestHz = 10000

// DefaultTolerance is how much an outcome may change, in percent. The check command allows the same change in speed.
const DefaultTolerance = 5

// Trial records what a game did at each rate. Users depend on its JSON, so keep that stable.
type Trial struct {
	// OwnHz is the update rate that the game itself uses.
	OwnHz float64 `json:"own_rate_hz"`
	Rates []Rate  `json:"rates"` // These are sorted by rising rate.
	Speed Speed   `json:"speed"`
	// Outcomes is nil unless the same input was played at each rate.
	Outcomes []Outcome `json:"outcomes"`
	// ReferenceHz is the highest rate that was played. Outcomes at the other rates are compared with the
	// outcomes at this rate.
	ReferenceHz float64 `json:"reference_hz,omitempty"`
	// Tolerance is how much an outcome may differ from its value at ReferenceHz, in percent.
	Tolerance float64 `json:"max_change_percent,omitempty"`
	// Input is the script that was played.
	Input string `json:"tried_input,omitempty"`
	// Notes says what the trial covers, and what it leaves out.
	Notes []string `json:"notes"`

	// Render is the typical time that a frame takes, not counting its updates.
	Render time.Duration `json:"-"`
	// IsCostEstimated is set if the updates were not timed directly, so their cost was estimated from the frames.
	IsCostEstimated bool `json:"cost_estimated,omitempty"`
	// FPS is the game's cap, or 0.
	FPS float64 `json:"-"`
}

// Rate has the results for one update rate.
type Rate struct {
	Hz       float64       `json:"rate_hz"`
	UpdateMS stats.Measure `json:"update_ms"` // This is the mean.
	// Error says how the game failed at this rate, if it did.
	Error string `json:"error,omitempty"`
	// Costs has the time of each update, in order. It is nil if the times are unknown.
	Costs []time.Duration `json:"-"`
}

// NewRate returns a Rate with the mean of the costs. If every cost is 0, the game did not report them, and the
// mean is unknown.
func NewRate(hz float64, costs []time.Duration) Rate {
	var total time.Duration
	for _, cost := range costs {
		total += cost
	}
	if total == 0 {
		return Rate{Hz: hz, UpdateMS: stats.MeasureIf(false, 0)}
	}
	return Rate{Hz: hz, UpdateMS: stats.Measure(total.Seconds() * 1000 / float64(len(costs))), Costs: costs}
}

// TakesMostOfCore reports whether updates use two thirds of a core or more. The next rate can be 1.5 times as
// high, and would leave the game no time to draw.
func (r Rate) TakesMostOfCore() bool { return float64(r.UpdateMS)*r.Hz*1.5 >= 1000 }

// The verdicts on a game's speed.
const (
	Same    = "same"
	Changes = "changes"
	Unknown = "unknown"
)

// Speed says whether the game goes faster or slower with another step.
type Speed struct {
	Verdict string `json:"verdict"`
	Text    string `json:"text"`
}

// At returns the results for a rate, and false if the rate was not tried.
func (t *Trial) At(hz float64) (Rate, bool) {
	i := slices.IndexFunc(t.Rates, func(r Rate) bool { return r.Hz == hz })
	if i < 0 {
		return Rate{}, false
	}
	return t.Rates[i], true
}

// HasOutcomesCompared reports whether outcomes were compared. That needs a game that runs at the same speed at
// every rate, because a change of speed changes every outcome.
func (t *Trial) HasOutcomesCompared() bool { return t.ReferenceHz > 0 && t.Speed.Verdict == Same }

// NoOutcome is the message for when outcomes were compared, and none changed with the rate.
const NoOutcome = "No outcome, such as the height of a jump or where a bullet stops, was seen to change with the rate."

// The faults that a trial can find with a rate.
const (
	FaultSpeed   = "speed"
	FaultOutcome = "outcome"
	FaultError   = "error"
)

// Fault says why the trial rules out a rate. name is one of the Fault constants, and text completes a sentence
// that starts with the rate, as in "30 Hz changes the game's speed". Both are empty if the rate passed.
func (t *Trial) Fault(hz float64) (name, text string) {
	if t == nil {
		return "", ""
	}
	if rate, _ := t.At(hz); rate.Error != "" {
		return FaultError, "breaks the game: " + rate.Error
	}
	if t.Speed.Verdict == Changes && hz != t.OwnHz {
		return FaultSpeed, "changes the game's speed"
	}
	for _, o := range t.Outcomes {
		if hz < o.FromHz {
			return FaultOutcome, "changes " + o.Name + " too much"
		}
	}
	for _, o := range t.Outcomes {
		if broken := o.highestFailure(); o.isBreak && hz < safetyFactor*broken {
			return FaultOutcome, fmt.Sprintf("is too close to %s, where %s goes wrong (a safe rate is at least %g times as high)", readable.Hertz(broken), o.Name, safetyFactor)
		}
	}
	return "", ""
}

// DoubtAboutReference returns a warning if an outcome fails at the game's own rate, and otherwise "".
//
// The trial takes the highest rate as correct. But a game may have been tuned around the errors of its own step, and
// only the author knows which was meant.
func (t *Trial) DoubtAboutReference() string {
	i := slices.IndexFunc(t.Outcomes, func(o Outcome) bool { return t.OwnHz < o.FromHz })
	if i < 0 {
		return ""
	}
	own := readable.Hertz(t.OwnHz)
	return fmt.Sprintf("Warning: a higher rate will change how this game plays, including %s. If it plays as you want at %s, keep %s.",
		t.Outcomes[i].Name, own, own)
}

// safetyFactor is how many times higher a safe rate is than the highest rate at which an outcome broke. Just
// above that rate, bullets pass through a wall so rarely that one test run may miss it.
const safetyFactor = 1.5

// WithOwn returns the rates in rising order, with the game's own among them.
func WithOwn(rates []float64, ownHz float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(rates), ownHz))))
}

// RateOf converts a step to a rate. It returns a whole number if the step is very close to one, so 0.016667 s
// gives 60 Hz.
func RateOf(step float64) float64 {
	const meant = 1e-3 // This accepts a step that was rounded to five decimals, but keeps 59.94 Hz apart from 60 Hz.
	if whole := math.Round(1 / step); math.Abs(whole*step-1) < meant {
		return whole
	}
	return stats.Thousandths(1 / step)
}
