package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// withProject gives each fake game the project file of one page.
type withProject struct {
	*fakeGames
	file ProjectFile
}

func (w withProject) Find(text string) (Target, error) {
	target, err := w.fakeGames.Find(text)
	target.IsPage = true
	target.Project = w.file
	return target, err
}

func TestTheProjectFileIsMadeFollowedAndKeptThroughAMistake(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "index.html"), nil, 0o600))
	page, err := game.Find(folder, game.Options{}, game.DefaultPlay())
	must(t, err)
	s := start(t, Options{Finder: withProject{newFakeGames(t), project.Locate(page)}})
	s.attachFake(t, "page")
	path := filepath.Join(folder, project.FileName)

	if s.Project.SavePlay("none", s.Check.PlaySoFar()) == nil {
		t.Error("a play with no key in it was saved")
	}
	must(t, s.Project.SavePlay(s.Project.UnusedName(), MyPlay{Until: 2 * time.Second}))
	must(t, s.Project.Accept(lines.Line{Diagnostic: lines.Diagnostic{File: "sky.js", Line: 3, Code: "x++"}}, "Decoration."))
	if !slices.Equal(s.Project.Plays(), []string{"play 1"}) || s.Project.UnusedName() != "play 2" || len(s.Project.accepts) != 1 {
		t.Fatalf("it has the plays %q, and accepts %v", s.Project.Plays(), s.Project.accepts)
	}

	must(t, os.WriteFile(path, []byte("page = '.'\ncolour = 1"), 0o600))
	s.await(t, "the mistake", func() bool { return s.Project.Err() != nil })
	if notice := s.Notices.Last().Text; len(s.Project.accepts) != 1 || !strings.Contains(notice, ":2: unknown key") || !strings.Contains(notice, "last good version") {
		t.Errorf("it accepts %v, and says %q", s.Project.accepts, notice)
	}

	must(t, os.WriteFile(path, []byte("page = '.'"), 0o600))
	s.await(t, "the mended file", func() bool { return s.Project.Err() == nil })
	if notice := s.Notices.Last().Text; len(s.Project.accepts) != 0 || !strings.Contains(notice, "loopscope.toml reloaded") {
		t.Errorf("it accepts %v, and says %q", s.Project.accepts, notice)
	}
}
