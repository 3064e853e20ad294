package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lessons"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Revealed is the Guess of a page that was run with no prediction.
const Revealed = -1

// Progress is how far the student is on the page.
type Progress struct {
	Guess   int // from 1; 0 while the page waits for one
	Verdict Verdict

	judging Job[Verdict]
	judged  string // the attempt that Verdict is, or will be, of
}

// Verdict is the state of the page's task.
type Verdict struct {
	Known bool
	Unmet []string
}

// Predict takes the student's guess, and runs the page.
func (s *Session) Predict(guess int) {
	s.Guess = guess
	s.Send(loopcore.Resume)
}

// Asking reports whether the page still waits for a prediction.
func (s *Session) Asking() bool {
	page := s.CurrentPage()
	return page != nil && page.Question != "" && s.Guess == 0
}

// Lessons lists the built-in lessons, in the order of the course.
func (s *Session) Lessons() []presets.Entry {
	return slices.DeleteFunc(slices.Clone(s.Builtin()), func(e presets.Entry) bool { return !strings.HasPrefix(e.Name, "lesson-") })
}

// Flip turns a page forwards or back, and at the end of a built-in lesson goes
// on into its neighbour.
func (s *Session) Flip(by int) {
	if page := s.Page + by; page >= 0 && page < len(s.Preset.Pages) {
		s.Turn(page)
		return
	}
	course := s.Lessons()
	if i := slices.Index(course, s.Entry); i >= 0 && i+by >= 0 && i+by < len(course) {
		if s.Pick(course[i+by]); by < 0 {
			s.Turn(len(s.Preset.Pages))
		}
	}
}

// judge models the task again whenever the settings or the task change.
func (s *Session) judge() {
	if v, ok := s.judging.Take(); ok {
		if len(s.Verdict.Unmet) > 0 && len(v.Unmet) == 0 && s.attached == nil && s.Stored() == nil {
			s.Reset() // or the scene would still show the harm done before
		}
		s.Verdict = v
	}
	page := s.CurrentPage()
	if page == nil || page.Task == nil {
		return
	}
	if attempt := fmt.Sprint(s.specs, *page.Task); attempt != s.judged {
		s.judged = attempt
		task, asSet, setup := *page.Task, s.fromPreset(), s.setup
		s.judging.Start(func(ctx context.Context) (v Verdict) {
			defer func() { // the game may be a user's
				if cause := recover(); cause != nil {
					v = Verdict{true, []string{fmt.Sprint("the game panicked: ", cause)}}
				}
			}()
			unmet, err := lessons.Judge(ctx, task, asSet, setup)
			if err != nil {
				unmet = []string{err.Error()}
			}
			return Verdict{true, unmet}
		})
	}
}

// Solve applies the task's solution.
func (s *Session) Solve() {
	s.Report(s.apply(s.fromPreset().Overruled(s.CurrentPage().Task.Solution)))
}
