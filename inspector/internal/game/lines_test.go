package game_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

var wantMark = regexp.MustCompile(`// want ([\w-]+)`)

// wantedLines lists each line that is marked "// want KIND", as "file:line kind".
func wantedLines(sources map[string]string) (wanted []string) {
	for path, text := range sources {
		for i, line := range strings.Split(text, "\n") {
			if mark := wantMark.FindStringSubmatch(line); mark != nil {
				wanted = append(wanted, fmt.Sprintf("%s:%d %s", path, i+1, mark[1]))
			}
		}
	}
	slices.Sort(wanted)
	return wanted
}

func namedLines(r summary.Check) (named []string) {
	for _, line := range r.Lines {
		named = append(named, fmt.Sprintf("%s:%d %s", line.File, line.Line, line.Kind))
	}
	return named
}

func playWith(t *testing.T, script string, wantsPatch bool) game.Play {
	t.Helper()
	play := game.DefaultPlay()
	inputs, err := probe.ParseScript(script)
	must(t, err)
	play.Script = append(probe.Script{}, inputs...)
	play.WantsPatch = wantsPatch
	return play
}

const engine = `window.runEngine = (setUp) => {
  const frame = () => {
    setUp.ball.x += 90 * setUp.step;
    setUp.draw();
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
};`

// folderOfScript makes a page that runs a script of testdata as game.js, after some HTML.
func folderOfScript(t *testing.T, name, before string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	page := `<!doctype html><canvas width="640" height="360"></canvas>` + before + `<script src="game.js"></script>`
	return folderWith(t, map[string]string{"index.html": page, "game.js": string(text), "vendor/engine.js": engine})
}

// checkScript checks a script of testdata on two displays, which is quicker than on five, and compares its lines with its marks.
func checkScript(t *testing.T, name, before string, play game.Play) (r summary.Check, folder string) {
	t.Helper()
	t.Parallel()
	folder = folderOfScript(t, name, before)
	text, err := os.ReadFile(filepath.Join(folder, "game.js"))
	must(t, err)
	sources := map[string]string{"game.js": string(text)}
	play.Displays = []float64{30, 144}
	r = checkPage(t, folder, play)
	if diff := cmp.Diff(wantedLines(sources), slices.Sorted(slices.Values(namedLines(r)))); diff != "" {
		t.Errorf("lines (-want +got):\n%s%s %q", diff, r.Summary, r.Warnings)
	}
	return r, folder
}

func applyProvedPatch(t *testing.T, folder string, r summary.Check) {
	t.Helper()
	if r.Patch == nil || r.Patch.Verdict != check.Same || !r.Patch.SameAt60 {
		t.Fatalf("the patch is not proved: %+v", r.Patch)
	}
	cmd := exec.CommandContext(t.Context(), "patch", "-p1")
	cmd.Dir = folder
	cmd.Stdin = strings.NewReader(r.Patch.Diff)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, output, r.Patch.Diff)
	}
}

// wantOutcome allows a tenth either way, as a count of events depends on where the play ends.
func wantOutcome(t *testing.T, r summary.Check, name string, what lines.What, byDisplay map[float64]float64) {
	t.Helper()
	i := slices.IndexFunc(r.Outcomes, func(o lines.Outcome) bool { return o.Name == name && o.What == what })
	if i < 0 {
		t.Fatalf("there is no %s of %s in %+v", what, name, r.Outcomes)
	}
	share := map[lines.What]float64{lines.Rate: 0.1, lines.Reach: 0.01, lines.Text: 0.01}[what]
	for rate, want := range byDisplay {
		if got, _ := r.Outcomes[i].On(rate); math.Abs(got-want) > share*want {
			t.Errorf("%s at %g Hz is %g, and should be %g", name, rate, got, want)
		}
	}
}

func TestEachKindOfFaultIsNamedAndCured(t *testing.T) {
	r, folder := checkScript(t, "lines/every-kind.js", "", playWith(t, "0.3s move 40,0; 0.5s move -20,0", true))
	if r.Verdict != check.Partly || r.Loop != nil {
		t.Errorf("the verdict is %s, and the loop %+v", r.Verdict, r.Loop)
	}
	wantOutcome(t, r, "shots", lines.Rate, map[float64]float64{60: 1 / 0.3, 144: 2.4 / 0.3})
	var titles []string
	for _, line := range r.Lines {
		titles = append(titles, line.Title(r.Outcomes))
	}
	for _, want := range []string{"New shots come 2.", "world.camera catches up 2.4 times as fast", "world.comet changes 0.42 times as fast", "The slide is 0.4"} {
		if !slices.ContainsFunc(titles, func(title string) bool { return strings.HasPrefix(title, want) }) {
			t.Errorf("no line has the title %q: %q", want, titles)
		}
	}
	applyProvedPatch(t, folder, r)
	patched, err := os.ReadFile(filepath.Join(folder, "game.js"))
	must(t, err)
	for _, cure := range []string{"world.cooldown -= dt;", "world.aim += mouseMove;", "puck.speed *= Math.pow(0.95, dt * 60);", "world.cloud += Math.round(70 * (1 / 60)) * dt * 60;"} {
		if !strings.Contains(string(patched), cure) {
			t.Errorf("the patched game lacks %q:\n%s", cure, r.Patch.Diff)
		}
	}
}

func TestAGameThatIsTiedThroughoutGetsAFixedStepRoundItsUpdate(t *testing.T) {
	r, folder := checkScript(t, "lines/tied-throughout.js", "", playWith(t, "", true))
	if r.Loop == nil || r.Loop.Code != "requestAnimationFrame(frame);" {
		t.Errorf("the loop is %+v", r.Loop)
	}
	wantOutcome(t, r, "Score #", lines.Text, map[float64]float64{60: 3.5 * 60, 144: 3.5 * 144})
	applyProvedPatch(t, folder, r)
	patched, err := os.ReadFile(filepath.Join(folder, "game.js"))
	must(t, err)
	if want := "updates--) {\n    update();\n  }\n  draw();\n"; !strings.Contains(string(patched), want) {
		t.Errorf("the step should hold only the update:\n%s", r.Patch.Diff)
	}
}

// The page also has a script with syntax that is too new for the parser.
func TestAJumpsHeightAndALeapInATextAreToldWithNoLine(t *testing.T) {
	const others = `<script>{ using nothing = null; }</script>`
	r, _ := checkScript(t, "lines/jump.js", others, playWith(t, "0.5s down Space", false))
	// With steps of h seconds, the jump is 75 - 300 h px high.
	wantOutcome(t, r, "Player.y", lines.Reach, map[float64]float64{30: 65.3, 60: 70, 144: 72.9})
	leap := slices.IndexFunc(r.Findings, func(f findings.Finding) bool { return f.ID == findings.Leap })
	if leap < 0 || !strings.Contains(r.Findings[leap].Evidence, "coins") || !strings.Contains(r.Findings[leap].Advice, "game.js:26") {
		t.Errorf("the leap of the coins, and its line, are not in %+v", r.Findings)
	}
	isUnparsed := func(warning string) bool { return strings.HasPrefix(warning, "index.html could not be parsed") }
	if r.Verdict != check.Partly || !slices.ContainsFunc(r.Warnings, isUnparsed) {
		t.Errorf("the verdict is %s, with the warnings %q", r.Verdict, r.Warnings)
	}
}

func TestARightGameGetsNoLine(t *testing.T) {
	if r, _ := checkScript(t, "lines/right.js", "", playWith(t, "", false)); r.Verdict != check.Same {
		t.Errorf("%s: %s %+v", r.Verdict, r.Summary, r.Outcomes)
	}
}

func TestFaultsBehindHelpersAndResultsAreNamed(t *testing.T) {
	checkScript(t, "lines/hidden.js", "", playWith(t, "", false))
}

func TestACapIsNamedAndReplaced(t *testing.T) {
	r, folder := checkScript(t, "lines/capped.js", "", playWith(t, "", true))
	applyProvedPatch(t, folder, r)
}

func TestTheCallThatStartsAnEngineIsNamed(t *testing.T) {
	r, _ := checkScript(t, "lines/engine.js", `<script src="vendor/engine.js"></script>`, playWith(t, "", false))
	if len(r.Lines) > 0 && !strings.Contains(r.Lines[0].Text, "vendor/engine.js:3") {
		t.Errorf("the engine's own line is not in %q", r.Lines[0].Text)
	}
}
