package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/explore"
)

const (
	// displayHz sees a fast thing turn. A frame then has at most four updates, which a loop's limit on those allows.
	displayHz = 240
	// DefaultDuration is how long a page is watched after its last input. A jump has landed by then.
	DefaultDuration = 3 * time.Second
	// longestWatch bounds the time and the memory of sixteen runs.
	longestWatch = 20 * time.Second
	// beforeInput is watched too, so that a thing is seen at rest before it moves.
	beforeInput = time.Second
	// warmUp is left out of the costs, as the browser has not yet compiled the page's code.
	warmUp = 0.5
	// leastRuns are enough to tell a trend in the coarse rates, and another in the fine ones.
	leastRuns = 6
)

var (
	// finestRates stand for the exact answer. They are close, so what differs among them does so by chance.
	finestRates = []float64{720, 840, 960}
	// trendRates are played even if the user lists few rates, to see whether the speed follows the step.
	trendRates = []float64{30, 60, 120, 240}
)

// PageOptions is how to play a page.
type PageOptions struct {
	// Script is nil if the page is to be explored.
	Script probe.Script
	// Duration is how long it is watched after the script's end.
	Duration time.Duration
	Rates    []float64
	// Tolerance is how far an outcome may move, in percent.
	Tolerance float64
	// Progress hears of each run before it is played. It may be nil.
	Progress func(done, total int, doing string)
}

// run is a page's play at one rate.
type run struct {
	probe.Trace
	hz float64
}

type pageTrial struct {
	PageOptions
	player probe.Player
	plan   probe.Plan
	trial  Trial
}

// Page plays the same input at each rate. For a page that does not take our step,
// the trial has one rate of 0 Hz, with the costs if the page tells those.
func Page(ctx context.Context, player probe.Player, o PageOptions) (*Trial, error) {
	p := &pageTrial{PageOptions: o, player: player, trial: Trial{Notes: []string{}}}
	p.planFor(o.Script)
	own, err := p.play(ctx, 0, 0)
	if err == nil && o.Script == nil && own.Trial.OwnStep > 0 {
		own, err = p.explore(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the page cannot be played: %w", err)
	}
	if own.Trial.OwnStep == 0 {
		p.trial.Rates = []Rate{NewRate(0, own.costs())}
		p.trial.Render = own.render()
		return &p.trial, nil
	}
	p.trial.OwnHz = RateOf(own.Trial.OwnStep)
	p.plan.Follow = []probe.SeriesID{}
	for _, s := range own.Series {
		p.plan.Follow = append(p.plan.Follow, s.SeriesID)
	}
	runs, err := p.playEachRate(ctx)
	if err != nil {
		return nil, err
	}
	p.trial.Notes = slices.Concat(p.trial.Notes, own.Unseen)
	p.measureCosts(runs)
	slowed, err := p.playSlowed(ctx)
	if err != nil {
		return nil, err
	}
	p.compare(channelsOf(own, runs), runs, slowed)
	return &p.trial, p.confirm(ctx)
}

func (p *pageTrial) planFor(script probe.Script) {
	var start time.Duration
	if len(script) > 0 {
		start = max(script[0].At-beforeInput, 0)
	}
	watch := min(script.End()+p.Duration-start, longestWatch)
	p.plan = probe.Plan{Script: script, Start: start, Watch: watch, Search: watch, Refresh: displayHz, HasNoLeadIn: true}
}

// explore finds an input, and plays it at the page's own rate.
func (p *pageTrial) explore(ctx context.Context) (run, error) {
	found, err := explore.Explore(ctx, p.player, explore.Options{Now: time.Now, OnPlay: func() { p.tell(0, "exploring") }})
	if err != nil {
		return run{}, err
	}
	p.trial.Input = found.Text
	p.trial.Notes = append(p.trial.Notes, found.Warnings...)
	p.planFor(found.Script)
	return p.play(ctx, 0, 0)
}

func (p *pageTrial) rates() []float64 {
	return WithOwn(slices.Concat(p.Rates, trendRates, finestRates), p.trial.OwnHz)
}

func (p *pageTrial) tell(done int, doing string) {
	if p.Progress != nil {
		p.Progress(done, len(p.rates()), doing)
	}
}

// play keeps the page's own step for a rate of 0.
func (p *pageTrial) play(ctx context.Context, done int, hz float64) (run, error) {
	return p.playPlan(ctx, p.plan, done, hz)
}

func (p *pageTrial) playPlan(ctx context.Context, plan probe.Plan, done int, hz float64) (run, error) {
	plan.Trial = new(probe.TrialPlan)
	doing := "the game's own rate"
	if hz > 0 {
		plan.Trial.Step = 1 / hz
		doing = readable.Hertz(hz)
	}
	p.tell(done, doing)
	trace, err := p.player.Play(ctx, plan)
	if err == nil {
		err = trace.Untimed
	}
	return run{Trace: trace, hz: hz}, err
}

// playEachRate plays one run at a time, as two at once would slow each other's updates.
func (p *pageTrial) playEachRate(ctx context.Context) (runs []run, err error) {
	for done, hz := range p.rates() {
		played, err := p.play(ctx, done, hz)
		rate := NewRate(hz, nil)
		switch {
		case isGamesFault(ctx, err):
			rate.Error = err.Error()
		case err != nil:
			return nil, err
		default:
			runs = append(runs, played)
		}
		p.trial.Rates = append(p.trial.Rates, rate)
		// The drawing counts for little beside updates that take so long.
		takesACore := err == nil && played.workShare()-runs[0].workShare() >= 1
		if takesACore && len(runs) >= leastRuns && hz >= p.trial.OwnHz {
			break
		}
	}
	return runs, nil
}

// playSlowed plays as many frames on a 60 Hz display, with the input in the same ones. The run is empty if the game cannot finish it.
func (p *pageTrial) playSlowed(ctx context.Context) (run, error) {
	const slowing = displayHz / probe.ReferenceRate
	plan := p.plan
	plan.Refresh = probe.ReferenceRate
	plan.Start *= slowing
	plan.Watch *= slowing
	plan.Script = slices.Clone(plan.Script)
	for i := range plan.Script {
		plan.Script[i].At *= slowing
	}
	slowed, err := p.playPlan(ctx, plan, len(p.rates())-1, p.trial.OwnHz)
	if isGamesFault(ctx, err) {
		return run{Trace: probe.Trace{Series: make([]probe.Series, len(plan.Follow)), Trial: new(probe.Trial)}}, nil
	}
	return slowed, err
}

// isGamesFault reports whether a run ended as the page threw, hung or crashed.
func isGamesFault(ctx context.Context, err error) bool {
	_, isUndecided := errors.AsType[probe.Undecided](err)
	return isUndecided && ctx.Err() == nil
}

// warmRows returns the rows between which costs are measured.
func (r run) warmRows() (first, last int) {
	first, _ = slices.BinarySearch(r.Times, warmUp)
	return first, len(r.Times) - 1
}

// workShare is the share of a core that the page's callbacks take, on the trial's display.
func (r run) workShare() float64 {
	first, last := r.warmRows()
	if last <= first {
		return 0
	}
	totals := r.Trial.Totals
	return (totals[last].WorkMS - totals[first].WorkMS) / 1000 / (r.Times[last] - r.Times[first])
}

// mostUpdatesInFrame is a second's worth at the finest rate. A frame that claims more adds no more.
const mostUpdatesInFrame = 1000

// costs is nil unless the page calls loopscope.updates. The updates of one frame are taken to cost the same.
func (r run) costs() (costs []time.Duration) {
	first, last := r.warmRows()
	totals := r.Trial.Totals
	for i := first + 1; i <= last; i++ {
		updates := totals[i].Updates - totals[i-1].Updates
		for range min(updates, mostUpdatesInFrame) {
			// The timer is too coarse for a cheap update, and a cost of 0 would pass for an unknown one.
			costs = append(costs, max(durationOf(totals[i].UpdateMS-totals[i-1].UpdateMS)/time.Duration(updates), 1))
		}
	}
	return costs
}

func (r run) render() time.Duration {
	first, last := r.warmRows()
	if last <= first {
		return 0
	}
	var times []float64
	totals := r.Trial.Totals
	for i := first + 1; i <= last; i++ {
		times = append(times, totals[i].WorkMS-totals[i-1].WorkMS-(totals[i].UpdateMS-totals[i-1].UpdateMS))
	}
	return durationOf(quantile.Median(times))
}

// durationOf keeps a time that a page has told within bounds.
func durationOf(ms float64) time.Duration { return time.Duration(min(max(ms, 0), 1000) * 1e6) }

func (p *pageTrial) measureCosts(runs []run) {
	if len(runs) == 0 {
		return
	}
	costsOf := run.costs
	p.trial.Render = runs[0].render()
	if runs[len(runs)-1].costs() == nil {
		costsOf = p.estimateCosts(runs)
	}
	for _, r := range runs {
		i := slices.IndexFunc(p.trial.Rates, func(rate Rate) bool { return rate.Hz == r.hz })
		p.trial.Rates[i] = NewRate(r.hz, costsOf(r))
	}
	p.trial.Notes = append(p.trial.Notes, "The costs are the time that the page's scripts took in a headless browser on this machine. They do not include the browser's painting.")
}

// estimateCosts is for a page that does not mark its updates. Its frames' work grows with the rate, and the slope of that is an update's cost.
func (p *pageTrial) estimateCosts(runs []run) func(run) []time.Duration {
	var rates, shares []float64
	for _, r := range runs {
		rates = append(rates, r.hz)
		shares = append(shares, r.workShare())
	}
	if len(runs) < leastRuns {
		return func(run) []time.Duration { return nil }
	}
	drawing, perUpdate := stat.LinearRegression(rates, shares, nil, false)
	p.trial.IsCostEstimated = true
	p.trial.Render = durationOf(1000 * drawing / displayHz)
	cost := max(durationOf(1000*perUpdate), time.Microsecond)
	p.trial.Notes = append(p.trial.Notes, "To measure the cost exactly, add this line, and call runUpdate in place of update: "+UpdatesLine)
	return func(run) []time.Duration { return []time.Duration{cost} }
}

// These are the lines that a page adds to take our step, and to have its updates timed.
const (
	StepLine    = "const step = window.loopscope?.step(1 / 60) ?? 1 / 60;"
	UpdatesLine = "const runUpdate = window.loopscope?.updates(update) ?? update;"
)

func (p *pageTrial) compare(channels []channel, runs []run, slowed run) {
	t := &p.trial
	t.Outcomes = []Outcome{}
	own := slices.IndexFunc(runs, func(r run) bool { return r.hz == t.OwnHz })
	if len(runs) < leastRuns || own < 0 {
		t.Speed = Speed{Verdict: Unknown, Text: "The game ran at too few rates to show whether its speed changes with the update rate."}
		return
	}
	t.Tolerance = p.Tolerance
	t.ReferenceHz = runs[len(runs)-1].hz
	t.Speed = speedOf(channels, t.OwnHz, runs[own], slowed)
	if t.Speed.Verdict != Same {
		t.Notes = slices.Insert(t.Notes, 0, "Outcomes, such as where a bullet stops, were not compared. That needs a game that runs at the same speed at every rate. "+
			"So a bullet may still pass through a wall at the game's own rate.")
		return
	}
	found := compareOutcomes(channels, p.Tolerance/100)
	t.Outcomes = found.outcomes
	watched := fmt.Sprintf("%s to %s s", readable.Rounded(p.plan.Start.Seconds(), 1), readable.Rounded((p.plan.Start+p.plan.Watch).Seconds(), 1))
	t.Notes = slices.Insert(t.Notes, 0, fmt.Sprintf("Outcomes, such as the height of a jump, were compared with a run at %s. "+
		"The test covers only what happened from %s, with one input script.", readable.Hertz(t.ReferenceHz), watched))
	if found.unsettled > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Of the game's numbers that change, %d of %d are not judged. "+
			"They differ from rate to rate by chance, as the positions of objects in a pile do.",
			found.unsettled, len(channels)))
	}
	if found.doubtful != nil {
		t.Notes = append(t.Notes, "One of those differences may be a real bug. "+found.doubtful.Text+" To test that number separately, pass it to loopscope.watch.")
	}
}
