package presets

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

//go:embed builtin
var builtin embed.FS

// Entry is a preset that can be opened.
type Entry struct {
	Name string
	Path string // empty for a built-in one
}

// Source returns the preset's text as it is written, in UTF-8.
func (e Entry) Source() ([]byte, error) {
	if e.Path == "" {
		return builtin.ReadFile(path.Join("builtin", e.Name+".toml"))
	}
	data, err := read(e.Path)
	if err != nil {
		return nil, err
	}
	return decode(e.Path, data)
}

// Load reads and checks the preset.
func (e Entry) Load(params ParamsFunc) (Preset, error) {
	if e.Path != "" {
		return Load(e.Path, params)
	}
	data, err := e.Source()
	if err != nil {
		return Preset{}, err
	}
	return Parse(e.Name, data, params)
}

// Builtin lists the presets that need no file, by name.
func Builtin() []Entry {
	files, _ := fs.ReadDir(builtin, "builtin") // embedded, so it cannot fail
	entries := make([]Entry, len(files))
	for i, f := range files {
		entries[i].Name = nameOf(f.Name())
	}
	return entries
}

// InDir lists a folder's presets, by name. A missing folder has none.
func InDir(dir string) []Entry {
	files, _ := os.ReadDir(dir)
	var entries []Entry
	for _, f := range files {
		if IsFile(f.Name()) && !f.IsDir() && !strings.HasPrefix(f.Name(), ".") {
			entries = append(entries, Entry{nameOf(f.Name()), filepath.Join(dir, f.Name())})
		}
	}
	return entries
}

// UserDir is where a user's presets are, unless they name another folder. It is
// empty if the system has no configuration folder.
func UserDir() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "loopscope", "presets")
}

// Find returns the preset for a file path or a preset name. A preset in dir takes priority over a built-in
// preset of the same name.
func Find(nameOrPath, dir string) (Entry, error) {
	if IsFile(nameOrPath) || filepath.Base(nameOrPath) != nameOrPath {
		return Entry{nameOf(nameOrPath), nameOrPath}, nil
	}
	entries := slices.Concat(InDir(dir), Builtin())
	for _, entry := range entries {
		if loopcore.NormalName(entry.Name) == loopcore.NormalName(nameOrPath) {
			return entry, nil
		}
	}
	if info, err := os.Stat(nameOrPath); err == nil && info.IsDir() {
		return Entry{}, fmt.Errorf("%.60q is a folder; name one file in it", nameOrPath)
	} else if err == nil {
		return Entry{nameOf(nameOrPath), nameOrPath}, nil
	}
	return Entry{}, fmt.Errorf(`there is no preset or file named %.60q; "loopscope presets list" shows the presets`, nameOrPath)
}

func nameOf(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}
