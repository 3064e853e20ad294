// Package testneeds skips a test on Windows if that lacks what the test needs, as
// Wine does. Elsewhere "make test" installs it, so a test fails. Only tests import it.
package testneeds

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

func skipOnWindows(t testing.TB, isMissing bool, reason string) {
	t.Helper()
	if isMissing && runtime.GOOS == "windows" {
		t.Skip(reason)
	}
}

// Browser is for a test that plays a page.
func Browser(t testing.TB) {
	t.Helper()
	skipOnWindows(t, os.Getenv("LOOPSCOPE_BROWSER") == "", "on Windows, this runs only with LOOPSCOPE_BROWSER set")
}

// Program is for a test that runs another program.
func Program(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	skipOnWindows(t, err != nil, name+" is not installed")
}

// Interrupt is for a test that sends Ctrl-C to a process.
func Interrupt(t testing.TB) {
	t.Helper()
	skipOnWindows(t, true, "Windows cannot send Ctrl-C to one process")
}

// Symlink makes a link. Windows may refuse, and Wine only pretends to make it.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	err := os.Symlink(target, link)
	if err == nil {
		_, err = os.Readlink(link)
	}
	skipOnWindows(t, err != nil, "this system makes no links")
	if err != nil {
		t.Fatal(err)
	}
}
