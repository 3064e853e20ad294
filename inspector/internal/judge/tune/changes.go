package tune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// ChangesHeadline stands above a list of changes.
const ChangesHeadline = "Any one of these changes makes a rate work. Each was tested in the model."

var (
	// usualCaps are the frame rates that games are capped at, the least sacrifice first.
	usualCaps = []float64{120, 60, 30}
	// slowServerRates and fastGameRates lie past the ends of the default search.
	slowServerRates = []float64{15, 10, 5}
	fastGameRates   = []float64{600, 1000}
)

const (
	// budgetShare keeps a suggested cost a tenth clear of the edge of what works.
	budgetShare = 0.9
	// mostTrialRates bounds the work of proving one change.
	mostTrialRates = 7
	// busiestPercent is the highest CPU limit to suggest. Above it, any slip starts a spiral.
	busiestPercent = 90
	// slowestLatencyMS is the highest latency limit to suggest, as a game past it is hard to play.
	slowestLatencyMS = 150
)

// Change is something to alter, and a rate that then works. Its JSON is a promise to users.
type Change struct {
	Kind     string         `json:"kind"` // It is "cap", "param", "rate", "cost" or "limit".
	Text     string         `json:"text"`
	RateHz   float64        `json:"rate_hz"`
	Settings map[string]any `json:"settings"` // These were run: the change, with the step, loop and blend.
	// UpdateBudgetMS is the most that an update may cost, for the kind "cost".
	UpdateBudgetMS float64 `json:"update_budget_ms,omitempty"`
	// MaxCPU and MaxLatencyMS are set where a limit has to be raised.
	MaxCPU       float64 `json:"max_cpu_percent,omitempty"`
	MaxLatencyMS float64 `json:"max_latency_ms,omitempty"`
}

// changes looks for what would make a rate work. It does so if none works, if
// only extrapolation does, or if a server cannot hold the rate that it has now.
func (o *Options) changes(ctx context.Context, r Result, tried []Candidate) ([]Change, error) {
	p := prover{options: o, proved: []Change{}}
	present, hasPresent := o.presentRate(r.Candidates)
	switch {
	case r.Choice == nil || o.forcedToExtrapolate(loopcore.Blend(r.Choice.Patch["blend"])):
		rates := o.trialRates()
		if hasPresent {
			rates = slices.Insert(rates, 0, present.RateHz)
		}
		p.tryCaps(ctx, rates)
		p.tryParams(ctx, rates)
		p.tryCheaperUpdates(ctx, rates)
		p.tryOtherRates(ctx)
		p.tryLooserLimits(tried)
		if len(p.proved) == 0 {
			p.tryCapWithCheaperUpdates(ctx, rates)
		}
	case hasPresent && !present.Works:
		p.tryCheaperUpdates(ctx, []float64{present.RateHz})
	}
	return p.proved, p.err
}

// presentRate returns the candidate at the rate of a server that was measured.
func (o *Options) presentRate(candidates []Candidate) (c Candidate, found bool) {
	if !o.Server || o.Costs == nil {
		return Candidate{}, false
	}
	// A step of 16.667 ms is meant as 60 Hz.
	return atRate(candidates, math.Round(o.Costs.rateHz))
}

// trialRates returns the few rates at which a change is tried, the most common first.
func (o *Options) trialRates() []float64 {
	rates := slices.DeleteFunc(slices.Clone(o.usualRates()), func(rate float64) bool { return !slices.Contains(o.Rates, rate) })
	if o.RatesGiven {
		rates = append(rates, slices.DeleteFunc(slices.Clone(o.Rates), o.isUsual)...)
	}
	return rates[:min(len(rates), mostTrialRates)]
}

// with returns the same search of a changed game.
func (o *Options) with(change loopcore.Patch) *Options {
	return &Options{
		Setup: o.Setup.With(change), Costs: o.Costs, costsByRate: o.costsByRate, Trial: o.Trial, frames: o.frames,
		Displays: o.Displays, Loops: o.Loops, Blends: o.Blends,
		Server: o.Server, MaxCPU: o.MaxCPU, MaxLatency: o.MaxLatency,
	}
}

// prover tries changes, and keeps those that work. After an error it runs nothing more.
type prover struct {
	options *Options
	proved  []Change
	err     error
}

// firstWorking models a changed game at each rate in turn, until one works.
func (p *prover) firstWorking(ctx context.Context, changed *Options, rates []float64) (c Candidate, found bool) {
	for _, rate := range rates {
		updatesPercent := 100 * float64(changed.meanCost()) / float64(changed.tick(rate))
		if p.err != nil || updatesPercent > changed.MaxCPU {
			continue
		}
		c, p.err = changed.trial(ctx, rate)
		if p.err == nil && c.Works {
			return c, true
		}
	}
	return Candidate{}, false
}

// trial models one rate with the first loop and blend, and stops at the first display
// on which it fails. It starts with the fastest display, where most failures are.
func (o *Options) trial(ctx context.Context, rate float64) (Candidate, error) {
	c := newCandidate(rate, o.Loops[0], o.blends()[0])
	costs := o.costsAt(rate)
	for _, refresh := range slices.Backward(slices.Sorted(slices.Values(o.displays()))) {
		cell, err := o.measure(ctx, &c, refresh, costs)
		if err != nil {
			return c, err
		}
		c.Displays = append(c.Displays, cell)
		o.judge(&c)
		if !c.Works {
			break
		}
	}
	return c, nil
}

// keep adds a change, given its kind and what to do as Text.
func (p *prover) keep(change Change, patch loopcore.Patch, c Candidate) {
	change.RateHz = c.RateHz
	change.Settings = presets.Values(patch.With(p.options.Patch(c)))
	change.Text += fmt.Sprintf(". Then %s works, with %.1f%% of a CPU core and %.1f ms of input latency.", readable.Hertz(c.RateHz), c.CPUPercent, c.LatencyMS)
	p.proved = append(p.proved, change)
}

// givenCap returns the cap that somebody chose, or 0 if drawing is uncapped.
func (o *Options) givenCap() float64 {
	if _, given := o.Setup.Shared()["fps"]; !given {
		return 0
	}
	return o.settings().FPS
}

func (o *Options) capSavesWork(limit float64) bool {
	drawsLess := o.givenCap() == 0 || limit < o.givenCap()
	return drawsLess && !o.Server && o.settings().RenderCost > 0
}

// tryCapWithCheaperUpdates is for a game whose updates and drawing each cost too much.
func (p *prover) tryCapWithCheaperUpdates(ctx context.Context, rates []float64) {
	if p.err != nil || !p.options.capSavesWork(standardHz) {
		return
	}
	patch := loopcore.Patch{"fps": strconv.Itoa(standardHz)}
	capped := prover{options: p.options.with(patch)}
	capped.tryCheaperUpdates(ctx, rates)
	p.err = capped.err
	for _, change := range capped.proved {
		change.Text = fmt.Sprintf("Make two changes together. Cap the frame rate at %d fps. %s", standardHz, change.Text)
		maps.Copy(change.Settings, presets.Values(patch))
		p.proved = append(p.proved, change)
	}
}

// tryCaps draws less often.
func (p *prover) tryCaps(ctx context.Context, rates []float64) {
	o := p.options
	for _, limit := range usualCaps {
		if !o.capSavesWork(limit) {
			continue
		}
		patch := loopcore.Patch{"fps": strconv.FormatFloat(limit, 'f', -1, 64)}
		if c, found := p.firstWorking(ctx, o.with(patch), rates); found {
			p.keep(Change{Kind: "cap", Text: fmt.Sprintf("Cap the frame rate at %g fps", limit)}, patch, c)
			return
		}
	}
}

// tryParams tries the scene's other ways of doing things, such as a swept collision test.
func (p *prover) tryParams(ctx context.Context, rates []float64) {
	o := p.options
	if o.Setup.Games.Params == nil {
		return
	}
	params, _ := o.Setup.Games.Params(o.settings()) // The search has run this scene already.
	for _, param := range params {
		key := lanes.ParamKey(param.Name)
		present := cmp.Or(o.Setup.Shared()[key], param.Text())
		for _, value := range param.Choices {
			if value == present {
				continue
			}
			patch := loopcore.Patch{key: value}
			if c, found := p.firstWorking(ctx, o.with(patch), rates); found {
				p.keep(Change{Kind: "param", Text: "Set " + findings.Describe(patch)}, patch, c)
				break
			}
		}
	}
}

// tryCheaperUpdates looks for a budget for one update that makes a rate work.
func (p *prover) tryCheaperUpdates(ctx context.Context, rates []float64) {
	o := p.options
	for _, rate := range rates {
		for _, budget := range o.budgets(rate) {
			if budget <= 0 || budget >= o.worstCost() {
				continue
			}
			patch := loopcore.Patch{"update_cost": readable.Rounded(readable.MS(budget), 6) + "ms"}
			changed := o.with(patch)
			text := fmt.Sprintf("Reduce the cost of an update from %s to %s", milliseconds(o.worstCost()), milliseconds(budget))
			if o.Costs != nil {
				changed.Costs = o.Costs.cutTo(budget)
				changed.costsByRate = nil
				text = fmt.Sprintf("Make every update finish within %s (%d of the %d measured took longer)", milliseconds(budget), o.Costs.countOver(budget), len(o.Costs.inOrder))
				patch = nil // No setting says this.
			}
			if c, found := p.firstWorking(ctx, changed, []float64{rate}); found {
				p.keep(Change{Kind: "cost", Text: text, UpdateBudgetMS: readable.MS(budget)}, patch, c)
				return
			}
		}
	}
}

// budgets returns costs to try at a rate, the least saving first: the tick, which
// is enough if only spikes are at fault; the CPU limit's share of the tick; and
// half of that, which leaves room for drawing.
func (o *Options) budgets(rate float64) []time.Duration {
	tick := budgetShare * float64(o.tick(rate))
	share := tick * o.MaxCPU / 100
	var budgets []time.Duration
	for _, budget := range []float64{tick, share, share / 2} {
		// Two significant digits are enough for somebody to aim at.
		unit := math.Pow(10, math.Floor(math.Log10(budget))-1)
		budgets = append(budgets, time.Duration(math.Round(budget/unit)*unit))
	}
	return budgets
}

// tryOtherRates tries rates that the search left out.
func (p *prover) tryOtherRates(ctx context.Context) {
	o := p.options
	beyond := fastGameRates
	if o.Server {
		beyond = slowServerRates
	}
	untried := slices.DeleteFunc(slices.Concat(o.usualRates(), beyond), func(rate float64) bool { return slices.Contains(o.Rates, rate) })
	if c, found := p.firstWorking(ctx, o.with(nil), untried); found {
		p.keep(Change{Kind: "rate", Text: "Use a rate that was not in the search"}, nil, c)
	}
}

// tryLooserLimits needs no new run: it looks among the rates that were modelled
// for the most common one that only a limit stops.
func (p *prover) tryLooserLimits(tried []Candidate) {
	o := p.options
	var stopped []Candidate
	for _, rate := range o.trialRates() {
		for _, c := range tried {
			sound := o.isSound(c) && !o.overruns(c) && !o.forcedToExtrapolate(c.Blend)
			bearable := c.CPUPercent <= max(busiestPercent, o.MaxCPU) && (c.LatencyMS <= slowestLatencyMS || o.quickEnough(c))
			if c.RateHz == rate && !c.Works && sound && bearable {
				stopped = append(stopped, c)
			}
		}
	}
	// Of those that pass as many limits, the most common rate stays first.
	slices.SortStableFunc(stopped, func(a, b Candidate) int { return len(a.Fails) - len(b.Fails) })
	var raised []string
	for _, c := range stopped {
		isNew := !slices.ContainsFunc(c.Fails, func(limit string) bool { return slices.Contains(raised, limit) })
		if isNew {
			raised = append(raised, c.Fails...)
			p.keep(o.limitsFor(c), nil, c)
		}
	}
}

// limitsFor returns the change of limits that lets a candidate through.
func (o *Options) limitsFor(c Candidate) Change {
	change := Change{Kind: "limit"}
	var raises []string
	if o.overCPU(c) {
		change.MaxCPU = math.Ceil(c.CPUPercent)
		raises = append(raises, fmt.Sprintf("the CPU limit to %g%%", change.MaxCPU))
	}
	if !o.quickEnough(c) {
		change.MaxLatencyMS = math.Ceil(c.LatencyMS)
		raises = append(raises, fmt.Sprintf("the latency limit to %g ms", change.MaxLatencyMS))
	}
	change.Text = "Raise " + strings.Join(raises, " and ")
	return change
}
