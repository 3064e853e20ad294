package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

var cooldown = lines.Line{
	Diagnostic: lines.Diagnostic{
		File: "src/Gun.ts", Line: 9, Column: 5, Code: "this.cooldown -= 1 / 60;",
		Text: "the cooldown counts frames, so it runs out 2.4 times as fast at 144 Hz",
	},
	Replacement: "this.cooldown -= dt;",
}

func moveLines(count int) (all []lines.Line) {
	for n := 1; n <= count; n++ {
		all = append(all, lines.Line{Diagnostic: lines.Diagnostic{File: "game.js", Line: n, Column: 3, Code: fmt.Sprintf("x += %d;", n), Text: "it moves"}})
	}
	return all
}

// show does all that follows a check, with a made-up result.
func show(f checkFlags, r check.Result) (stdout, stderr string, err error) {
	var out, notes bytes.Buffer
	f.cmd = &cobra.Command{}
	f.cmd.SetOut(&out)
	f.cmd.SetErr(&notes)
	f.report = &reportFlag{cmd: f.cmd}
	if f.printer == nil {
		f.printer = &printer{}
	}
	r.Game = "game"
	err = f.checkAll([]string{r.Game}, func(string) (summary.Check, error) { return summary.Check{Result: r}, nil })
	return out.String(), notes.String(), err
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

func TestLinesArePrintedAsACompilersDiagnostics(t *testing.T) {
	shots := lines.Outcome{Label: "shots a second", ByDisplay: map[string]float64{"60": 3.3, "144": 8}, Text: "Shots come 2.4 times as often."}
	out, _, _ := show(checkFlags{}, check.Result{
		Verdict: check.Partly, Summary: "Two lines depend on the frame rate.", StartS: 1, DurationS: 2,
		Lines: append([]lines.Line{cooldown}, moveLines(1)...), Outcomes: []lines.Outcome{shots},
		Covered: &check.Covered{Text: "It was judged from 0 to 4.5 s."}, TriedInput: "0.5s click #play", TriedUntilS: 4.5,
	})
	const want = `game: partly
Two lines depend on the frame rate.

src/Gun.ts:9:5: the cooldown counts frames, so it runs out 2.4 times as fast at 144 Hz
    9 |     this.cooldown -= 1 / 60;
      |     this.cooldown -= dt;

game.js:1:3: it moves
    1 |     x += 1;

Shots come 2.4 times as often.

To get the changes as a tested diff, check this game with --patch FILE.

display         60 Hz  144 Hz
shots a second  3.3    8

It was judged from 0 to 4.5 s.
This play was found by trying keys and clicks. To repeat it, give:
  --input '0.5s click #play' --until 4.5s
`
	if diff := cmp.Diff(want, out); diff != "" {
		t.Error(diff)
	}
}

func TestAPassThatMayBeOfATitleSaysSoInItsFirstLine(t *testing.T) {
	out, _, _ := show(checkFlags{}, check.Result{Verdict: check.Same, Covered: &check.Covered{MayMissPlay: true}})
	wantParts(t, out, "game: same, but play may not have been reached\n", "To judge your own play")
}

func TestManyLinesAreFolded(t *testing.T) {
	loop := &lines.Diagnostic{File: "game.js", Line: 40, Column: 1, Code: "requestAnimationFrame(tick);", Text: "the whole game is tied to frames"}
	out, _, _ := show(checkFlags{}, check.Result{Verdict: check.Differs, Loop: loop, Lines: moveLines(12)})
	wantParts(t, out, "game.js:40:1: the whole game is tied to frames\n   40 |     requestAnimationFrame(tick);\n12 lines that this loop runs:\n  game.js:1:3  x += 1;\n",
		"  game.js:5:3  x += 5;\n  and 7 more; --json has them all\n")
	if strings.Contains(out, "it moves") {
		t.Errorf("a line under the loop is told in full:\n%s", out)
	}

	out, _, _ = show(checkFlags{}, check.Result{Verdict: check.Differs, Lines: moveLines(300)})
	wantParts(t, out, "game.js:5:3: it moves\n", "295 more lines:\n  game.js:6:3 ", "  and 290 more; --json has them all\n")
}

func TestAGamesTextCannotSteerTheTerminal(t *testing.T) {
	const awkward = "100%d\x1b[2J\a\u202e\tend"
	line := lines.Line{Diagnostic: lines.Diagnostic{File: awkward, Code: awkward, Text: awkward}, Replacement: awkward}
	out, _, _ := show(checkFlags{patch: filepath.Join(t.TempDir(), "fix.patch")}, check.Result{
		Verdict: check.Differs, Lines: []lines.Line{line},
		Outcomes: []lines.Outcome{{Label: awkward, Text: awkward, ByDisplay: map[string]float64{"60": 1}}},
		Patch:    &check.Patch{Text: awkward, Left: []lines.Line{line}, Diff: awkward},
	})
	if strings.ContainsAny(out, "\x1b\a\u202e\t") || strings.Contains(out, "%!") {
		t.Errorf("it prints %q", out)
	}
}

// oddDiff has all that a careless writer would change.
const oddDiff = "--- a/game.js\n+++ b/game.js\n@@ -1 +1 @@\n-\tx += 1; // \xe9 100%d\r\n+\tx += dt;\n\\ No newline at end of file\n"

var patched = check.Result{
	Verdict: check.Partly, Lines: []lines.Line{cooldown},
	Patch: &check.Patch{Verdict: check.Same, SameAt60: true, Text: "It was played again.", Left: moveLines(1), Diff: oddDiff},
}

func TestAPatchIsWrittenByteForByte(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fix.patch")
	out, _, err := show(checkFlags{patch: path}, patched)
	if err == nil || !strings.Contains(err.Error(), "game: partly") {
		t.Errorf("it ends with %v, and not with the verdict of the unpatched game", err)
	}
	if data, _ := os.ReadFile(path); string(data) != oddDiff {
		t.Errorf("the file has %q", data)
	}
	wantParts(t, out, "It was played again.\n", "does not cure:\n  game.js:1:3  x += 1;\n", "  patch -p1 < "+shellWord(path)+"\n")
	if strings.Contains(out, "--patch FILE") {
		t.Errorf("it offers what was asked for:\n%s", out)
	}
	if err := checkPatchFile(path); err != nil {
		t.Errorf("the next patch may not replace it: %v", err)
	}
}

func TestWhatAProgramReadsHasNoNotesOfThePatch(t *testing.T) {
	out, notes, _ := show(checkFlags{patch: "-"}, patched)
	if out != oddDiff {
		t.Errorf("standard output has %q", out)
	}
	wantParts(t, notes, "It was played again.", "patch -p1")

	out, notes, _ = show(checkFlags{patch: filepath.Join(t.TempDir(), "fix.patch"), printer: &printer{json: true}}, patched)
	if strings.Count(out, "\n") != 1 {
		t.Errorf("the JSON is not alone:\n%s", out)
	}
	wantParts(t, notes, "patch -p1 < ")
}

func TestWithNoDiffNoFileIsWritten(t *testing.T) {
	for why, r := range map[string]check.Result{
		"There is no line to change.":  {Verdict: check.Same},
		"No line to change was found.": {Verdict: check.Unknown},
		"It made the jump worse.":      {Verdict: check.Partly, Lines: moveLines(1), Patch: &check.Patch{Text: "It made the jump worse."}},
	} {
		path := filepath.Join(t.TempDir(), "fix.patch")
		out, _, err := show(checkFlags{patch: path}, r)
		wantParts(t, out, "No patch was written. "+why)
		if _, missing := os.Stat(path); missing == nil || (err == nil) != (r.Verdict == check.Same) {
			t.Errorf("%s: the file gives %v, and the command %v", why, missing, err)
		}
	}
}
