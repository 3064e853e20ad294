package progress

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/presets"
)

const (
	version = 1
	// maxBytes is far above the size of a real file, and bounds what is read.
	maxBytes = 1 << 22
)

type file struct {
	Version int  `json:"version"`
	Lessons Book `json:"lessons"`
}

// Path returns "" if the system has no configuration folder.
func Path() string {
	if presets.UserDir() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(presets.UserDir()), "progress.json")
}

// Load reads a progress file. A missing file gives an empty book and no error. On an error, the book is empty too.
func Load(path string) (Book, error) {
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Book{}, nil
	} else if err != nil {
		return Book{}, err
	}
	defer opened.Close()
	return Read(path, opened)
}

// Read is Load for a file's content. The name starts each error.
func Read(name string, content io.Reader) (Book, error) {
	stored := file{Lessons: Book{}}
	// An editor may have added a byte order mark.
	text := transform.NewReader(io.LimitReader(content, maxBytes), unicode.BOMOverride(transform.Nop))
	err := json.NewDecoder(text).Decode(&stored)
	// Check the version before the error. A newer file may fail to decode, but its version is still read.
	if stored.Version > version {
		return Book{}, fmt.Errorf("%s is from a newer loopscope, so no progress is saved", name)
	}
	if err != nil || stored.Lessons == nil {
		return Book{}, fmt.Errorf("%s is damaged, so no progress is saved; mend it, or delete it to start again", name)
	}
	return stored.Lessons, nil
}

// Save merges a book into the file, because another window may have written the file in the meantime. A file that
// cannot be read is left unchanged.
func Save(path string, more Book) error {
	book, err := Load(path)
	if err != nil {
		return err
	}
	for name, lesson := range more {
		book.Add(name, lesson)
	}
	return writers.WriteFile(path, book.Encode(), true)
}

// Encode gives the content of a book's file.
func (b Book) Encode() []byte {
	data, _ := json.MarshalIndent(file{Version: version, Lessons: b}, "", "  ") // Its fields always encode.
	return append(data, '\n')
}
