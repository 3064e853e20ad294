package session

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/presets"
)

// review checks a user's own lesson in the background, each time that it is saved.
type review struct {
	loads  int // This is the value of Presets.loads when the last review started.
	path   string
	job    Job[[][]string]
	faults [][]string // This has one list for each page.
}

// Faults lists, for each page, what "loopscope presets check" would say of a user's own lesson.
func (l *Lesson) Faults() [][]string { return l.review.faults }

func (r *review) poll(p *Presets, games lanes.Games) {
	if faults, ok := r.job.Take(); ok {
		r.faults = faults
	}
	path, isOwn := p.Path()
	if r.loads == p.loads && r.path == path {
		return
	}
	r.loads, r.path = p.loads, path
	r.faults = nil
	r.job.Cancel()
	if content := p.Content(); isOwn && len(content.Pages) > 0 {
		r.job.Start(func(ctx context.Context) [][]string { return faultsOf(ctx, content, games) })
	}
}

func faultsOf(ctx context.Context, content presets.Preset, games lanes.Games) (faults [][]string) {
	// A user's game may panic. The scene panel already shows that panic, so here it only ends the review.
	defer func() { _ = recover() }()
	for page := range content.Pages {
		var texts []string
		for _, err := range lessons.CheckPage(ctx, content, page, games) {
			texts = append(texts, err.Error())
		}
		faults = append(faults, texts)
	}
	return faults
}
