// Package prefs remembers how the window looks, from one start to the next.
package prefs

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/presets"
)

// maxBytes is far above the size of a real file, and bounds what is read.
const maxBytes = 1 << 16

// Prefs is the window's theme, scale and layout.
type Prefs struct {
	Light      bool    `json:"light"`
	Scale      float32 `json:"scale"`       // on top of the monitor's own
	Left       float64 `json:"left"`        // the width of the settings, in px
	Right      float64 `json:"right"`       // the width of the side panel
	SceneShare float64 `json:"scene_share"` // of the height
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Welcomed   bool    `json:"welcomed"` // the pointer to lesson one was answered
}

// Defaults is how the window first looks.
func Defaults() Prefs {
	return Prefs{Scale: 1, Left: 290, Right: 300, SceneShare: 0.5, Width: 1280, Height: 800}
}

// Path returns "" if the system has no configuration folder.
func Path() string {
	if presets.UserDir() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(presets.UserDir()), "window.json")
}

// Load gives the defaults for a file that is missing or damaged.
func Load(path string) Prefs {
	f, err := os.Open(path)
	if err != nil {
		return Defaults()
	}
	defer f.Close()
	p := Defaults()
	err = json.NewDecoder(io.LimitReader(f, maxBytes)).Decode(&p)
	if err != nil || p != p.Clamped() {
		return Defaults()
	}
	return p
}

// Clamped brings each value within what leaves the window usable.
func (p Prefs) Clamped() Prefs {
	p.Scale = min(max(p.Scale, 0.75), 3)
	p.Left = min(max(p.Left, 240), 600)
	p.Right = min(max(p.Right, 220), 700)
	p.SceneShare = min(max(p.SceneShare, 0.2), 0.8)
	p.Width = min(max(p.Width, 640), 8192)
	p.Height = min(max(p.Height, 400), 8192)
	return p
}

// Save writes the whole file or nothing.
func (p Prefs) Save(path string) error {
	data, err := json.MarshalIndent(p.Clamped(), "", "  ")
	if err != nil {
		return err
	}
	return writers.WriteFile(path, data, true)
}
