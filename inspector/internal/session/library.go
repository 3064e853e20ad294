package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/output"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Library is the active preset, and the user's others.
type Library struct {
	Entry     presets.Entry
	Preset    presets.Preset // as it last read without error
	PresetErr error          // why the file does not read now
	Page      int
	Entries   []presets.Entry

	unread  bool // Preset is not Entry's: that has never read without error
	builtin []presets.Entry
	about   map[presets.Entry]presets.Preset
	changes <-chan presets.Change
	stop    context.CancelFunc
}

func (s *Session) watch() {
	s.unwatch()
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.changes = presets.Watch(ctx, s.Options.PresetDir, s.Entry.Path)
}

func (s *Session) unwatch() {
	if s.stop != nil {
		s.stop()
	}
}

// fromPreset is the setup that the preset and its page alone would give.
func (s *Session) fromPreset() lanes.Setup { return s.setup.From(s.Preset, s.Page) }

// CurrentPage returns nil if the preset is not a lesson.
func (s *Session) CurrentPage() *presets.Page {
	if s.Page >= len(s.Preset.Pages) {
		return nil
	}
	return &s.Preset.Pages[s.Page]
}

// waits reports whether the page opens paused.
func (s *Session) waits() bool {
	page := s.CurrentPage()
	return page != nil && (page.Paused || page.Question != "")
}

func (s *Session) playback() float64 {
	if page := s.CurrentPage(); page != nil && page.Playback > 0 {
		return page.Playback
	}
	return 1
}

// Pick starts afresh from a preset. If its file is broken, the run goes on as
// it is until the file is mended.
func (s *Session) Pick(e presets.Entry) {
	s.Entry, s.Options.Flags = e, nil
	s.watch()
	p, err := e.Load(s.setup.Games.Params)
	if s.PresetErr, s.unread = err, err != nil; err == nil {
		s.Preset = p
		s.Turn(0)
		s.Notice = Notice{Text: strings.TrimSpace(e.Name + ": " + p.Description)}
	}
}

// Turn starts afresh from a page of the lesson.
func (s *Session) Turn(page int) {
	s.Page = max(min(page, len(s.Preset.Pages)-1), 0)
	s.Selected, s.OnlySelected, s.StepFollowsFPS = 0, false, false
	s.Guess, s.Verdict, s.judged, s.view.Speed = 0, Verdict{}, "", s.playback()
	s.Report(s.restart(s.fromPreset(), s.waits()))
}

func (s *Session) pollPresets() {
	select {
	case c := <-s.changes:
		s.Entries = c.Entries
		if s.Entry.Path == "" {
			return
		}
		p, err := presets.Preset{}, c.Err
		if err == nil {
			p, err = presets.Parse(s.Entry.Path, c.Data, s.setup.Games.Params)
		}
		if err == nil {
			err = s.reload(p)
		}
		s.PresetErr = err
	default:
	}
}

// reload applies the keys in which the file differs from what it was.
func (s *Session) reload(p presets.Preset) error {
	if s.unread {
		s.Preset, s.unread = p, false
		s.Turn(0)
		return nil
	}
	page := max(min(s.Page, len(p.Pages)-1), 0)
	before, after := s.fromPreset(), s.setup.From(p, page)
	setup := s.setup
	changed := map[string]bool{}
	if after.Base["scene"] != before.Base["scene"] { // its parameters come with it
		setup, before = setup.WithoutParams(), before.WithoutParams()
	} else if sceneOf(setup) != sceneOf(after) { // the user has gone to another scene
		before, after = before.WithoutParams(), after.WithoutParams()
	}
	setup.Base = carryOver(setup.Base, before.Base, after.Base, s.Options.Flags, changed)
	if len(after.Lanes) != len(before.Lanes) {
		setup.Lanes, changed["lanes"] = after.Lanes, true
	} else { // the user may have added or removed some
		setup.Lanes = slices.Clone(setup.Lanes)
		for i, lane := range after.Lanes[:min(len(after.Lanes), len(setup.Lanes))] {
			setup.Lanes[i] = presets.Lane{Title: lane.Title, Settings: carryOver(setup.Lanes[i].Settings, before.Lanes[i].Settings, lane.Settings, nil, changed)}
		}
	}
	if s.Stored() == nil {
		if err := s.apply(setup); err != nil {
			return fmt.Errorf("%s: %w", s.Entry.Path, err)
		}
	}
	speed := s.playback()
	if s.Preset, s.Page = p, page; s.playback() != speed {
		s.view.Speed, changed["playback"] = s.playback(), true
		s.SetView(s.view)
	}
	if changed["step"] {
		s.StepFollowsFPS = false
	} else if changed["fps"] && s.StepFollowsFPS {
		s.FollowFPS(true)
	}
	if len(changed) > 0 || s.PresetErr != nil {
		keys := strings.Join(slices.Sorted(maps.Keys(changed)), ", ")
		s.Notice = Notice{Text: strings.TrimSuffix(fmt.Sprintf("%s reloaded at %s: %s", filepath.Base(s.Entry.Path), time.Now().Format(time.TimeOnly), keys), ": ")}
	}
	return nil
}

func sceneOf(setup lanes.Setup) string { return cmp.Or(setup.Base["scene"], loopcore.Defaults().Scene) }

// carryOver makes in the running patch the changes between two others. A key
// that is gone falls back to a flag, or to its default.
func carryOver(running, before, after, flags loopcore.Patch, changed map[string]bool) loopcore.Patch {
	running = running.With(nil)
	for key := range before.With(after) {
		if before[key] == after[key] {
			continue
		}
		changed[key] = true
		if text, ok := flags.With(after)[key]; ok {
			running[key] = text
		} else {
			delete(running, key)
		}
	}
	return running
}

func (s *Session) userPath(name string) (string, error) {
	name = strings.TrimSuffix(strings.TrimSpace(name), ".toml")
	switch {
	case s.Options.PresetDir == "":
		return "", errors.New("there is no folder for presets; start loopscope with --presets DIR")
	case name == "" || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\:*?"<>|`):
		return "", errors.New(`a preset needs a name that starts with no dot, and has none of / \ : * ? " < > |`)
	}
	return filepath.Join(s.Options.PresetDir, name+".toml"), nil
}

// EditCopy copies the active built-in preset to the user's folder, unless a
// copy is there already, and makes that the active one. The run goes on.
func (s *Session) EditCopy() error {
	if s.Entry.Name == "" { // the game's own settings have no file to copy
		s.setup.Base = s.Spec().Patch().With(s.setup.Base)
		for _, key := range []string{"scene", "clock"} {
			delete(s.setup.Base, key)
		}
		if err := s.SaveAs("mine", false); errors.Is(err, fs.ErrExist) {
			s.Pick(presets.Entry{Name: "mine", Path: filepath.Join(s.Options.PresetDir, "mine.toml")})
		} else if err != nil {
			return err
		}
	}
	if s.Entry.Path == "" {
		path, err := s.userPath(s.Entry.Name)
		if err != nil {
			return err
		}
		data, err := s.Entry.Source()
		if err == nil {
			err = output.WriteFile(path, data, false)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		s.Entry.Path = path
		s.watch()
	}
	s.Notice = Notice{Text: "Edit " + s.Entry.Path + "; each save applies at once"}
	return nil
}

var pageTable = regexp.MustCompile(`(?im)^\s*(\[\[\s*page|page\s*=)`)

// SavePreset saves a preset in the user's folder, and goes on as it was.
func (s *Session) SavePreset(p presets.Preset, name string, replace bool) error {
	path, err := s.userPath(name)
	if err != nil {
		return err
	}
	// By its text, as a lesson with a mistake in it is still a lesson.
	if old, _ := (presets.Entry{Path: path}).Source(); pageTable.Match(old) {
		return fmt.Errorf("%s is a lesson, whose pages would be lost; choose another name", path)
	}
	data, err := p.Encode()
	if err == nil {
		err = output.WriteFile(path, data, replace)
	}
	if err == nil {
		s.Notice = Notice{Text: "Saved " + path}
	}
	return err
}

// SaveAs saves the present settings and lanes as a preset, and makes it the
// active one. Unless replace is set, an existing file gives fs.ErrExist.
func (s *Session) SaveAs(name string, replace bool) error {
	path, err := s.userPath(name)
	if err != nil {
		return err
	}
	name = strings.TrimSuffix(filepath.Base(path), ".toml")
	p := presets.Preset{Title: name, Settings: s.setup.Base, Lanes: s.setup.Lanes}
	if err := s.SavePreset(p, name, replace); err != nil {
		return err
	}
	s.Entry, s.Preset, s.PresetErr, s.Page, s.unread = presets.Entry{Name: name, Path: path}, p, nil, 0, false
	s.watch()
	return nil
}

// Revert goes back to the preset's settings, and keeps the run if it can.
func (s *Session) Revert() error {
	s.Options.Flags, s.StepFollowsFPS = nil, false
	return s.apply(s.fromPreset())
}

// Builtin lists the built-in presets that suit the game: for a user's own,
// those that need no built-in scene.
func (s *Session) Builtin() []presets.Entry {
	if s.builtin == nil {
		s.about = map[presets.Entry]presets.Preset{}
		for _, e := range presets.Builtin() {
			p, err := e.Load(s.setup.Games.Params)
			if err == nil && (s.Options.Title == "" || len(p.Pages) == 0 && p.Settings["scene"] == "") {
				s.builtin, s.about[e] = append(s.builtin, e), p
			}
		}
	}
	return s.builtin
}

// About describes one of Builtin.
func (s *Session) About(e presets.Entry) string { return s.about[e].Description }

// TitleOf returns the title of one of Builtin.
func (s *Session) TitleOf(e presets.Entry) string { return s.about[e].Title }
