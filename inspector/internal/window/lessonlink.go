package window

import (
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

// lessonLink leads from a finding, or a line to change, to the lesson that explains it.
type lessonLink struct {
	game    *session.Game
	notices *session.Notices
}

func (l lessonLink) draw(name string) {
	title := findings.LessonTitle(name)
	if title == "" || !l.game.CanOpenLesson() {
		return
	}
	link := ui.Button{Label: title, Name: "Lesson", Hint: "It explains why, and opens in a second window", Kind: ui.Link}
	if link.Draw() {
		l.notices.Report(l.game.OpenLesson(name))
	}
}
