package presets

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets/textfile"
)

// Page is one page of a lesson. Its settings go on top of the preset's, and
// its lanes, if it has any, replace the preset's.
type Page struct {
	Title string
	// Text and Because may contain claims such as {48=fps}. The page shows the number 48, and checking the
	// lesson verifies that the run's fps agrees.
	Text     string
	Settings loopcore.Patch
	Lanes    []Lane
	Show     []string // panels: scene, strip, graph, updates, code, diagram, meter, race, ledge, leap, refreshes, screen, press
	Controls []string // the settings that the page offers
	Paused   bool     // it opens paused
	Playback float64  // the speed of a modelled display; 0 is real speed
	Line     int      // where the page starts in its file
	Notes    string   // for the speaker; the class does not see them

	// Stops ends the run at the length over which claims and tasks are measured.
	Stops bool
	// StepFrames is how many frames a presenter's clicker steps through, on a paused page that shows code.
	// 0 means the default.
	StepFrames int

	// A page with a Question waits for a prediction before it runs.
	Question string
	Choices  []string
	Answer   int // the right choice, from 1
	Because  string
	// AnswerAfter is how long the run plays before the answer appears. 0 means a few seconds of real time.
	AnswerAfter time.Duration

	Task *Task
}

// Task is something to achieve with the controls, judged from a run.
type Task struct {
	Text     string
	Goals    []string // such as "tunnelled == 0"
	Keep     []string // the settings that the student must not change
	Solution loopcore.Patch
	Hint     string
	Why      string           // It is shown once the task is done.
	Wrong    []loopcore.Patch // These answers must not pass.
}

// slowestPlayback is the least Playback that a page may ask for.
const slowestPlayback = 0.01

var panels = []string{"scene", "strip", "graph", "updates", "code", "diagram", "meter", "race", "ledge", "leap", "refreshes", "screen", "press"}

func (s *scope) pages(f textfile.Field) ([]Page, error) {
	var pages []Page
	for _, item := range f.Items() {
		inner := newScope(s)
		page := Page{Settings: inner.patch, Line: item.Line()}
		if err := item.Each(func(f textfile.Field) error { return page.read(f, inner) }); err != nil {
			return nil, err
		}
		asks := page.Question != "" || len(page.Choices) > 0 || page.Answer != 0
		complete := page.Question != "" && len(page.Choices) >= 2
		answerExists := page.Answer >= 1 && page.Answer <= len(page.Choices)
		if asks && (!complete || !answerExists) {
			return nil, item.Errorf("a question needs two or more choices, and an answer that is the number of one of them, from 1")
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func (p *Page) read(f textfile.Field, s *scope) (err error) {
	var text string
	switch f.Key {
	case "title":
		p.Title, err = f.Text()
	case "text":
		p.Text, err = f.Text()
	case "question":
		p.Question, err = f.Text()
	case "because":
		p.Because, err = f.Text()
	case "choices":
		p.Choices, err = f.Texts()
	case "answer":
		text, err = f.Text()
		p.Answer, _ = strconv.Atoi(strings.TrimSpace(text)) // scope.pages reports an invalid answer
	case "paused":
		p.Paused, err = readTruth(f)
	case "stops":
		p.Stops, err = readTruth(f)
	case "notes":
		p.Notes, err = f.Text()
	case "step_frames":
		p.StepFrames, err = readStepFrames(f)
	case "answer_after":
		p.AnswerAfter, err = readAnswerAfter(f)
	case "playback":
		text, _ = f.Text()
		p.Playback, err = strconv.ParseFloat(text, 64)
		inRange := p.Playback >= slowestPlayback && p.Playback <= 1
		if err != nil || !inRange {
			err = f.Errorf("playback must be a number from 0.01 to 1")
		}
	case "from":
		err = p.copyFromLesson(f, s)
	case "show":
		p.Show, err = readPanels(f)
	case "controls":
		p.Controls, err = readKeys(f)
	case "lane":
		p.Lanes, err = s.lanes(f)
	case "task":
		p.Task, err = s.task(f)
	default:
		err = s.setting(f, "title", "text", "question", "because", "choices", "answer", "paused", "playback", "from", "show", "controls", "lane", "task",
			"notes", "stops", "step_frames", "answer_after")
	}
	return err
}

func readTruth(f textfile.Field) (bool, error) {
	text, _ := f.Text()
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, f.Errorf("%s must be true or false", f.Key)
	}
	return value, nil
}

func readStepFrames(f textfile.Field) (int, error) {
	// Each frame takes several clicks, so a class would not sit through more.
	const most = 100
	text, _ := f.Text()
	frames, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || frames < 1 || frames > most {
		return 0, f.Errorf("step_frames must be a whole number from 1 to %d", most)
	}
	return frames, nil
}

func readAnswerAfter(f textfile.Field) (time.Duration, error) {
	text, _ := f.Text()
	length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || length <= 0 {
		return 0, f.Errorf(`answer_after must be a time with its unit, such as "4s"`)
	}
	return length, nil
}

// numberedLecturePages lists the pages that "lecture/1", "lecture/2" and so on refer to. Saved lessons may
// use these numbers, so the list must stay the same when the lecture's order changes.
var numberedLecturePages = []string{
	"lesson-01/1", "lesson-02/1", "lesson-03/2", "lesson-04/1", "lesson-05/1", "lesson-06/1",
	"lesson-06/3", "lesson-08/1", "lesson-09/3", "lesson-11/1", "lesson-12/1", "lesson-13/2",
}

// findPage finds a page of a built-in lesson. The reference is the lesson's name, a slash, and the page's
// number or title, such as "lesson-06/2".
func findPage(reference string) (lesson Preset, index int, ok bool) {
	name, page, _ := strings.Cut(reference, "/")
	number, err := strconv.Atoi(page)
	if name == "lecture" && err == nil {
		if number < 1 || number > len(numberedLecturePages) {
			return lesson, 0, false
		}
		return findPage(numberedLecturePages[number-1])
	}
	lesson, loadErr := Entry{Name: name}.Load(nil)
	index = number - 1
	if err != nil {
		index = slices.IndexFunc(lesson.Pages, func(p Page) bool { return strings.EqualFold(p.Title, strings.TrimSpace(page)) })
	}
	return lesson, index, loadErr == nil && index >= 0 && index < len(lesson.Pages)
}

// copyFromLesson handles the key "from": it copies a page of a built-in lesson into p. The page's other keys then
// override the copy.
func (p *Page) copyFromLesson(f textfile.Field, s *scope) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	lesson, index, ok := findPage(text)
	if !ok {
		return f.Errorf(`%.40q is no page of a built-in lesson; write it as "lesson-06/2" or "lecture/Summary"`, text)
	}
	line := p.Line
	*p = lesson.Pages[index]
	maps.Copy(s.patch, lesson.Settings.With(p.Settings))
	p.Settings = s.patch
	p.Line = line
	if p.Lanes == nil {
		p.Lanes = lesson.Lanes
	}
	return nil
}

func readPanels(f textfile.Field) ([]string, error) {
	names, err := f.Texts()
	for i, name := range names {
		names[i] = loopcore.NormalName(name)
		if !slices.Contains(panels, names[i]) {
			return nil, f.Errorf("%.40q is not a panel; use %s", name, strings.Join(panels, ", "))
		}
	}
	return names, err
}

// readKeys reads a list of settings' and parameters' names.
func readKeys(f textfile.Field) ([]string, error) {
	names, err := f.Texts()
	for i, name := range names {
		names[i] = loopcore.NormalName(name)
		if strings.HasPrefix(names[i], loopcore.ParamPrefix) {
			continue
		}
		if _, err := loopcore.LookupKey(name); err != nil {
			return nil, f.Errorf("%w For a parameter, write %.40q", err, loopcore.ParamPrefix+name)
		}
	}
	return names, err
}

// answer reads the settings of a task's solution, or of a wrong answer.
func (s *scope) answer(f textfile.Field) (loopcore.Patch, error) {
	inner := newScope(s)
	return inner.patch, f.Each(func(f textfile.Field) error { return inner.setting(f) })
}

func (s *scope) task(f textfile.Field) (*Task, error) {
	// "task = false" removes the task of a page that was copied with "from".
	if f.Value == false {
		return nil, nil
	}
	task := &Task{Solution: loopcore.Patch{}}
	err := f.Each(func(f textfile.Field) (err error) {
		switch f.Key {
		case "text":
			task.Text, err = f.Text()
		case "goals":
			task.Goals, err = f.Texts()
		case "keep":
			task.Keep, err = readKeys(f)
		case "solution":
			task.Solution, err = s.answer(f)
		case "hint":
			task.Hint, err = f.Text()
		case "why":
			task.Why, err = f.Text()
		case "wrong":
			for _, item := range f.Items() {
				wrong, wrongErr := s.answer(item)
				task.Wrong = append(task.Wrong, wrong)
				err = cmp.Or(err, wrongErr)
			}
		default:
			err = f.Errorf("unknown key %.40q; a task has text, goals, keep, solution, hint, why and wrong", f.Raw)
		}
		return err
	})
	if err == nil && (task.Text == "" || len(task.Goals) == 0) {
		err = f.Errorf("a task needs a text and at least one goal")
	}
	return task, err
}
