// Package folders lists a folder for the window's file browser.
package folders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// mostEntries bounds the time and memory for a huge folder. The user can still type the name of a file that is not listed.
const mostEntries = 5000

// Entry is a file or a folder.
type Entry struct {
	Name     string
	IsFolder bool
	Bytes    int64
	Changed  time.Time
}

// Listing holds a folder's entries: first the subfolders and then the files, each sorted by name.
type Listing struct {
	Entries []Entry
	IsCut   bool // The folder has more than mostEntries entries.
	Err     error
}

// List reads a folder. It leaves out hidden entries, and follows symbolic links.
func List(ctx context.Context, folder string) Listing {
	// Check before opening, because opening a named pipe would block until it has a writer.
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return Listing{Err: fmt.Errorf("%s is not a folder", folder)}
	}
	opened, err := os.Open(folder)
	if err != nil {
		return Listing{Err: err}
	}
	defer opened.Close()
	names, err := opened.Readdirnames(mostEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return Listing{Err: err}
	}
	listing := Listing{IsCut: len(names) > mostEntries}
	for _, name := range names {
		if strings.HasPrefix(name, ".") || ctx.Err() != nil {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			listing.Entries = append(listing.Entries, Entry{Name: name, IsFolder: info.IsDir(), Bytes: info.Size(), Changed: info.ModTime()})
		}
	}
	slices.SortFunc(listing.Entries, inOrder)
	return listing
}

func inOrder(a, b Entry) int {
	switch {
	case a.IsFolder && !b.IsFolder:
		return -1
	case b.IsFolder && !a.IsFolder:
		return 1
	}
	return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
}

// Locate makes a typed path absolute, relative to folder. The path need not exist. It may start with ~, and may
// be in quotes, as file managers copy it.
func Locate(typed, folder string) string {
	path := strings.Trim(strings.TrimSpace(typed), `"'`)
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// Resolve returns what Locate does if that path exists. Otherwise it returns the text unchanged, because it may be a preset's
// name, an address or a command.
func Resolve(typed, folder string) string {
	path := Locate(typed, folder)
	if _, err := os.Stat(path); err != nil {
		return typed
	}
	return path
}

// IsFolder reports whether a path is an existing folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
