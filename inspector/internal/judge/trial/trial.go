// Package trial tries update rates on a game itself. It finds what an update costs
// at each, whether the game's speed follows the step, and for a page how its outcomes
// move. Start at page.go, or for a running game at live.go. It knows no browser or process.
package trial

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
)

// Rates are those that are tried unless the user lists others. Each takes a run of the game, so they are fewer than a model's.
var Rates = []float64{20, 30, 40, 50, 60, 75, 90, 120, 144, 180, 240, 360, 480}

// HighestHz is the rate of the shortest step that a loop takes.
const HighestHz = 10000

// DefaultTolerance is how far an outcome may move, in percent. A check allows a speed as much.
const DefaultTolerance = 5

// Trial is what a game did at each rate. Its JSON is a promise to users.
type Trial struct {
	// OwnHz is the rate that the game has now.
	OwnHz float64 `json:"own_rate_hz"`
	Rates []Rate  `json:"rates"` // They rise.
	Speed Speed   `json:"speed"`
	// Outcomes is nil unless the same input was played at each rate.
	Outcomes []Outcome `json:"outcomes"`
	// ReferenceHz is the finest rate that was played. The outcomes are compared with its.
	ReferenceHz float64 `json:"reference_hz,omitempty"`
	// Tolerance is how far an outcome may move from there, in percent.
	Tolerance float64 `json:"max_change_percent,omitempty"`
	// Input is the script that was played.
	Input string `json:"tried_input,omitempty"`
	// Notes says what the trial covers, and what it leaves out.
	Notes []string `json:"notes"`

	// Render is the usual time of a frame, without its updates.
	Render time.Duration `json:"-"`
	// IsCostEstimated is set if no update was timed by itself.
	IsCostEstimated bool `json:"cost_estimated,omitempty"`
	// FPS is the game's cap, or 0.
	FPS float64 `json:"-"`
}

// Rate is one that was tried.
type Rate struct {
	Hz       float64       `json:"rate_hz"`
	UpdateMS stats.Measure `json:"update_ms"` // This is the mean.
	// Error says how the game failed at this rate, if it did.
	Error string `json:"error,omitempty"`
	// Costs has each update's, in their order. It is nil if they are not known.
	Costs []time.Duration `json:"-"`
}

// NewRate sums up the costs. If all are 0, the game has not told them.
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

// TakesMostOfCore reports whether the next rate would leave the game no time to draw. That is at most 1.5 times as high.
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

// At returns a rate that was tried.
func (t *Trial) At(hz float64) (Rate, bool) {
	i := slices.IndexFunc(t.Rates, func(r Rate) bool { return r.Hz == hz })
	if i < 0 {
		return Rate{}, false
	}
	return t.Rates[i], true
}

// HasOutcomesCompared is false for a game whose speed follows the step, as all of its outcomes then do.
func (t *Trial) HasOutcomesCompared() bool { return t.ReferenceHz > 0 && t.Speed.Verdict == Same }

// NoOutcome is said where outcomes were compared, and none is to be told.
const NoOutcome = "No outcome, such as the height of a jump or where a bullet stops, was seen to change with the rate."

// The faults that a trial can find with a rate.
const (
	FaultSpeed   = "speed"
	FaultOutcome = "outcome"
	FaultError   = "error"
)

// Fault says what the game itself has against a rate: a name, and the end of a sentence about the rate. Both are empty if it has nothing.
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
		if broken := o.highestFailure(); o.isBreak && hz < margin*broken {
			return FaultOutcome, fmt.Sprintf("is too close to %s, where %s goes wrong (a safe rate is at least %g times as high)", readable.Hertz(broken), o.Name, margin)
		}
	}
	return "", ""
}

// margin is how far above a break it is safe. Near the rate that stops every shot, so few pass a wall that a play may have none.
const margin = 1.5

// WithOwn returns the rates in rising order, with the game's own among them.
func WithOwn(rates []float64, ownHz float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(rates), ownHz))))
}

// RateOf rounds a step to the rate that was meant, as 0.016667 s is 60 Hz.
func RateOf(step float64) float64 {
	const meant = 1e-3 // Five decimals of a second are closer than this, and 59.94 Hz is not quite.
	if whole := math.Round(1 / step); math.Abs(whole*step-1) < meant {
		return whole
	}
	return stats.Thousandths(1 / step)
}
