package game_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/game"
)

func TestTheEditorIsGivenALinesPlaceInTheProject(t *testing.T) {
	project := folderWith(t, map[string]string{"package.json": "{}", "dist/index.html": "", "src/my gun.ts": ""})
	g, err := game.Find(filepath.Join(project, "dist"), game.Options{}, game.DefaultPlay())
	must(t, err)
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	if g.Editor() != nil {
		t.Fatal("there is an editor, though none is installed")
	}
	told := filepath.Join(programs, "told")
	must(t, os.WriteFile(filepath.Join(programs, "code"), []byte("#!/bin/sh\necho \"$1|$2\" > '"+told+"'"), 0o700))
	if g.Editor()("src/gone.ts", 1, 1) == nil {
		t.Error("a file that is not there was opened")
	}
	must(t, g.Editor()("src/my gun.ts", 9, 5))
	var got []byte
	for deadline := time.Now().Add(time.Minute); len(got) == 0 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		got, _ = os.ReadFile(told)
	}
	if want := "--goto|" + project + "/src/my gun.ts:9:5\n"; string(got) != want {
		t.Errorf("the editor was told %q", got)
	}
}
