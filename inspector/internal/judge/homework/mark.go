package homework

import (
	"context"
	"errors"
	"fmt"
	"os"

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
	// Progress, if set, is called before each run.
	Progress func(done, total int, doing string)
}

// Marks is the result for one submission. The JSON fields are public, and must not change.
type Marks struct {
	Stages Stages `json:"stages,omitempty"`
	Ideas  Ideas  `json:"ideas,omitempty"`
}

// Score is the marks in a few words.
func (m Marks) Score() string {
	return fmt.Sprintf("%d of %d stages met, %d of %d ideas found", m.Stages.CountMet(), len(m.Stages), len(m.Ideas.Found()), len(m.Ideas))
}

// Mark plays a submission, and returns its marks with every stage listed. The Game field of the result is left
// empty. An error means that loopscope failed: a mistake by the student gives failed stages instead.
func Mark(ctx context.Context, s Submission, o Options) (check.Result, Marks, error) {
	loop, err := s.readLoop()
	if err != nil {
		return unmarked(err)
	}
	folder, err := os.MkdirTemp("", "loopscope-homework-")
	if err != nil {
		return check.Result{}, Marks{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := writeMarkingPage(folder, loop); err != nil {
		return check.Result{}, Marks{}, err
	}
	player, closePlayer, err := o.Open(folder)
	if err != nil {
		return check.Result{}, Marks{}, err
	}
	defer closePlayer()
	return MarkPlayed(ctx, player, o.Progress)
}

// MarkPlayed is like Mark, but takes a player that already has the Scripts and the student's loop. Progress may be
// nil.
func MarkPlayed(ctx context.Context, player probe.Player, progress func(done, total int, doing string)) (check.Result, Marks, error) {
	m := &marker{player: player, progress: progress}
	result, marks, err := m.judge(ctx)
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		return unmarked(undecided)
	}
	return result, marks, err
}

// unmarked is what Mark returns for work that cannot be judged at all.
func unmarked(why error) (check.Result, Marks, error) {
	r := check.Unplayable(errors.New(readable.Sentence(why.Error())))
	stages := failingFirstStage(r.Reason)
	r.Summary = summarise(stages)
	return r, Marks{Stages: stages, Ideas: ideasIn(evidence{}, stages)}, nil
}

// failingFirstStage returns the stages of a loop that fails stage 1. The later stages are not judged, because a
// loop that ignores time would meet some of them by doing nothing.
func failingFirstStage(why string) Stages {
	stages := Stages{stageOf(SameSpeed, why)}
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

func (m *marker) play(ctx context.Context, plan probe.Plan) (run, error) {
	const usualRuns = 3 // The slow display, the fast display and the stall.
	doing := fmt.Sprint(plan.Refresh, " Hz")
	if plan.Stall > 0 {
		doing = "a stall"
	}
	if m.progress != nil {
		m.progress(m.done, max(usualRuns, m.done+1), doing)
	}
	m.done++
	return play(ctx, m.player, plan)
}

// playQuickly adds the two runs at quickRate to the evidence. If the loop breaks in a run, that run stays nil, and
// there is no error.
func (m *marker) playQuickly(ctx context.Context, e *evidence) error {
	quick, err := m.play(ctx, quickPlan(0))
	if err == nil {
		e.quick = &quick
		var stalled run
		if stalled, err = m.play(ctx, quickPlan(Stall)); err == nil {
			e.quickStalled = &stalled
		}
	}
	if _, ok := errors.AsType[probe.Undecided](err); ok {
		return nil
	}
	return err
}

func (m *marker) judge(ctx context.Context) (r check.Result, marks Marks, err error) {
	var e evidence
	if e.slow, err = m.play(ctx, usualPlan(SlowRate, 0)); err != nil {
		return r, marks, err
	}
	if e.fast, err = m.play(ctx, usualPlan(FastRate, 0)); err != nil {
		return r, marks, err
	}
	r = check.Result{
		Verdict: check.Same, StartS: start.Seconds(), DurationS: watch.Seconds(),
		Displays: []check.Display{e.slow.display(), e.fast.display()}, Findings: []findings.Finding{},
		Stall: &check.Stall{Outcome: check.StallUnknown, Text: "A stall is judged once stage 1 is met."},
	}
	hasSameSpeed := whyNotSameSpeed(e) == ""
	if hasSameSpeed {
		marks.Stages, err = m.judgeLaterStages(ctx, e.slow, e.fast, r.Stall)
	}
	if err == nil && !marks.Stages.AreAllMet() {
		err = m.playQuickly(ctx, &e)
	}
	if err != nil {
		return check.Result{}, Marks{}, err
	}
	if !hasSameSpeed {
		r.Verdict = check.Differs
		marks.Stages = failingFirstStage(whyNotSameSpeed(e)) // Ask again: the run at quickRate may give a more exact reason.
	}
	marks.Ideas = ideasIn(e, marks.Stages)
	r.Summary = summarise(marks.Stages)
	return r, marks, nil
}

// judgeLaterStages judges stages 2 to 4 of a loop that meets stage 1. It also writes the stall's outcome to
// afterStall.
func (m *marker) judgeLaterStages(ctx context.Context, slow, fast run, afterStall *check.Stall) (Stages, error) {
	var whyStall string
	stalled, err := m.play(ctx, usualPlan(probe.ReferenceRate, Stall))
	if undecided, ok := errors.AsType[probe.Undecided](err); ok {
		whyStall = "A stall breaks the loop. " + readable.Sentence(undecided.Reason)
		stalled = fast // The other stages can be judged without the stall.
	} else if err != nil {
		return nil, err
	} else {
		whyStall, afterStall.Outcome = whyNotSurvivesStall(stalled)
	}
	afterStall.Text = whyStall
	if whyStall == "" {
		afterStall.Text = fmt.Sprintf("After a stall of %.0f s, the game goes on at its usual speed.", Stall.Seconds())
	}
	whyStep := whyNotFixedStep(slow, fast, stalled)
	// No frame has run two updates yet. With a long step and a low cap on dt, even a correct loop never needs to.
	// An even slower display shows whether the loop can.
	if whyStep == "" && stalled.all.mostUpdates() <= 1 && fast.settled.growth().badAlphas == 0 {
		slowest, err := m.play(ctx, usualPlan(slowestRate, 0))
		if err != nil {
			return nil, err
		}
		if slowest.leavesWholeSteps() {
			whyStep = oneUpdateOnly
		}
	}
	// Stage 4 needs stage 3. A variable step looks smooth without interpolation, but stage 4 is meant to teach
	// interpolation.
	smooth := stageAfter(SmoothMotion, 3)
	if whyStep == "" {
		smooth = stageOf(SmoothMotion, whyNotSmooth(fast, slow))
	}
	return Stages{stageOf(SameSpeed, ""), stageOf(SurvivesStall, whyStall), stageOf(FixedStep, whyStep), smooth}, nil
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

func summarise(stages Stages) string {
	if stages.AreAllMet() {
		return "All four stages are met."
	}
	return fmt.Sprintf("Stages met: %d of %d. %s", stages.CountMet(), len(stages), stages.FirstProblem())
}
