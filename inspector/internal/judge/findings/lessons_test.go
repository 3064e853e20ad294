package findings

import (
	"strings"
	"testing"
)

func TestEachFindingHasALesson(t *testing.T) {
	ids := []string{Leap}
	for _, r := range rules {
		ids = append(ids, r.id)
	}
	for _, id := range ids {
		if title := LessonTitle(LessonFor(id)); !strings.HasPrefix(title, "Lesson ") {
			t.Errorf("%s has the lesson %q, whose title is %q", id, LessonFor(id), title)
		}
	}
}
