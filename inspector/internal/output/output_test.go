package output

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func content(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestWriteFileReplacesOnlyWhenTold(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "p.toml")
	for _, c := range []struct {
		text    string
		replace bool
		err     error
		left    string
	}{{"a", false, nil, "a"}, {"b", false, fs.ErrExist, "a"}, {"c", true, nil, "c"}} {
		if err := WriteFile(path, []byte(c.text), c.replace); !errors.Is(err, c.err) || content(path) != c.left {
			t.Errorf("writing %q: %v, leaving %q", c.text, err, content(path))
		}
	}
}

func TestWriteKeepsLinksModesAndOnFailureTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "private"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link), WriteFile(link, []byte("good"), true)); err != nil {
		t.Fatal(err)
	}
	err := Write(link, true, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	info, _ := os.Stat(path)
	if left, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || content(path) != "good" || info.Mode() != 0o600 || len(left) != 2 {
		t.Errorf("%v, leaving %q with mode %v among %v", err, content(path), info.Mode(), left)
	}
}

func TestAFailedOpenCostsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := WriteFile("old", []byte("precious"), false); err != nil {
		t.Fatal(err)
	}
	for _, p := range []Paths{
		{Record: "old", Force: true, CSV: "missing/x.csv"}, {Record: "old", Force: true, CSV: "./old"},
		{Record: "./new", CSV: "new"}, {Record: "missing/x.lsr", CSV: "old"},
	} {
		_, err := Open(p, false)
		if left, _ := os.ReadDir("."); err == nil || content("old") != "precious" || len(left) != 1 {
			t.Errorf("%+v: %v, leaving %q among %v", p, err, content("old"), left)
		}
	}
}
