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

// Revealed is the guess of a student who ran the page without predicting an answer.
const Revealed = -1

const (
	// usualWatch is how long a page runs before its answer is shown, unless the page sets its own time.
	usualWatch = 3 * time.Second
	// usualStepFrames is how many frames a code page steps through, unless the page sets a number. Two frames are enough to show
	// time being carried from one frame to the next.
	usualStepFrames = 2
)

// Lesson tracks the student's state on a lesson's current page: the guess, the answer and the task. It also handles the clicker,
// which is a presenter's remote that sends PageDown and PageUp. The window and the course's site both use it.
//
// On a lesson's last page, Ending lists what is left to do. In presentation mode, the window hides that list, the
// speaker's notes and all tooltips.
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

// visit is the student's state on one page. It is reset each time a page is opened.
type visit struct {
	turn         int // This is the value of Presets.turns when the page was opened.
	guess        int // This is the chosen answer, counted from 1. It is 0 until the student chooses.
	isAnswered   bool
	clickedLines int // This is how many lines of code the clicker has stepped.

	verdict      Verdict
	attempt      string // This identifies the settings and the task that were last sent to be judged.
	given        string // These settings came from a shared link, so they do not count as the student's own attempt.
	isHeld       bool   // While this is set, the task is not judged again.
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

// visit returns the state of the current page. It first resets the state if another page has been opened.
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

// Verdict returns the latest verdict on the page's task. Its Known field is false until the first one arrives.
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

// Watching reports whether the student has guessed, and the page is running with its answer still hidden.
func (l *Lesson) Watching() bool { return l.Guess() != 0 && !l.visit().isAnswered }

// AwaitsAnswer reports whether the page has a question whose answer is still hidden. The page's task and
// controls stay hidden too.
func (l *Lesson) AwaitsAnswer() bool { return l.Asking() || l.Watching() }

// Answer reveals the answer now.
func (l *Lesson) Answer() { l.visit().isAnswered = true }

// StepsCode reports whether the clicker's next press will step a line of code instead of turning the page.
func (l *Lesson) StepsCode() bool {
	page, lane := l.page(), l.run.Lane()
	if page == nil || !page.Paused || !slices.Contains(page.Show, "code") || !l.run.Can().StepLine.OK() {
		return false
	}
	_, finished := lane.History.Bounds()
	// A page that has just opened has not yet reported that it is paused. Count it as paused, so that a quick
	// click does not skip it.
	isPaused := lane.Status.Paused || finished == 0
	return isPaused && finished < int64(cmp.Or(page.StepFrames, usualStepFrames))
}

// Forward handles the clicker's forward button. Successive presses run the page, reveal its answer, step its
// code, and finally turn the page.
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

// Back handles the clicker's back button. It undoes the last stepped line of code, or else turns back a page.
func (l *Lesson) Back() {
	visit := l.visit()
	if visit.clickedLines == 0 || !l.run.Lane().Status.Paused {
		l.Flip(-1)
		return
	}
	// A loop cannot step back by one line. But it is deterministic, so restart it and step one line fewer.
	visit.clickedLines--
	l.settings.Reset()
	for range visit.clickedLines {
		l.run.Send(loopcore.StepLine)
	}
}

// HasStopped reports whether the run has paused at the page's time limit.
func (l *Lesson) HasStopped() bool {
	status, until := &l.run.Lane().Status, l.run.View().Until
	return until > 0 && status.Paused && status.Frame.Display+status.Frame.Interval > until
}

// HasShownItsPoint reports whether the page has run long enough for its answer to be shown. Call it only while IsOnView is true.
func (l *Lesson) HasShownItsPoint() bool {
	watch := cmp.Or(l.page().AnswerAfter, time.Duration(float64(usualWatch)*l.presets.playback()))
	return l.run.Lane().Status.Frame.Display >= watch || l.HasStopped()
}

// TakeSettingsAsGiven notes that the current settings came from a link. They earn no credit, even if they solve the task.
func (l *Lesson) TakeSettingsAsGiven() { l.visit().given = fmt.Sprint(l.settings.laneSpecs()) }

// HoldVerdict suspends judging of the task while a slider is dragged. In a browser, judging runs on the same thread as the
// frames, and would make them stutter.
func (l *Lesson) HoldVerdict(isHeld bool) { l.visit().isHeld = isHeld }

// IsJudging reports whether the task is being judged in the background.
func (l *Lesson) IsJudging() bool { return l.job.Running() }

// RunAgain starts the page's run afresh, with the student's settings.
func (l *Lesson) RunAgain() {
	l.settings.Reset()
	l.run.Send(loopcore.Resume)
}

// Course lists the built-in lessons, in their order.
func (l *Lesson) Course() []presets.Entry { return courseIn(l.presets.Builtin()) }

// neighbour returns the course's next lesson if by is 1, or its previous lesson if by is -1.
func (l *Lesson) neighbour(by int) (entry presets.Entry, ok bool) {
	course := l.Course()
	active, _ := l.presets.Active()
	here := slices.Index(course, active)
	if here < 0 || here+by < 0 || here+by >= len(course) {
		return entry, false
	}
	return course[here+by], true
}

// Following returns the course's next lesson. ok is false for the last lesson, and for a lesson outside the course.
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
	l.recordProgress(progress.Page{Task: progress.ByButton})
	l.notices.Report(l.settings.apply(l.presets.unedited().Overruled(l.page().Task.Solution)))
}

// tracksProgress reports whether work on this lesson is saved as the student's progress. It is false for the lecture, for a
// lesson with no name, and for a lesson whose file failed to load.
func (l *Lesson) tracksProgress() bool {
	active, _ := l.presets.Active()
	return active.Name != Lecture && active.Name != "" && !l.presets.neverRead
}

// recordProgress adds what was done on the current page to the student's progress.
func (l *Lesson) recordProgress(done progress.Page) {
	if !l.tracksProgress() {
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
	l.recordProgress(done)
}

// judgeTask judges the task in the background, on a modelled clock, whenever the settings or the task change.
func (l *Lesson) judgeTask(page *presets.Page) {
	visit := l.visit()
	if verdict, ok := l.job.Take(); ok {
		hadVerdict := visit.verdict.Known
		justMet := hadVerdict && !visit.verdict.IsMet() && verdict.IsMet()
		visit.verdict = verdict
		switch {
		case !l.run.About().RunsSetup || l.Asking():
		case page.Stops && hadVerdict:
			l.RunAgain() // Restart, so that the counts on screen match the run that was judged.
		case justMet:
			l.settings.Reset() // Restart, or the scene would still show errors from the old settings.
		}
	}
	task := *page.Task
	settings := fmt.Sprint(l.settings.laneSpecs())
	if attempt := fmt.Sprint(settings, task); attempt != visit.attempt && !visit.isHeld {
		visit.attempt = attempt
		isOwnTry := len(l.presets.Differences()) > 0 && settings != visit.given
		visit.hasTried = visit.hasTried || isOwnTry
		asSet, setup := l.presets.unedited(), l.settings.Setup()
		l.job.Start(func(ctx context.Context) Verdict { return judge(ctx, task, asSet, setup) })
	}
}

func judge(ctx context.Context, task presets.Task, asSet, attempt lanes.Setup) (v Verdict) {
	// The game may be a user's own code, so a panic becomes a failed task.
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
