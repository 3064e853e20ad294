package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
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
	Warnings              []string
	Findings              []struct {
		ID  string
		Fix map[string]any
	}
	Stall struct {
		Outcome string
		Leap    float64 `json:"leap_s"`
	}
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

func TestCheckEachLoopOnEachSurface(t *testing.T) {
	// These hold at 144 Hz. A model is the same loop in "loopscope run".
	loops := []struct {
		name, verdict, findings string
		speed, movesPerS        float64
		model                   string
	}{
		{"perFrame", "differs", "frame-dependent", 2.4, 144, ""},
		{"variable", "same", "", 1, 144, "--loop variable"},
		{"fixed", "same", "beat", 1, 50, "--loop fixed --step 1/50 --blend none"},
		{"interpolated", "same", "", 1, 144, "--loop fixed --step 1/50 --blend interpolate"},
		{"throttled", "differs", "frame-dependent cap-aliasing", 0.8, 48, ""},
		{"capped", "same", "beat", 1, 60, ""},
		{"interval", "same", "beat", 1, 62.5, ""},
		{"timeout", "same", "beat", 1, 50, ""},
		{"rounded", "differs", "drift", 0.8, 144, ""},
	}
	for _, painter := range []string{"canvas", "webgl", "dom"} {
		var scripts []string
		for _, loop := range loops {
			scripts = append(scripts, fmt.Sprintf("loops.%s(painters.%s());", loop.name, painter))
		}
		for i, got := range checkPages(t, onlyAt144, scripts...) {
			want := loops[i]
			t.Run(painter+"/"+want.name, func(t *testing.T) {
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
}

// context2D starts a script that draws for itself.
const context2D = `const pen = document.body.appendChild(document.createElement("canvas")).getContext("2d"); let x = 0, y = 0;` + "\n"

func TestCheckVerdicts(t *testing.T) {
	cases := []struct{ name, script, verdict, findings string }{
		{"one thing is tied to frames among a thousand tiles that move alike at 60 Hz", context2D + `eachFrame((dt) => {
			x += 120 * dt; y += 2;
			for (let i = 0; i < 1000; i++) pen.fillRect(x + i, 0, 1, 1);
			pen.fillRect(y, 50, 9, 9);
		});`, "partly", "frame-dependent"},
		{"random particles come and go", context2D + `let sparks = [], wait = 0;
		eachFrame((dt) => {
			x += 50 * dt;
			for (wait -= dt; wait < 0; wait += 0.05) sparks.push({ x: 0, speed: 50 + 200 * Math.random(), age: 0 });
			sparks = sparks.filter((s) => s.age < 1);
			pen.fillRect(x, 0, 9, 9);
			for (const s of sparks) { s.age += dt; s.x += s.speed * dt; pen.fillRect(s.x, 20, 2, 2); }
		});`, "same", ""},
		{"a ball bounces with a measured dt", context2D + `let fall = 0;
		eachFrame((dt) => {
			fall += 900 * dt; y += fall * dt; x += 40 * dt;
			if (y > 100) { y = 100; fall = -400; }
			pen.fillRect(x, y, 9, 9);
		});`, "same", ""},
		{"gravity is added in each frame", context2D + `let fall = 0;
		eachFrame((dt) => {
			fall += 30; y += fall * dt; x += 40 * dt;
			if (y > 0) { y = 0; fall = -700; }
			pen.fillRect(x, y, 9, 9);
		});`, "partly", "frame-dependent"},
		{"a snake moves in every sixth frame", context2D + `eachFrame(() => { y++; if (y % 6 === 0) pen.fillRect(x += 20, 0, 9, 9); });`,
			"differs", "frame-dependent"},
		{"the browser rounds each move", `const draw = painters.dom(), box = document.querySelector("#box"); box.style.position = "absolute";
			eachFrame((dt) => { box.style.left = box.offsetLeft + 100 * dt + "px"; });`, "differs", "drift"},
		{"a camera that is smoothed in each frame keeps its speed", context2D + `eachFrame((dt) => {
			x += 100 * dt; y += (x - y) * 0.1;
			pen.setTransform(1, 0, 0, 1, -y, 0); pen.fillRect(x, 20, 9, 9);
		});`, "same", ""},
		{"such a camera gives the player another path on the screen", context2D + `eachFrame((dt) => {
			x += 100 * dt; y += (x - y) * 0.1;
			pen.fillRect(-y, 0, 9, 9); pen.fillRect(x - y, 20, 9, 9);
		});`, "unknown", ""},
		{"dt is cut to a 60th of a second", context2D + `eachFrame((dt) => { x += 100 * Math.min(dt, 0.017); pen.fillRect(x, 0, 9, 9); });`,
			"differs", "lost-time"},
		{"friction is applied in each frame", context2D + `eachFrame((dt) => { y = (y + 900 * dt) * 0.9; x += y * dt; pen.fillRect(x, 0, 9, 9); });`,
			"differs", "frame-dependent"},
		{"the game is in an iframe", `document.body.appendChild(document.createElement("iframe")).srcdoc =
			'<body><script src=painters.js></script><script src=loops.js></script><script>loops.perFrame(painters.canvas())</script>';`,
			"differs", "frame-dependent"},
		{"the loop awaits each frame", context2D + `(async () => {
			for (;;) { await new Promise(requestAnimationFrame); x += 1; pen.fillRect(x, 0, 9, 9); }
		})();`, "differs", "frame-dependent"},
		{"it spins on the clock", context2D + `eachFrame((dt) => {
			const until = performance.now() + 1;
			while (performance.now() < until);
			x += 100 * dt; pen.fillRect(x, 0, 9, 9);
		});`, "same", ""},
		{"it keeps time by its sound", context2D + `const sound = new AudioContext(); eachFrame(() => pen.fillRect(100 * sound.currentTime, 0, 9, 9));`,
			"same", ""},
		{"a timer's game ends early", context2D + `const timer = setInterval(() => { x += 2.5; pen.fillRect(x, 0, 9, 9); }, 1000 / 30);
			setTimeout(() => clearInterval(timer), 1500);
			setInterval(() => pen.fillRect(0, 50, 9, 9), 900);`, "same", "beat"},
		{"it moves only while it can read its pixels", context2D + `eachFrame(() => {
			pen.clearRect(0, 0, 300, 150); pen.fillRect(x, 0, 9, 9);
			x += pen.getImageData(x + 4, 4, 1, 1).data[3] / 255 / 8;
		});`, "differs", "frame-dependent"},
		{"it is capped only on a first visit", `const first = !localStorage.seen; localStorage.seen = 1;
			(first ? loops.variable : loops.perFrame)(painters.canvas());`, "same", ""},
	}
	var scripts []string
	for _, c := range cases {
		scripts = append(scripts, c.script)
	}
	for i, got := range checkPages(t, []string{"--displays", "30,144"}, scripts...) {
		if want := cases[i]; got.Verdict != want.verdict || got.findingIDs() != want.findings {
			t.Errorf("%s: got %s with %q, want %s with %q\n%+v", want.name, got.Verdict, got.findingIDs(), want.verdict, want.findings, got)
		}
	}
}

func TestCheckSaysWhyItCannotTell(t *testing.T) {
	cases := []struct{ script, reason string }{
		{`eachFrame(() => { for (;;); });`, "hangs"},
		{`eachFrame(() => missing());`, "throws ReferenceError: missing is not defined at game.js:1"},
		{`missing();`, "throws ReferenceError"},
		{context2D + `eachFrame(() => pen.fillRect(1, 1, 9, 9));`, "Nothing that it draws moves"},
		{context2D + `eachFrame(() => pen.fillRect(Math.random(), 1, 9, 9));`, "by chance"},
		{context2D + `new Worker(URL.createObjectURL(new Blob(["setInterval(() => postMessage(0), 16)"]))).onmessage = () => x++;
			eachFrame(() => { y++; pen.fillRect(x, y, 9, 9); });`, "worker"},
		{`setTimeout(() => location.reload(), 10);`, "another page"},
	}
	var scripts []string
	for _, c := range cases {
		scripts = append(scripts, c.script)
	}
	for i, got := range checkPages(t, []string{"--displays", "144", "--input", ""}, scripts...) {
		if got.Verdict != "unknown" || !strings.Contains(got.Reason, cases[i].reason) {
			t.Errorf("%s\ngot %s: %s\nwant unknown: %s", cases[i].script, got.Verdict, got.Reason, cases[i].reason)
		}
	}
}

func TestCheckNamesAServersError(t *testing.T) {
	testneeds.Browser(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	out, err := command(t, "check --offline", server.URL).Output()
	if err == nil || !bytes.Contains(out, []byte("404 Not Found")) {
		t.Errorf("got %v and %s", err, out)
	}
}

func TestCheckWarnsOfThingsMadeByFrames(t *testing.T) {
	const spawner = context2D + `const foes = []; eachFrame((dt) => {
		y += %s;
		if (y >= 0.25) { y = 0; foes.push({ x: 0 }); }
		for (const foe of foes) pen.fillRect(foe.x += 40 * dt, 0, 9, 9);
	});`
	results := checkPages(t, onlyAt144, fmt.Sprintf(spawner, "1 / 60"), fmt.Sprintf(spawner, "dt"))
	for i, want := range []bool{true, false} {
		if warnings := strings.Join(results[i].Warnings, " "); strings.Contains(warnings, "one kind of thing") != want {
			t.Errorf("page %d is %s, with the warnings %q", i+1, results[i].Verdict, warnings)
		}
	}
}

func TestCheckHoldsTimeWhileThePageLoads(t *testing.T) {
	// This answers after a modelled page could have played many frames.
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(100 * time.Millisecond) }))
	defer server.Close()
	// The page moves only if the answer comes within a frame of its own time.
	const page = `const address = %q; let began;
		const start = () => Date.now() - began < 20 && loops.variable(painters.canvas());
		setTimeout(() => { began = Date.now(); %s }, 100);`
	var scripts []string
	for _, load := range []string{
		`const image = new Image(); image.onerror = start; image.src = address;`,
		`const sound = document.createElement("audio"); sound.onerror = start; sound.setAttribute("src", address);`,
	} {
		scripts = append(scripts, fmt.Sprintf(page, server.URL, load))
	}
	for i, got := range checkPages(t, []string{"--displays", "144", "--input", ""}, scripts...) {
		if got.Verdict != "same" {
			t.Errorf("%s\ngot %s: %s", scripts[i], got.Verdict, got.Reason)
		}
	}
}

func TestCheckStalls(t *testing.T) {
	results := checkPages(t, onlyAt144,
		`loops.variable(painters.canvas());`,
		`loops.interpolated(painters.canvas());`,
		context2D+`eachFrame((dt) => {
			y += dt;
			for (let n = 0; n < 2 && y >= 1 / 60; n++) { y -= 1 / 60; x += 1.5; }
			pen.fillRect(x, 0, 9, 9);
		});`)
	for i, want := range []string{"leaps", "resumes", "behind"} {
		if got := results[i].Stall.Outcome; got != want {
			t.Errorf("page %d %s, want %s", i+1, got, want)
		}
	}
	near(t, "the leap", results[0].Stall.Leap, 5)
}

func TestCheckOffersACapOnlyIfItCures(t *testing.T) {
	results := checkPages(t, onlyAt144, `loops.perFrame(painters.canvas());`, `loops.throttled(painters.canvas());`)
	if fix := results[0].Findings[0].Fix; fix["fps"] != 60.0 {
		t.Errorf("a game that is too fast gets %v, want a cap of 60", fix)
	}
	if fix := results[1].Findings[0].Fix; fix != nil {
		t.Errorf("a game that is too slow gets %v, want no fix", fix)
	}
}

func TestCheckGetsPastTheTitle(t *testing.T) {
	const start = `const start = () => loops.variable(painters.canvas());`
	const onEnter = start + `addEventListener("keydown", (e) => e.code === "Enter" && start());`
	const onButton = start + `document.body.appendChild(document.createElement("button")).onclick = start;`
	const onQ = start + `addEventListener("keydown", (e) => e.key === "q" && e.keyCode === 81 && start());`
	results := checkPages(t, onlyAt144, onEnter, onButton, onQ)
	for i, want := range []string{"press Enter", "click button"} {
		if got := results[i]; got.Verdict != "same" || !strings.Contains(got.TriedInput, want) {
			t.Errorf("got %s after %q, want same after %q", got.Verdict, got.TriedInput, want)
		}
	}
	if got := results[2]; got.Verdict != "unknown" || !strings.Contains(got.Reason, "--input") {
		t.Errorf("with no usual key, got %s: %s", got.Verdict, got.Reason)
	}
	if got := checkPages(t, []string{"--displays", "144", "--input", "0.2s press KeyQ"}, onQ)[0]; got.Verdict != "same" {
		t.Errorf("with its key, got %s: %s", got.Verdict, got.Reason)
	}
}

func TestCheckRepeatsWithItsSeed(t *testing.T) {
	testneeds.Browser(t)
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

func TestReadmeShowsTheExamplesVerdict(t *testing.T) {
	testneeds.Browser(t)
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	_, shown, found := strings.Cut(string(readme), "```\n$ loopscope check cmd/examples/browser\n")
	shown, _, _ = strings.Cut(shown, "```")
	cmd := command(t, "check --offline cmd/examples/browser")
	cmd.Dir = "../.."
	out, _ := cmd.Output() // The example is too fast, so the status is 1.
	if !found || !strings.Contains(shown, "240 Hz") || !strings.HasPrefix(string(out), shown) {
		t.Errorf("the README shows\n%s\nbut the output is\n%s", shown, out)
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
		browser, err := web.StartBrowser(b.Context(), web.Options{Headless: true, Offline: true, Width: 1280, Height: 720})
		if err != nil {
			b.Fatal(err)
		}
		player, err := web.NewPlayer(browser, page, probe.DefaultTimeout)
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
