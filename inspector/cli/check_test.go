package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

type checkedDisplay struct {
	Refresh, FPS, Speed float64
	MovesPerS           float64 `json:"moves_per_s"`
	Judder              float64 `json:"judder_ms"`
	Groups              []struct {
		Speed float64
		Where string
	}
}

type checked struct {
	Game, Verdict, Reason string
	TriedInput            string `json:"tried_input"`
	Displays              []checkedDisplay
	Findings              []struct{ ID string }
}

func (c checked) at(t *testing.T, refresh float64) checkedDisplay {
	t.Helper()
	i := slices.IndexFunc(c.Displays, func(d checkedDisplay) bool { return d.Refresh == refresh })
	if i < 0 {
		t.Fatalf("there is no %v Hz display in %+v", refresh, c)
	}
	return c.Displays[i]
}

func (c checked) findingIDs() string {
	var ids []string
	for _, f := range c.Findings {
		ids = append(ids, f.ID)
	}
	return strings.Join(ids, " ")
}

// browserTempDir is a folder for TMPDIR. A browser keeps a socket there, whose path must be short.
func browserTempDir(t *testing.T) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "page") //nolint:usetesting // The test's own folder has too long a name.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	return folder
}

// writePage makes a folder whose page runs a script, with testdata's loops and painters at hand.
func writePage(t testing.TB, script string) string {
	t.Helper()
	folder := t.TempDir()
	page := `<!doctype html><body><script src="painters.js"></script><script src="loops.js"></script><script src="game.js"></script>`
	for _, err := range []error{
		os.CopyFS(folder, os.DirFS("testdata/pages")),
		os.WriteFile(filepath.Join(folder, "index.html"), []byte(page), 0o600),
		os.WriteFile(filepath.Join(folder, "game.js"), []byte(script), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// checkPages checks a page for each script in one browser, and the exit status against the verdicts.
func checkPages(t *testing.T, flags []string, scripts ...string) []checked {
	t.Helper()
	testneeds.Browser(t)
	args := slices.Clone(flags)
	for _, script := range scripts {
		args = append(args, writePage(t, script))
	}
	var complaints bytes.Buffer
	cmd := command(t, "check --offline --json", args...)
	cmd.Stderr = &complaints
	out, _ := cmd.Output() // The status is looked at below.
	var results []checked
	wantStatus := 0
	for line := range bytes.Lines(out) {
		var c checked
		must(t, json.Unmarshal(line, &c))
		results = append(results, c)
		if c.Verdict != "same" {
			wantStatus = 1
		}
	}
	if len(results) != len(scripts) || cmd.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("%d results for %d pages, with status %d\n%s%s", len(results), len(scripts), cmd.ProcessState.ExitCode(), out, &complaints)
	}
	return results
}

var onlyAt144 = []string{"--displays", "144"}

// The judge's own tests have the verdicts, and the probe's have the traces. These join the two.
func TestCheckMeasuresALoopAsRunModelsIt(t *testing.T) {
	t.Parallel()
	// These hold at 144 Hz. A model is the same loop in "loopscope run".
	loops := []struct {
		name, painter, verdict, findings string
		speed, movesPerS                 float64
		model                            string
	}{
		{"perFrame", "webgl", "differs", "frame-dependent", 2.4, 144, ""},
		{"variable", "canvas", "same", "leap", 1, 144, "--loop variable"},
		{"fixed", "webgl", "same", "beat", 1, 50, "--loop fixed --step 1/50 --blend none"},
		{"interpolated", "dom", "same", "", 1, 144, "--loop fixed --step 1/50 --blend interpolate"},
		{"throttled", "dom", "differs", "frame-dependent cap-aliasing", 0.8, 48, ""},
		{"interval", "canvas", "same", "beat", 1, 62.5, ""},
	}
	var scripts []string
	for _, loop := range loops {
		scripts = append(scripts, fmt.Sprintf("loops.%s(painters.%s());", loop.name, loop.painter))
	}
	for i, got := range checkPages(t, onlyAt144, scripts...) {
		want := loops[i]
		t.Run(want.name, func(t *testing.T) {
			if got.Verdict != want.verdict || got.findingIDs() != want.findings {
				t.Fatalf("got %s with %q, want %s with %q\n%+v", got.Verdict, got.findingIDs(), want.verdict, want.findings, got)
			}
			fast := got.at(t, 144)
			near(t, "the speed", fast.Speed, want.speed)
			within(t, "the moves a second", fast.MovesPerS, want.movesPerS, want.movesPerS*0.03)
			if where := fast.Groups[0].Where; !strings.HasPrefix(where, "painters.js:") {
				t.Errorf("it is drawn at %q, want a line of painters.js", where)
			}
			if want.model == "" {
				return
			}
			for _, refresh := range []float64{60, 144} {
				modelled := figures(t, fmt.Sprintf("run --fps 0 --refresh %v %s", refresh, want.model)).Judder
				// A position in a 32-bit float is good to a few µs of motion.
				const floatNoise = 0.01
				within(t, fmt.Sprint("the judder at ", refresh), got.at(t, refresh).Judder, modelled, modelled/10+floatNoise)
			}
		})
	}
}

// context2D starts a script that draws for itself.
const context2D = `const pen = document.body.appendChild(document.createElement("canvas")).getContext("2d"); let x = 0, y = 0;` + "\n"

func TestALeapFailsOnlyWhenAskedTo(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	cmd := command(t, "check --offline --displays 144 --duration 1s --fail-on any", writePage(t, `loops.variable(painters.canvas());`))
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte(": same\n")) || !bytes.Contains(out, []byte("found leap")) {
		t.Errorf("status %d\n%s", cmd.ProcessState.ExitCode(), out)
	}
}

func TestCheckGetsPastTheTitle(t *testing.T) {
	t.Parallel()
	const start = `const start = () => loops.variable(painters.canvas());`
	const onButton = start + `document.body.appendChild(document.createElement("button")).onclick = start;`
	const onQ = start + `addEventListener("keydown", (e) => e.key === "q" && e.keyCode === 81 && start());`
	if got := checkPages(t, onlyAt144, onButton)[0]; got.Verdict != "same" || !strings.Contains(got.TriedInput, "s click ") {
		t.Errorf("got %s after %q, want same after a click on the button", got.Verdict, got.TriedInput)
	}
	if got := checkPages(t, []string{"--displays", "144", "--input", "0.2s press KeyQ"}, onQ)[0]; got.Verdict != "same" {
		t.Errorf("with its key, got %s: %s", got.Verdict, got.Reason)
	}
}

func TestCheckRepeatsWithItsSeed(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	// The seed decides the step, and so the judder.
	page := writePage(t, context2D+`const step = 0.015 + Math.random() / 50;
		eachFrame((dt) => { y += dt; pen.fillRect(100.5 * step * Math.floor(y / step), 0, 9, 9); });`)
	play := func(seed string) string {
		return string(loopscope(t, "check --offline --json --displays 144 --seed "+seed, page))
	}
	first := play("1")
	if again := play("1"); again != first {
		t.Errorf("the same seed gave\n%s%s", first, again)
	}
	if play("2") == first {
		t.Error("another seed gave the same result")
	}
}

// timedPlayer adds up the game time that is played.
type timedPlayer struct {
	probe.Player
	played time.Duration
}

func (p *timedPlayer) Play(ctx context.Context, plan probe.Plan) (probe.Trace, error) {
	p.played += plan.Start + plan.Watch
	return p.Player.Play(ctx, plan)
}

// BenchmarkCheckALightGame should take under half the game time that it plays, with the browser's start.
func BenchmarkCheckALightGame(b *testing.B) {
	page, err := web.FindPage("../../cmd/examples/browser")
	if err != nil {
		b.Fatal(err)
	}
	var timed timedPlayer
	for b.Loop() {
		browser, err := web.StartBrowser(b.Context(), web.Options{Headless: true, Offline: true})
		if err != nil {
			b.Fatal(err)
		}
		player, err := web.NewPlayer(browser, page, web.Setup{Width: 1280, Height: 720}, probe.DefaultTimeout)
		if err != nil {
			b.Fatal(err)
		}
		timed.Player = player
		result, err := check.Run(b.Context(), &timed, check.Options{Displays: []float64{30, 75, 144, 240}, Duration: check.DefaultDuration})
		player.Close()
		browser.Close()
		if err != nil || result.Verdict != check.Partly {
			b.Fatal(result.Verdict, err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()/timed.played.Seconds(), "x-game-time")
}

// BenchmarkCheckBesideTheRelease should take at most half the time of release 2b3393a, which named no lines.
// That release took no picture either. The runs keep both cores of a small machine busy, and a third of
// the time passes before the first page has loaded.
func BenchmarkCheckBesideTheRelease(b *testing.B) {
	folder := b.TempDir()
	const build = `git archive 2b3393a | tar -x -C "$0" && go build -o "$0/present" ./cmd/loopscope && cd "$0" && go build -o released ./cmd/loopscope`
	building := exec.CommandContext(b.Context(), "sh", "-c", build, folder)
	building.Dir = "../.."
	building.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := building.CombinedOutput(); err != nil {
		b.Skipf("it needs a clone with the release in it: %v\n%s", err, out)
	}
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, program := range []string{"released", "present"} {
			began := time.Now()
			// The example is too fast, so the status is 1.
			out, _ := exec.CommandContext(b.Context(), filepath.Join(folder, program), "check", "--offline", "--input=", "../../cmd/examples/browser").Output()
			took[program] += time.Since(began)
			if !bytes.Contains(out, []byte(": partly")) || bytes.Contains(out, []byte("game.js:49:5")) != (program == "present") {
				b.Fatalf("%s printed:\n%s", program, out)
			}
		}
	}
	b.ReportMetric(took["present"].Seconds()/took["released"].Seconds(), "x-release")
}
