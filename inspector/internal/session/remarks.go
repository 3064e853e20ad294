package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/presets"
)

// Remark is a lesson's response to the student, in the window and on the site. Its text may contain a lesson's markup and claims, so show
// it as a page's text is shown.
type Remark struct {
	Text string
	Tone Tone
}

// Tone says whether a remark is good news, bad news or neither.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Good    Tone = "good"
	Bad     Tone = "bad"
)

// choice returns the text of the answer that the student chose, or "".
func (l *Lesson) choice(page *presets.Page) string {
	// The file may have been saved with fewer choices since the guess.
	if guess := l.Guess(); guess > 0 && guess <= len(page.Choices) {
		return page.Choices[guess-1]
	}
	return ""
}

// Reply returns the response to the student's guess. It is empty until the student has guessed.
func (l *Lesson) Reply() Remark {
	page := l.page()
	if page == nil || page.Question == "" || l.Asking() {
		return Remark{}
	}
	chosen, answer := l.choice(page), page.Choices[page.Answer-1]
	const watch = "Watch the run. The answer comes after it."
	switch {
	case l.Watching() && chosen == "":
		return Remark{watch, Neutral}
	case l.Watching():
		return Remark{`You chose "` + chosen + `". ` + watch, Neutral}
	case chosen == "":
		return Remark{`The answer is "` + answer + `".`, Good}
	case l.Guess() == page.Answer:
		return Remark{`**You were right.** The answer is "` + answer + `".`, Good}
	}
	return Remark{`**Not quite.** You chose "` + chosen + `", and the answer is "` + answer + `".`, Bad}
}

// Feedback says whether the page's task is solved. It is empty until the task has been judged.
func (l *Lesson) Feedback() Remark {
	page, verdict := l.page(), l.Verdict()
	switch {
	case page == nil || page.Task == nil || !verdict.Known:
		return Remark{}
	case verdict.IsMet() && l.visit().usedSolution:
		return Remark{"**Solved with \"Show the solution\".** " + page.Task.Why, Good}
	case verdict.IsMet() && l.visit().given != "" && !l.visit().hasTried:
		return Remark{"**The settings in this link solve the task.** You get no credit until you change a setting yourself. " + page.Task.Why, Good}
	case verdict.IsMet():
		return Remark{"**Done.** " + page.Task.Why, Good}
	}
	// Show only the first unmet goal, because one goal at a time is easier to act on.
	return Remark{verdict.Unmet[0], Neutral}
}

// LeftOn says what the student still has to do on a page, such as "the task on page 3". It returns "" if the
// page is done. index counts from 0.
func (p *Progress) LeftOn(name string, content presets.Preset, index int) string {
	done, isSeen := p.Book()[name].Pages[index+1]
	page := &content.Pages[index]
	hasQuestion := page.Question != "" && done.Prediction == ""
	hasTask := page.Task != nil && done.Task == ""
	switch {
	case !isSeen:
		return fmt.Sprintf("page %d", index+1)
	case hasQuestion && hasTask:
		return fmt.Sprintf("the question and the task on page %d", index+1)
	case hasQuestion:
		return fmt.Sprintf("the question on page %d", index+1)
	case hasTask:
		return fmt.Sprintf("the task on page %d", index+1)
	}
	return ""
}

// Ending returns the remark for a lesson's last page. It says that the lesson is done, or lists the pages, questions and tasks
// that are left. It is empty on other pages.
func (l *Lesson) Ending() Remark {
	content := l.presets.Content()
	if !l.IsOnView() || !l.tracksProgress() || l.presets.PageIndex() != len(content.Pages)-1 {
		return Remark{}
	}
	active, _ := l.presets.Active()
	var left []string
	for index := range content.Pages {
		left = append(left, l.record.LeftOn(active.Name, content, index))
	}
	left = slices.DeleteFunc(left, func(what string) bool { return what == "" })
	if len(left) == 0 {
		return Remark{"**This lesson is done.**", Good}
	}
	return Remark{readable.Sentence("still to do in this lesson: " + strings.Join(left, ", ")), Neutral}
}
