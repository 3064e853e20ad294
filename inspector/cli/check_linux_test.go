package cli_test

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// processesUsing counts the processes whose command line names a folder.
func processesUsing(folder string) (count int) {
	lines, _ := filepath.Glob("/proc/*/cmdline") // The pattern is well formed.
	for _, name := range lines {
		if line, err := os.ReadFile(name); err == nil && bytes.Contains(line, []byte(folder)) {
			count++
		}
	}
	return count
}

func TestCheckLeavesNothingAfterCtrlC(t *testing.T) {
	temporary := browserTempDir(t)
	cmd := command(t, "check --offline --json --displays 144", writePage(t, `loops.variable(painters.canvas());`), writePage(t, `for (;;);`))
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	if processesUsing(temporary) == 0 {
		t.Error("no browser runs between the two pages")
	}

	must(t, cmd.Process.Signal(os.Interrupt))
	// An impatient second Ctrl-C comes while the browser is being closed.
	time.Sleep(5 * time.Millisecond)
	_ = cmd.Process.Signal(os.Interrupt) // The command may have ended already.
	if cmd.Wait() == nil {
		t.Error("a check that was cut short passed")
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	// A killed process takes a moment to go.
	deadline := time.Now().Add(30 * time.Second)
	for processesUsing(temporary) > 0 {
		if time.Now().After(deadline) {
			t.Fatal("the browser still runs")
		}
		time.Sleep(50 * time.Millisecond)
	}
}
