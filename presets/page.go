package presets

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// Page is one page of a lesson. Its settings go on top of the preset's, and
// its lanes, if it has any, replace the preset's.
type Page struct {
	Title string
	// Text and Because may hold claims such as {48=fps}: a number to show, and
	// the figure of the run that it must agree with.
	Text     string
	Settings loopcore.Patch
	Lanes    []Lane
	Show     []string // panels: scene, strip, graph, updates, code, diagram, meter
	Controls []string // the settings that the page offers
	Paused   bool     // it opens paused
	Playback float64  // the speed of a modelled display; 0 is real speed
	Line     int      // where the page starts in its file

	// A page with a Question waits for a prediction before it runs.
	Question string
	Choices  []string
	Answer   int // the right choice, from 1
	Because  string

	Task *Task
}

// Task is something to achieve with the controls, judged from a run.
type Task struct {
	Text     string
	Goals    []string // such as "tunnelled == 0"
	Keep     []string // keys that must stay as the page set them
	Solution loopcore.Patch
}

// slowestPlayback is the least Playback that a page may ask for.
const slowestPlayback = 0.01

var panels = []string{"scene", "strip", "graph", "updates", "code", "diagram", "meter"}

func (s *scope) pages(f field) ([]Page, error) {
	var pages []Page
	for _, item := range f.items() {
		inner := newScope(s)
		page := Page{Settings: inner.patch, Line: f.doc.line(item.path)}
		if err := item.each(func(f field) error { return page.read(f, inner) }); err != nil {
			return nil, err
		}
		asks := page.Question != "" || len(page.Choices) > 0 || page.Answer != 0
		complete := page.Question != "" && len(page.Choices) >= 2
		answerExists := page.Answer >= 1 && page.Answer <= len(page.Choices)
		if asks && (!complete || !answerExists) {
			return nil, item.errorf("a question needs two or more choices, and an answer that is the number of one of them, from 1")
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func (p *Page) read(f field, s *scope) (err error) {
	var text string
	switch f.key {
	case "title":
		p.Title, err = f.text()
	case "text":
		p.Text, err = f.text()
	case "question":
		p.Question, err = f.text()
	case "because":
		p.Because, err = f.text()
	case "choices":
		p.Choices, err = f.texts()
	case "answer":
		text, err = f.text()
		p.Answer, _ = strconv.Atoi(strings.TrimSpace(text)) // pages checks it
	case "paused":
		text, _ = f.text()
		p.Paused, err = strconv.ParseBool(text)
		if err != nil {
			err = f.errorf("paused must be true or false")
		}
	case "playback":
		text, _ = f.text()
		p.Playback, err = strconv.ParseFloat(text, 64)
		inRange := p.Playback >= slowestPlayback && p.Playback <= 1
		if err != nil || !inRange {
			err = f.errorf("playback must be a number from 0.01 to 1")
		}
	case "from":
		err = p.borrow(f, s)
	case "show":
		p.Show, err = f.panels()
	case "controls":
		p.Controls, err = f.keys()
	case "lane":
		p.Lanes, err = s.lanes(f)
	case "task":
		p.Task, err = s.task(f)
	default:
		err = s.setting(f, "title", "text", "question", "because", "choices", "answer", "paused", "playback", "from", "show", "controls", "lane", "task")
	}
	return err
}

// borrow takes a page of a built-in lesson. Its other keys change the copy.
func (p *Page) borrow(f field, s *scope) error {
	text, err := f.text()
	if err != nil {
		return err
	}
	name, number, _ := strings.Cut(text, "/")
	n, _ := strconv.Atoi(number)
	lesson, err := Entry{Name: name}.Load(nil)
	if err != nil || n < 1 || n > len(lesson.Pages) {
		return f.errorf(`%.40q is no page of a built-in lesson; write it as "lesson-06/2"`, text)
	}
	line := p.Line
	*p = lesson.Pages[n-1]
	maps.Copy(s.patch, lesson.Settings.With(p.Settings))
	p.Settings = s.patch
	p.Line = line
	if p.Lanes == nil {
		p.Lanes = lesson.Lanes
	}
	return nil
}

func (f field) panels() ([]string, error) {
	names, err := f.texts()
	for i, name := range names {
		names[i] = loopcore.NormalName(name)
		if !slices.Contains(panels, names[i]) {
			return nil, f.errorf("%.40q is not a panel; use %s", name, strings.Join(panels, ", "))
		}
	}
	return names, err
}

// keys reads a list of settings' and parameters' names.
func (f field) keys() ([]string, error) {
	names, err := f.texts()
	for i, name := range names {
		names[i] = loopcore.NormalName(name)
		if strings.HasPrefix(names[i], loopcore.ParamPrefix) {
			continue
		}
		if _, err := loopcore.LookupKey(name); err != nil {
			return nil, f.errorf("%w For a parameter, write %.40q", err, loopcore.ParamPrefix+name)
		}
	}
	return names, err
}

func (s *scope) task(f field) (*Task, error) {
	solution := newScope(s)
	task := &Task{Solution: solution.patch}
	err := f.each(func(f field) (err error) {
		switch f.key {
		case "text":
			task.Text, err = f.text()
		case "goals":
			task.Goals, err = f.texts()
		case "keep":
			task.Keep, err = f.keys()
		case "solution":
			err = f.each(func(f field) error { return solution.setting(f) })
		default:
			err = f.errorf("unknown key %.40q; a task has text, goals, keep and solution", f.raw)
		}
		return err
	})
	if err == nil && (task.Text == "" || len(task.Goals) == 0) {
		err = f.errorf("a task needs a text and at least one goal")
	}
	return task, err
}
