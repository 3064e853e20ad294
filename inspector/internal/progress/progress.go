// Package progress remembers how far a student has got through the lessons.
package progress

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// Outcome is the result of a question or a task. Only the first outcome is kept.
type Outcome string

// The outcomes.
const (
	Right    Outcome = "right"
	Wrong    Outcome = "wrong"
	Solved   Outcome = "solved"
	ByButton Outcome = "solved-by-button"
)

// Book is the progress in each lesson, by its name.
type Book map[string]Lesson

// Lesson is the progress in one lesson.
type Lesson struct {
	Title     string `json:"title"`
	PageCount int    `json:"page_count"`
	TaskCount int    `json:"task_count"`
	// QuestionCount is 0 in a file of an earlier release, until the lesson is opened again.
	QuestionCount int `json:"question_count,omitempty"`
	// Pages has the pages that the student has seen. The keys count from 1.
	Pages map[int]Page `json:"pages"`
}

// Page is what a student did on one page.
type Page struct {
	Prediction Outcome `json:"prediction,omitempty"`
	Task       Outcome `json:"task,omitempty"`
}

// Add merges in the progress of one lesson, and reports whether any of it is new.
func (b Book) Add(name string, more Lesson) (isNew bool) {
	old := b[name]
	merged := more
	merged.Pages = map[int]Page{}
	maps.Copy(merged.Pages, old.Pages)
	for number, page := range more.Pages {
		first := old.Pages[number]
		merged.Pages[number] = Page{Prediction: cmp.Or(first.Prediction, page.Prediction), Task: cmp.Or(first.Task, page.Task)}
	}
	b[name] = merged
	return !reflect.DeepEqual(old, merged)
}

func (l Lesson) count(outcome Outcome) (count int) {
	for _, page := range l.Pages {
		if page.Prediction == outcome || page.Task == outcome {
			count++
		}
	}
	return count
}

func (l Lesson) hasTaskLeft() bool { return l.count(Solved)+l.count(ByButton) < l.TaskCount }

func (l Lesson) hasQuestionLeft() bool { return l.count(Right)+l.count(Wrong) < l.QuestionCount }

// IsDone reports whether every page was seen, every question answered, and every task solved.
func (l Lesson) IsDone() bool {
	return l.PageCount > 0 && len(l.Pages) >= l.PageCount && !l.hasTaskLeft() && !l.hasQuestionLeft()
}

// State says how far the student is, in a few words. It is empty for a lesson that was never opened.
func (l Lesson) State() string {
	switch {
	case len(l.Pages) == 0:
		return ""
	case l.IsDone() && l.count(ByButton) > 0:
		return "done, with help"
	case l.IsDone():
		return "done"
	case len(l.Pages) >= l.PageCount && l.hasTaskLeft():
		return "a task is left"
	case len(l.Pages) >= l.PageCount:
		return "a question is left"
	}
	return fmt.Sprintf("%d of %d pages", len(l.Pages), l.PageCount)
}

// Summary is a text to hand in. It lists the course in its order, and then any other lessons.
func (b Book) Summary(course []string, titles map[string]string, today time.Time) string {
	names := slices.Clone(course)
	for _, name := range slices.Sorted(maps.Keys(b)) {
		if !slices.Contains(course, name) {
			names = append(names, name)
		}
	}
	var lines []string
	done := 0
	for _, name := range names {
		l := b[name]
		lines = append(lines, readable.Line(cmp.Or(titles[name], l.Title, name))+": "+cmp.Or(l.State(), "not started"))
		if len(l.Pages) > 0 {
			lines = append(lines, fmt.Sprintf("  Predictions: %d right, %d wrong. Tasks: %d of %d solved, and %d more by the button.",
				l.count(Right), l.count(Wrong), l.count(Solved), l.TaskCount, l.count(ByButton)))
		}
		if l.IsDone() {
			done++
		}
	}
	return fmt.Sprintf("loopscope lessons, on %s: %d of %d are done\n\n%s\n\nOnly a first answer counts. This is the student's own record, and it can be edited.\n",
		today.Format(time.DateOnly), done, len(names), strings.Join(lines, "\n"))
}
