package session

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// userEntry checks a preset's name, and returns its entry in the user's folder of presets.
func (p *Presets) userEntry(name string) (presets.Entry, error) {
	name = strings.TrimSuffix(strings.TrimSpace(name), ".toml")
	switch {
	case p.dir == "":
		return presets.Entry{}, errors.New("there is no folder for presets; start loopscope with --presets DIR")
	case name == "" || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\:*?"<>|`):
		return presets.Entry{}, errors.New(`a preset needs a name that does not start with a dot, and contains none of / \ : * ? " < > |`)
	}
	return presets.Entry{Name: name, Path: filepath.Join(p.dir, name+".toml")}, nil
}

// EditCopy makes the active preset editable. If it has no file, it is copied to the user's folder and watched
// there. The run is not restarted.
func (p *Presets) EditCopy() error {
	var err error
	if p.active == nil {
		err = p.saveGamesOwn()
	} else if _, hasFile := p.Path(); !hasFile {
		err = p.copyBuiltin()
	}
	if err == nil {
		p.notices.Tell("Edit " + p.active.Path + ". Your changes apply each time you save it")
	}
	return err
}

// saveGamesOwn writes out the settings of a game that runs on no preset.
func (p *Presets) saveGamesOwn() error {
	const name = "mine"
	content := p.settings.Setup().AsPreset(name)
	// Save only the settings that a lane can have. The others, such as the scene and the clock, do not belong to the game.
	content.Settings = lanes.Only(p.settings.Spec().Patch().With(content.Settings), loopcore.InLane)
	err := p.saveAndUse(content, name, false)
	if errors.Is(err, fs.ErrExist) {
		entry, _ := p.userEntry(name)
		p.Pick(entry)
		return nil
	}
	return err
}

func (p *Presets) copyBuiltin() error {
	entry, err := p.userEntry(p.active.Name)
	if err != nil {
		return err
	}
	data, err := p.active.Source()
	if err == nil {
		err = writers.WriteFile(entry.Path, data, false)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	p.active = &entry
	p.watch()
	return nil
}

var pageTable = regexp.MustCompile(`(?im)^\s*(\[\[\s*page|page\s*=)`)

// Save writes a preset to the user's folder, and does not make it active. Unless replace is set, an existing
// file gives fs.ErrExist.
func (p *Presets) Save(content presets.Preset, name string, replace bool) error {
	entry, err := p.userEntry(name)
	if err != nil {
		return err
	}
	// Search the text instead of parsing it, so that a lesson with a syntax error is protected too.
	if old, _ := entry.Source(); pageTable.Match(old) {
		return fmt.Errorf("%s is a lesson, and saving over it would delete its pages; choose another name", entry.Path)
	}
	data, err := content.Encode()
	if err == nil {
		err = writers.WriteFile(entry.Path, data, replace)
	}
	if err == nil {
		p.notices.Tell("Saved " + entry.Path)
	}
	return err
}

// SaveAs saves the present settings and lanes as Save does, and makes that the
// active preset.
func (p *Presets) SaveAs(name string, replace bool) error {
	return p.saveAndUse(p.settings.Setup().AsPreset(name), name, replace)
}

func (p *Presets) saveAndUse(content presets.Preset, name string, replace bool) error {
	entry, err := p.userEntry(name)
	if err != nil {
		return err
	}
	content.Title = entry.Name
	if err := p.Save(content, entry.Name, replace); err != nil {
		return err
	}
	p.active = &entry
	p.content = content
	p.page = 0
	p.err = nil
	p.neverRead = false
	p.watch()
	// The saved preset includes the user's edits, so clear them as edits.
	return p.settings.store(p.unedited())
}
