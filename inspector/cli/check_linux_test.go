package cli_test

import (
	"bufio"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// processesUsing lists the processes whose command line names a folder.
func processesUsing(folder string) (ids []int) {
	lines, _ := filepath.Glob("/proc/*/cmdline") // The pattern is well formed.
	for _, name := range lines {
		if line, err := os.ReadFile(name); err == nil && bytes.Contains(line, []byte(folder)) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			ids = append(ids, id)
		}
	}
	return ids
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
	if len(processesUsing(temporary)) == 0 {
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
	for len(processesUsing(temporary)) > 0 {
		if time.Now().After(deadline) {
			t.Fatal("the browser still runs")
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func TestOnePageThatEndsTheBrowserDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	temporary := browserTempDir(t)
	// This stands for whatever ends a browser, such as a lack of memory. Only the command's own browser names its folder.
	fatal := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		for _, id := range processesUsing(temporary) {
			_ = syscall.Kill(id, syscall.SIGKILL)
		}
	}))
	defer fatal.Close()
	submission := filepath.Join(t.TempDir(), "work")
	writeSubmission(t, submission, rightLoop)
	cmd := command(t, "check --offline --csv -", fatal.URL, submission)
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary)
	out, _ := cmd.Output() // The status is looked at below.
	if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte(fatal.URL+",unknown,no,0")) || !bytes.Contains(out, []byte("work,same,yes,4")) {
		t.Errorf("status %d\n%s", cmd.ProcessState.ExitCode(), out)
	}
}
