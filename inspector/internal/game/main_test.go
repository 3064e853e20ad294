package game_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folderWith makes a folder of files, each under its path with slashes.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}

// spareCheckers saves each test the start of a browser.
var spareCheckers struct {
	sync.Mutex
	all []*game.PageChecker
}

func TestMain(m *testing.M) {
	m.Run()
	for _, checker := range spareCheckers.all {
		checker.Close()
	}
}

func takeChecker() *game.PageChecker {
	spareCheckers.Lock()
	defer spareCheckers.Unlock()
	last := len(spareCheckers.all) - 1
	if last < 0 {
		return game.NewPageChecker(game.Options{Offline: true})
	}
	checker := spareCheckers.all[last]
	spareCheckers.all = spareCheckers.all[:last]
	return checker
}

func checkPage(t *testing.T, page string, play game.Play) summary.Check {
	t.Helper()
	testneeds.Browser(t)
	checker := takeChecker()
	r, err := checker.Check(t.Context(), page, play, nil)
	spareCheckers.Lock()
	defer spareCheckers.Unlock()
	spareCheckers.all = append(spareCheckers.all, checker)
	must(t, err)
	return r
}
