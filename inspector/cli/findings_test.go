package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func ids(s summary) string {
	var ids []string
	for _, f := range s.Findings {
		ids = append(ids, f.ID)
	}
	return strings.Join(ids, " ")
}

func asFlags(values map[string]any) (flags []string) {
	for key, value := range values {
		params, nested := value.(map[string]any)
		for name, value := range params {
			flags = append(flags, "--param", fmt.Sprint(name, "=", value))
		}
		if !nested {
			flags = append(flags, "--"+strings.ReplaceAll(key, "_", "-"), fmt.Sprint(value))
		}
	}
	return flags
}

func TestEachProblemGivesItsFindingAndEachFixClearsIt(t *testing.T) {
	for flags, want := range map[string]string{
		"--step 50hz --blend none":                                   "beat",
		"--step 64hz --blend none":                                   "beat",
		"--refresh 59.94 --blend none --duration 60s":                "beat",
		"--jitter 0.5ms --blend none":                                "flutter",
		"--loop throttled --fps 60 --refresh 144":                    "cap-aliasing",
		"--loop throttled --fps 60 --refresh 75":                     "cap-aliasing",
		"--loop throttled --fps 25":                                  "cap-aliasing",
		"--update-cost 20ms --duration 60s":                          "spiral",
		"--step 1ms --max-updates 8":                                 "lost-time",
		"--frames " + vectors + "stalls.csv --loop smooth":           "hitch",
		"--loop per-frame --refresh 165":                             "frame-dependent",
		"--scene bullet --step 16ms --param speed=8125":              "tunnelling",
		"--scene bullet --step 16ms --param speed=4000":              "",
		"--scene jump --loop variable":                               "frame-dependent",
		"--scene jump --loop variable --param integrator=verlet":     "",
		"--scene input --step 30hz --refresh 120":                    "lost-input",
		"--scene drift --step 1/30 --param start=1048576":            "drift",
		"--scene spring --step 1/30":                                 "unstable",
		"--scene spring --param integrator=euler":                    "unstable",
		"--scene jump --slow 5 --duration 60s":                       "",
		"--loop smooth --jitter 0.5ms":                               "",
		"--loop smooth --jitter 0.5ms --refresh 59.94 --duration 1m": "",
		"--loop smooth --jitter 0.5ms --refresh 144":                 "",
	} {
		s := figures(t, usual+flags)
		if ids(s) != want {
			t.Errorf("%s: found %q, want %q", flags, ids(s), want)
		} else if want != "" && want != "hitch" {
			if fix := asFlags(s.Findings[0].Fix); len(fix) == 0 || ids(figures(t, usual+flags, fix...)) != "" {
				t.Errorf("%s: the fix %v does not clear it", flags, fix)
			}
		}
	}
}

func TestARecordingsFixIsTriedOnAStandIn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.lsr")
	loopscope(t, usual+"--update-cost 20ms --record", path)
	if out := string(loopscope(t, "report", path)); !strings.Contains(out, "Finding: spiral") || !strings.Contains(out, "step = 1/30. On a stand-in") {
		t.Error(out)
	}
}

func TestTheRecommendationHoldsOnEveryDisplay(t *testing.T) {
	const game = " --scene bullet --param speed=8125 --update-cost 2ms"
	var tuning struct {
		Recommended map[string]any
		Reason      string
		Candidates  []struct {
			Latency float64 `json:"latency_ms"`
			CPU     float64 `json:"cpu_percent"`
		}
	}
	tune := func(flags string) {
		tuning.Recommended = nil
		if err := json.Unmarshal(loopscope(t, "tune --json "+flags), &tuning); err != nil {
			t.Fatal(err)
		}
	}
	if tune("--rates 60,120,128,240" + game); tuning.Recommended["step"] != "1/128" {
		t.Fatalf("%+v", tuning)
	}
	for _, refresh := range []string{"60", "59.94", "120", "144"} {
		if found := ids(figures(t, "run --refresh "+refresh+game, asFlags(tuning.Recommended)...)); found != "" {
			t.Errorf("on %s Hz: %s", refresh, found)
		}
	}
	if tune("--rates 60,128 --max-cpu 20" + game); tuning.Recommended != nil || !strings.Contains(tuning.Reason, "max-cpu of 20% cannot be met") {
		t.Errorf("%+v", tuning)
	}
	if tune("--rates 60 --max-latency 1ms"); tuning.Recommended != nil || !strings.Contains(tuning.Reason, "max-latency") {
		t.Errorf("%+v", tuning)
	}

	// Half a tick's wait, and the work; interpolation adds a step.
	tune("--server --rates 20 --update-cost 10ms")
	near(t, "a server's latency", tuning.Candidates[0].Latency, 35)
	near(t, "its share of a core", tuning.Candidates[0].CPU, 20)
	tune("--rates 30 --displays 60 --blend interpolate")
	near(t, "interpolated latency", tuning.Candidates[0].Latency, 50)
}

// Real captures from other tools are not ours to ship. This reads them from the
// folder that LOOPSCOPE_CAPTURES names.
func TestRealCaptures(t *testing.T) {
	dir := os.Getenv("LOOPSCOPE_CAPTURES")
	if dir == "" {
		t.Skip("LOOPSCOPE_CAPTURES is not set")
	}
	for _, c := range []struct {
		file, application     string
		frames, fps, low, max float64
	}{
		{"capframex-header-re2", "re2.exe", 7285, 286.324, 248.556, 8.211},
		{"capframex-no-time-column-farcry", "FarCryNewDawn.exe", 1171, 76.757, 29.488, 80.095},
		{"capframex-short-farcry", "FarCryNewDawn.exe", 5, 59.956, 59.485, 16.811},
		{"ocat-metroexodus", "MetroExodus.exe", 2502, 98.557, 73.923, 17.945},
		{"presentmon-2019-csgo", "csgo.exe", 4265, 117.921, 88.996, 14.556},
		{"presentmon-1.6.0-case0", "Presenter.exe", 19, 68.883, 59.238, 16.881},
		{"presentmon-1.9.2-case4", "Presenter.exe", 19, 62.102, 55.0, 18.182},
		{"presentmon-2.0.0-case3", "Presenter.exe", 18, 63.914, 58.762, 17.018},
		{"presentmon-v2metrics-case0", "Presenter.exe", 18, 65.784, 59.699, 16.751},
		{"presentmon-default-case5", "PresentBench.exe", 258, 88.886, 82.4, 12.142},
		{"mangohud-0.6.8", "", 220, 58.752, 23.032, 94.196},
	} {
		s := figures(t, "report", filepath.Join(dir, c.file+".csv"))
		got := fmt.Sprintf("%s %v %.3f %.3f %.3f", s.Application, s.Frames, s.FPS, s.Low, s.FrameMS["max"])
		if want := fmt.Sprintf("%s %v %.3f %.3f %.3f", c.application, c.frames, c.fps, c.low, c.max); got != want {
			t.Errorf("%s: got %s, want %s", c.file, got, want)
		}
	}
}
