//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// liveRun starts an endless run, and returns a way to read its next CSV row.
func liveRun(t *testing.T, flags ...string) (*exec.Cmd, func() map[string][]float64) {
	cmd := command(t, "run --live --duration 1h --csv -", flags...)
	pipe, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	out := bufio.NewReader(pipe)
	header, _ := out.ReadString('\n')
	return cmd, func() map[string][]float64 {
		row, err := out.ReadString('\n')
		must(t, err)
		return columns(t, []byte(header+row))
	}
}

func TestASuspendedRunDropsAndCountsTheTime(t *testing.T) {
	cmd, next := liveRun(t, "--max-frame", "100ms")
	next()
	must(t, cmd.Process.Signal(syscall.SIGSTOP))
	time.Sleep(700 * time.Millisecond)
	must(t, cmd.Process.Signal(syscall.SIGCONT))
	row := next()
	for rows := 0; row["frame_ms"][0] < 300 && rows < 2000; rows++ {
		row = next()
	}
	within(t, "dropped ms", row["dropped_ms"][0], row["frame_ms"][0]-100, 0.001)
	within(t, "updates", row["updates"][0], 6, 1)
}

func TestAfterKill9TheRecordingOpens(t *testing.T) {
	t.Parallel()
	for name, replaces := range map[string]bool{"a new file": false, "over an old file": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "run.lsr")
			flags := []string{"--record", path}
			if replaces {
				must(t, os.WriteFile(path, []byte("old"), 0o644))
				flags = append(flags, "--force")
			}
			cmd, next := liveRun(t, flags...)
			var seen float64
			for seen < 2000 {
				seen = next()["time_ms"][0]
			}
			must(t, cmd.Process.Kill())
			out := loopscope(t, "replay --json", path)
			var s summary
			must(t, json.Unmarshal(out, &s))
			if !bytes.Contains(out, []byte("cut short")) || !bytes.Contains(out, []byte(`"agrees": true`)) || s.Duration*1000+s.FrameMS["max"] < seen-1000 {
				t.Errorf("after %v ms:\n%s", seen, out)
			}
		})
	}
}

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	input := filepath.Join(t.TempDir(), "input.lsr")
	loopscope(t, "run --duration 2s --record", input)
	for _, line := range []string{
		"run --csv old.csv", "run --force --record old.lsr", "run --live --duration 300ms --fps 200 --csv old.csv",
		`replay "$0" --csv old.csv`, `export "$0" -o old.csv`, `export "$0" -o old.json`, `report "$0" -o old.html`,
		"export classic --duration 100ms -o old.png", "client c --force -o old.h",
	} {
		dir := t.TempDir()
		name := line[strings.Index(line, "old."):]
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("precious"), 0o644))
		// A limit of one block on a file's size fails a write partway, as a full disk does.
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -f 1 && exec loopscope "+line, input)
		cmd.Env = command(t, "").Env
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput() // The status is checked below.
		if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("cannot write "+name+": file too large; the old file is kept")) {
			t.Errorf("%s exits %d, and ends with: %s", line, cmd.ProcessState.ExitCode(), out[max(len(out)-100, 0):])
		}
		kept, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		if left, _ := os.ReadDir(dir); string(kept) != "precious" || len(left) != 1 {
			t.Errorf("%s leaves %.20q among %v", line, kept, left)
		}
	}
}

func TestTheCSVCanGoToALogThroughDevStdout(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "log")
	const script = `(echo before; loopscope run --duration 50ms --csv /dev/stdout; echo after) >> "$0"`
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, path)
	cmd.Env = command(t, "").Env
	must(t, cmd.Run())
	log, err := os.ReadFile(path)
	must(t, err)
	if !bytes.Contains(log, []byte("frame,time_ms")) || !bytes.HasSuffix(log, []byte("after\n")) {
		t.Errorf("%s", log)
	}
}

func TestAClosedPipeHidesNoFailure(t *testing.T) {
	const beating = "run --step 50hz --refresh 60 --blend none "
	for line, status := range map[string]int{
		beating: 0, beating + "--fail-on any": 1, beating + "--duration 100s --csv - --fail-on beat": 1,
		beating + "--duration 100s --csv - --force --record /dev/full": 1,
	} {
		reader, writer, err := os.Pipe()
		must(t, err)
		must(t, reader.Close())
		cmd := command(t, line)
		cmd.Stdout = writer
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%s: %v", line, err)
		}
		must(t, writer.Close())
	}
}

func TestAConfigurationFolderThatCannotBeWritten(t *testing.T) {
	for line, works := range map[string]bool{"run classic": true, "presets list": true, "presets init": false} {
		cmd := command(t, line)
		cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME=/dev/null/config")
		if out, err := cmd.CombinedOutput(); (err == nil) != works || !works && !strings.Contains(string(out), "not a directory") {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}

func TestAwkwardNamesStayText(t *testing.T) {
	const name = "=%s ##, \"<b>\" \x1b[2J\u009b 物理"
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "run.lsr"))
	must(t, err)
	w := recording.NewWriter(file, name)
	w.Add(&loopcore.Report{
		Frame: loopcore.Frame{Index: 1, Interval: 1e6, Slow: 1}, Zones: []loopcore.Zone{{Name: name}}, Watches: []loopcore.Watch{{Name: name, Value: 7}},
	})
	must(t, w.Close())
	must(t, file.Close())
	export := func(out string) []byte {
		loopscope(t, "export -o", filepath.Join(dir, out), file.Name())
		data, err := os.ReadFile(filepath.Join(dir, out))
		must(t, err)
		return data
	}
	outputs := map[string][]byte{
		"text": loopscope(t, "report", file.Name()), "JSON": loopscope(t, "report --json", file.Name()),
		"CSV": export("out.csv"), "trace": export("out.json"),
	}
	for kind, out := range outputs {
		if bytes.ContainsAny(out, "\x1b\u009b") || !bytes.Contains(out, []byte("=%s ##")) || !bytes.Contains(out, []byte("物理")) {
			t.Errorf("%s:\n%q", kind, out)
		}
	}
	rows, err := csv.NewReader(bytes.NewReader(outputs["CSV"])).ReadAll()
	must(t, err)
	if i := slices.Index(rows[0], "missed") + 1; !strings.HasPrefix(rows[0][i], "watch_=") || rows[1][i] != "7" {
		t.Errorf("%q", rows)
	}
	var trace struct{ TraceEvents []struct{ Name, Ph string } }
	must(t, json.Unmarshal(outputs["trace"], &trace))
	for _, phase := range []string{"X", "C"} {
		if !slices.Contains(trace.TraceEvents, struct{ Name, Ph string }{name, phase}) {
			t.Errorf("the trace has no %s event of that name", phase)
		}
	}
}

func TestAPausedGameGoesOnWhenTheInspectorIsKilledOrFrozen(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			inspector := command(t, "attach --headless --paused")
			pipe, _ := inspector.StdoutPipe()
			must(t, inspector.Start())
			t.Cleanup(func() { _ = inspector.Wait() }) // the test's context has killed it
			line, err := bufio.NewReader(pipe).ReadString('\n')
			must(t, err)
			name, addr, _ := strings.Cut(strings.TrimSpace(line), "=")
			t.Setenv(name, addr)

			ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
			defer stop()
			loop, _ := loopcore.New(loopcore.UpdateFunc(func(float64) {}), loopcore.Defaults())
			struck, resumed := false, false
			loop.ObserveStatus(func(s loopcore.Status) {
				if s.Paused && !struck {
					struck = true
					must(t, inspector.Process.Signal(signal))
				}
			})
			loop.Observe(func(*loopcore.Report) {
				resumed = struck
				if resumed {
					stop()
				}
			})
			defer remote.Attach(loop)()
			loop.Run(ctx)
			if !resumed {
				t.Error("the game never went on")
			}
		})
	}
}

func TestALaunchedGameGetsStandardInput(t *testing.T) {
	cmd := command(t, "attach --headless -- sh -c", `read word; echo "heard $word"; exit 1`)
	cmd.Stdin = strings.NewReader("hello\n")
	if out, _ := cmd.CombinedOutput(); !bytes.Contains(out, []byte("heard hello")) {
		t.Errorf("%s", out)
	}
}

func TestAGameMayConnectAfterItsLauncherHasExited(t *testing.T) {
	t.Parallel()
	// The game starts once its launcher is gone, and later than frames on their way would be.
	const launcher = `(while kill -0 $$ 2>/dev/null; do sleep 0.05; done; sleep 0.5; rewinding-game "$0") &`
	rows := filepath.Join(t.TempDir(), "frames.csv")
	out, err := command(t, "attach --headless --csv", rows, "--", "sh", "-c", launcher, rows).CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("Attached to rewinding-game")) {
		t.Errorf("%v\n%s", err, out)
	}
}
