package prefs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRememberedOrElseTheDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "window.json")
	p := Defaults()
	p.Light = true
	p.Scale = 1.5
	p.Left = 333
	p.HideScene = true
	p.RecentGames.Add("love .")
	if err := p.Save(path); err != nil || !Load(path).Equal(p) {
		t.Fatalf("%v, %+v", err, Load(path))
	}
	for _, damaged := range []string{"", `{"light": true, "sca`, `{"light": true, "scale": 0}`, `{"width": -5}`, "\x00\x01", `[1]`} {
		if err := os.WriteFile(path, []byte(damaged), 0o644); err != nil || !Load(path).Equal(Defaults()) {
			t.Errorf("%q: %v, %+v", damaged, err, Load(path))
		}
	}
}

func TestVersion1StillOpensWhole(t *testing.T) {
	want := Prefs{Light: true, Scale: 1.25, Left: 333, Right: 280, SceneShare: 0.4, Width: 1500, Height: 900, Welcomed: true}
	want.GameShare = Defaults().GameShare
	if got := Load("testdata/version1.json"); !got.Equal(want) {
		t.Errorf("%+v", got)
	}
}

func TestRecentKeepsTheLatestOnceEach(t *testing.T) {
	var r Recent
	for _, entry := range strings.Split("a b c d e f g h i c", " ") {
		r.Add(entry)
	}
	r.Add("")
	if got := strings.Join(r, " "); got != "c i h g f e d b" {
		t.Error(got)
	}
}

func TestTheFileOfRelease2b3393aOpensWhole(t *testing.T) {
	want := Prefs{
		Light: true, Scale: 1.5, Left: 300, Right: 320, SceneShare: 0.5, Width: 1600, Height: 1000, Welcomed: true,
		GameShare: 0.35, HideSettings: true, HideScene: true, HideDetails: true,
		RecentFiles: Recent{"runs/before.lsr"}, RecentGames: Recent{"http://localhost:5173", "love ."},
	}
	if got := Load("testdata/2b3393a.json"); !got.Equal(want) {
		t.Errorf("%+v", got)
	}
}
