package prefs

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRememberedOrElseTheDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "window.json")
	p := Defaults()
	p.Light = true
	p.Scale = 1.5
	p.Left = 333
	if err := p.Save(path); err != nil || Load(path) != p {
		t.Fatalf("%v, %+v", err, Load(path))
	}
	for _, damaged := range []string{"", `{"light": true, "sca`, `{"light": true, "scale": 0}`, `{"width": -5}`, "\x00\x01", `[1]`} {
		if err := os.WriteFile(path, []byte(damaged), 0o644); err != nil || Load(path) != Defaults() {
			t.Errorf("%q: %v, %+v", damaged, err, Load(path))
		}
	}
}

func TestVersion1StillOpensWhole(t *testing.T) {
	want := Prefs{Light: true, Scale: 1.25, Left: 333, Right: 280, SceneShare: 0.4, Width: 1500, Height: 900, Welcomed: true}
	if got := Load("testdata/version1.json"); got != want {
		t.Errorf("%+v", got)
	}
}
