package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// writeProject makes a repository whose folder "game" has a project file, with a play for each level. That accepts the cloud's line.
func writeProject(t *testing.T, more string, levels ...string) (folder string) {
	t.Helper()
	testneeds.Browser(t)
	folder = filepath.Join(t.TempDir(), "game")
	must(t, os.CopyFS(folder, os.DirFS("testdata/project")))
	must(t, os.Mkdir(filepath.Join(folder, "../.git"), 0o700))
	text := "page = 'web'\ndisplays = [144]\n[[accept]]\nfile = 'web/game.js'\ncode = 'cloud.x -= 1'\nwhy = 'Decoration.'\n" + more
	for _, level := range levels {
		text += fmt.Sprintf("\n[[play]]\nname = '%s'\ninput = '0.1s press Space'\nstorage = { level = '%[1]s' }", level)
	}
	must(t, os.WriteFile(filepath.Join(folder, "loopscope.toml"), []byte(text), 0o600))
	return folder
}

// checkOnGitHub runs a bare check as a job would.
func checkOnGitHub(t *testing.T, folder, flags string) (out, log string, status int) {
	var complaints bytes.Buffer
	cmd := command(t, "check --offline "+flags)
	cmd.Dir = folder
	cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true")
	cmd.Stderr = &complaints
	data, _ := cmd.Output() // The status is returned.
	return string(data), complaints.String(), cmd.ProcessState.ExitCode()
}

func TestAnAcceptedLineFailsNothingAndHidesNothing(t *testing.T) {
	t.Parallel()
	folder := writeProject(t, "[[accept]]\nfile = 'game.js'\ncode = 'hero.x += 40 * dt'", "calm", "bird", "drawn")
	out, log, status := checkOnGitHub(t, folder, "--json")
	var got []string
	for line := range strings.Lines(out) {
		var r struct {
			Play, Verdict string
			Warnings      []string
			Lines         []struct {
				Line, Column int
				Accepted     string
			}
		}
		must(t, json.Unmarshal([]byte(line), &r))
		isWarned := strings.Contains(fmt.Sprint(r.Warnings), `loopscope.toml:7 accepts "hero.x += 40 * dt"`)
		got = append(got, fmt.Sprint(r.Play, " ", r.Verdict, " ", r.Lines, " ", isWarned))
	}
	want := []string{
		"calm same [{15 3 Decoration.}] false",
		"bird partly [{15 17 } {15 3 Decoration.}] false",
		"drawn partly [{15 3 Decoration.}] true",
	}
	if diff := cmp.Diff(want, got); diff != "" || status != 1 {
		t.Errorf("the status is %d: %s\n%s", status, diff, log)
	}
	for _, annotation := range []string{
		"::notice file=game/web/game.js,line=15,col=3,title=Depends on the frame rate%2C and is accepted::cloud.x takes",
		"::error file=game/web/game.js,line=15,col=17,title=Depends on the frame rate::bird.x takes",
		`::error title=web%2C "drawn"%3A partly::`,
	} {
		if strings.Count("\n"+log, "\n"+annotation) != 1 {
			t.Errorf("%q is not once in:\n%s", annotation, log)
		}
	}
}

func TestOnePatchCuresEveryPlayAndLeavesAcceptedLinesAlone(t *testing.T) {
	testneeds.Program(t, "patch")
	t.Parallel()
	folder := writeProject(t, "", "bird", "boss")
	diff, log, status := checkOnGitHub(t, folder, "--patch -")
	if status != 1 || !strings.HasPrefix(diff, "::stop-commands::") || strings.Contains(log, "##[") || !strings.Contains(log, "100%25") {
		t.Fatalf("the status is %d:\n%s\n%s", status, diff, log)
	}
	apply := exec.CommandContext(t.Context(), "patch", "-p1", "-d", filepath.Join(folder, "web"))
	apply.Stdin = strings.NewReader(diff)
	must(t, apply.Run())
	patched, err := os.ReadFile(filepath.Join(folder, "web", "game.js"))
	must(t, err)
	for _, want := range []string{"cloud.x -= 1; bird.x += bird.speed * dt * 60;", "boss.x += 1.5 * dt * 60; // ##[error]"} {
		if !bytes.Contains(patched, []byte(want)) {
			t.Errorf("%q is not in the patched game:\n%s", want, diff)
		}
	}
	const proof = `For "bird", "boss": The patch makes lines follow the frame's time. With it, the game is the same on every display`
	if !strings.Contains(strings.ReplaceAll(log, "\n", " "), proof) {
		t.Errorf("it is not proved on both plays:\n%s", log)
	}
}
