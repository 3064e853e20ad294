package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/progress"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Revealed is the guess of a page that was run with no prediction.
const Revealed = -1

const (
	// usualWatch is how long a viewer watches a run before its answer comes.
	usualWatch = 3 * time.Second
	// usualStepFrames shows what one frame leaves for the next.
	usualStepFrames = 2
)

// Lesson is the student's way through the pages.
type Lesson struct {
	notices  *Notices
	run      *Run
	settings *Settings
	presets  *Presets
	record   *Progress

	onPage visit
	job    Job[Verdict]
	review review
}

// visit is how far the student is on one page.
type visit struct {
	turn         int // It belongs to this start of a page.
	guess        int // It counts from 1, and is 0 while the page waits for one.
	isAnswered   bool
	clickedLines int // The clicker has run so many lines of the code.

	verdict      Verdict
	attempt      string // The verdict is, or will be, of these settings and this task.
	given        string // These settings came with a link, so they are no try of the student's.
	isHeld       bool   // No new verdict is sought meanwhile.
	hasTried     bool
	usedSolution bool
}

// Verdict is the state of the page's task.
type Verdict struct {
	Known bool
	Unmet []string
}

// IsMet reports whether the task is done.
func (v Verdict) IsMet() bool { return v.Known && len(v.Unmet) == 0 }

// visit forgets the last page when another has been started.
func (l *Lesson) visit() *visit {
	if l.onPage.turn != l.presets.turns {
		l.job.Cancel()
		l.onPage = visit{turn: l.presets.turns}
	}
	return &l.onPage
}

// page returns nil unless a lesson's page is running.
func (l *Lesson) page() *presets.Page {
	if l.run.About().Complete {
		return nil
	}
	return l.presets.Page()
}

// IsOnView reports whether a lesson's page is running.
func (l *Lesson) IsOnView() bool { return l.page() != nil }

// Guess returns the choice that the student predicted, from 1, or Revealed.
func (l *Lesson) Guess() int { return l.visit().guess }

// Verdict is of the present settings, once that is known.
func (l *Lesson) Verdict() Verdict { return l.visit().verdict }

// Predict takes the student's guess, and runs the page.
func (l *Lesson) Predict(guess int) {
	l.visit().guess = guess
	l.run.Send(loopcore.Resume)
}

// Asking reports whether the page still waits for a prediction.
func (l *Lesson) Asking() bool {
	page := l.page()
	return page != nil && page.Question != "" && l.Guess() == 0
}

// Watching reports whether the page runs after a prediction, with its answer still to come.
func (l *Lesson) Watching() bool { return l.Guess() != 0 && !l.visit().isAnswered }

// AwaitsAnswer reports whether the page has a question whose answer is not yet shown. Its task and its controls wait for that.
func (l *Lesson) AwaitsAnswer() bool { return l.Asking() || l.Watching() }

// Answer ends the watching.
func (l *Lesson) Answer() { l.visit().isAnswered = true }

// StepsCode reports whether the clicker steps the code now, and does not turn the page.
func (l *Lesson) StepsCode() bool {
	page, lane := l.page(), l.run.Lane()
	if page == nil || !page.Paused || !slices.Contains(page.Show, "code") || !l.run.Can().StepLine.OK() {
		return false
	}
	_, finished := lane.History.Bounds()
	// A page that has just opened has not yet told that it is paused, and a quick click must not skip it.
	isPaused := lane.Status.Paused || finished == 0
	return isPaused && finished < int64(cmp.Or(page.StepFrames, usualStepFrames))
}

// Forward is the clicker's button. It does the next thing that the page has, and then turns it.
func (l *Lesson) Forward() {
	switch {
	case l.Asking():
		l.Predict(Revealed)
	case l.Watching():
		l.Answer()
	case l.StepsCode():
		l.visit().clickedLines++
		l.run.Send(loopcore.StepLine)
	default:
		l.Flip(1)
	}
}

// Back is the clicker's other button. It takes back a line that the clicker ran, or else turns back a page.
func (l *Lesson) Back() {
	visit := l.visit()
	if visit.clickedLines == 0 || !l.run.Lane().Status.Paused {
		l.Flip(-1)
		return
	}
	// A loop cannot step back by a line, but it does the same each time from its start.
	visit.clickedLines--
	l.settings.Reset()
	for range visit.clickedLines {
		l.run.Send(loopcore.StepLine)
	}
}

// HasStopped reports whether the run has come to the end that its page sets.
func (l *Lesson) HasStopped() bool {
	status, until := &l.run.Lane().Status, l.run.View().Until
	return until > 0 && status.Paused && status.Frame.Display+status.Frame.Interval > until
}

// HasShownItsPoint reports whether the page has run for as long as a viewer needs. A page must be on view.
func (l *Lesson) HasShownItsPoint() bool {
	watch := cmp.Or(l.page().AnswerAfter, time.Duration(float64(usualWatch)*l.presets.playback()))
	return l.run.Lane().Status.Frame.Display >= watch || l.HasStopped()
}

// TakeSettingsAsGiven gives the student no credit for the present ones.
func (l *Lesson) TakeSettingsAsGiven() { l.visit().given = fmt.Sprint(l.settings.decided()) }

// HoldVerdict keeps the task from being judged while a slider is dragged. In a browser, judging would hold up the frames.
func (l *Lesson) HoldVerdict(isHeld bool) { l.visit().isHeld = isHeld }

// IsJudging reports whether a verdict is on its way.
func (l *Lesson) IsJudging() bool { return l.job.Running() }

// RunAgain starts the page's run afresh, with the student's settings.
func (l *Lesson) RunAgain() {
	l.settings.Reset()
	l.run.Send(loopcore.Resume)
}

// Course lists the built-in lessons, in their order.
func (l *Lesson) Course() []presets.Entry { return courseIn(l.presets.Builtin()) }

// neighbour returns the lesson of the course that is some places on from the one on view.
func (l *Lesson) neighbour(by int) (entry presets.Entry, ok bool) {
	course := l.Course()
	active, _ := l.presets.Active()
	here := slices.Index(course, active)
	if here < 0 || here+by < 0 || here+by >= len(course) {
		return entry, false
	}
	return course[here+by], true
}

// Following returns the lesson after the one on view, if that is of the course and not its last.
func (l *Lesson) Following() (entry presets.Entry, title string, ok bool) {
	entry, ok = l.neighbour(1)
	return entry, l.presets.BuiltinContent(entry).Title, ok
}

// Flip turns a page forwards or back, and at the end of a built-in lesson goes
// on into its neighbour.
func (l *Lesson) Flip(by int) {
	p := l.presets
	if page := p.PageIndex() + by; page >= 0 && page < len(p.Content().Pages) {
		p.Turn(page)
		return
	}
	next, ok := l.neighbour(by)
	if !ok {
		return
	}
	p.Pick(next)
	if by < 0 {
		p.Turn(len(p.Content().Pages) - 1)
	}
}

// CanSolve is true once the student has tried, if the task has a solution.
func (l *Lesson) CanSolve() bool {
	page := l.page()
	return page != nil && page.Task != nil && len(page.Task.Solution) > 0 && l.visit().hasTried
}

// Solve applies the task's solution, if CanSolve.
func (l *Lesson) Solve() {
	if !l.CanSolve() {
		return
	}
	l.visit().usedSolution = true
	l.note(progress.Page{Task: progress.ByButton})
	l.notices.Report(l.settings.apply(l.presets.unedited().Overruled(l.page().Task.Solution)))
}

// counts is false for the lecture, which is the teacher's, and for a page with no name.
func (l *Lesson) counts() bool {
	active, _ := l.presets.Active()
	return active.Name != Lecture && active.Name != "" && !l.presets.neverRead
}

// note adds to the student's progress.
func (l *Lesson) note(done progress.Page) {
	if !l.counts() {
		return
	}
	active, _ := l.presets.Active()
	content := l.presets.Content()
	lesson := progress.Lesson{Title: content.Title, PageCount: len(content.Pages), Pages: map[int]progress.Page{l.presets.PageIndex() + 1: done}}
	for _, page := range content.Pages {
		if page.Task != nil {
			lesson.TaskCount++
		}
		if page.Question != "" {
			lesson.QuestionCount++
		}
	}
	l.record.add(active.Name, lesson)
}

func (l *Lesson) poll() {
	visit, page := l.visit(), l.page()
	view := l.run.View()
	view.Until = 0
	if page != nil && page.Stops {
		view.Until = lanes.PageLength
	}
	if view != l.run.View() {
		l.run.SetView(view)
	}
	l.review.poll(l.presets, l.settings.Games())
	if page == nil {
		return
	}
	if l.Watching() && l.HasShownItsPoint() {
		l.Answer()
	}
	var done progress.Page
	if visit.guess == page.Answer && visit.guess > 0 {
		done.Prediction = progress.Right
	} else if visit.guess > 0 {
		done.Prediction = progress.Wrong
	}
	if page.Task != nil {
		l.judgeTask(page)
	}
	if visit.verdict.IsMet() && visit.hasTried && !l.IsJudging() {
		done.Task = progress.Solved
	}
	l.note(done)
}

// judgeTask models the task again whenever the settings or the task change.
func (l *Lesson) judgeTask(page *presets.Page) {
	visit := l.visit()
	if verdict, ok := l.job.Take(); ok {
		hadVerdict := visit.verdict.Known
		justMet := hadVerdict && !visit.verdict.IsMet() && verdict.IsMet()
		visit.verdict = verdict
		switch {
		case !l.run.About().RunsSetup || l.Asking():
		case page.Stops && hadVerdict:
			l.RunAgain() // The scene then counts the very run that was judged.
		case justMet:
			l.settings.Reset() // The scene would still show the harm done before.
		}
	}
	task := *page.Task
	settings := fmt.Sprint(l.settings.decided())
	if attempt := fmt.Sprint(settings, task); attempt != visit.attempt && !visit.isHeld {
		visit.attempt = attempt
		isOwnTry := len(l.presets.Differences()) > 0 && settings != visit.given
		visit.hasTried = visit.hasTried || isOwnTry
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
