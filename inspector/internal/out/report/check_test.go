package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
)

var cooldown = lines.Line{
	Diagnostic:  lines.Diagnostic{File: "src/Gun.ts", Line: 9, Column: 5, Code: "cooldown -= 1;", Text: "the cooldown counts frames"},
	Replacement: "cooldown -= dt;",
}

func pageOf(t *testing.T, results ...check.Result) string {
	t.Helper()
	var checks []summary.Check
	for _, r := range results {
		checks = append(checks, summary.Check{Result: r})
	}
	var page strings.Builder
	if err := report.OfChecks(&page, checks); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func wantInOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	_, rest, _ := strings.Cut(page, "<main>")
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is not in its place in\n%s", part, page)
		}
		rest = after
	}
}

func TestTheLinesToChangeComeFirst(t *testing.T) {
	page := pageOf(t, check.Result{
		Verdict: check.Partly, Lines: []lines.Line{cooldown}, Findings: []findings.Finding{{ID: "leap"}},
		Outcomes: []lines.Outcome{{Label: "shots a second", Text: "Shots come sooner.", ByDisplay: map[string]float64{"60": 3, "144": 8}}},
		Patch:    &check.Patch{Verdict: check.Same, SameAt60: true, Text: "It was played again.", Diff: "--- a/x\r\n+++ b/x\n@@ -1 +1 @@\n-\told\r\n+\tnew\r\n"},
	})
	wantInOrder(t, page, "Lines to change", "src/Gun.ts:9:5", "the cooldown counts frames", `"old">cooldown -= 1;`, `"new">cooldown -= dt;`,
		"Shots come sooner.", `"proved">It was played again.`, `"old">-    old</pre>`, "Findings", "shots a second", `Hz">3</td>`, `"wrong">8</td>`)
	if beforeFindings, _, _ := strings.Cut(page, "Findings"); strings.Contains(beforeFindings, "<details>") {
		t.Error("a single line is folded")
	}
}

func TestTheLinesAreFoldedUnderTheirLoop(t *testing.T) {
	loop := &lines.Diagnostic{File: "main.js", Line: 3, Column: 1, Text: "the whole game is tied to frames"}
	r := check.Result{Verdict: check.Differs, Loop: loop, Lines: slices.Repeat([]lines.Line{cooldown}, 500)}
	wantInOrder(t, pageOf(t, r), "main.js:3:1", "<details>", "500 lines that this loop runs", "src/Gun.ts:9:5", "And 401 more", "</details>")
	wantInOrder(t, pageOf(t, r, r), "main.js:3:1", "And 491 more", "main.js:3:1")
}

func TestCodeIsShownAsItIsWritten(t *testing.T) {
	line := cooldown
	line.File = "/home/ada/game/gun.js"
	line.Code = `x += load("/art/ship/speed") < 3; // </pre><b>` + "\x1b"
	page := pageOf(t, check.Result{Verdict: check.Partly, Lines: []lines.Line{line}, Patch: &check.Patch{Diff: "-" + line.Code}})
	const code = "/art/ship/speed&#34;) &lt; 3; // &lt;/pre&gt;&lt;b&gt;\ufffd"
	wantInOrder(t, page, ">gun.js:9:5", code, "The patch", code)
}

func TestAPassSaysWhatItCovered(t *testing.T) {
	r := check.Result{Verdict: check.Same, Covered: &check.Covered{Text: "It ran 2 of the 52 lines."}}
	if page := pageOf(t, r); !strings.Contains(page, `"verdict good"`) || !strings.Contains(page, r.Covered.Text) {
		t.Errorf("a pass has the page\n%s", page)
	}
	r.Covered.MayMissPlay = true
	for _, page := range []string{pageOf(t, r), pageOf(t, r, r)} {
		if !strings.Contains(page, `"verdict unsure"`) || !strings.Contains(page, r.Covered.Text) {
			t.Errorf("a pass that may be of a title has the page\n%s", page)
		}
	}
}

func TestANumberStaysWithItsUnitExceptInCode(t *testing.T) {
	const text = "At 144 Hz it draws 30 fps, and 3 frames take 2.5 ms in 1 s."
	line := cooldown
	line.Text, line.Code = text, "wait(); // 16 ms"
	page := pageOf(t, check.Result{
		Verdict: check.Partly, Summary: text, Warnings: []string{text}, Lines: []lines.Line{line},
		Findings: []findings.Finding{{Title: text, Evidence: text}},
	})
	const joined = "At 144\u00a0Hz it draws 30\u00a0fps, and 3\u00a0frames take 2.5\u00a0ms in 1\u00a0s."
	if strings.Count(page, joined) < 4 || strings.Contains(page, "144 Hz") || !strings.Contains(page, line.Code) {
		t.Error(page)
	}
}
