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

// label is the expected result for a real capture. It was model-labelled from plots, before any report was read.
type label struct {
	File, Pacing string
	// Must lists the required findings, where "a|b" accepts either. May lists other findings that would be correct.
	Must, May []string
	Limit     []string
	DisplayHz float64 `json:"display_hz"`
	// Stalls has the times of stalls that must be listed. No stall before the time Overlay may be listed.
	Stalls  []float64 `json:"stalls_s"`
	Overlay float64   `json:"overlay_s"`
	// KnownMistakes is how many mistakes the report is known to make. The comment on TestLabelledCaptures lists them.
	KnownMistakes int `json:"known_mistakes"`
}

// realCaptures returns a folder within the one that LOOPSCOPE_CAPTURES names, or skips the test.
func realCaptures(t *testing.T, set string) string {
	dir := filepath.Join(os.Getenv("LOOPSCOPE_CAPTURES"), set)
	if _, err := os.Stat(dir); err != nil || dir == set {
		t.Skipf("LOOPSCOPE_CAPTURES names no folder with %s in it", set)
	}
	return dir
}

func (l label) mistakesIn(d diagnosed, ids []string) (mistakes []string) {
	wrongIf := func(isWrong bool, format string, args ...any) {
		if isWrong {
			mistakes = append(mistakes, fmt.Sprintf(format, args...))
		}
	}
	allowed := strings.Split(strings.Join(slices.Concat(l.Must, l.May), "|"), "|")
	var stallTimes []float64
	for _, f := range d.Findings {
		wrongIf(!slices.Contains(allowed, f.ID), "%s is false: %s", f.ID, f.Evidence)
		for _, stall := range f.Stalls {
			stallTimes = append(stallTimes, stall.Time)
			wrongIf(stall.Time < l.Overlay, "the stall at %v s is the overlay's", stall.Time)
		}
	}
	for _, either := range l.Must {
		wrongIf(!slices.ContainsFunc(strings.Split(either, "|"), func(id string) bool { return slices.Contains(ids, id) }), "%s is missed", either)
	}
	for _, at := range l.Stalls {
		wrongIf(!slices.ContainsFunc(stallTimes, func(time float64) bool { return math.Abs(time-at) < 0.2 }), "the stall at %v s is missed", at)
	}
	wrongIf(d.Limit != "" && !slices.Contains(l.Limit, d.Limit), "the limit is not %s", d.Limit)
	wrongIf(d.DisplayHz != 0 && math.Abs(d.DisplayHz-l.DisplayHz) > 1, "the display is not of %v Hz", d.DisplayHz)
	isCalledSmooth := strings.HasPrefix(d.Overview[0], "It was smooth") || l.Pacing == "bad" && strings.HasPrefix(d.Overview[0], "It was mostly")
	wrongIf(isCalledSmooth && (l.Pacing == "flawed" || l.Pacing == "bad"), "it is %s, but: %s", l.Pacing, d.Overview[0])
	return mistakes
}

// TestLabelledCaptures compares reports with the labels in testdata/labels, which also give each file's source. It reads
// the captures from public/ and frameview/, in the folder that LOOPSCOPE_CAPTURES names.
//
// docs/findings.md quotes the result for public/. That set has 30 public captures from 16 repositories and four tools.
// They were model-labelled from plots, and the rules were then run on them once:
//   - In 27 of the 30, every finding is true and none is missing.
//   - All 17 flawed or bad runs get a finding.
//   - One has a false finding: missed-refresh, for a mild pattern in the last 2 s.
//   - Two lack judder, because missed-refresh hides it as a symptom.
//   - What limited the frame rate is right in 18, wrong in 1, and not reported in 11.
//   - The refresh rate is right in 7, not confirmed by the label in 1, and not reported in 22.
//
// The rules were adjusted on 62 other captures. Half of the 30 share a repository with some of those. Of the other half,
// 14 of 15 are right. None is from MangoHud, Unreal, Chrome or Android.
//
// The seeded tests in judge/findings/pacing_test.go also generate 200 runs for each of 13 kinds of fault, and 2,700
// healthy runs.
func TestLabelledCaptures(t *testing.T) {
	t.Parallel()
	sets, err := filepath.Glob("testdata/labels/*.json")
	must(t, err)
	for _, path := range sets {
		set := strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(set, func(t *testing.T) {
			dir := realCaptures(t, set)
			data, err := os.ReadFile(path)
			must(t, err)
			var file struct{ Labels []label }
			must(t, json.Unmarshal(data, &file))
			for _, l := range file.Labels {
				d, ids := diagnose(t, "report", filepath.Join(dir, l.File))
				if mistakes := l.mistakesIn(d, strings.Fields(ids)); len(mistakes) != l.KnownMistakes {
					t.Errorf("%s has %d known mistakes, but got %q", l.File, l.KnownMistakes, mistakes)
				}
			}
		})
	}
}

func TestDiffOfRealCaptures(t *testing.T) {
	t.Parallel()
	dir := realCaptures(t, "frameview")
	c := diffOf(t, dir+"/shown-before.csv", dir+"/shown-after.csv")
	displayed := c.Figures["displayed_fps"]
	if c.Verdict != "worse" || !c.Conclusive || c.Figures["fps"].Verdict == "better" || fmt.Sprintf("%.0f %.0f", displayed.Before, displayed.After) != "88 22" {
		t.Errorf("%+v", c)
	}
	for _, pair := range []string{"/repeat-1", "/repeat-2"} {
		if c := diffOf(t, dir+pair+"a.csv", dir+pair+"b.csv"); c.Verdict != "same" || c.Conclusive || !strings.Contains(c.Summary, "Record about") {
			t.Errorf("%s: %+v", pair, c)
		}
	}
}
