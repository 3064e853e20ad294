package homework

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnExistingFileStopsTheWholeStarter(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, LoopFile), []byte("mine"), 0o600))
	if err := WriteStarter(dir); !errors.Is(err, fs.ErrExist) {
		t.Errorf("the error is %v", err)
	}
	entries, _ := os.ReadDir(dir)
	loop, _ := os.ReadFile(filepath.Join(dir, LoopFile))
	if len(entries) != 1 || string(loop) != "mine" {
		t.Errorf("the folder has %v, and the loop is %q", entries, loop)
	}
}

func TestOnlyOneCopyWithItsOwnGameCanBeMarked(t *testing.T) {
	dir := t.TempDir()
	expect := func(problem string) {
		t.Helper()
		submission, found := Find(dir)
		_, err := submission.readLoop()
		if !found || (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Errorf("found is %v and the error is %v, want %q", found, err, problem)
		}
	}
	if _, found := Find(dir); found {
		t.Error("an empty folder is taken for the assignment")
	}
	inner := filepath.Join(dir, "unzipped")
	must(t, WriteStarter(inner))
	expect("")
	must(t, os.WriteFile(filepath.Join(inner, gameFile), bytes.ReplaceAll(starterFile(gameFile), []byte("\n"), []byte("\r\n")), 0o600))
	expect("")
	must(t, os.Remove(filepath.Join(inner, LoopFile)))
	expect("loop.js is missing")
	must(t, os.WriteFile(filepath.Join(inner, pageFile), []byte("<p>"), 0o600))
	expect("index.html was changed")
	must(t, WriteStarter(filepath.Join(dir, "another")))
	expect("2 copies")
}

func TestALoopThatIsHandedInAloneIsMarked(t *testing.T) {
	const loop = "function frame() { game.update(1); game.render(1); }"
	dir := t.TempDir()
	files := map[string]string{
		"ada/loop.js": loop, "bob/loop (1).js": StarterLoop(), "cy/unzipped/loop.js": StarterLoop(), "ada_1234_loop.JS": loop,
		"game.js": "// This is not the student's.", "other/loop.js": "console.log(1)",
		"engine/index.html": "<p>", "engine/loop.js": loop, "mygame/src/main.js": loop,
		"twice/loop.js": loop, "twice/loop (1).js": loop, "kept/loop.js": loop, "kept/old/loop.js": StarterLoop(),
	}
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for name, want := range map[string]string{"ada": loop, "ada/loop.js": loop, "bob": StarterLoop(), "cy": StarterLoop(), "ada_1234_loop.JS": loop} {
		submission, found := Find(filepath.Join(dir, name))
		if got, err := submission.readLoop(); !found || string(got) != want {
			t.Errorf("%s: found is %v, the loop is %q, and the error is %v", name, found, got, err)
		}
	}
	for _, name := range []string{"twice", "kept"} {
		submission, _ := Find(filepath.Join(dir, name))
		if _, err := submission.readLoop(); err == nil || !strings.Contains(err.Error(), "2 copies") {
			t.Errorf("%s gives %v", name, err)
		}
	}
	for _, name := range []string{"other", "game.js", "engine", "mygame"} {
		if _, found := Find(filepath.Join(dir, name)); found {
			t.Errorf("%s is taken for the assignment", name)
		}
	}
}

func TestEachStageHasItsInstruction(t *testing.T) {
	all := Instructions()
	if len(all) != len(StageNames()) || all[3].Title != "Smooth motion" || !strings.HasSuffix(all[3].Text, "between two updates.") {
		t.Errorf("the instructions are %q", all)
	}
}
