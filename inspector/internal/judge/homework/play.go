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
	// SlowRate needs several updates in a frame.
	SlowRate = 30
	// FastRate is no multiple of the usual steps, so it shows time that is lost, and an alpha that is not used.
	FastRate = 144
	// slowestRate needs several updates in a frame even with the longest step that is allowed.
	slowestRate = 20
	// quickRate has time to spare with one update of the shortest step in a frame. So a loop
	// that cannot catch up still shows its other ideas there.
	quickRate = 480

	// start is how long each run plays at 60 Hz first, so that a loop's odd first frame is not judged.
	start = 500 * time.Millisecond
	// settling is left out after a change of display, for a loop that smooths its dt.
	settling = 500 * time.Millisecond
	// watch leaves 45 frames of the slow display to judge, after settling.
	watch = 2 * time.Second
	// Stall is about what a glance at another tab takes.
	Stall = 5 * time.Second
	// quickWatch is time enough, at quickRate, for one update in a frame to make up more of a stall than is allowed.
	quickWatch = time.Second
)

// run is the loop's behaviour on one display.
type run struct {
	rate    float64
	all     readings
	settled readings // These come after any stall, and after settling.
}

func usualPlan(rate float64, stall time.Duration) probe.Plan {
	return probe.Plan{Start: start, Watch: watch, Refresh: rate, Stall: stall, Follow: recordedSeries()}
}

// quickPlan keeps the readings from the loop's very first frame.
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
		problem = "so the loop does not run." // Guesses at other causes would lead away from that one.
	}
	if problem != "" {
		// A hint may name an error in the loop's file, which is then the cause.
		return run{}, probe.Undecided{Reason: strings.Join(slices.Concat(trace.Unseen, trace.Hints, []string{readable.Sentence(problem)}), " ")}
	}
	return r, nil
}

// whyNotRunning is empty for a loop that has a speed to judge.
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
