package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

const rightLoop = `
const STEP = 1 / 60;
let last, acc = 0;
function frame(now) {
  acc += Math.min((now - (last ?? now)) / 1000, 0.25);
  last = now;
  while (acc >= STEP) { game.update(STEP); acc -= STEP; }
  game.render(acc / STEP);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);`

const rightLoopInMilliseconds = `
alert("Hello");
let last = performance.now(), lag = 0;
(function frame() {
  requestAnimationFrame(frame);
  const now = performance.now();
  for (lag += Math.min(now - last, 100); lag >= 4; lag -= 4) game.update(0.004);
  last = now;
  game.render(lag / 4);
})();`

// changedLoop is the right loop with some mistakes, each a pair of the right text and the wrong one.
func changedLoop(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(rightLoop) }

// writeSubmission writes the starter with a loop of its own. With none, the starter is untouched.
func writeSubmission(t *testing.T, folder, loop string) {
	t.Helper()
	must(t, homework.WriteStarter(folder))
	if loop != "" {
		must(t, os.WriteFile(filepath.Join(folder, homework.LoopFile), []byte(loop), 0o600))
	}
}

// student has one loop. A mark has the number of each stage that is met, and "?" for one that is not
// judged. The ideas are written in the same way. The problem is a part of the first reason.
type student struct{ name, loop, mark, ideas, problem string }

const fixedSteps = "while (acc >= STEP) { game.update(STEP); acc -= STEP; }"

var loopsOfAClass = []student{
	{"hangs", "for (;;) {}", "-???", "-----", "It hangs"},
	{"=right", rightLoop, "1234", "12345", ""},
	{"nested", rightLoopInMilliseconds, "1234", "12345", ""},
	{"starter", "", "-???", "-----", "more frames make a faster game"},
	{"emptied", changedLoop("acc -= STEP", "acc = 0", "1 / 60", "1 / 30"), "-???", "123-5", "left in the accumulator"},
	{"if", changedLoop("while", "if"), "-???", "123-5", "more than one update"},
	{"if-no-cap", changedLoop("while", "if", "1 / 60", "1 / 240", "0.25", "Infinity"), "-???", "1-3-5", "more than one update"},
	{"if-at-30", changedLoop("while", "if", "1 / 60", "1 / 30"), "12-?", "123-5", "more than one update"},
	{"if-low-cap", changedLoop("while", "if", "1 / 60", "1 / 30", "0.25", "0.04"), "12-?", "123-5", "more than one update"},
	{"while-low-cap", changedLoop("1 / 60", "1 / 30", "0.25", "0.034"), "1234", "12345", ""},
	{"ahead", changedLoop("acc / STEP", "acc / STEP + 1"), "123-", "12345", "from 0 to 1"},
	{"low-cap", changedLoop("0.25", "0.02"), "-???", "12345", "cap on dt"},
	{"no-cap", changedLoop("0.25", "Infinity"), "1-34", "1-345", "jumps forward by 5 s"},
	{"variable", changedLoop(fixedSteps, "game.update(acc); acc = 0;", "acc / STEP", "1"), "12-?", "12---", "same step"},
	{"no-alpha", changedLoop("acc / STEP", "1", "1 / 60", "1 / 240"), "123-", "1234-", "uneven"},
	{"keeps-last", changedLoop("last = now;", "last ??= now;"), "-???", "-2345", "measured from the start"},
	{"resets", changedLoop("acc +=", "acc ="), "-???", "1-34-", "left in the accumulator"},
	{"onload", changedLoop("}\nrequestAnimationFrame(frame);", "}\nwindow.onload = () => requestAnimationFrame(frame);"), "1234", "12345", ""},
	{"no-update", changedLoop("game.update(STEP);", ""), "-???", "-----", "never calls game.update"},
	{"endless", changedLoop("acc -= STEP;", ""), "-???", "-----", "without end"},
	{"throws", changedLoop("last = now", "last = nov"), "-???", "-----", "nov is not defined at loop.js:6"},
}

func spellMarks(marks homework.Marks) (stages, ideas string) {
	for n, stage := range marks.Stages {
		switch {
		case stage.Met:
			stages += strconv.Itoa(n + 1)
		case stage.NotJudged:
			stages += "?"
		default:
			stages += "-"
		}
	}
	for n, idea := range marks.Ideas {
		if idea.Found {
			ideas += strconv.Itoa(n + 1)
		} else {
			ideas += "-"
		}
	}
	return stages, ideas
}

func TestAClassIsMarkedByBehaviour(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	class := append(slices.Clone(loopsOfAClass),
		student{"edited", rightLoop, "-???", "-----", "game.js was changed"},
		student{"missing", "", "", "", "no such folder"},
	)
	dir := t.TempDir()
	var names []string
	for _, student := range class {
		names = append(names, student.name)
		switch student.name {
		case "missing":
		case "nested":
			writeSubmission(t, filepath.Join(dir, "nested", "homework"), student.loop)
		default:
			writeSubmission(t, filepath.Join(dir, student.name), student.loop)
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "edited", "game.js"), []byte("const game = { update() {}, render() {} };"), 0o600))

	var complaints bytes.Buffer
	cmd := command(t, "check --offline --timeout 5s --json --csv marks.csv -o marks.html", names...)
	cmd.Dir = dir
	cmd.Stderr = &complaints
	out, _ := cmd.Output() // The status is looked at below.
	results := bytes.Split(bytes.TrimSpace(out), []byte("\n"))
	if len(results) != len(class) || cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%d results, with status %d\n%s%s", len(results), cmd.ProcessState.ExitCode(), out, &complaints)
	}
	marks, err := os.ReadFile(filepath.Join(dir, "marks.csv"))
	must(t, err)
	rows, err := csv.NewReader(bytes.NewReader(marks)).ReadAll()
	must(t, err)
	for i, student := range class {
		var result homework.Marks
		must(t, json.Unmarshal(results[i], &result))
		mark, ideas := spellMarks(result)
		problem := rows[i+1][8]
		if mark != student.mark || ideas != student.ideas || !strings.Contains(problem, student.problem) {
			t.Errorf("%s has %q, %q and %q, want %+v", student.name, mark, ideas, problem, student)
		}
	}
	for _, want := range []string{
		"submission,verdict,complete,stages_met,same_speed,survives_a_stall,fixed_step,smooth_motion,problem,ideas_found,ideas\n",
		"\n'=right,same,yes,4,yes,yes,yes,yes,,5,\"measures dt, caps dt, fixed step, several updates in a frame, interpolates\"\n",
		"\nvariable,same,no,2,yes,yes,no,not judged,",
	} {
		if !bytes.Contains(marks, []byte(want)) {
			t.Errorf("the CSV lacks %q:\n%s", want, marks)
		}
	}
	page, err := os.ReadFile(filepath.Join(dir, "marks.html"))
	must(t, err)
	if !bytes.Contains(page, []byte("4 of 23 meet every stage")) || !bytes.Contains(page, []byte("Stage 2, survives a stall: After")) {
		t.Errorf("the report lacks the count or a reason:\n%s", page)
	}
}

func TestAStudentGoesFromTheStarterToAPass(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "work")
	if out := loopscope(t, "homework", dir); !bytes.Contains(out, []byte("loopscope check ")) {
		t.Errorf("it does not say what to do next:\n%s", out)
	}
	must(t, os.WriteFile(filepath.Join(dir, homework.LoopFile), []byte(rightLoop), 0o600))
	if err := command(t, "homework", dir).Run(); err == nil {
		t.Error("the starter was written a second time")
	}
	if out := loopscope(t, "check --offline", dir); !bytes.Contains(out, []byte("Stage 4, smooth motion: met")) {
		t.Errorf("the stages are not shown:\n%s", out)
	}
}
