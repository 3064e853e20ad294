package session

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/presets"
)

// Presets holds the active preset, and reloads it when its file is saved. It also lists the other presets.
type Presets struct {
	notices  *Notices
	run      *Run
	settings *Settings
	dir      string
	onPick   func() // onPick is called when the user chooses a preset.

	// active is nil while a user's game runs on its own settings.
	active *presets.Entry
	// content is the last version of the preset that loaded without error. neverRead is set if the active preset has never
	// loaded. content then still holds the previous preset.
	content   presets.Preset
	neverRead bool
	err       error
	page      int
	loads     int // This goes up each time a preset's file is loaded.
	turns     int // This goes up each time a page is opened.
	reload    Reload

	own          []presets.Entry
	changes      <-chan presets.Change
	stopWatching context.CancelFunc

	builtin        []presets.Entry
	builtinContent map[presets.Entry]presets.Preset
	builtinVersion int // builtin is valid only while About.OwnVersion has this value.
}

// load reads the preset to start with. A user's game needs none.
func (p *Presets) load(name string, page int, games lanes.Games) error {
	entry := presets.Entry{Name: "default"}
	var err error
	if name != "" {
		entry, err = presets.Find(name, p.dir)
	} else if !games.Builtin {
		return nil
	}
	if err != nil {
		return err
	}
	p.active = &entry
	p.page = page
	p.content, err = entry.Load(games.Params)
	p.run.SetSpeed(p.playback())
	return err
}

// startOver selects the starting preset for a new game: "default" for the built-in scenes, and none for a user's
// game. It sends nothing to the source.
func (p *Presets) startOver(games lanes.Games) error {
	p.active = nil
	p.content = presets.Preset{}
	p.neverRead = false
	p.err = nil
	p.page = 0
	p.turns++
	p.builtin = nil
	p.run.SetSpeed(1)
	err := p.load("", 0, games)
	p.watch()
	return err
}

// Dir returns the folder of the user's presets.
func (p *Presets) Dir() string { return p.dir }

// Active returns false while a user's game runs on its own settings.
func (p *Presets) Active() (entry presets.Entry, ok bool) {
	if p.active == nil {
		return entry, false
	}
	return *p.active, true
}

// Path returns the active preset's file, and false if it has none.
func (p *Presets) Path() (path string, ok bool) {
	entry, _ := p.Active()
	return entry.Path, entry.Path != ""
}

// Content returns the last version of the preset that loaded without error.
func (p *Presets) Content() presets.Preset { return p.content }

// Err returns the error from the last attempt to load the active preset's file, or nil.
func (p *Presets) Err() error { return p.err }

// Reload describes a change to a preset's file that was applied.
type Reload struct {
	Path    string
	At      time.Time
	Changed []string // These are the keys that it changed.
}

// LastReload returns the active preset's last reload, and false if it has had none.
func (p *Presets) LastReload() (Reload, bool) {
	path, hasFile := p.Path()
	return p.reload, hasFile && path == p.reload.Path
}

// Own lists the presets in the user's folder.
func (p *Presets) Own() []presets.Entry { return p.own }

// PageIndex counts from 0.
func (p *Presets) PageIndex() int { return p.page }

// Page returns nil if the preset is not a lesson.
func (p *Presets) Page() *presets.Page {
	if p.page >= len(p.content.Pages) {
		return nil
	}
	return &p.content.Pages[p.page]
}

// asWritten returns setup with the settings of the preset and its current page, and without the user's edits.
func (p *Presets) asWritten(setup lanes.Setup) lanes.Setup { return setup.From(p.content, p.page) }

func (p *Presets) unedited() lanes.Setup { return p.asWritten(p.settings.Setup()) }

// pageWaits reports whether the page opens paused.
func (p *Presets) pageWaits() bool {
	page := p.Page()
	return page != nil && (page.Paused || page.Question != "")
}

func (p *Presets) playback() float64 {
	if page := p.Page(); page != nil && page.Playback > 0 {
		return page.Playback
	}
	return 1
}

// Pick makes a preset active, and restarts the run with it. If its file has an error, the old run continues
// until the file is fixed.
func (p *Presets) Pick(entry presets.Entry) {
	p.onPick()
	p.active = &entry
	p.watch()
	content, err := entry.Load(p.settings.Games().Params)
	p.err = err
	p.neverRead = err != nil
	if err == nil {
		p.content = content
		p.loads++
		p.Turn(0)
		p.notices.Tell(strings.TrimSpace(entry.Name + ": " + content.Description))
	}
}

// Show restarts the run on a page of a lesson that is already loaded. No file is watched.
func (p *Presets) Show(name string, content presets.Preset, page int) {
	p.active = &presets.Entry{Name: name}
	p.content = content
	p.Turn(page)
}

// Turn opens a page of the lesson, and restarts the run with that page's settings.
func (p *Presets) Turn(page int) {
	p.page = nearestPage(p.content, page)
	p.turns++
	p.run.SetSpeed(p.playback())
	p.notices.Report(p.settings.startAfresh(p.unedited(), p.pageWaits()))
}

func nearestPage(p presets.Preset, page int) int { return max(min(page, len(p.Pages)-1), 0) }

// Revert goes back to the preset's settings, and keeps the run if it can.
func (p *Presets) Revert() error {
	return p.settings.revert(p.unedited())
}

// Differences lists the keys whose current values differ from the preset's.
func (p *Presets) Differences() []string {
	wanted, err := p.unedited().Specs()
	if err != nil || len(wanted) != len(p.settings.laneSpecs()) {
		return []string{"lanes"}
	}
	differing := map[string]bool{}
	for i, spec := range p.settings.laneSpecs() {
		sameScene := spec.Settings.Scene == wanted[i].Settings.Scene
		for key := range lanes.Changes(wanted[i].Patch(), spec.Patch()) {
			if sameScene || !lanes.IsParam(key) {
				differing[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}

func (p *Presets) watch() {
	p.unwatch()
	var ctx context.Context
	ctx, p.stopWatching = context.WithCancel(context.Background())
	path, _ := p.Path()
	p.changes = presets.Watch(ctx, p.dir, path)
}

func (p *Presets) unwatch() {
	if p.stopWatching != nil {
		p.stopWatching()
	}
}

func (p *Presets) close() {
	p.unwatch()
	waitForWatchEnd(p.changes)
}

// waitForWatchEnd waits until a cancelled file watch has closed. Windows cannot remove a folder while it is watched.
func waitForWatchEnd(changes <-chan presets.Change) {
	// A watch that is stuck on a network drive must not keep the program open.
	patience := time.After(2 * time.Second)
	for isOpen := changes != nil; isOpen; {
		select {
		case _, isOpen = <-changes:
		case <-patience:
			return
		}
	}
}

func (p *Presets) poll() {
	select {
	case c := <-p.changes:
		p.own = c.Entries
		if path, watched := p.Path(); watched {
			p.err = p.applyFile(path, c)
		}
	default:
	}
}

// applyFile applies a saved preset file. Only the keys that changed in the file are applied, so the user's other edits stay.
func (p *Presets) applyFile(path string, c presets.Change) error {
	if c.Err != nil {
		return c.Err
	}
	content, err := presets.Parse(path, c.Data, p.settings.Games().Params)
	if err != nil {
		return err
	}
	p.loads++
	if p.neverRead {
		p.content = content
		p.neverRead = false
		p.Turn(0)
		return nil
	}

	page := nearestPage(content, p.page)
	running := p.settings.Setup()
	setup, changed := running.Reloaded(p.unedited().Layers, running.From(content, page).Layers)
	if p.run.About().Complete {
		err = p.settings.store(setup) // Do not start a run, because it would replace the open recording or capture.
	} else {
		err = p.settings.apply(setup)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	oldSpeed := p.playback()
	p.content = content
	p.page = page
	if p.playback() != oldSpeed {
		p.run.SetSpeed(p.playback())
		changed = append(changed, "playback")
	}
	p.settings.followReload(changed)
	p.tellOfReload(path, changed)
	return nil
}

// tellOfReload posts a notice about a reload, unless the save changed no setting and fixed no error.
func (p *Presets) tellOfReload(path string, changed []string) {
	if len(changed) == 0 && p.err == nil {
		return
	}
	p.reload = Reload{Path: path, At: time.Now(), Changed: changed}
	text := fmt.Sprintf("%s reloaded at %s", filepath.Base(path), p.reload.At.Format(time.TimeOnly))
	if len(changed) > 0 {
		text += ": " + strings.Join(changed, ", ")
	}
	p.notices.Tell(text)
}

// Builtin lists the built-in presets that suit the game. For a user's game, it leaves out presets that need a built-in scene.
func (p *Presets) Builtin() []presets.Entry {
	if p.builtin != nil && p.builtinVersion == p.run.About().OwnVersion {
		return p.builtin
	}
	games := p.settings.Games()
	p.builtinVersion = p.run.About().OwnVersion
	p.builtin = []presets.Entry{}
	p.builtinContent = map[presets.Entry]presets.Preset{}
	for _, entry := range presets.Builtin() {
		content, err := entry.Load(games.Params)
		if err == nil && (games.Builtin || !needsScene(content)) {
			p.builtin = append(p.builtin, entry)
			p.builtinContent[entry] = content
		}
	}
	return p.builtin
}

// needsScene reports whether a preset works only with the built-in scenes.
func needsScene(content presets.Preset) bool {
	_, namesScene := content.Settings["scene"]
	return namesScene || len(content.Pages) > 0
}

// BuiltinContent returns the content of a preset that Builtin has listed.
func (p *Presets) BuiltinContent(entry presets.Entry) presets.Preset { return p.builtinContent[entry] }
