package session

import (
	"slices"
	"strings"

	"github.com/loopscope/loopscope/presets"
)

// LessonEntry describes a built-in lesson, for a menu.
type LessonEntry struct {
	presets.Entry
	Title, Description string
}

// Lessons lists the course's lessons and then the lecture, whichever game or file is shown. It is empty in a
// program that embeds the inspector.
func (g *Game) Lessons() []LessonEntry {
	if g.lessons != nil || !g.home.Games.Builtin {
		return g.lessons
	}
	for _, entry := range append(Course(), presets.Entry{Name: Lecture}) {
		if content, err := entry.Load(g.home.Games.Params); err == nil {
			g.lessons = append(g.lessons, LessonEntry{Entry: entry, Title: content.Title, Description: content.Description})
		}
	}
	return g.lessons
}

// Lecture is the name of the built-in lecture.
const Lecture = "lecture"

// Course lists the built-in lessons, in their order.
func Course() []presets.Entry { return courseIn(presets.Builtin()) }

// courseIn picks out the course's lessons, in their order.
func courseIn(entries []presets.Entry) []presets.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e presets.Entry) bool { return !isInCourse(e) })
}

func isInCourse(e presets.Entry) bool { return strings.HasPrefix(e.Name, "lesson-") }

// Learn closes the current game or file, and runs a preset, such as a lesson, on the built-in scenes.
func (g *Game) Learn(entry presets.Entry) {
	g.Leave()
	g.presets.Pick(entry)
}

// CanOpenLesson reports whether a lesson can be opened in a second window.
func (g *Game) CanOpenLesson() bool { return g.openLesson != nil }

// OpenLesson opens a lesson in a second window, and changes nothing in this session. Call it only if CanOpenLesson is true.
func (g *Game) OpenLesson(name string) error { return g.openLesson(name) }

// openPreset applies a preset to the current game. If the preset needs a built-in scene, an attached game is closed first.
func (g *Game) openPreset(entry presets.Entry) {
	if g.run.About().Attached {
		if content, err := entry.Load(nil); err == nil && needsScene(content) {
			g.Learn(entry)
			return
		}
	}
	g.presets.Pick(entry)
}
