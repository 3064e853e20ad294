package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/cli"
)

type compared struct {
	Verdict, Summary string
	Conclusive       bool
	Figures, Zones   map[string]struct {
		Before, After, Low, High float64
		Verdict                  string
	}
	Gone     []string `json:"findings_gone"`
	New      []string `json:"findings_new"`
	Warnings []string
	Before   struct{ Runs int }
}

func diffOf(t *testing.T, more ...string) (c compared) {
	t.Helper()
	must(t, json.Unmarshal(loopscope(t, "diff --json", more...), &c))
	return c
}

// noisyCapture writes frames of about so many ms.
func noisyCapture(t testing.TB, path, title string, seed uint64, frames int, ms float64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	var text strings.Builder
	text.WriteString(title + "\nApplication,ProcessID,MsBetweenPresents\n")
	for range frames {
		fmt.Fprintf(&text, "game.exe,1,%.3f\n", ms*(1+0.03*random.NormFloat64()))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDiffOfACure(t *testing.T) {
	t.Parallel()
	before, after := filepath.Join(t.TempDir(), "before.lsr"), filepath.Join(t.TempDir(), "after.lsr")
	loopscope(t, usual+"--step 50hz --blend none --record", before)
	loopscope(t, usual+"--step 50hz --record", after)
	c := diffOf(t, before, after)
	if c.Verdict != "better" || fmt.Sprint(c.Gone, c.New) != "[beat] []" || c.Figures["frame_ms"].Verdict != "same" {
		t.Errorf("%+v", c)
	}
	report := figures(t, "report", before)
	near(t, "the judder before", c.Figures["judder_ms"].Before, report.Judder)
	within(t, "the low before", c.Figures["low_1_fps"].Before, report.Low, 1e-9)
	if warnings := strings.Join(c.Warnings, " "); !strings.Contains(warnings, `blend is "none" before, and "interpolate" after`) {
		t.Error(warnings)
	}
	loopscope(t, "diff --fail-on worse", before, after)
	if out, err := command(t, "diff --fail-on worse", after, before).CombinedOutput(); err == nil || !strings.Contains(string(out), "New: beat") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestDiffSaysWhyMoreStallsAreNotWorse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	before, after := dir+"/before.csv", dir+"/after.csv"
	page := dir + "/change.html"
	// Every frame before is longer than any stall after.
	must(t, os.WriteFile(before, []byte(strings.Repeat("40\n", 1500)), 0o600))
	must(t, os.WriteFile(after, []byte(strings.Repeat(strings.Repeat("8\n", 49)+"25\n", 150)), 0o600))
	printed := loopscope(t, "diff -o", page, before, after)
	html, err := os.ReadFile(page)
	must(t, err)
	c := diffOf(t, before, after)
	if c.Verdict != "better" || c.Figures["stalls_per_min"].After < 100 {
		t.Errorf("%+v", c)
	}
	for _, text := range []string{string(printed), string(html), c.Summary} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), "but that is not counted. A frame is a stall only if") {
			t.Errorf("the stalls are not explained in\n%s", text)
		}
	}
}

func TestDiffOfFoldersAndOfRunsThatAreNotAlike(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for n := range uint64(3) {
		noisyCapture(t, fmt.Sprint(dir, "/old/", n, ".csv"), "//GPU=One", n, 600, 10+0.05*float64(n))
		noisyCapture(t, fmt.Sprint(dir, "/new/", n, ".csv"), "//GPU=Another", 10+n, 600, 12+0.05*float64(n))
	}
	noisyCapture(t, dir+"/old/copy.csv", "//GPU=One", 0, 600, 10)
	must(t, os.WriteFile(dir+"/old/notes.txt", []byte("ran on Tuesday\n"), 0o600))
	c := diffOf(t, dir+"/old", dir+"/new")
	warnings := strings.Join(c.Warnings, " ")
	if mean := c.Figures["frame_ms"]; c.Verdict != "worse" || c.Before.Runs != 3 || mean.Low > 2 || mean.High < 2 {
		t.Errorf("%+v", c)
	}
	for _, want := range []string{`gpu is "One" before, and "Another" after`, "notes.txt", "copy.csv, which has the same frames"} {
		if !strings.Contains(warnings, want) || strings.Contains(warnings, "one run") {
			t.Errorf("%q is not in %s", want, warnings)
		}
	}
	// One run is no surer than the other side's runs are.
	if c := diffOf(t, dir+"/old", dir+"/old/2.csv"); c.Verdict != "same" {
		t.Errorf("%+v", c)
	}

	short := noisyCapture(t, dir+"/short.csv", "", 1, 20, 30)
	if out := string(loopscope(t, "diff", dir+"/old", short)); !strings.Contains(out, "too few frames") {
		t.Error(out)
	}
	must(t, os.Mkdir(dir+"/empty", 0o700))
	for complaint, args := range map[string][]string{
		"too few frames to judge":   {"--fail-on", "worse", dir + "/old", short},
		"takes only":                {"--fail-on", "hitch", short, short},
		"no capture or recording":   {dir + "/empty", short},
		"missing.csv: ":             {short, dir + "/missing.csv"},
		"ends in .html":             {"-o", short, short, short},
		"has no frame in that part": {"--from", "1h", short, short},
	} {
		if out, err := command(t, "diff", args...).CombinedOutput(); err == nil || !strings.Contains(string(out), complaint) {
			t.Errorf("%s: %v\n%s", complaint, err, out)
		}
	}
}

// BenchmarkDiff compares two hours of frames at 144 fps.
// The target is at most 3 times the time of report on both files.
func BenchmarkDiff(b *testing.B) {
	const frames = 144 * 3600
	before := noisyCapture(b, b.TempDir()+"/before.csv", "", 1, frames, 1000.0/144)
	after := noisyCapture(b, b.TempDir()+"/after.csv", "", 2, frames, 1000.0/144)
	var reports, diffs time.Duration
	for b.Loop() {
		reports += timedCommand(b, "report", before) + timedCommand(b, "report", after)
		diffs += timedCommand(b, "diff", before, after)
	}
	b.ReportMetric(float64(diffs)/float64(reports), "x-report")
}

// timedCommand runs a command in this process, with its output thrown away.
func timedCommand(b *testing.B, line string, files ...string) time.Duration {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer null.Close()
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = null, null
	began := time.Now()
	status := cli.Main(append(strings.Fields(line), files...))
	os.Stdout, os.Stderr = stdout, stderr
	if status != 0 {
		b.Fatal(line, " failed")
	}
	return time.Since(began)
}
