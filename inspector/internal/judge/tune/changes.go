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

// ChangesHeadline is the heading for a list of changes.
const ChangesHeadline = "Any one of these changes makes a rate work. Each was tested in the model."

var (
	// usualCaps are common frame rate caps. The highest is tried first, because it costs the player least.
	usualCaps = []float64{120, 60, 30}
	// slowServerRates and fastGameRates are outside the default search. They are tried only when no rate works.
	slowServerRates = []float64{15, 10, 5}
	fastGameRates   = []float64{600, 1000}
)

const (
	// budgetShare makes a suggested update cost 10% lower than the limit, to leave a safety margin.
	budgetShare = 0.9
	// maxRatesPerChange limits how many rates are modelled for one change, to keep the search quick.
	maxRatesPerChange = 7
	// maxSuggestedCPUPercent is the highest CPU limit to suggest. Above it, one slow frame can start a spiral of death.
	maxSuggestedCPUPercent = 90
	// maxSuggestedLatencyMS is the highest latency limit to suggest. A game with more latency is hard to play.
	maxSuggestedLatencyMS = 150
)

// Change is a suggested change that makes some rate work. Users depend on its JSON, so keep that stable.
type Change struct {
	Kind     string         `json:"kind"` // It is "cap", "param", "rate", "cost" or "limit".
	Text     string         `json:"text"`
	RateHz   float64        `json:"rate_hz"`
	Settings map[string]any `json:"settings"` // These settings were modelled: the change, the step, the loop and the blend.
	// UpdateBudgetMS is the most that an update may cost, for the kind "cost".
	UpdateBudgetMS float64 `json:"update_budget_ms,omitempty"`
	// MaxCPU and MaxLatencyMS are set where a limit has to be raised.
	MaxCPU       float64 `json:"max_cpu_percent,omitempty"`
	MaxLatencyMS float64 `json:"max_latency_ms,omitempty"`
}

// changes tries changes one at a time, and returns those that make a rate work. It searches if no rate works, or
// if only extrapolation works. For a measured server that fails at its current rate, it looks only for an update
// budget that would keep that rate.
func (o *Options) changes(ctx context.Context, r Result, tried []Candidate) ([]Change, error) {
	p := prover{options: o, proved: []Change{}}
	current, hasCurrent := o.currentServerRate(r.Candidates)
	switch {
	case r.Choice == nil || o.forcedToExtrapolate(loopcore.Blend(r.Choice.Patch["blend"])):
		rates := o.ratesForChanges()
		if hasCurrent {
			rates = slices.Insert(rates, 0, current.RateHz)
		}
		p.tryCaps(ctx, rates)
		p.tryParams(ctx, rates)
		p.tryCheaperUpdates(ctx, rates)
		p.tryOtherRates(ctx)
		p.tryLooserLimits(tried)
		if len(p.proved) == 0 {
			p.tryCapWithCheaperUpdates(ctx, rates)
		}
	case hasCurrent && !current.Works:
		p.tryCheaperUpdates(ctx, []float64{current.RateHz})
	}
	return p.proved, p.err
}

// currentServerRate returns the candidate for the rate at which a measured server was running.
func (o *Options) currentServerRate(candidates []Candidate) (c Candidate, found bool) {
	if !o.Server || o.Costs == nil {
		return Candidate{}, false
	}
	// A step of 16.667 ms is meant as 60 Hz.
	return atRate(candidates, math.Round(o.Costs.rateHz))
}

// ratesForChanges returns the few rates at which a change is tried, the most common first.
func (o *Options) ratesForChanges() []float64 {
	rates := slices.DeleteFunc(slices.Clone(o.usualRates()), func(rate float64) bool { return !slices.Contains(o.Rates, rate) })
	if o.RatesGiven {
		rates = append(rates, slices.DeleteFunc(slices.Clone(o.Rates), o.isUsual)...)
	}
	return rates[:min(len(rates), maxRatesPerChange)]
}

// with returns a copy of the options, with some of the game's settings changed.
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

// trial models one rate with the first loop and blend, and stops at the first display on which the rate fails.
// It starts with the fastest display, because most failures happen there.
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

// keep records a change that works. The caller fills in Kind and Text, and keep adds the resulting rate and figures.
func (p *prover) keep(change Change, patch loopcore.Patch, c Candidate) {
	change.RateHz = c.RateHz
	change.Settings = presets.Values(patch.With(p.options.Patch(c)))
	change.Text += fmt.Sprintf(". Then %s works: it uses %.1f%% of a CPU core, and has %.1f ms of input latency.", readable.Hertz(c.RateHz), c.CPUPercent, c.LatencyMS)
	p.proved = append(p.proved, change)
}

// givenCap returns the frame rate cap from the preset, a flag or a recording. It returns 0 if there is none.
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

// tryCapWithCheaperUpdates combines a 60 fps cap with an update budget. It is the last resort, for a game in
// which both updating and drawing are too slow.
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

// tryCaps looks for the highest frame rate cap that makes a rate work.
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

// tryParams tries the other choices of each scene parameter, such as swept collision.
func (p *prover) tryParams(ctx context.Context, rates []float64) {
	o := p.options
	if o.Setup.Games.Params == nil {
		return
	}
	params, _ := o.Setup.Games.Params(o.settings()) // The search has already run this scene, so this cannot fail.
	for _, param := range params {
		key := lanes.ParamKey(param.Name)
		current := cmp.Or(o.Setup.Shared()[key], param.Text())
		for _, value := range param.Choices {
			if value == current {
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

// tryCheaperUpdates looks for a time budget for one update that makes a rate work. It tries only a few budgets,
// so a slightly higher one may work too.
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
				patch = nil // No setting can express a ceiling on measured costs.
			}
			if c, found := p.firstWorking(ctx, changed, []float64{rate}); found {
				p.keep(Change{Kind: "cost", Text: text, UpdateBudgetMS: readable.MS(budget)}, patch, c)
				return
			}
		}
	}
}

// budgets returns the update budgets to try at a rate, the easiest to meet first:
//
//   - Nearly a whole tick. This is enough if the only problem is spikes.
//   - The part of that time that the CPU limit allows.
//   - Half of the second budget, which leaves time for drawing.
func (o *Options) budgets(rate float64) []time.Duration {
	tick := budgetShare * float64(o.tick(rate))
	share := tick * o.MaxCPU / 100
	var budgets []time.Duration
	for _, budget := range []float64{tick, share, share / 2} {
		// Round to two significant digits, which is precise enough for a target.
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

// tryLooserLimits suggests raising the CPU or latency limit. It runs no new model. Among the candidates that
// fail only on a limit, it picks the most common rate.
func (p *prover) tryLooserLimits(tried []Candidate) {
	o := p.options
	var stopped []Candidate
	for _, rate := range o.ratesForChanges() {
		for _, c := range tried {
			sound := o.runsCorrectly(c) && !o.overruns(c) && !o.forcedToExtrapolate(c.Blend)
			bearable := c.CPUPercent <= max(maxSuggestedCPUPercent, o.MaxCPU) && (c.LatencyMS <= maxSuggestedLatencyMS || o.meetsLatencyLimit(c))
			if c.RateHz == rate && !c.Works && sound && bearable {
				stopped = append(stopped, c)
			}
		}
	}
	// Prefer candidates that exceed fewer limits. The sort is stable, so the most common rate wins a tie.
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

// limitsFor returns the change that raises the limits just enough for a candidate to work.
func (o *Options) limitsFor(c Candidate) Change {
	change := Change{Kind: "limit"}
	var raises []string
	if o.overCPU(c) {
		change.MaxCPU = math.Ceil(c.CPUPercent)
		raises = append(raises, fmt.Sprintf("the CPU limit to %g%%", change.MaxCPU))
	}
	if !o.meetsLatencyLimit(c) {
		change.MaxLatencyMS = math.Ceil(c.LatencyMS)
		raises = append(raises, fmt.Sprintf("the latency limit to %g ms", change.MaxLatencyMS))
	}
	change.Text = "Raise " + strings.Join(raises, " and ")
	return change
}
