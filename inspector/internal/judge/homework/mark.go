package homework

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
)

// Options is what marking needs from its caller.
type Options struct {
	// Open returns a player for the page in a folder, and a way to close it.
	Open func(folder string) (player probe.Player, closePlayer func(), err error)
	// Progress, if set, hears of each run before it is played.
	Progress func(done, total int, doing string)
}

// Mark says which stages a submission meets. The result always has every stage, and
// no Game. An error is ours, and not the student's.
func Mark(ctx context.Context, s Submission, o Options) (check.Result, error) {
	loop, err := s.readLoop()
	if err != nil {
		return unmarked(err), nil //nolint:nilerr // The result tells the student.
	}
	folder, err := os.MkdirTemp("", "loopscope-homework-")
	if err != nil {
		return check.Result{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := writeMarkingPage(folder, loop); err != nil {
		return check.Result{}, err
	}
	player, closePlayer, err := o.Open(folder)
	if err != nil {
		return check.Result{}, err
	}
	defer closePlayer()
	m := &marker{player: player, progress: o.Progress}
	result, err := m.judge(ctx)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return unmarked(undecided), nil
	}
	return result, err
}

// unmarked is the result for work that cannot be judged at all.
func unmarked(why error) check.Result {
	r := check.Unplayable("", errors.New(readable.Sentence(why.Error())))
	r.Stages = failingFirstStage(r.Reason)
	r.Summary = summarise(r)
	return r
}

// failingFirstStage leaves the later stages unjudged. A loop that ignores time would meet some of them by doing nothing.
func failingFirstStage(why string) []check.Stage {
	stages := []check.Stage{stageOf(SameSpeed, why)}
	for _, name := range StageNames()[1:] {
		stages = append(stages, stageAfter(name, 1))
	}
	return stages
}

// marker holds what the runs of one submission share.
type marker struct {
	player   probe.Player
	progress func(done, total int, doing string)
	done     int
}

func (m *marker) play(ctx context.Context, doing string, rate float64, stall time.Duration) (run, error) {
	const usualRuns = 3 // They are the slow display, the fast one and the stall.
	if m.progress != nil {
		m.progress(m.done, max(usualRuns, m.done+1), doing)
	}
	m.done++
	return play(ctx, m.player, rate, stall)
}

func (m *marker) judge(ctx context.Context) (check.Result, error) {
	slow, err := m.play(ctx, fmt.Sprint(slowRate, " Hz"), slowRate, 0)
	if err != nil {
		return check.Result{}, err
	}
	fast, err := m.play(ctx, fmt.Sprint(fastRate, " Hz"), fastRate, 0)
	if err != nil {
		return check.Result{}, err
	}
	r := check.Result{
		Verdict: check.Same, StartS: start.Seconds(), DurationS: watch.Seconds(),
		Displays: []check.Display{slow.display(), fast.display()}, Findings: []findings.Finding{},
		Stall: &check.Stall{Outcome: check.StallUnknown, Text: "A stall is judged once stage 1 is met."},
	}
	if why := whyNotSameSpeed(slow, fast); why != "" {
		r.Verdict = check.Differs
		r.Stages = failingFirstStage(why)
	} else if err := m.judgeLaterStages(ctx, slow, fast, &r); err != nil {
		return check.Result{}, err
	}
	r.Summary = summarise(r)
	return r, nil
}

func (m *marker) judgeLaterStages(ctx context.Context, slow, fast run, r *check.Result) error {
	var whyStall string
	stalled, err := m.play(ctx, "a stall", probe.ReferenceRate, stall)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		whyStall = "A stall breaks the loop. " + readable.Sentence(undecided.Reason)
		stalled = fast // The other stages can be judged without the stall.
	} else if err != nil {
		return err
	} else {
		whyStall, r.Stall.Outcome = whyNotSurvivesStall(stalled)
	}
	r.Stall.Text = whyStall
	if whyStall == "" {
		r.Stall.Text = fmt.Sprintf("After a stall of %.0f s, the game goes on at its usual speed.", stall.Seconds())
	}
	whyStep := whyNotFixedStep(slow, fast, stalled)
	// A long step with a low cap on dt hides a loop that runs one update at most, until the display is slower still.
	if whyStep == "" && stalled.all.mostUpdates() <= 1 && fast.settled.growth().badAlphas == 0 {
		slowest, err := m.play(ctx, fmt.Sprint(slowestRate, " Hz"), slowestRate, 0)
		if err != nil {
			return err
		}
		if slowest.piles() {
			whyStep = oneUpdateOnly
		}
	}
	// A variable step is smooth with no interpolation, which is not what the last stage teaches.
	smooth := stageAfter(SmoothMotion, 3)
	if whyStep == "" {
		smooth = stageOf(SmoothMotion, whyNotSmooth(fast, slow))
	}
	r.Stages = []check.Stage{stageOf(SameSpeed, ""), stageOf(SurvivesStall, whyStall), stageOf(FixedStep, whyStep), smooth}
	return nil
}

func (r run) display() check.Display {
	growth := r.settled.growth()
	_, judder := r.settled.moveErrors()
	speed := stats.Thousandths(r.settled.speed())
	group := check.Group{
		Speed: speed, Count: 1, Where: gameFile,
		MovesPerS: stats.Measure(stats.Thousandths(r.settled.movesPerS())), JudderMS: stats.Measure(stats.Thousandths(judder * 1000)),
	}
	return check.Display{
		Refresh: r.rate, FPS: stats.Thousandths(min(growth.renders/growth.realTime, r.rate)), Speed: stats.Measure(speed),
		MovesPerS: group.MovesPerS, JudderMS: group.JudderMS, Groups: []check.Group{group},
	}
}

func summarise(r check.Result) string {
	if r.Passes() {
		return "All four stages are met."
	}
	return fmt.Sprintf("Stages met: %d of %d. %s", r.StagesMet(), len(r.Stages), r.FirstProblem())
}
