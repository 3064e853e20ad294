// Package tune searches for the update rates that serve a game, and chooses
// the one to ship. It runs models, on what was measured of the game, and knows no terminal or window.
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
	// modelLength is long enough for 60 Hz steps to beat against 59.94 Hz.
	modelLength = 20 * time.Second
	// highestCap is the most that the setting fps allows.
	highestCap = 1000
)

// Options is what to search, and the limits to meet.
type Options struct {
	Setup lanes.Setup // It gives the game, its costs, and perhaps a file's frames.
	Costs *Costs      // If not nil, updates cost what these did, in place of update_cost.
	// CostIsGiven is set if the user has named the cost, even if that is 0. Remedy says how else to learn it.
	CostIsGiven bool
	Remedy      Remedy
	// Trial is nil unless the rates were tried on the game itself. UseTrial sets it.
	Trial      *trial.Trial
	Rates      []float64
	RatesGiven bool // The user listed the rates, so each is one that they would ship.
	Displays   []float64
	Loops      []string
	Blends     []loopcore.Blend
	Server     bool
	MaxCPU     float64 // It is in percent of a core.
	MaxLatency time.Duration
	// EveryBlend asks for Result.EveryBlend. Without it, runs that cannot change the answer are left out.
	EveryBlend bool

	costsByRate map[float64]*Costs
	frames      *spool.Times // These are the setup's, repeated for long enough.
	done, total atomic.Int64 // They count runs.
}

// Defaults returns the usual search of a setup.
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

// Measures is how one choice of settings did. Its JSON is a promise to users.
type Measures struct {
	JudderMS       float64  `json:"judder_ms"`
	LatencyMS      float64  `json:"latency_ms"`
	CPUPercent     float64  `json:"cpu_percent"`
	LostPercent    float64  `json:"lost_percent"`
	OverrunPercent float64  `json:"overrun_percent"`
	Findings       []string `json:"findings"`
}

// Cell is the measures on one display.
type Cell struct {
	Refresh float64 `json:"refresh"` // It is 0 for a file's frames, or a server.
	Measures
}

// Candidate is one choice of settings. Its measures are the worst of its cells'.
type Candidate struct {
	RateHz float64        `json:"rate_hz"`
	Step   string         `json:"step"`
	Loop   string         `json:"loop"`
	Blend  loopcore.Blend `json:"blend"`
	Measures
	Fails    []string `json:"fails"` // It has any of "findings", "max-cpu", "max-latency" and a trial's fault, in that order.
	Works    bool     `json:"works"` // It fails on nothing, and on a server no tick overruns.
	Displays []Cell   `json:"displays"`
}

// Result is the outcome of a search.
type Result struct {
	Range  *Range  // It is nil if no rate works.
	Choice *Choice // It is nil if no rate works.
	// Obstacle says why no rate works, if none does.
	Obstacle string
	Changes  []Change // Each was proved to make a rate work.

	Recommended loopcore.Patch // It is the lowest rate that fits, or nil.
	Reason      string         // It explains Recommended.
	Candidates  []Candidate    // These are the best for each rate.
	EveryBlend  []Candidate    // If asked for, these are every rate and blend, each with its best loop.
}

// Patch returns the settings that make a candidate.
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
		// Given frames have the spikes in them already, so to add them would count each twice.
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

// markAssumed is for the JSON and a saved preset, which still have a rate.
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

// settings returns what the setup gives, on top of the defaults.
func (o *Options) settings() loopcore.Settings {
	s, _ := loopcore.Defaults().Apply(o.Setup.Shared()) // A bad value fails when it is run.
	return s
}

func newCandidate(rate float64, loop string, blend loopcore.Blend) Candidate {
	return Candidate{RateHz: rate, Step: timestep.Hz(rate).String(), Loop: loop, Blend: blend}
}

// withOtherLoops puts a later loop in place of the first only where it has fewer
// findings. On an exact clock, rounding can give fixed a little less latency than
// smooth, which any real timer's noise would turn into flutter.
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
