package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

func TestTuneSavesTheLowestRateAndTheChoiceApart(t *testing.T) {
	lowest := filepath.Join(t.TempDir(), "lowest.toml")
	choice := filepath.Join(t.TempDir(), "choice.toml")
	out := loopscope(t, "tune --rates 30,40,60 --displays 60 --update-cost 2ms --save", lowest, "--save-choice", choice)
	if !strings.HasPrefix(string(out), "Ship 60 Hz") {
		t.Errorf("%s", out)
	}
	for path, step := range map[string]string{lowest: `"1/40"`, choice: `"1/60"`} {
		saved, err := os.ReadFile(path)
		must(t, err)
		if !strings.Contains(strings.ReplaceAll(string(saved), "'", `"`), step) {
			t.Errorf("want %s in:\n%s", step, saved)
		}
	}
}

func TestTuneUsesARecordingsSpikesUnlessACostIsGiven(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "server.lsr")
	inspector := startInspector(t, "--record", recording)
	game := inspector.dial()
	game.send(`{"type": "hello", "version": 1, "name": "server"}`)
	const message = `{"type": "frames", "frames": [{"frame": %[1]d, "tick": %[1]d, "time_ns": %d,` +
		` "interval_ns": 50000000, "updates": 1, "step_s": 0.05, "update_ns": %d}]}`
	for frame := 1; frame <= 100; frame++ {
		cost := 1_000_000
		if frame == 50 {
			cost = 25_000_000
		}
		game.send(fmt.Sprintf(message, frame, frame*50_000_000, cost))
	}
	game.leave()
	inspector.finish()

	for flags, want := range map[string]float64{"": 30, "--update-cost 1ms": 128} {
		var tuning struct {
			Choice struct {
				RateHz float64 `json:"rate_hz"`
			}
		}
		must(t, json.Unmarshal(loopscope(t, "tune --server --json "+flags, recording), &tuning))
		if tuning.Choice.RateHz != want {
			t.Errorf("with %q, it ships %v Hz, want %v", flags, tuning.Choice.RateHz, want)
		}
	}
}

func TestTheTunerAndARunAndItsRecordingGiveOneLatency(t *testing.T) {
	type withLatency struct {
		LatencyMS float64 `json:"latency_ms"`
		TearsPerS float64 `json:"tears_per_s"`
	}
	for _, display := range []string{"", "--queue 3", "--sync off --fps 90", "--sync vrr --fps 50"} {
		flags := "--json --refresh 60 --step 1/40 --loop smooth --blend interpolate --update-cost 2ms " + display
		recording := filepath.Join(t.TempDir(), "run.lsr")
		var run, reopened withLatency
		var tuning struct{ Candidates []withLatency }
		must(t, json.Unmarshal(loopscope(t, "run --duration 20s "+flags, "--record", recording), &run))
		must(t, json.Unmarshal(loopscope(t, "report --json", recording), &reopened))
		must(t, json.Unmarshal(loopscope(t, "tune --max-latency 1s "+flags), &tuning))
		if reopened != run || run.LatencyMS == 0 {
			t.Errorf("%q: the run has %+v, and its recording %+v", display, run, reopened)
		}
		within(t, "the tuner's latency with "+display, tuning.Candidates[0].LatencyMS, run.LatencyMS, 0.0011)
	}
}

// shooter has a wall of 24 px, which stops a bullet only if an update ends in it. So all are stopped from 100 Hz up.
const shooter = `<canvas id="c" width="900" height="100"></canvas><script src="loop.js"></script><script>
const context = document.getElementById("c").getContext("2d");
let x = 0, shots = 0;
addEventListener("keydown", () => { x = 7 * ++shots; });
function update(dt) { if (shots > 0 && (x < 300 || x >= 324)) x += 2400 * dt; }
function drawBullet() { context.clearRect(0, 0, 900, 100); context.fillRect(x, 40, 4, 4); }
run(window.loopscope?.updates(update) ?? update, drawBullet);
</script>`

func TestTuneTriesTheRatesOnAPageThatHasThePrintedLoop(t *testing.T) {
	testneeds.Browser(t)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(shooter), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "loop.js"), loopscope(t, "code js"), 0o644))
	const input = "0.2s press Space; 0.5s press Space; 0.8s press Space; 1.1s press Space"
	// The limits leave no room for a busy machine to decide.
	out := string(loopscope(t, "tune --rates 30,60,120 --displays 60 --update-cost 1ms --render-cost 0 --duration 0.4s", dir, "--input", input))
	if !strings.HasPrefix(out, "Ship 120 Hz") || !strings.Contains(strings.Join(strings.Fields(out), " "), `the distance reached by "Bullet" (index.html:6) is within`) {
		t.Errorf("%s", out)
	}
}
