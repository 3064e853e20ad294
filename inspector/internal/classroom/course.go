package classroom

import (
	_ "embed" // It embeds the sandbox.
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/markup"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

//go:embed sandbox.toml
var sandboxFile []byte

// lesson is one lesson of the site. Its file is parsed when it is first needed.
type lesson struct {
	name    string
	file    []byte
	isOwn   bool // The teacher wrote it.
	content *presets.Preset
}

// courseOf lists everything on the site in order: the teacher's lessons, the built-in lessons, the lecture and the
// sandbox.
func courseOf(own []catalog.Lesson) (course []*lesson) {
	for _, l := range own {
		course = append(course, &lesson{name: l.Name, file: []byte(l.Text), isOwn: true})
	}
	for _, entry := range append(session.Course(), presets.Entry{Name: session.Lecture}) {
		file, _ := entry.Source() // It is embedded.
		course = append(course, &lesson{name: entry.Name, file: file})
	}
	return append(course, &lesson{name: catalog.Sandbox, file: sandboxFile})
}

func (l *lesson) isInCourse() bool { return l.name != session.Lecture && l.name != catalog.Sandbox }

// read parses the lesson once. It gives every page the modelled clock, because a live clock would block the
// browser's only thread.
func (l *lesson) read() (presets.Preset, error) {
	if l.content != nil {
		return *l.content, nil
	}
	content, err := presets.Parse(l.name, l.file, lanes.Scenes().Params)
	if err != nil {
		return content, err
	}
	for i := range content.Pages {
		content.Pages[i].Settings = content.Pages[i].Settings.With(loopcore.Patch{"clock": string(loopcore.Modelled)})
	}
	l.content = &content
	return content, nil
}

func (l *lesson) title() string {
	if content, _ := l.read(); content.Title != "" {
		return plain(content.Title)
	}
	return l.name
}

func plain(text string) string { return markup.Plain(lessons.Plain(text)) }

func (c *Classroom) find(name string) (*lesson, error) {
	i := slices.IndexFunc(c.course, func(l *lesson) bool { return l.name == name })
	if i < 0 {
		return nil, fmt.Errorf("this site has no lesson %.40q", name)
	}
	return c.course[i], nil
}

// Entry is a lesson in the table of contents.
type Entry struct {
	Link
	Description string `json:"description"`
	State       string `json:"state"` // It is empty for a lesson that was never opened.
	IsDone      bool   `json:"isDone"`
	IsOwn       bool   `json:"isOwn"`
	IsInCourse  bool   `json:"isInCourse"`
}

// Contents lists the lessons. Each links to its first unfinished page.
func (c *Classroom) Contents() (entries []Entry) {
	for _, l := range c.course {
		content, _ := l.read() // The export has already checked that each lesson parses.
		done := c.core.Progress.Book()[l.name]
		first := 0
		for first < len(content.Pages) && c.core.Progress.LeftOn(l.name, content, first) == "" {
			first++
		}
		if first == len(content.Pages) {
			first = 0
		}
		entries = append(entries, Entry{
			Link:        Link{Title: l.title(), Address: address{lesson: l.name, page: first}.String()},
			Description: plain(content.Description), State: done.State(), IsDone: done.IsDone(), IsOwn: l.isOwn, IsInCourse: l.isInCourse(),
		})
	}
	return entries
}

// Summary is the student's progress, as a text to hand in.
func (c *Classroom) Summary() string {
	var course []session.LessonEntry
	for _, l := range c.course {
		if l.isInCourse() {
			course = append(course, session.LessonEntry{Entry: presets.Entry{Name: l.name}, Title: l.title()})
		}
	}
	return c.core.Progress.Summary(course)
}
