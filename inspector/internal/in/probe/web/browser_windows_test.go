package web

import (
	"os"
	"path/filepath"
	"testing"
)

func TestChromeAndEdgeAreFoundWhereTheyInstall(t *testing.T) {
	const chrome, edge = `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`
	for variable, program := range map[string]string{"ProgramFiles": chrome, "LocalAppData": chrome, "ProgramFiles(x86)": edge} {
		for _, name := range []string{"PATH", BrowserVariable, "ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			t.Setenv(name, "")
		}
		folder := filepath.Join(t.TempDir(), "Program Files")
		want := filepath.Join(folder, program)
		if err := os.MkdirAll(filepath.Dir(want), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(want, nil, 0o755); err != nil {
			t.Fatal(err)
		}
		t.Chdir(folder)
		if got, err := findBrowser(""); err == nil {
			t.Errorf("%s was taken from the working folder", got)
		}
		t.Setenv(variable, folder)
		if got, err := findBrowser(""); got != want {
			t.Errorf("with %s, found %q, %v", variable, got, err)
		}
	}
}
