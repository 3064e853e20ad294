package folders

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFoldersComeFirstAndHiddenOnesAreLeftOut(t *testing.T) {
	root := t.TempDir()
	err := errors.Join(
		os.Mkdir(filepath.Join(root, "zoo"), 0o755), os.Mkdir(filepath.Join(root, ".git"), 0o755),
		os.WriteFile(filepath.Join(root, "B.csv"), []byte("16"), 0o644), os.WriteFile(filepath.Join(root, "a.lsr"), nil, 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range List(t.Context(), root).Entries {
		names = append(names, e.Name)
	}
	if !slices.Equal(names, []string{"zoo", "a.lsr", "B.csv"}) {
		t.Error(names)
	}
	for _, notFolder := range []string{"missing", "a.lsr"} {
		if List(t.Context(), filepath.Join(root, notFolder)).Err == nil {
			t.Error("it lists", notFolder)
		}
	}
	for typed, want := range map[string]string{` "B.csv" `: filepath.Join(root, "B.csv"), "love .": "love .", "": ""} {
		if got := Resolve(typed, root); got != want {
			t.Errorf("%q gives %q", typed, got)
		}
	}
}

func TestANewPathIsInTheFolderOnViewUnlessItSaysWhere(t *testing.T) {
	root, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "new.csv")
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	for typed, want := range map[string]string{
		"new": filepath.Join(root, "new"), "~/new": filepath.Join(home, "new"), `"` + elsewhere + `"`: elsewhere, " ": "",
	} {
		if got := Locate(typed, root); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}
