package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Revealed is the guess of a page that was run with no prediction.
const Revealed = -1

// Lesson is the student's way through the pages.
type Lesson struct {
	notices  *Notices
	run      *Run
	settings *Settings
	presets  *Presets

	onPage progress
	job    Job[Verdict]
}

// progress is how far the student is on one page.
type progress struct {
	turn    int // It belongs to this start of a page.
	guess   int // It counts from 1, and is 0 while the page waits for one.
	verdict Verdict
	attempt string // The verdict is, or will be, of these settings and this task.
}

// Verdict is the state of the page's task.
type Verdict struct {
	Known bool
	Unmet []string
}

// progress forgets the last page when another has been started.
func (l *Lesson) progress() *progress {
	if l.onPage.turn != l.presets.turns {
		l.job.Cancel()
		l.onPage = progress{turn: l.presets.turns}
	}
	return &l.onPage
}

// Guess returns the choice that the student predicted, from 1, or Revealed.
func (l *Lesson) Guess() int { return l.progress().guess }

// Verdict is of the present settings, once that is known.
func (l *Lesson) Verdict() Verdict { return l.progress().verdict }

// Predict takes the student's guess, and runs the page.
func (l *Lesson) Predict(guess int) {
	l.progress().guess = guess
	l.run.Send(loopcore.Resume)
}

// Asking reports whether the page still waits for a prediction.
func (l *Lesson) Asking() bool {
	page := l.presets.Page()
	return page != nil && page.Question != "" && l.Guess() == 0
}

// Course lists the built-in lessons, in their order.
func (l *Lesson) Course() []presets.Entry {
	return slices.DeleteFunc(slices.Clone(l.presets.Builtin()), func(e presets.Entry) bool { return !isInCourse(e) })
}

// Flip turns a page forwards or back, and at the end of a built-in lesson goes
// on into its neighbour.
func (l *Lesson) Flip(by int) {
	p := l.presets
	if page := p.PageIndex() + by; page >= 0 && page < len(p.Content().Pages) {
		p.Turn(page)
		return
	}
	course := l.Course()
	active, _ := p.Active()
	here := slices.Index(course, active)
	next := here + by
	if here < 0 || next < 0 || next >= len(course) {
		return
	}
	p.Pick(course[next])
	if by < 0 {
		p.Turn(len(p.Content().Pages) - 1)
	}
}

// Solve applies the task's solution.
func (l *Lesson) Solve() {
	l.notices.Report(l.settings.apply(l.presets.unedited().Overruled(l.presets.Page().Task.Solution)))
}

// poll models the task again whenever the settings or the task change.
func (l *Lesson) poll() {
	progress := l.progress()
	if verdict, ok := l.job.Take(); ok {
		justMet := len(progress.verdict.Unmet) > 0 && len(verdict.Unmet) == 0
		progress.verdict = verdict
		if justMet && l.run.About().RunsSetup {
			l.settings.Reset() // The scene would still show the harm done before.
		}
	}
	page := l.presets.Page()
	if page == nil || page.Task == nil {
		return
	}
	task := *page.Task
	if attempt := fmt.Sprint(l.settings.decided(), task); attempt != progress.attempt {
		progress.attempt = attempt
		asSet, setup := l.presets.unedited(), l.settings.Setup()
		l.job.Start(func(ctx context.Context) Verdict { return judge(ctx, task, asSet, setup) })
	}
}

func judge(ctx context.Context, task presets.Task, asSet, attempt lanes.Setup) (v Verdict) {
	// The game may be a user's.
	defer func() {
		if cause := recover(); cause != nil {
			v = Verdict{Known: true, Unmet: []string{fmt.Sprint("the game panicked: ", cause)}}
		}
	}()
	unmet, err := lessons.Judge(ctx, task, asSet, attempt)
	if err != nil {
		unmet = []string{err.Error()}
	}
	return Verdict{Known: true, Unmet: unmet}
}
