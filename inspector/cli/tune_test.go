package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
