package loopcode

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

// transcript is what a game is told, in µs and thousandths.
type transcript struct{ strings.Builder }

func (t *transcript) Update(dt float64) { fmt.Fprintf(t, "u%.0f ", dt*1e6) }

func (t *transcript) Render(_ *loopcore.Canvas, alpha float64) { fmt.Fprintf(t, "r%.0f\n", alpha*1e3) }

// The settings that use every part of a loop, and those of a first lesson, which use none.
var (
	everything = loopcore.Patch{"slow": "2", "max_frame": "100ms"}
	basics     = loopcore.Patch{"blend": "none"}
)

func start(name string, given loopcore.Patch, game loopcore.Game) *loopcore.Loop {
	patch := loopcore.Patch{"loop": name, "fps": "0", "step": "1/100", "max_frame": "60s"}.With(given)
	if name == "throttled" {
		patch["fps"] = "70"
	}
	settings, _ := loopcore.Defaults().Apply(patch)
	loop, _ := loopcore.New(game, settings)
	loop.PlayFrames(frames())
	return loop
}

// frames is a noisy 60 Hz, with a stall.
func frames() (times []time.Duration) {
	for i := range time.Duration(200) {
		times = append(times, (i+1+i/150*80)*16_666_667+i*i*i*7919%900_001)
	}
	return times
}

// realRun returns the real loop's transcript, and its times.
func realRun(t *testing.T, name string, given loopcore.Patch) (want, times string, settings loopcore.Settings) {
	var game transcript
	loop := start(name, given, &game)
	loop.RunUntil(t.Context(), time.Hour)
	var seconds []string
	for _, at := range frames() {
		seconds = append(seconds, fmt.Sprint(at.Seconds()))
	}
	return game.String(), strings.Join(seconds, ","), loop.Status().Settings
}

func loopOf(name string) (Loop, bool) {
	settings := loopcore.Defaults()
	settings.Loop = name
	return Of(settings, Unused{})
}

func TestEachListingDoesWhatItsLoopDoes(t *testing.T) {
	goProgram := `package main
import "fmt"
var times []float64
var at int
var last, acc float64
func waitForFrame() bool { at++; return at < len(times) }
func clock() float64 { return times[at] }
func update(dt float64) { fmt.Printf("u%.0f ", dt*1e6) }
func render(alpha ...float64) { fmt.Printf("r%.0f\n", append(alpha, 1)[0]*1e3) }
func main() {
`
	// The JavaScript gets only what a browser gives it, and the game's two functions.
	jsProgram := `const update = dt => process.stdout.write("u" + (dt*1e6).toFixed(0) + " "), render = (a = 1) => console.log("r" + (a*1e3).toFixed(0));
const performance = { now: () => 0 }, requestAnimationFrame = (callback) => waiting.push(callback), waiting = [];
const play = (times) => { for (const time of times) waiting.splice(0).forEach((callback) => callback(time * 1000)); waiting.length = 0; };
`
	var want string
	for _, name := range slices.Sorted(maps.Keys(listings)) {
		if name == "smooth" {
			continue // Its listing needs a helper, with which the test of the printed loops runs it.
		}
		for _, given := range []loopcore.Patch{everything, basics} {
			said, times, settings := realRun(t, name, given)
			want += said
			loop, _ := Of(settings, UnusedInLesson(settings, given))
			goProgram += fmt.Sprintf("{ times, at, last, acc = []float64{%s}, -1, 0, 0\n%s}\n", times, loop.Body(Go))
			jsProgram += fmt.Sprintf("{\n%s play([%s]); }\n", loop.Body(JS), times)
			if code := loop.Body(JS); given["blend"] == "none" && regexp.MustCompile(`slow|maxFrame|render\([^)]`).MatchString(code) {
				t.Errorf("%s shows what has not been taught:\n%s", name, code)
			}
		}
	}
	for file, c := range map[string]struct{ text, runner string }{"main.go": {text: goProgram + "}\n", runner: "go run"}, "main.js": {text: jsProgram, runner: "node"}} {
		t.Run(file, func(t *testing.T) {
			words := strings.Fields(c.runner)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			path := filepath.Join(t.TempDir(), file)
			if err := os.WriteFile(path, []byte(c.text), 0o644); err != nil {
				t.Fatal(err)
			}
			out, err := exec.Command(words[0], append(words[1:], path)...).CombinedOutput()
			got := strings.Split(string(out), "\n")
			for i, line := range strings.Split(want, "\n") {
				if err != nil || i >= len(got) || got[i] != line {
					t.Fatalf("%v; frame %d should be %q:\n%.300s", err, i, line, strings.Join(got[min(i, len(got)-1):], "\n"))
				}
			}
		})
	}
}

func TestHasAccumulatorAgreesWithTheCode(t *testing.T) {
	for _, name := range timestep.Names() {
		loop, _ := loopOf(name)
		if want := strings.Contains(loop.Body(Go), "acc -="); loop.HasAccumulator() != want {
			t.Errorf("%s: HasAccumulator should be %v", name, want)
		}
	}
}

func TestSteppingLightsEveryLineAndOnlyOneUpdates(t *testing.T) {
	for _, name := range timestep.Names() {
		code, hasCode := loopOf(name)
		if !hasCode {
			if Rule(name) == "" {
				t.Errorf("%s has neither code nor a rule", name)
			}
			continue
		}
		loop := start(name, everything, loopcore.UpdateFunc(func(float64) {}))
		unlit := map[loopcore.Phase]bool{}
		for _, l := range code.Listing(JS) {
			if l.hasPhase {
				unlit[l.phase] = true
			}
		}
		for range 100 {
			before := loop.Status()
			if _, listed := unlit[before.Phase]; !listed {
				t.Fatalf("%s stops in phase %d, which has no line", name, before.Phase)
			}
			unlit[before.Phase] = false
			_ = loop.Do(t.Context(), loopcore.Command{Op: loopcore.StepLine})
			after := loop.Status()
			if moved := after.Frame.Tick != before.Frame.Tick; moved != (before.Phase == loopcore.PhaseUpdate) {
				t.Fatalf("%s: phase %d took the tick from %d to %d", name, before.Phase, before.Frame.Tick, after.Frame.Tick)
			}
			if before.Phase == loopcore.PhaseTest && (after.Phase == loopcore.PhaseUpdate) != before.Due {
				t.Fatalf("%s: the test shows %v, and goes to phase %d", name, before.Due, after.Phase)
			}
		}
		if slices.Contains(slices.Collect(maps.Values(unlit)), true) {
			t.Errorf("%s: some line is never lit: %v", name, unlit)
		}
	}
}

func TestSteppingStopsAtEachRefreshThatTheSimpleCapSkips(t *testing.T) {
	settings, _ := loopcore.Defaults().Apply(loopcore.Patch{"loop": "throttled", "clock": "modelled", "refresh": "50", "fps": "20"})
	loop, _ := loopcore.New(loopcore.UpdateFunc(func(float64) {}), settings)
	var skips []time.Duration
	for loop.Status().Frame.Index < 2 {
		_ = loop.Do(t.Context(), loopcore.Command{Op: loopcore.StepLine})
		if at := loop.Status().SkippedAt; at > 0 {
			skips = append(skips, at/time.Millisecond)
		}
	}
	if !slices.Equal(skips, []time.Duration{20, 40, 80, 100}) {
		t.Errorf("it stops at skips at %d ms", skips)
	}
}

func TestOnlyTheLoopsToShipHaveEveryLanguage(t *testing.T) {
	for name := range listings {
		want := []Language{JS, Go}
		if name == "fixed" || name == "smooth" {
			want = []Language{JS, Lua, C, Python, Go}
		}
		if loop, _ := loopOf(name); !slices.Equal(loop.Languages(), want) {
			t.Errorf("%s is written in %v", name, loop.Languages())
		}
	}
}

func TestAListingIsTheLinesOfTheCodeToPaste(t *testing.T) {
	for _, name := range []string{"fixed", "smooth"} {
		loop, _ := loopOf(name)
		for _, language := range loop.Languages() {
			rest := loop.Program(language)
			for _, line := range loop.Listing(language) {
				_, after, found := strings.Cut(rest, strings.TrimSpace(line.In(language))+"\n")
				rest = after
				if !found {
					t.Fatalf("%s in %v lacks %q, or has it out of order", name, language, line.In(language))
				}
			}
		}
	}
}

func TestAnEngineGetsItsOwnSettings(t *testing.T) {
	settings, _ := loopcore.Defaults().Apply(loopcore.Patch{"step": "1/120", "fps": "90", "slow": "2", "max_frame": "250ms", "max_updates": "12", "queue": "2"})
	for name, lines := range map[string][]string{
		"godot":      {"physics_ticks_per_second = 120\n", "max_physics_steps_per_frame = 12\n", "max_fps = 90\n", "time_scale = 0.5", "physics_interpolation"},
		"godot3":     {"iterations_per_second = 120\n", "target_fps = 90\n"},
		"unity":      {"fixedDeltaTime = 1.0f / 120f;", "maximumDeltaTime = 0.1f;", "timeScale = 0.5f;", "targetFrameRate = 90;", "maxQueuedFrames = 2;", ".Interpolate;"},
		"bevy":       {"from_hz(120.0)", "from_millis(100)", "set_relative_speed(0.5)", "new(2)", "overstep_fraction"},
		"phaser":     {"limit: 90", "fps: 120, timeScale: 2 }", "fps: 120, maxUpdates: 12, maxFrameTime: 100 }", "timeScale: 0.5"},
		"ebitengine": {"SetTPS(120)", "dt := 0.5 / float64(ebiten.TPS())", "DrawInterpolated"},
	} {
		target, _ := Find(name)
		code, _ := target.Code(settings)
		for _, line := range lines {
			if !strings.Contains(code, line) {
				t.Errorf("%s lacks %q:\n%s", name, line, code)
			}
		}
	}
}

func TestACommandTellsWhatItsGameIsWrittenIn(t *testing.T) {
	for command, want := range map[string]string{
		"love .": "lua", "/usr/bin/python3.12 main.py": "python", "./Godot_v4.4-stable --path .": "godot", "godot3-runner": "godot3",
		"go run .": "ebitengine", "cargo run": "bevy", "./gothic": "", "./lovely": "",
	} {
		if target, _ := ForCommand(strings.Fields(command)); target.Name != want {
			t.Errorf("%s: %q, want %q", command, target.Name, want)
		}
	}
}
