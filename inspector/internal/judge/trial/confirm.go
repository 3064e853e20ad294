package trial

import (
	"context"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Whether a bullet hits a thin wall depends on where its steps happen to land. So the lowest passing rate may
// have passed by luck. This file replays that rate with small changes that shift where the steps land.

var (
	// rateFactors raise the rate slightly. For a bullet that flies for six steps, they shift its arrival through
	// one whole step.
	rateFactors = []float64{1.02, 1.05, 1.08, 1.11, 1.14, 1.17}
	// clickShifts move each click by a few pixels, in case the click sets where the bullet starts. They are
	// small enough to stay inside most buttons.
	clickShifts = []float64{1, -2, 3, -4, 5, -6, 7}
)

// retrial describes one extra run.
type retrial struct {
	script probe.Script
	share  float64 // The update rate is multiplied by this.
}

func retrialsOf(script probe.Script) (all []retrial) {
	isPlaced := func(in probe.Input) bool { return in.Action == probe.MouseMove && in.Selector == "" && !in.IsRelative }
	for _, share := range rateFactors {
		all = append(all, retrial{script: script, share: share})
	}
	if !slices.ContainsFunc(script, isPlaced) {
		return all
	}
	for _, shift := range clickShifts {
		moved := slices.Clone(script)
		for i, in := range moved {
			if isPlaced(in) {
				moved[i].X = max(in.X+shift, 0)
				moved[i].Y = max(in.Y+shift, 0)
			}
		}
		all = append(all, retrial{script: moved, share: 1})
	}
	return all
}

// confirm replays the lowest rate at which no outcome broke. If an outcome breaks in a replay, confirm rules
// that rate out and repeats with the next.
func (p *pageTrial) confirm(ctx context.Context) error {
	outcomes := p.trial.Outcomes
	retrials := retrialsOf(p.plan.Script)
	for hasMoved := true; hasMoved; {
		first := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.isBreak })
		if first < 0 {
			return nil
		}
		lowest := outcomes[first].FromHz
		hasMoved = false
		for i := 0; i < len(retrials) && !hasMoved; i++ {
			plan := p.plan
			plan.Script = retrials[i].script
			played, err := p.playPlan(ctx, plan, len(p.rates())-1, lowest*retrials[i].share)
			// Skip a run that the game could not finish, for example because a moved click missed its button. It
			// proves nothing.
			if isGamesFault(ctx, err) {
				continue
			}
			if err != nil {
				return err
			}
			for n, o := range outcomes {
				if worse, fails := o.failsIn(played, p.Tolerance/100); fails && o.FromHz == lowest {
					outcomes[n] = worse
					hasMoved = true
				}
			}
		}
		slices.SortStableFunc(outcomes, byNeed)
	}
	return nil
}

// failsIn reports whether the outcome breaks in r, which is a replay at or just above FromHz. If so, it returns
// the outcome with that rate marked as failing.
func (o Outcome) failsIn(r run, tolerance float64) (Outcome, bool) {
	first := slices.IndexFunc(o.Points, func(p Point) bool { return p.Hz == o.FromHz })
	path := o.of.pathIn(r)
	if !o.isBreak || !path.isKnown || first+settledRuns >= len(o.Points) {
		return o, false
	}
	p := o.of.pointOf(path, o.side, tolerance)
	// Only going too far counts. Falling short may just mean that a moved click missed its button.
	if p.Holds || p.excess < 0 {
		return o, false
	}
	p.Hz = o.FromHz
	points := slices.Clone(o.Points)
	points[first] = p
	return o.of.brokenOutcome(o.side, points, tolerance), true
}
