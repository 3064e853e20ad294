// Package tune searches for the lowest update rate that serves every display.
package tune

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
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
	Setup      lanes.Setup // It gives the game, its costs, and perhaps a file's frames.
	Rates      []float64
	Displays   []float64
	Loops      []string
	Blends     []loopcore.Blend
	Server     bool
	MaxCPU     float64 // It is in percent of a core.
	MaxLatency time.Duration

	frames      []time.Duration // These are the setup's, repeated for long enough.
	done, total atomic.Int64    // They count runs.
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
	Fails    []string `json:"fails"` // It has any of "findings", "max-cpu" and "max-latency", in that order.
	Displays []Cell   `json:"displays"`
}

// Result is the outcome of a search.
type Result struct {
	Recommended loopcore.Patch // It is nil if nothing fits.
	Reason      string
	Candidates  []Candidate // These are the best for each rate.
	All         []Candidate
}

// Patch returns the settings that make a candidate.
func (o *Options) Patch(c Candidate) loopcore.Patch {
	patch := loopcore.Patch{"step": c.Step, "loop": c.Loop, "blend": string(c.Blend)}
	if o.Server { // A server wakes once for each tick.
		patch["fps"] = strconv.FormatFloat(min(c.RateHz, highestCap), 'f', -1, 64)
	}
	return patch
}

// Search tries every rate, loop and blend on every display, on all cores.
func Search(ctx context.Context, o *Options) (Result, error) {
	if s, _ := loopcore.Defaults().Apply(o.Setup.Shared()); lanes.OnlyCostMatters(s) {
		o.Setup.Games.New = lanes.Idle().New
		o.Setup = o.Setup.WithoutParams()
		o.Setup.Games.Params = nil
	}
	o.frames = repeated(o.Setup.Frames)
	displays := o.Displays
	if o.Server || o.Setup.Frames != nil {
		displays = []float64{0}
	}
	all := o.candidates(len(displays))
	if err := o.measureAll(ctx, all, displays); err != nil {
		return Result{}, err
	}
	for i := range all {
		o.judge(&all[i])
	}
	return o.choose(all), nil
}

// candidates lists every choice of settings, by rate, then blend, then loop.
func (o *Options) candidates(displays int) []Candidate {
	blends := o.Blends
	if o.Server {
		blends = []loopcore.Blend{loopcore.BlendNone}
	}
	var all []Candidate
	for _, rate := range slices.Compact(slices.Sorted(slices.Values(o.Rates))) {
		step := timestep.Hz(rate).String()
		for _, blend := range blends {
			for _, loop := range o.Loops {
				all = append(all, Candidate{RateHz: rate, Step: step, Loop: loop, Blend: blend, Displays: make([]Cell, displays)})
			}
		}
	}
	return all
}

// measureAll fills in each candidate's cells, and stops at the first error.
func (o *Options) measureAll(ctx context.Context, all []Candidate, displays []float64) error {
	runs := len(all) * len(displays)
	o.total.Store(int64(runs))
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
				cell, err := o.measure(ctx, o.Patch(*c), displays[display])
				if err != nil {
					fail(err)
				}
				c.Displays[display] = cell
				o.done.Add(1)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
