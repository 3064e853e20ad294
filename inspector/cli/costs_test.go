package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// writeFrameTimes writes a list of noisy frames at 144 fps, with a stall about every minute.
func writeFrameTimes(b *testing.B, path string, length time.Duration) {
	const fps = 144
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for range int(length.Seconds()) * fps {
		ms := 1000.0/fps + 0.3*random.NormFloat64()
		if random.IntN(60*fps) == 0 {
			ms += 60
		}
		text = fmt.Appendf(text, "%.4f\n", ms)
	}
	if err := os.WriteFile(path, text, 0o644); err != nil {
		b.Fatal(err)
	}
}

// processorTime runs a command in a process of its own, and returns its time on all cores together.
func processorTime(b *testing.B, line string, files ...string) time.Duration {
	cmd := exec.CommandContext(b.Context(), "loopscope", append(strings.Fields(line), files...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("loopscope %s: %v\n%s", line, err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// BenchmarkTuneBesideCompare gives the processor time of tune on ten minutes of
// frames, over that of compare. No rate can afford the last of the costs.
func BenchmarkTuneBesideCompare(b *testing.B) {
	path := filepath.Join(b.TempDir(), "frames.csv")
	writeFrameTimes(b, path, 10*time.Minute)
	for _, cost := range []string{"0ms", "1ms", "4ms", "30ms"} {
		b.Run(cost, func(b *testing.B) {
			var tune, compare time.Duration
			for b.Loop() {
				tune += processorTime(b, "tune --update-cost "+cost+" --frames", path)
				compare += processorTime(b, "compare --update-cost "+cost+" --frames", path)
			}
			b.ReportMetric(float64(tune)/float64(compare), "tune/compare")
		})
	}
}
