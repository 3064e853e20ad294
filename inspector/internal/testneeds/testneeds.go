// Package testneeds skips a test on Windows or Wine when something that the test needs is missing. On other systems it
// skips nothing, because "make test" installs what is needed, so a missing tool should fail the test. Only tests import
// it.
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

// Browser skips the test on Windows, unless LOOPSCOPE_BROWSER names a browser.
func Browser(t testing.TB) {
	t.Helper()
	skipOnWindows(t, os.Getenv("LOOPSCOPE_BROWSER") == "", "on Windows, this runs only with LOOPSCOPE_BROWSER set")
}

// Program skips the test on Windows if the named program is not installed.
func Program(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	skipOnWindows(t, err != nil, name+" is not installed")
}

// Interrupt skips the test on Windows, which cannot send Ctrl-C to a single process.
func Interrupt(t testing.TB) {
	t.Helper()
	skipOnWindows(t, true, "Windows cannot send Ctrl-C to one process")
}

// Symlink creates a symbolic link, and skips the test on Windows if that fails. Windows may deny permission, and Wine
// reports success without creating the link.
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
