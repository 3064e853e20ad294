package cli_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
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
		"--loop smooth --hitch 100ms --hitch-every 130ms":            "hitch",
		"--loop smooth --fps 59.94 --duration 1m":                    "",
		"--loop smooth --fps 58 --jitter 1ms":                        "",
		"--update-cost 16ms --render-cost 10ms":                      "spiral",
		"--jitter 1ms --update-cost 9ms":                             "flutter",
		"--update-cost 15ms --fps 10":                                "",
		"--loop mainloop-js --refresh 30 --step 0.1ms":               "lost-time",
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

// capture writes runs of frames, each a count and a time in ms.
func capture(t *testing.T, runs ...float64) string {
	var text strings.Builder
	for run := range slices.Chunk(runs, 2) {
		text.WriteString(strings.Repeat(fmt.Sprintln(run[1]), int(run[0])))
	}
	path := filepath.Join(t.TempDir(), "capture.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestStallsAreToldFromARateOrACadence(t *testing.T) {
	for name, c := range map[string]struct {
		runs []float64
		want string
	}{
		"a burst":              {[]float64{600, 16.7, 40, 200, 600, 16.7}, "hitch"},
		"a slower level":       {[]float64{600, 8, 900, 33, 600, 8}, ""},
		"a cadence":            {slices.Repeat([]float64{3, 16.7, 2, 33.3}, 100), "missed-refresh"},
		"a stall in a cadence": {append(slices.Repeat([]float64{3, 16.7, 2, 33.3}, 100), 1, 5000), "hitch missed-refresh"},
	} {
		if got := ids(figures(t, "report", capture(t, c.runs...))); got != c.want {
			t.Errorf("%s: found %q", name, got)
		}
	}
	if got := ids(figures(t, "run --refresh 144 --loop throttled --fps 60 --hitch 2s --hitch-every 4s")); !strings.Contains(got, "cap-aliasing hitch") {
		t.Errorf("stalls under a simple cap: found %q", got)
	}
	path := filepath.Join(t.TempDir(), "run.lsr")
	loopscope(t, "run --loop throttled --fps 60 --frames", capture(t, 300, 33.1), "--record", path)
	if got := ids(figures(t, "report", path)); strings.Contains(got, "cap-aliasing") {
		t.Errorf("a slow file is no cap: found %q", got)
	}
}

func TestARecordingsFixIsTriedOnAStandIn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.lsr")
	loopscope(t, usual+"--update-cost 20ms --record", path)
	if out := string(loopscope(t, "report", path)); !strings.Contains(out, "(spiral)") || !strings.Contains(out, "step = 1/30.") || !strings.Contains(out, "In a simulation built from") {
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
	tune("--rates 60,120,128,240" + game)
	if tuning.Recommended["step"] != "1/128" {
		t.Fatalf("%+v", tuning)
	}
	for _, refresh := range []string{"60", "59.94", "120", "144"} {
		if found := ids(figures(t, "run --refresh "+refresh+game, asFlags(tuning.Recommended)...)); found != "" {
			t.Errorf("on %s Hz: %s", refresh, found)
		}
	}
	tune("--rates 60,128 --max-cpu 20" + game)
	if tuning.Recommended != nil || !strings.Contains(tuning.Reason, "(max-cpu) of 20% cannot be met") {
		t.Errorf("%+v", tuning)
	}
	tune("--rates 60 --max-latency 1ms")
	if tuning.Recommended != nil || !strings.Contains(tuning.Reason, "max-latency") {
		t.Errorf("%+v", tuning)
	}

	for _, flags := range []string{
		"--frames " + capture(t, 1200, 16.667), "--frames " + capture(t, 600, 16.667, 1, 3000, 600, 16.667), "--frames " + capture(t, 5, 16.667),
		"--displays 60", "--displays 60 --hitch 2s --hitch-every 3s", "--displays 60 --fps 59.94",
	} {
		tune("--rates 20,30,40,60 --update-cost 2ms " + flags)
		if got := fmt.Sprint(tuning.Recommended); got != "map[blend:interpolate loop:smooth step:1/40]" || math.Abs(tuning.Candidates[2].CPU-8) > 0.1 {
			t.Errorf("%s: %+v", flags, tuning)
		}
	}
	capped := filepath.Join(t.TempDir(), "run.lsr")
	loopscope(t, "run --fps 30 --refresh 60 --update-cost 2ms --render-cost 8ms --record", capped)
	tune("--rates 60 --displays 60 " + capped)
	near(t, "the share of a core under the recording's cap", tuning.Candidates[0].CPU, 36)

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
