// Package prefs remembers how the window looks, from one start to the next.
package prefs

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/presets"
)

// maxBytes is far above the size of a real file, and bounds what is read.
const maxBytes = 1 << 16

// Prefs is the window's theme, scale and layout.
type Prefs struct {
	Light      bool    `json:"light"`
	Scale      float32 `json:"scale"`       // multiplies the monitor's own scale
	Left       float64 `json:"left"`        // the width of the settings, in px
	Right      float64 `json:"right"`       // the width of the side panel
	SceneShare float64 `json:"scene_share"` // the fraction of the height for a built-in scene
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Welcomed   bool    `json:"welcomed"` // the user has dismissed the "Ways to start" list

	GameShare    float64 `json:"game_share"` // the fraction of the height for an attached game's picture
	HideSettings bool    `json:"hide_settings,omitempty"`
	HideScene    bool    `json:"hide_scene,omitempty"`
	HideDetails  bool    `json:"hide_details,omitempty"`

	RecentFiles Recent `json:"recent_files,omitempty"`
	RecentGames Recent `json:"recent_games,omitempty"`
}

// Recent lists the files or games that were opened, the latest first.
type Recent []string

// These limit the number of entries and the length of each. So a list fits a short menu, and the file stays far below maxBytes.
const (
	mostRecent    = 8
	longestRecent = 500
)

// Add puts an entry first.
func (r *Recent) Add(entry string) {
	if entry == "" || len(entry) > longestRecent {
		return
	}
	others := slices.DeleteFunc(slices.Clone(*r), func(old string) bool { return old == entry })
	*r = append(Recent{entry}, others[:min(len(others), mostRecent-1)]...)
}

// Equal reports whether nothing differs.
func (p Prefs) Equal(other Prefs) bool { return reflect.DeepEqual(p, other) }

// ResetLayout gives each panel its default size, and shows them all.
func (p *Prefs) ResetLayout() {
	first := Defaults()
	p.Left, p.Right = first.Left, first.Right
	p.SceneShare, p.GameShare = first.SceneShare, first.GameShare
	p.HideSettings = false
	p.HideScene = false
	p.HideDetails = false
}

// Defaults returns the preferences for a first start.
func Defaults() Prefs {
	return Prefs{Scale: 1, Left: 260, Right: 296, SceneShare: 0.44, GameShare: 0.28, Width: 1280, Height: 800}
}

// Path returns the path of window.json, or "" if the system has no configuration folder.
func Path() string {
	if presets.UserDir() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(presets.UserDir()), "window.json")
}

// Load reads the preferences. It returns the defaults if the file is missing or damaged.
func Load(path string) Prefs {
	f, err := os.Open(path)
	if err != nil {
		return Defaults()
	}
	defer f.Close()
	p := Defaults()
	err = json.NewDecoder(io.LimitReader(f, maxBytes)).Decode(&p)
	if err != nil || !p.Equal(p.Clamped()) {
		return Defaults()
	}
	return p
}

// Clamped limits each value to a range in which the window stays usable.
func (p Prefs) Clamped() Prefs {
	p.Scale = min(max(p.Scale, 0.75), 3)
	p.Left = min(max(p.Left, 240), 600)
	p.Right = min(max(p.Right, 220), 700)
	p.SceneShare = min(max(p.SceneShare, 0.2), 0.8)
	p.GameShare = min(max(p.GameShare, 0.15), 0.8)
	p.Width = min(max(p.Width, 640), 8192)
	p.Height = min(max(p.Height, 400), 8192)
	return p
}

// Save writes the file atomically.
func (p Prefs) Save(path string) error {
	data, err := json.MarshalIndent(p.Clamped(), "", "  ")
	if err != nil {
		return err
	}
	return writers.WriteFile(path, data, true)
}
