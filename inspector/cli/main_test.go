package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/loopscope/loopscope/inspector/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"loopscope":      func() { os.Exit(cli.Main(os.Args[1:])) },
		"loopscope-peak": peakMain,
		"launcher":       launcherMain,
		"rewinding-game": rewindingGameMain,
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CONFIG_HOME", env.WorkDir+"/config")
			env.Setenv("AppData", env.WorkDir+"/config")
			cache, _ := os.UserCacheDir() // With none, a command runs without the probe.
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits N ARGS... runs loopscope, and checks its exact status.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := "0"
				if err := ts.Exec("loopscope", args[1:]...); err != nil {
					status = strings.TrimPrefix(err.Error(), "exit status ")
				}
				if status != args[0] {
					ts.Fatalf("status %s, want %s", status, args[0])
				}
			},
		},
	})
}

func command(t testing.TB, line string, more ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "loopscope", append(strings.Fields(line), more...)...)
	config := t.TempDir()
	cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+config, "AppData="+config, "GORACE=atexit_sleep_ms=0", "GITHUB_ACTIONS=")
	return cmd
}

func loopscope(t testing.TB, line string, more ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := command(t, line, more...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("loopscope %s: %v\n%s", line, err, &complaints)
	}
	return out
}

type summary struct {
	Application     string
	Frames, Updates float64
	FPS, UPS        float64
	Duration        float64            `json:"duration_s"`
	Game            float64            `json:"game_s"`
	Judder          float64            `json:"judder_ms"`
	Low             float64            `json:"low_1_fps"`
	FrameMS         map[string]float64 `json:"frame_ms"`
	PerFrame        map[int]float64    `json:"updates_per_frame"`
	Scene           map[string]float64
	Warning         string
	EarlierRuns     []summary `json:"earlier_runs"`
	Findings        []struct {
		ID, Advice string
		Fix        map[string]any
	}
}

func figures(t *testing.T, line string, more ...string) (s summary) {
	t.Helper()
	if err := json.Unmarshal(loopscope(t, line+" --json", more...), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// columns reads a CSV by the names in its header.
func columns(t *testing.T, data []byte) map[string][]float64 {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string][]float64{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			v, _ := strconv.ParseFloat(cell, 64)
			byName[rows[0][i]] = append(byName[rows[0][i]], v)
		}
	}
	return byName
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

// near allows 1%.
func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	within(t, what, got, want, math.Abs(want)/100)
}
