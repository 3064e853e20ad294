//go:build unix

package writers

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestNewFilesFollowTheUmaskAndOldOnesKeepTheirMode(t *testing.T) {
	for _, umask := range []fs.FileMode{0o002, 0o077} {
		t.Chdir(t.TempDir())
		before := syscall.Umask(int(umask))
		t.Cleanup(func() { syscall.Umask(before) })
		err := errors.Join(WriteFile("folder/new", nil, false), WriteFile("old", nil, false), os.Chmod("old", 0o646), WriteFile("old", []byte("text"), true))
		if err != nil {
			t.Fatal(err)
		}
		writeRun(t, Paths{Record: "recording", CSV: "old"}, false, 1)
		modes := map[string]fs.FileMode{"folder": 0o777 &^ umask, "folder/new": 0o666 &^ umask, "recording": 0o666 &^ umask, "old": 0o646}
		for path, want := range modes {
			info, err := os.Stat(path)
			if err != nil {
				t.Fatal(err)
			}
			if info.Mode().Perm() != want {
				t.Errorf("umask %o: %s has mode %v, want %v", umask, path, info.Mode(), want)
			}
		}
	}
}

func TestTheCSVCanGoToAPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Skip(err)
	}
	read := make(chan string)
	go func() { read <- content("pipe") }()
	writeRun(t, Paths{CSV: "pipe"}, false, 2)
	if csv := <-read; strings.Count(csv, "\n") != 3 {
		t.Error(csv)
	}
}

func TestALinkToNothingStaysSoWithoutAFrame(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink("missing", "link"); err != nil {
		t.Fatal(err)
	}
	writeRun(t, Paths{CSV: "link"}, false, 0)
	if left, _ := os.ReadDir("."); len(left) != 1 || left[0].Name() != "link" {
		t.Error(left)
	}
}

func TestARunReplacesTheFileThatALinkLeadsTo(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(WriteFile("old", []byte("text"), false), os.Symlink("old", "link")); err != nil {
		t.Fatal(err)
	}
	writeRun(t, Paths{CSV: "link"}, false, 2)
	leadsTo, _ := os.Readlink("link")
	if left, _ := os.ReadDir("."); leadsTo != "old" || !strings.HasPrefix(content("old"), csvHeader) || len(left) != 2 {
		t.Errorf("the link leads to %q, leaving %.20q among %v", leadsTo, content("old"), left)
	}
}
