package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
)

func TestALinuxProgram(t *testing.T) {
	t.Parallel()
	game := filepath.Join(t.TempDir(), "game")
	if out, err := exec.Command("cc", "-g", "-o", game, "../internal/in/probe/native/testdata/sdl_game.c", "-lSDL2").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	display := "DISPLAY=" + testdisplay.Start(t)

	var result struct{ Game, Verdict string }
	report := filepath.Join(t.TempDir(), "check.html")
	must(t, json.Unmarshal(loopscope(t, "check --json --displays 144 --duration 1s -o", report, "--", "env", display, game, "surface", "dt"), &result))
	if page, _ := os.ReadFile(report); !bytes.Contains(page, []byte("data:image/gif")) {
		t.Error("the report has no film")
	}
	if result.Verdict != "same" || !strings.HasSuffix(result.Game, "game surface dt") {
		t.Errorf("%+v", result)
	}

	// Only frames with the preset's and the flags' settings count.
	rows := filepath.Join(t.TempDir(), "frames.csv")
	attached := command(t, "attach --headless --json --refresh 20 --slow 2 --csv", rows, "--", "env", display, game, "surface", "dt", "1")
	var printed bytes.Buffer
	attached.Stdout = &printed
	must(t, attached.Start())
	awaitRows(rows, 20)
	must(t, attached.Process.Signal(os.Interrupt))
	must(t, attached.Wait())
	var s summary
	must(t, json.Unmarshal(printed.Bytes(), &s))
	within(t, "the shortest frame", s.FrameMS["min"], 100, 0.01)

	for line, complaint := range map[string]string{
		"attach --headless --duration 1s --no-probe -- env": "no game connected",
		"attach --no-probe --refresh 20 -- env":             "--refresh",
		"check --size 200x200 -- env":                       "--size is for a page",
		"check testdata -- env":                             "not both",
		"check -- /no/such/game":                            "cannot start the game",
	} {
		out, err := command(t, line, display, game, "surface", "dt").CombinedOutput()
		if err == nil || !strings.Contains(string(out), complaint) {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}
