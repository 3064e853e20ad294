package homework

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// SlowRate is a refresh rate so slow that the usual steps need several updates per frame.
	SlowRate = 30
	// FastRate is a refresh rate that is not a multiple of any usual step rate. So it reveals a loop that loses
	// leftover time, or that ignores alpha.
	FastRate = 144
	// slowestRate needs several updates in a frame even with the longest step that is allowed.
	slowestRate = 20
	// quickRate is so fast that one update per frame keeps up, even with the shortest allowed step. So a loop that
	// cannot run several updates per frame still shows its other ideas at this rate.
	quickRate = 480

	// start is how long each run plays at 60 Hz first, so that a loop's odd first frame is not judged.
	start = 500 * time.Millisecond
	// settling is the time after a change of display that is not judged. It lets a loop that smooths its dt adapt.
	settling = 500 * time.Millisecond
	// watch is how long a run is recorded. After settling, it leaves 45 frames to judge at SlowRate.
	watch = 2 * time.Second
	// Stall is the length of the test stall. It is about as long as a quick look at another tab.
	Stall = 5 * time.Second
	// quickWatch is how long a run at quickRate is recorded. In this time, a loop with no cap catches up by more
	// than longestLeap, even at one update per frame.
	quickWatch = time.Second
)

// run is the loop's behaviour on one display.
type run struct {
	rate    float64
	all     readings
	settled readings // The readings after any stall, and after the settling time.
}

func usualPlan(rate float64, stall time.Duration) probe.Plan {
	return probe.Plan{Start: start, Watch: watch, Refresh: rate, Stall: stall, Follow: recordedSeries()}
}

// quickPlan plans a run at quickRate, which is recorded from the loop's very first frame.
func quickPlan(stall time.Duration) probe.Plan {
	return probe.Plan{Start: probe.Lead, Watch: quickWatch, Refresh: quickRate, HasNoLeadIn: true, Stall: stall, Follow: recordedSeries()}
}

// play returns a probe.Undecided error for a loop that cannot be judged.
func play(ctx context.Context, player probe.Player, plan probe.Plan) (run, error) {
	trace, err := player.Play(ctx, plan)
	if err != nil {
		return run{}, err
	}
	if trace.Untimed != nil {
		return run{}, probe.Undecided{Reason: trace.Untimed.Error()}
	}
	all, isWhole := readingsOf(trace)
	r := run{rate: plan.Refresh, all: all, settled: all.after((plan.Stall + settling).Seconds())}
	const leastForALine = 2
	problem := "it could not be watched to the end."
	if isWhole && len(r.settled) >= leastForALine {
		problem = r.whyNotRunning()
	}
	if problem != "" && len(trace.Unseen) > 0 {
		problem = "so the loop does not run." // The cause is known, so leave out guesses at other causes.
	}
	if problem != "" {
		// The hints are included because one may name an error in loop.js, which would be the real cause.
		return run{}, probe.Undecided{Reason: strings.Join(slices.Concat(trace.Unseen, trace.Hints, []string{readable.Sentence(problem)}), " ")}
	}
	return r, nil
}

// whyNotRunning says why the loop does not run at all. It returns "" if the loop updates and draws.
func (r run) whyNotRunning() string {
	total := r.all.last()
	switch {
	case total.updates == 0:
		return "the loop never calls game.update, so nothing moves. Does it start? Is dt a number in the very first frame, and does each frame save its time for the next?"
	case total.badSteps > 0:
		return "the loop gives game.update a dt that is not a number. What is dt in the very first frame?"
	case total.renders == 0:
		return "the loop never calls game.render, so nothing is drawn."
	}
	return ""
}
