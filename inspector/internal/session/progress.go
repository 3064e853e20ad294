package session

import (
	"context"
	"maps"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/progress"
)

// Progress is how far the student has got. It is read when it is first needed, and saved in the background.
type Progress struct {
	notices *Notices
	path    string

	book     progress.Book
	unsaved  bool
	isBroken bool // The file could not be loaded or saved. The user has been told, and no more saves are tried.
	saving   Job[error]
}

// Book returns the progress in each lesson.
func (p *Progress) Book() progress.Book {
	if p.book != nil {
		return p.book
	}
	p.book = progress.Book{}
	if p.path != "" {
		var err error
		p.book, err = progress.Load(p.path)
		p.isBroken = p.notices.Report(err)
	}
	return p.book
}

func (p *Progress) add(name string, more progress.Lesson) {
	if p.Book().Add(name, more) && p.path != "" && !p.isBroken {
		p.unsaved = true
	}
}

func (p *Progress) poll() {
	if err, ok := p.saving.Take(); ok {
		p.isBroken = p.notices.Report(err)
	}
	if p.unsaved && !p.saving.Running() {
		p.unsaved = false
		// Book.Add replaces a lesson's entry and never modifies it, so a shallow copy is safe to save in the background.
		book := maps.Clone(p.book)
		p.saving.Start(func(context.Context) error { return progress.Save(p.path, book) })
	}
}

// finish waits for a running save, and then saves any later changes.
func (p *Progress) finish() (err error) {
	if p.saving.Running() {
		err = p.saving.Wait()
	}
	if p.unsaved {
		return progress.Save(p.path, p.book)
	}
	return err
}

// Summary is a text for a student to hand in.
func (p *Progress) Summary(course []LessonEntry) string {
	var names []string
	titles := map[string]string{}
	for _, lesson := range course {
		if lesson.Name != Lecture {
			names = append(names, lesson.Name)
			titles[lesson.Name] = lesson.Title
		}
	}
	return p.Book().Summary(names, titles, time.Now())
}
