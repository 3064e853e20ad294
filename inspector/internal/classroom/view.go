package classroom

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/markup"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

// View is everything on a page except its drawings. out/site/files/views.d.ts has the same types for the
// JavaScript.
type View struct {
	Address   string `json:"address"`
	Lesson    string `json:"lesson"`
	Title     string `json:"title"`
	IsSandbox bool   `json:"isSandbox"`
	IsLecture bool   `json:"isLecture"`
	Notice    string `json:"notice"`

	Text     HTML      `json:"text"`
	Question *Question `json:"question"`
	Task     *Task     `json:"task"`
	Controls []Control `json:"controls"`
	Stage    Stage     `json:"stage"`
	Ways     Ways      `json:"ways"`
}

// HTML is safe to put into the page. Its tags are ours, and all text from a lesson's author is escaped.
type HTML string

func blocks(text string) HTML { return HTML(markup.HTML(lessons.Plain(text))) }

func inline(text string) HTML { return HTML(markup.InlineHTML(lessons.Plain(text))) }

// Remark is a message to the student. Its Text is empty if there is no message.
type Remark struct {
	Text HTML         `json:"text"`
	Tone session.Tone `json:"tone"`
}

func remarkOf(r session.Remark) Remark { return Remark{Text: blocks(r.Text), Tone: r.Tone} }

// Question asks the student to predict what a run will do.
type Question struct {
	Text       HTML   `json:"text"`
	Choices    []HTML `json:"choices"`
	IsAsking   bool   `json:"isAsking"`
	IsWatching bool   `json:"isWatching"`
	// Chosen and Answer count from 1. Each is 0 until it is known.
	Chosen  int    `json:"chosen"`
	Answer  int    `json:"answer"`
	Reply   Remark `json:"reply"`
	Because HTML   `json:"because"`
}

// Task is a page's task. It is shown only after the page's question has been answered or skipped.
type Task struct {
	Text     HTML   `json:"text"`
	Hint     HTML   `json:"hint"`
	Feedback Remark `json:"feedback"`
	CanSolve bool   `json:"canSolve"`
}

// Link leads to an address.
type Link struct {
	Title   string `json:"title"`
	Address string `json:"address"`
}

// PageLink leads to a page of the lesson on view.
type PageLink struct {
	Link
	IsHere bool `json:"isHere"`
	IsDone bool `json:"isDone"`
}

// Ways holds a page's navigation links.
type Ways struct {
	Pages  []PageLink `json:"pages"`
	Before *Link      `json:"before"`
	Next   *Link      `json:"next"`
	// Sandbox is the address of the sandbox with this page's settings. It is empty for a page with several lanes.
	Sandbox        string `json:"sandbox"`
	Ending         Remark `json:"ending"`
	ClickTurnsPage bool   `json:"clickTurnsPage"`
}

func (c *Classroom) view() View {
	page, l := c.page(), c.visit.lesson
	changes := c.changesFrom(c.visit.asWritten)
	v := View{
		Address: address{lesson: l.name, page: c.core.Presets.PageIndex(), settings: changes}.String(),
		Lesson:  l.title(), Title: cmp.Or(plain(page.Title), l.title()), Notice: c.visit.notice,
		IsSandbox: l.name == catalog.Sandbox, IsLecture: l.name == session.Lecture,
		Text: blocks(page.Text), Question: c.question(), Controls: []Control{}, Stage: c.viewOfStage(), Ways: c.ways(),
	}
	if lesson := c.core.Lesson; !lesson.AwaitsAnswer() {
		v.Controls = c.controls()
		if page.Task != nil {
			v.Task = &Task{Text: inline(page.Task.Text), Hint: blocks(page.Task.Hint), Feedback: remarkOf(lesson.Feedback()), CanSolve: lesson.CanSolve()}
		}
	}
	return v
}

func (c *Classroom) question() *Question {
	page, lesson := c.page(), c.core.Lesson
	if page.Question == "" {
		return nil
	}
	q := &Question{
		Text: blocks(page.Question), IsAsking: lesson.Asking(), IsWatching: lesson.Watching(), Chosen: max(lesson.Guess(), 0), Reply: remarkOf(lesson.Reply()),
	}
	for _, choice := range page.Choices {
		q.Choices = append(q.Choices, inline(choice))
	}
	if !lesson.AwaitsAnswer() {
		q.Answer = page.Answer
		q.Because = blocks(page.Because)
	}
	return q
}

func (c *Classroom) ways() Ways {
	l := c.visit.lesson
	here := c.core.Presets.PageIndex()
	content := c.core.Presets.Content()
	w := Ways{Pages: []PageLink{}, ClickTurnsPage: c.clickTurnsPage()}
	if l.name == catalog.Sandbox {
		return w
	}
	for i, page := range content.Pages {
		link := Link{Title: cmp.Or(plain(page.Title), fmt.Sprint("Page ", i+1)), Address: address{lesson: l.name, page: i}.String()}
		w.Pages = append(w.Pages, PageLink{Link: link, IsHere: i == here, IsDone: c.core.Progress.LeftOn(l.name, content, i) == ""})
	}
	if here > 0 {
		w.Before = &w.Pages[here-1].Link
	}
	if here+1 < len(w.Pages) {
		w.Next = &w.Pages[here+1].Link
	} else if following := c.course[slices.Index(c.course, l)+1]; following.isInCourse() {
		w.Next = &Link{Title: following.title(), Address: address{lesson: following.name}.String()}
	} else {
		w.Next = &Link{Title: "The homework", Address: catalog.Homework}
	}
	if lesson := c.core.Lesson; !lesson.AwaitsAnswer() {
		w.Ending = remarkOf(lesson.Ending())
		w.Sandbox = c.inSandbox()
	}
	return w
}

func (c *Classroom) inSandbox() string {
	sandbox, _ := c.course[len(c.course)-1].read() // A test checks that the sandbox parses.
	specs, err := lanes.Setup{Games: lanes.Scenes()}.From(sandbox, 0).Specs()
	if err != nil || len(c.core.Run.Lanes()) > 1 || lanes.OnlyCostMatters(c.core.Settings.Spec().Settings) {
		return ""
	}
	return address{lesson: catalog.Sandbox, settings: c.changesFrom(specs[0])}.String()
}

// changesFrom returns the patch that turns before into the current settings.
func (c *Classroom) changesFrom(before lanes.Spec) loopcore.Patch {
	now := c.core.Settings.Spec()
	if now.Settings.Scene != before.Settings.Scene {
		before.Params = nil // Two scenes may have unrelated parameters with the same name.
	}
	return lanes.Changes(before.Patch(), now.Patch())
}
