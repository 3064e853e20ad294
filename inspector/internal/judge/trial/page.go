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
	// displayHz is the refresh rate of the simulated display. It is high enough to catch the turning point of a
	// fast object. Even at 960 Hz, a frame then has only four updates, which is within a loop's limit on updates
	// per frame.
	displayHz = 240
	// DefaultDuration is how long a page is watched after its last input. A jump has landed by then.
	DefaultDuration = 3 * time.Second
	// longestWatch caps the length of one run. A trial has sixteen runs, so this limits its time and memory.
	longestWatch = 20 * time.Second
	// Recording starts beforeInput ahead of the first input, so that objects are seen at rest before they move.
	beforeInput = time.Second
	// The first warmUp seconds are left out of the costs, because the browser is still compiling the page's code.
	warmUp = 0.5
	// minRuns is the fewest runs to compare. It is enough to fit one trend to the low rates and another to the
	// high rates.
	minRuns = 6
)

var (
	// referenceRates are so high that their results count as exact. They are also close together, so any
	// difference among them is due to chance.
	referenceRates = []float64{720, 840, 960}
	// trendRates are always played, even if the user lists few rates. The speed test needs a wide range of rates.
	trendRates = []float64{30, 60, 120, 240}
)

// PageOptions configures a trial of a page.
type PageOptions struct {
	// Script is the input to play. If it is nil, the page is explored to find an input.
	Script probe.Script
	// Duration is how long each run continues after the script ends.
	Duration time.Duration
	Rates    []float64
	// Tolerance is how much an outcome may change, in percent.
	Tolerance float64
	// Progress is called before each run. It may be nil.
	Progress func(done, total int, doing string)
}

// run is the recording of a page at one update rate.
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

// Page plays the same input at each rate. If the page does not call loopscope.step, its rate cannot be changed.
// The trial then has a single rate of 0 Hz, with the update costs if the page reports them.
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
	found, err := explore.Explore(ctx, p.player, explore.Options{Now: time.Now, OnPlay: func() { p.reportProgress(0, "exploring") }})
	if err != nil {
		return run{}, err
	}
	p.trial.Input = found.Text
	p.trial.Notes = append(p.trial.Notes, found.Warnings...)
	p.planFor(found.Script)
	return p.play(ctx, 0, 0)
}

func (p *pageTrial) rates() []float64 {
	return WithOwn(slices.Concat(p.Rates, trendRates, referenceRates), p.trial.OwnHz)
}

func (p *pageTrial) reportProgress(done int, doing string) {
	if p.Progress != nil {
		p.Progress(done, len(p.rates()), doing)
	}
}

// play runs the page once at a rate. A rate of 0 leaves the page's own step unchanged.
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
	p.reportProgress(done, doing)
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
		// Stop once the updates alone fill a core. The work at the lowest rate is mostly drawing, so it is subtracted.
		takesACore := err == nil && played.workShare()-runs[0].workShare() >= 1
		if takesACore && len(runs) >= minRuns && hz >= p.trial.OwnHz {
			break
		}
	}
	return runs, nil
}

// playSlowed replays the page at its own rate on a 60 Hz display. The run has the same number of frames as the
// others, and each input arrives in the same frame. A loop with no accumulator then draws exactly the same
// frames, which speedOf detects. The run is empty if the game fails before the end.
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

// isGamesFault reports whether a run failed because the page threw an exception, hung or crashed.
func isGamesFault(ctx context.Context, err error) bool {
	_, isUndecided := errors.AsType[probe.Undecided](err)
	return isUndecided && ctx.Err() == nil
}

// warmRows returns the first and last frames to measure costs from. It skips the warm-up.
func (r run) warmRows() (first, last int) {
	first, _ = slices.BinarySearch(r.Times, warmUp)
	return first, len(r.Times) - 1
}

// workShare returns the fraction of a core that the page's callbacks use at displayHz.
func (r run) workShare() float64 {
	first, last := r.warmRows()
	if last <= first {
		return 0
	}
	totals := r.Trial.Totals
	return (totals[last].WorkMS - totals[first].WorkMS) / 1000 / (r.Times[last] - r.Times[first])
}

// maxUpdatesPerFrame is about one second of updates at the highest rate. If a frame reports more, the rest are ignored.
const maxUpdatesPerFrame = 1000

// costs returns the time of each update, or nil if the page does not call loopscope.updates. The updates in one
// frame are assumed to cost the same.
func (r run) costs() (costs []time.Duration) {
	first, last := r.warmRows()
	totals := r.Trial.Totals
	for i := first + 1; i <= last; i++ {
		updates := totals[i].Updates - totals[i-1].Updates
		for range min(updates, maxUpdatesPerFrame) {
			// The browser's timer can measure a cheap update as 0. Use at least 1 ns, because 0 means "unknown".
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

// durationOf converts a time that the page reported. It clamps the time to between 0 and 1 s, because a page can
// report anything.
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

// estimateCosts estimates the cost of an update for a page that does not call loopscope.updates. It fits a
// straight line to CPU use against update rate. The slope is the cost of one update, and the intercept is the
// cost of drawing.
func (p *pageTrial) estimateCosts(runs []run) func(run) []time.Duration {
	var rates, shares []float64
	for _, r := range runs {
		rates = append(rates, r.hz)
		shares = append(shares, r.workShare())
	}
	if len(runs) < minRuns {
		return func(run) []time.Duration { return nil }
	}
	drawing, perUpdate := stat.LinearRegression(rates, shares, nil, false)
	p.trial.IsCostEstimated = true
	p.trial.Render = durationOf(1000 * drawing / displayHz)
	cost := max(durationOf(1000*perUpdate), time.Microsecond)
	p.trial.Notes = append(p.trial.Notes, "To measure the cost exactly, add this line, and call runUpdate in place of update: "+UpdatesLine)
	return func(run) []time.Duration { return []time.Duration{cost} }
}

// A page adds StepLine to let loopscope set its step, and UpdatesLine to have its updates timed.
const (
	StepLine    = "const step = window.loopscope?.step(1 / 60) ?? 1 / 60;"
	UpdatesLine = "const runUpdate = window.loopscope?.updates(update) ?? update;"
)

func (p *pageTrial) compare(channels []channel, runs []run, slowed run) {
	t := &p.trial
	t.Outcomes = []Outcome{}
	own := slices.IndexFunc(runs, func(r run) bool { return r.hz == t.OwnHz })
	if len(runs) < minRuns || own < 0 {
		t.Speed = Speed{Verdict: Unknown, Text: "The game ran at too few rates to show whether its speed changes with the update rate."}
		return
	}
	t.Tolerance = p.Tolerance
	t.ReferenceHz = runs[len(runs)-1].hz
	t.Speed = speedOf(channels, t.OwnHz, runs[own], slowed)
	if text := shrinkingReaction(channels, runs[own:], pressTimes(p.plan)); text != "" {
		if t.Speed.Verdict == Changes {
			text += " " + t.Speed.Text
		}
		t.Speed = Speed{Verdict: Changes, Text: text}
	}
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
