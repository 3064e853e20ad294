package window

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// "make test-windows" builds these, and gives the tests a display and a Wine prefix.
var (
	windowsSubject  = flag.String("windows-subject", "", "this package's test binary, built for Windows")
	windowsProgram  = flag.String("windows-program", "", "loopscope.exe, from the Windows archive")
	windowsExplorer = flag.String("windows-explorer", "", "a program that starts another as a double click does")
)

func needWine(t *testing.T) {
	if *windowsSubject == "" || *windowsProgram == "" {
		t.Skip(`"make test-windows" runs this`)
	}
}

func windowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

func TestTheRealWindowUnderWine(t *testing.T) {
	needWine(t)
	preset := filepath.Join(t.TempDir(), "mine.toml")
	must(t, os.WriteFile(preset, []byte("loop = 'fixed'\n"), 0o644))
	s := openSubjectWith(t, exec.Command("wine", *windowsSubject), windowsPath(preset))
	s.dragStepAndReload(preset)
}

func TestTheProgramPrintsAndGivesItsStatusUnderWine(t *testing.T) {
	needWine(t)
	out, err := exec.Command("wine", *windowsProgram, "run", "--json").Output()
	if err != nil || !strings.Contains(string(out), `"updates": 600`) {
		t.Errorf("%v: %s", err, out)
	}
	wrong := exec.Command("wine", *windowsProgram, "run", "--no-such-flag")
	out, _ = wrong.CombinedOutput()
	if wrong.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "no-such-flag") {
		t.Errorf("%v: %s", wrong.ProcessState, out)
	}
}

// visibleWindows returns the title of each window that is on the screen.
func visibleWindows() []string {
	out, _ := exec.Command("xdotool", "search", "--onlyvisible", "--name", ".", "getwindowname", "%@").Output()
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// doubleClick starts the program, waits until it shows only one window, with that title, and ends it.
func doubleClick(t *testing.T, arguments, title string) {
	explorer := exec.Command("wine", *windowsExplorer, `"`+windowsPath(*windowsProgram)+`" `+arguments)
	must(t, explorer.Start())
	defer func() {
		// The Wine prefix is the test's own, so this name is of no other program.
		_ = exec.Command("wine", "taskkill", "/F", "/IM", "loopscope.exe").Run()
		_ = explorer.Wait()
	}()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		titles := visibleWindows()
		if len(titles) == 1 && titles[0] == title {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the windows are %q, want only %q", titles, title)
		}
	}
}

func TestADoubleClickLeavesNoConsoleUnderWine(t *testing.T) {
	needWine(t)
	doubleClick(t, "", "loopscope")
}

func TestAFailureAfterADoubleClickIsShownUnderWine(t *testing.T) {
	needWine(t)
	doubleClick(t, "missing.csv", "loopscope cannot go on")
}
