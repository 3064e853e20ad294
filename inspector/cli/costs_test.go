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

	"github.com/loopscope/loopscope/inspector/cli"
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

// BenchmarkTuneBesideCompare gives the processor time of tune on ten minutes of frames, over that of compare.
// The frames are at 144 fps, and the target is 2. When no rate works, tune must try every blend at every rate, and misses it.
func BenchmarkTuneBesideCompare(b *testing.B) {
	path := filepath.Join(b.TempDir(), "frames.csv")
	writeFrameTimes(b, path, 10*time.Minute)
	for _, c := range []struct{ name, cost, limits string }{
		{name: "free", cost: "0"},
		{name: "1ms", cost: "1ms"},
		{name: "4ms", cost: "4ms"},
		{name: "no-rate-works", cost: "1ms", limits: "--max-latency 1ms"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var tune, compare time.Duration
			for b.Loop() {
				tune += processorTime(b, "tune "+c.limits+" --update-cost "+c.cost+" --frames", path)
				compare += processorTime(b, "compare --update-cost "+c.cost+" --frames", path)
			}
			b.ReportMetric(float64(tune)/float64(compare), "tune/compare")
		})
	}
}

// peakMain is loopscope, but ends by printing what Linux knows of its process. The
// figure that a parent can ask for would include the parent's own memory.
func peakMain() {
	status := cli.Main(os.Args[1:])
	facts, _ := os.ReadFile("/proc/self/status")
	fmt.Fprintf(os.Stderr, "%s", facts)
	os.Exit(status)
}

// peakMB runs a command in a process of its own, and returns its highest resident memory.
func peakMB(b *testing.B, line string) float64 {
	out, err := exec.CommandContext(b.Context(), "loopscope-peak", strings.Fields(line)...).CombinedOutput()
	if err != nil {
		b.Fatalf("loopscope %s: %v\n%s", line, err, out)
	}
	_, rest, _ := strings.Cut(string(out), "VmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		b.Skip("this system does not tell a process's peak memory")
	}
	return kibibytes * 1024 / 1e6
}

// BenchmarkPeakMemory gives each command's peak on ten hours at 144 fps, over its peak on one hour.
// The commands are run, compare and report, and the target is 2.
func BenchmarkPeakMemory(b *testing.B) {
	b.Chdir(b.TempDir())
	writeFrameTimes(b, "1h.csv", time.Hour)
	writeFrameTimes(b, "10h.csv", 10*time.Hour)
	// Each lane takes as long again, so three stand for the ten. One of them has a fix to prove.
	const compare = "compare --loops smooth,fixed,ebitengine"
	for _, c := range []struct{ name, line string }{
		{"run", "run --refresh 144 --jitter 1ms --duration LENGTH"},
		{"run-frames", "run --frames LENGTH.csv"},
		{"compare-frames", compare + " --frames LENGTH.csv"},
		{"report", "report LENGTH.csv"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var short, long float64
			for b.Loop() {
				short = max(short, peakMB(b, strings.ReplaceAll(c.line, "LENGTH", "1h")))
				long = max(long, peakMB(b, strings.ReplaceAll(c.line, "LENGTH", "10h")))
			}
			b.ReportMetric(long/short, "10h/1h")
			b.ReportMetric(long, "10h-MB")
		})
	}
}
