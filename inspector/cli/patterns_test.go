package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const patterns = "testdata/patterns/"

type diagnosed struct {
	Frames, FPS     float64
	DisplayedFPS    float64 `json:"displayed_fps"`
	NeverShown      float64 `json:"never_shown"`
	Judder          float64 `json:"judder_ms"`
	System          map[string]string
	Notes, Overview []string
	Limit           string  `json:"limited_by"`
	DisplayHz       float64 `json:"display_hz"`
	Levels          []struct{ Frame, FPS float64 }
	Zones           []struct {
		Zone  string
		OwnMS float64 `json:"own_ms"`
	}
	Findings []struct {
		ID, Title, Evidence, Cause, Zone, Bound string
		Period                                  float64 `json:"period_s"`
		Tick                                    float64 `json:"tick_ms"`
		Fix                                     map[string]any
		Stalls                                  []struct {
			Frame, MS float64
			Time      float64 `json:"time_s"`
		}
	}
}

func diagnose(t *testing.T, line string, more ...string) (d diagnosed, ids string) {
	t.Helper()
	must(t, json.Unmarshal(loopscope(t, line+" --json", more...), &d))
	for _, f := range d.Findings {
		ids = strings.TrimSpace(ids + " " + f.ID)
	}
	return d, ids
}

func TestPatterns(t *testing.T) {
	t.Parallel()
	for file, c := range map[string]struct {
		ids, evidence string
		figure        func(diagnosed) float64
		value         float64
	}{
		"stall-every-14s":       {"hitch", "one every 14 s", func(d diagnosed) float64 { return d.Findings[0].Period }, 14},
		"stalls-at-random":      {"hitch", "5 stalls, each", func(d diagnosed) float64 { return float64(len(d.Findings[0].Stalls)) }, 5},
		"short-long":            {"uneven", "a cycle of 2", nil, 0},
		"one-or-two-refreshes":  {"missed-refresh", "On a 60 Hz display", nil, 0},
		"tick-15.625ms":         {"coarse-timer", "", func(d diagnosed) float64 { return d.Findings[0].Tick }, 15.625},
		"whole-ms-timer":        {},
		"cap-16ms":              {"cap-rounding", "62.5 fps", nil, 0},
		"cap-50fps":             {},
		"slowly-slower":         {"slowdown", "from 115 to 80 fps", nil, 0},
		"paired-presents":       {},
		"repeated-pictures":     {"judder", "", func(d diagnosed) float64 { return d.Judder }, 13.33},
		"generated-frames":      {"", "", func(d diagnosed) float64 { return d.DisplayedFPS + d.FPS }, 80 + 40},
		"generated-frames-2.3":  {"", "", func(d diagnosed) float64 { return 2*d.DisplayedFPS + d.FPS }, 2*80 + 40},
		"remainder-thrown-away": {"lost-time", "0.6 of its speed", nil, 0},
	} {
		d, ids := diagnose(t, "report "+patterns+file+".csv")
		if ids != c.ids || ids != "" && (!strings.Contains(d.Findings[0].Evidence, c.evidence) || d.Findings[0].Title == "") || len(d.Levels) > 0 {
			t.Errorf("%s: %+v", file, d)
		} else if c.figure != nil {
			near(t, file, c.figure(d), c.value)
		}
	}
	out, err := command(t, "report "+patterns+"afterburner.hml").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "one sample a second") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAPartOfAFile(t *testing.T) {
	t.Parallel()
	d, _ := diagnose(t, "report --from 10s --to 50s "+patterns+"stall-every-14s.csv")
	if stalls := d.Findings[0].Stalls; len(stalls) != 3 || stalls[0].Frame != 1139 {
		t.Errorf("%+v", stalls)
	} else {
		near(t, "the first stall's time", stalls[0].Time, 19)
	}
	near(t, "the frames", d.Frames, 40*59.85)

	// The part still has the settings, so its fix can be proved.
	path := filepath.Join(t.TempDir(), "run.lsr")
	loopscope(t, usual+"--step 50hz --blend none --record", path)
	if d, ids := diagnose(t, "report --from 4.3s", path); ids != "beat" || d.Findings[0].Fix["blend"] != "interpolate" {
		t.Errorf("%+v", d)
	}
	for flags, complaint := range map[string]string{"--from 1h": "it lasts 10.00 s", "--from 2s --to 1s": "must be later", "--to 0s": "must be later", "--from 5": "unit"} {
		if out, err := command(t, "report "+flags, path).CombinedOutput(); err == nil || !strings.Contains(string(out), complaint) {
			t.Errorf("%s: %v\n%s", flags, err, out)
		}
	}
}

func TestOurOwnCSVIsJudgedAsItsRunWas(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{
		"--step 50hz --blend none", "--step 50hz", "--jitter 0.5ms --blend none", "--loop smooth --jitter 0.5ms",
		"--update-cost 20ms", "--step 1ms --max-updates 8", "--loop per-frame --refresh 165", "--loop smooth --hitch 80ms --hitch-every 2s",
	} {
		path := filepath.Join(t.TempDir(), "run.csv")
		run, want := diagnose(t, usual+flags, "--csv", path)
		log, got := diagnose(t, "report", path)
		if got != want {
			t.Errorf("%s: the log has %q, and the run %q", flags, got, want)
		}
		within(t, flags+": judder", log.Judder, run.Judder, 0.01)
	}
}

func TestTheRestOfACapture(t *testing.T) {
	t.Parallel()
	rows := []string{"//GameName=game.exe", "//Processor=Some CPU", "//Comment=before, with fog",
		"Application,ProcessID,MsBetweenPresents,MsBetweenDisplayChange,MsCPUBusy,MsGPUBusy,MsAnimationError"}
	for i := 1; i <= 1200; i++ {
		row := "10,10,4,8,-0.5"
		switch {
		case i == 300:
			row = "90,90,4,88,NA"
		case i == 800:
			row = "70,70,66,8,NA"
		case i%7 == 0:
			row = "10,1844674407370945.5,4,8,1844674407370955.1"
		}
		rows = append(rows, "game.exe,1,"+row)
	}
	text := strings.Join(rows, "\n")
	// A spreadsheet changes the delimiter, and the decimal mark.
	head, body, _ := strings.Cut(text, "Application")
	for _, saved := range []string{text, head + "Application" + strings.NewReplacer(",", ";", "0.5", "0,5", "5.5", "5,5", "5.1", "5,1", "\n", "\r\n").Replace(body)} {
		path := filepath.Join(t.TempDir(), "capture.csv")
		must(t, os.WriteFile(path, []byte(saved), 0o600))
		d, ids := diagnose(t, "report", path)
		if ids != "hitch hitch" {
			t.Fatalf("%+v", d)
		}
		got := fmt.Sprint(d.Findings[0].Bound, " ", d.Findings[0].Stalls[0].Frame, " ", d.Findings[1].Bound, " ", d.Judder, d.NeverShown, d.System)
		if want := "gpu 300 cpu 0.5 0 map[comment:before, with fog cpu:Some CPU]"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNoFixMakesARunMuchWorse(t *testing.T) {
	t.Parallel()
	d, ids := diagnose(t, "run --scene bullet --update-cost 15ms --refresh 75")
	if ids != "spiral tunnelling" {
		t.Fatal(ids)
	}
	// A longer step alone would send twice as many shots through the wall.
	if spiral, tunnelling := fmt.Sprint(d.Findings[0].Fix), fmt.Sprint(d.Findings[1].Fix); !strings.Contains(spiral, "swept") || tunnelling != "map[params:map[collision:swept]]" {
		t.Errorf("the fixes are %s and %s", spiral, tunnelling)
	}
	if len(d.Notes) == 0 || !strings.Contains(d.Notes[0], "The game is slow") {
		t.Errorf("%q", d.Notes)
	}
}

func TestWhatRealCapturesShow(t *testing.T) {
	dir := os.Getenv("LOOPSCOPE_CAPTURES")
	if dir == "" {
		t.Skip("LOOPSCOPE_CAPTURES is not set")
	}
	t.Parallel()
	d, _ := diagnose(t, "report", dir+"/capframex-header-re2.csv")
	within(t, "the presents never shown", d.NeverShown, 4236, 0)
	within(t, "the displayed rate", d.DisplayedFPS, 119.8, 0.05)
	d, _ = diagnose(t, "report", dir+"/presentmon-default-case5.csv")
	within(t, "the judder", d.Judder, 5.51, 0.005)

	farCry := dir + "/capframex-no-time-column-farcry.csv"
	d, _ = diagnose(t, "report", farCry)
	if len(d.Levels) != 2 {
		t.Fatalf("%+v", d.Levels)
	}
	near(t, "the first level", d.Levels[0].FPS, 60)
	near(t, "the second", d.Levels[1].FPS, 80)
	within(t, "its frame", d.Levels[1].Frame, 100, 15)
	if _, ids := diagnose(t, "run --loop fixed --step 1/60 --blend none", "--frames", farCry); !strings.Contains(ids, "beat") || strings.Contains(ids, "flutter") {
		t.Errorf("as a clock: %s", ids)
	}
}
