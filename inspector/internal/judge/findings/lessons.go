package findings

import (
	"sync"

	"github.com/loopscope/loopscope/presets"
)

// lessonsByID has the built-in lesson that explains each finding.
var lessonsByID = map[string]string{
	Hitch:            "lesson-10",
	FrameDependent:   "lesson-02",
	Leap:             "lesson-04",
	Drift:            "lesson-05",
	"tunnelling":     "lesson-05",
	LostTime:         "lesson-06",
	Beat:             "lesson-08",
	"judder":         "lesson-08",
	CapAliasing:      "lesson-09",
	"garbage":        "lesson-10",
	"slowdown":       "lesson-10",
	"uneven":         "lesson-10",
	"spiral":         "lesson-12",
	"coarse-timer":   "lesson-13",
	"flutter":        "lesson-13",
	"cap-rounding":   "lesson-14",
	"unstable":       "lesson-17",
	"lost-input":     "lesson-18",
	"missed-refresh": "lesson-19",
}

// LessonFor names the built-in lesson that explains a finding.
func LessonFor(id string) string { return lessonsByID[id] }

var lessonTitles = sync.OnceValue(func() map[string]string {
	titles := map[string]string{}
	for _, entry := range presets.Builtin() {
		content, _ := entry.Load(nil) // A test loads every built-in preset, so this cannot fail.
		titles[entry.Name] = content.Title
	}
	return titles
})

// LessonTitle returns the title of a built-in lesson, or "" if no lesson has that name.
func LessonTitle(name string) string { return lessonTitles()[name] }
