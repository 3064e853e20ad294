// Package presets reads, checks, saves and watches preset files: settings,
// lanes and lesson pages in TOML. It imports loopcore, and has no window.
package presets

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// Limits of a preset.
const (
	MaxLanes = 4
	maxBytes = 1 << 20 // far above any real preset; it bounds what is read
	version  = 1       // of the file format
)

// Preset is the content of one file. Its patches hold only the keys that the file sets, with names and values normalised.
type Preset struct {
	Title       string
	Description string
	Settings    loopcore.Patch
	Lanes       []Lane
	Pages       []Page
}

// Lane overrides some settings for one lane.
type Lane struct {
	Title    string
	Settings loopcore.Patch
}

// ParamsFunc returns the parameters of the game that these settings would run,
// or says why there is no such game. With a nil ParamsFunc, the scene and the
// parameters go unchecked.
type ParamsFunc func(loopcore.Settings) ([]loopcore.Param, error)

// Load reads and checks a file. An error names the file, the line and the cause.
func Load(path string, params ParamsFunc) (Preset, error) {
	data, err := read(path)
	if err != nil {
		return Preset{}, err
	}
	return Parse(path, data, params)
}

// read reads at most one byte more than the size limit. That is enough for Parse to refuse a huge file.
func read(path string) (data []byte, err error) {
	defer func() {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("%s: %w", path, cause.Err)
		}
	}()
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

// IsFile reports whether a path ends in .toml, in any letter case.
func IsFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }
