// Package tune searches for the lowest update rate that serves every display.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// length is long enough for 60 Hz steps to beat against 59.94 Hz.
const length = 20 * time.Second

// Options is what to search, and the limits to meet.
type Options struct {
	Setup      lanes.Setup // the game, its costs, and perhaps a file's frames
	Rates      []float64
	Displays   []float64
	Loops      []string
	Blends     []loopcore.Blend
	Server     bool
	MaxCPU     float64 // percent of a core
	MaxLatency time.Duration

	frames      []time.Duration // the setup's, for long enough
	done, total atomic.Int64    // runs
}

// Defaults returns the usual search of a setup.
func Defaults(setup lanes.Setup) *Options {
	return &Options{
		Setup: setup, Rates: findings.Rates, Displays: []float64{60, 59.94, 120, 144}, Loops: []string{"smooth", "fixed"},
		Blends: []loopcore.Blend{loopcore.Interpolate, loopcore.BlendNone, loopcore.Extrapolate},
		MaxCPU: 50, MaxLatency: 50 * time.Millisecond,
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
	Refresh float64 `json:"refresh"` // 0 for a file's frames, or a server
	Measures
}

// Candidate is one choice of settings. Its measures are the worst of its cells'.
type Candidate struct {
	RateHz float64        `json:"rate_hz"`
	Step   string         `json:"step"`
	Loop   string         `json:"loop"`
	Blend  loopcore.Blend `json:"blend"`
	Measures
	Fails    []string `json:"fails"` // of "findings", "max-cpu" and "max-latency"
	Displays []Cell   `json:"displays"`
}

// Result is the outcome of a search.
type Result struct {
	Recommended loopcore.Patch // nil if nothing fits
	Reason      string
	Candidates  []Candidate // the best for each rate
	All         []Candidate
}

// Patch returns the settings that make a candidate.
func (o *Options) Patch(c Candidate) loopcore.Patch {
	patch := loopcore.Patch{"step": c.Step, "loop": c.Loop, "blend": string(c.Blend)}
	if o.Server { // a server wakes once for each tick
		patch["fps"] = strconv.FormatFloat(min(c.RateHz, 1000), 'f', -1, 64)
	}
	return patch
}

// Search tries every rate, loop and blend on every display, on all cores.
func Search(ctx context.Context, o *Options) (Result, error) {
	if s, _ := loopcore.Defaults().Apply(o.Setup.Base); s.Scene == "swarm" { // all that matters of it is its cost
		o.Setup.Games.New = lanes.Idle().New
		o.Setup = o.Setup.WithoutParams()
		o.Setup.Games.Params = nil
	}
	o.frames = repeated(o.Setup.Frames)
	displays, blends := o.Displays, o.Blends
	if o.Server || o.Setup.Frames != nil {
		displays = []float64{0}
	}
	if o.Server {
		blends = []loopcore.Blend{loopcore.BlendNone}
	}
	var all []Candidate
	for _, rate := range slices.Compact(slices.Sorted(slices.Values(o.Rates))) {
		for _, blend := range blends {
			for _, loop := range o.Loops {
				all = append(all, Candidate{RateHz: rate, Step: timestep.Hz(rate).String(), Loop: loop, Blend: blend, Displays: make([]Cell, len(displays))})
			}
		}
	}
	runs := int64(len(all) * len(displays))
	o.total.Store(runs)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < int(runs) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				c, display := &all[i/len(displays)], i%len(displays)
				var err error
				if c.Displays[display], err = o.measure(ctx, o.Patch(*c), displays[display]); err != nil {
					fail(err)
				}
				o.done.Add(1)
			}
		})
	}
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		return Result{}, err
	}
	for i := range all {
		o.judge(&all[i])
	}
	return o.choose(all), nil
}

func (o *Options) judge(c *Candidate) {
	c.Findings, c.Fails = []string{}, []string{}
	for _, cell := range c.Displays {
		c.JudderMS, c.LatencyMS = max(c.JudderMS, cell.JudderMS), max(c.LatencyMS, cell.LatencyMS)
		c.CPUPercent, c.LostPercent = max(c.CPUPercent, cell.CPUPercent), max(c.LostPercent, cell.LostPercent)
		c.OverrunPercent = max(c.OverrunPercent, cell.OverrunPercent)
		for _, id := range cell.Findings {
			if !slices.Contains(c.Findings, id) {
				c.Findings = append(c.Findings, id)
			}
		}
	}
	if len(c.Findings) > 0 {
		c.Fails = append(c.Fails, "findings")
	}
	if c.CPUPercent > o.MaxCPU {
		c.Fails = append(c.Fails, "max-cpu")
	}
	if c.LatencyMS > o.MaxLatency.Seconds()*1000 {
		c.Fails = append(c.Fails, "max-latency")
	}
}

func fits(c Candidate) bool { return len(c.Fails) == 0 }

// withoutLuck keeps a later loop only where it has fewer findings than the
// first. On an exact clock, rounding can give fixed a little less latency than
// smooth, which any real timer's noise would turn into flutter.
func (o *Options) withoutLuck(all []Candidate) (kept []Candidate) {
	for loops := range slices.Chunk(all, len(o.Loops)) {
		kept = append(kept, slices.MinFunc(loops, func(a, b Candidate) int { return len(a.Findings) - len(b.Findings) }))
	}
	return kept
}

// choose turns to extrapolation only if nothing else fits. It scores as well as
// interpolation with less latency, but overshoots at every turn and collision,
// which no measure here sees.
func (o *Options) choose(all []Candidate) Result {
	r := Result{All: all}
	all = o.withoutLuck(all)
	tried := all
	modest := slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return c.Blend == loopcore.Extrapolate })
	forced := len(modest) > 0 && !slices.ContainsFunc(modest, fits) && slices.ContainsFunc(all, fits)
	if len(modest) > 0 && !forced {
		all = modest
	}
	for _, c := range all { // among equals the first wins: smooth, interpolating
		n := len(r.Candidates)
		if n == 0 || r.Candidates[n-1].RateHz != c.RateHz {
			r.Candidates = append(r.Candidates, c)
		} else if best := &r.Candidates[n-1]; cmp.Or(len(c.Findings)-len(best.Findings), len(c.Fails)-len(best.Fails)) < 0 {
			*best = c
		}
	}
	i := slices.IndexFunc(r.Candidates, fits)
	if i < 0 {
		r.Reason = o.whyNone(tried)
		return r
	}
	r.Recommended, r.Reason = o.Patch(r.Candidates[i]), o.why(r.Candidates, i)
	if forced {
		r.Reason += " Only extrapolation is quick enough; it overshoots at turns and collisions, so look at it before you ship it."
	}
	if o.stallsGiven() {
		r.Reason += " Stalls that are in the given frames are left out, as no step cures them."
	}
	return r
}

func (o *Options) why(candidates []Candidate, i int) string {
	c := candidates[i]
	reason := fmt.Sprintf("%.6g Hz is the lowest rate tried with no finding that meets both limits: %.1f%% of a core (limit %g%%) and %.1f ms of latency (limit %v).",
		c.RateHz, c.CPUPercent, o.MaxCPU, c.LatencyMS, o.MaxLatency)
	if i > 0 {
		reason += fmt.Sprintf(" %.6g Hz fails on %s.", candidates[i-1].RateHz, candidates[i-1].Verdict())
	}
	return reason
}

func (o *Options) whyNone(all []Candidate) string {
	clean := slices.DeleteFunc(slices.Clone(all), func(c Candidate) bool { return len(c.Findings) > 0 })
	if len(clean) == 0 {
		first, last := all[0], all[len(all)-1]
		return fmt.Sprintf("Nothing fits: every rate has a finding. %.6g Hz fails on %s, and %.6g Hz on %s.", first.RateHz, first.Verdict(), last.RateHz, last.Verdict())
	}
	cheapest := func(of []Candidate) Candidate {
		return slices.MinFunc(of, func(a, b Candidate) int { return cmp.Compare(a.CPUPercent, b.CPUPercent) })
	}
	affordable := slices.DeleteFunc(slices.Clone(clean), func(c Candidate) bool { return c.CPUPercent > o.MaxCPU })
	if len(affordable) == 0 {
		c := cheapest(clean)
		reason := fmt.Sprintf("Nothing fits: max-cpu of %g%% cannot be met. The cheapest rate with no finding, %.6g Hz, takes %.1f%% of a core.", o.MaxCPU, c.RateHz, c.CPUPercent)
		if !slices.ContainsFunc(clean, func(c Candidate) bool { return !slices.Contains(c.Fails, "max-latency") }) {
			reason += fmt.Sprintf(" Nor can max-latency of %v be met.", o.MaxLatency)
		}
		return reason
	}
	c := slices.MinFunc(affordable, func(a, b Candidate) int { return cmp.Compare(a.LatencyMS, b.LatencyMS) })
	return fmt.Sprintf("Nothing fits: max-latency of %v cannot be met within max-cpu of %g%%. The quickest there, %.6g Hz with blend = %s, has %.1f ms.",
		o.MaxLatency, o.MaxCPU, c.RateHz, c.Blend, c.LatencyMS)
}
