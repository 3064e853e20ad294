// Package tune finds the update rates that work for a game, and chooses the rate to ship. It does no input or output.
//
// Search models each rate with each loop and blend, on each display. Each combination of rate, loop and blend is
// a Candidate. A candidate "fits" if it has no finding and meets the CPU and latency limits. It "works" if it
// fits and, on a server, no tick overruns.
//
// The model makes these assumptions:
//
//   - The game multiplies all motion by its step. Only a trial on the real game can check this (see package
//     trial).
//   - Measured update costs are replayed in order, spikes included. Without a trial, an update costs the same
//     at every rate.
//   - Every render costs the median of the measured renders.
//   - Drawing is uncapped, unless the preset, a flag or the recording sets a cap.
//   - The scene stands in for the game's physics. For example, the bullet scene's speed, size and wall describe
//     the fastest object and the thinnest wall.
//   - A server runs one frame for each tick, and has no display.
package tune

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

const (
	// modelLength is how long each candidate is modelled. 60 Hz steps on a 59.94 Hz display drift by one frame
	// every 17 s, and the run must be long enough to show that judder.
	modelLength = 20 * time.Second
	// highestCap is the largest value that the fps setting accepts.
	highestCap = 1000
)

// Options says which settings to search, and which limits they must meet.
type Options struct {
	Setup lanes.Setup // Setup gives the game, its costs, and optionally frame times from a file.
	Costs *Costs      // Costs, if not nil, has measured update costs that replace update_cost.
	// CostIsGiven is set if the user gave the cost of an update, even a cost of 0. If the cost is unknown,
	// Remedy tells the user how to measure it.
	CostIsGiven bool
	Remedy      Remedy
	// Trial is nil unless the rates were tried on the game itself. UseTrial sets it.
	Trial      *trial.Trial
	Rates      []float64
	RatesGiven bool // RatesGiven is set if the user listed the rates. Any of them may then be chosen, common or not.
	Displays   []float64
	Loops      []string
	Blends     []loopcore.Blend
	Server     bool
	MaxCPU     float64 // The unit is percent of one CPU core.
	MaxLatency time.Duration
	// EveryBlend asks for Result.EveryBlend. Without it, runs that cannot change the answer are left out.
	EveryBlend bool

	costsByRate map[float64]*Costs
	frames      *spool.Times // frames is Setup.Frames, repeated if the file is too short to model.
	done, total atomic.Int64 // These count modelled runs, for Progress.
}

// Defaults returns the default search options for a setup.
func Defaults(setup lanes.Setup) *Options {
	return &Options{
		Setup:      setup,
		Rates:      findings.Rates,
		Displays:   []float64{60, 59.94, 120, 144},
		Loops:      []string{"smooth", "fixed"},
		Blends:     []loopcore.Blend{loopcore.Interpolate, loopcore.BlendNone, loopcore.Extrapolate},
		MaxCPU:     50,
		MaxLatency: 50 * time.Millisecond,
	}
}

// Measures has the results of modelling one candidate. Users depend on its JSON, so keep that stable.
type Measures struct {
	JudderMS       float64  `json:"judder_ms"`
	LatencyMS      float64  `json:"latency_ms"`
	CPUPercent     float64  `json:"cpu_percent"`
	LostPercent    float64  `json:"lost_percent"`
	OverrunPercent float64  `json:"overrun_percent"`
	Findings       []string `json:"findings"`
}

// Cell has a candidate's results on one display.
type Cell struct {
	Refresh float64 `json:"refresh"` // Refresh is 0 for a server, or if the frame times come from a file.
	Measures
}

// Candidate is one combination of rate, loop and blend. Each of its Measures is the worst value on any display.
type Candidate struct {
	RateHz float64        `json:"rate_hz"`
	Step   string         `json:"step"`
	Loop   string         `json:"loop"`
	Blend  loopcore.Blend `json:"blend"`
	Measures
	Fails    []string `json:"fails"` // Fails lists any of "findings", "max-cpu", "max-latency" and a trial's fault, in that order.
	Works    bool     `json:"works"` // Works is set if Fails is empty and, on a server, no tick overruns.
	Displays []Cell   `json:"displays"`
}

// Result is the outcome of a search.
type Result struct {
	Range  *Range  // It is nil if no rate works.
	Choice *Choice // It is nil if no rate works.
	// Obstacle says why no rate works, if none does.
	Obstacle string
	Changes  []Change // Each change made some rate work in the model.

	Recommended loopcore.Patch // This has the settings of the lowest rate that fits, or is nil.
	Reason      string         // It explains Recommended.
	Candidates  []Candidate    // This has the best candidate for each rate.
	EveryBlend  []Candidate    // With Options.EveryBlend, this has every rate and blend, each with its best loop.
}

// Patch returns a candidate's rate, loop and blend as settings.
func (o *Options) Patch(c Candidate) loopcore.Patch {
	patch := loopcore.Patch{"step": c.Step, "loop": c.Loop, "blend": string(c.Blend)}
	if o.Server { // A server wakes once for each tick.
		patch["fps"] = strconv.FormatFloat(min(c.RateHz, highestCap), 'f', -1, 64)
	}
	return patch
}

// Search finds the best loop and blend for every rate on every display, on all cores.
func Search(ctx context.Context, o *Options) (Result, error) {
	if lanes.OnlyCostMatters(o.settings()) {
		o.Setup.Games.New = lanes.Idle().New
		o.Setup = o.Setup.WithoutParams()
		o.Setup.Games.Params = nil
	}
	o.frames = repeated(o.Setup.Frames)
	if o.Setup.Frames != nil && !o.Server {
		// The file's frame times already include the slow updates. Replaying the measured costs would count each
		// spike twice, so the mean cost is used.
		o.Costs = nil
	}
	tried, err := o.tryBlends(ctx)
	if err != nil {
		return Result{}, err
	}
	r := o.lowest(tried)
	if o.EveryBlend {
		r.EveryBlend = tried
	}
	r.Range = o.workingRange(r.Candidates)
	r.Choice = o.choose(r.Candidates)
	r.Changes, err = o.changes(ctx, r, tried)
	if r.Choice == nil {
		r.Obstacle = o.obstacle(r)
	} else if o.IsCostAssumed() {
		r.markAssumed()
	}
	return r, err
}

// markAssumed records that the result treats updates as free. The printed answer gives no rate in this case, but
// the JSON and a saved preset still have one, so they need the warning.
func (r *Result) markAssumed() {
	const assumption = "The cost of an update is not known, so this assumes that updates take no time. "
	r.Choice.Assumed = true
	r.Choice.Reason = assumption + r.Choice.Reason
	r.Range.Assumed = true
	r.Reason = assumption + r.Reason
}

// displays returns the refresh rates to model. A 0 stands for no display.
func (o *Options) displays() []float64 {
	if o.Server || o.Setup.Frames != nil {
		return []float64{0}
	}
	return o.Displays
}

func (o *Options) blends() []loopcore.Blend {
	if o.Server {
		return []loopcore.Blend{loopcore.BlendNone}
	}
	return o.Blends
}

// settings returns the default settings with the setup's settings applied.
func (o *Options) settings() loopcore.Settings {
	s, _ := loopcore.Defaults().Apply(o.Setup.Shared()) // An invalid value is reported later, when the model runs.
	return s
}

func newCandidate(rate float64, loop string, blend loopcore.Blend) Candidate {
	return Candidate{RateHz: rate, Step: timestep.Hz(rate).String(), Loop: loop, Blend: blend}
}

// withOtherLoops retries each candidate that has findings with the other loops. Another loop wins only if it has
// fewer findings. Lower latency is not enough: on the model's exact clock, "fixed" can beat "smooth" slightly
// through rounding, but on a real, noisy timer it would flutter.
func (o *Options) withOtherLoops(ctx context.Context, first []Candidate) ([]Candidate, error) {
	best := slices.Clone(first)
	for _, loop := range o.Loops[1:] {
		var rivals []Candidate
		var places []int
		for i, c := range best {
			if len(c.Findings) > 0 {
				rivals = append(rivals, newCandidate(c.RateHz, loop, c.Blend))
				places = append(places, i)
			}
		}
		skipped := len(best) - len(rivals)
		o.done.Add(int64(skipped * len(o.displays())))
		if err := o.measureAll(ctx, rivals); err != nil {
			return nil, err
		}
		for i, rival := range rivals {
			if len(rival.Findings) < len(best[places[i]].Findings) {
				best[places[i]] = rival
			}
		}
	}
	return best, nil
}

// measureAll measures and judges each candidate, and stops at the first error.
func (o *Options) measureAll(ctx context.Context, all []Candidate) error {
	displays := o.displays()
	costs := map[float64][]time.Duration{}
	for i, c := range all {
		all[i].Displays = make([]Cell, len(displays))
		if costs[c.RateHz] == nil {
			costs[c.RateHz] = o.costsAt(c.RateHz)
		}
	}
	runs := len(all) * len(displays)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var started atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for ctx.Err() == nil {
				run := int(started.Add(1) - 1)
				if run >= runs {
					return
				}
				c := &all[run/len(displays)]
				display := run % len(displays)
				cell, err := o.measure(ctx, c, displays[display], costs[c.RateHz])
				if err != nil {
					fail(err)
				}
				c.Displays[display] = cell
				o.done.Add(1)
			}
		})
	}
	workers.Wait()
	for i := range all {
		o.judge(&all[i])
	}
	return context.Cause(ctx)
}
