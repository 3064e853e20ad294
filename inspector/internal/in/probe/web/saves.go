package web

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// savePoll is how often the served files are checked for changes. It is short enough to feel immediate. Polling
	// works with every editor and file system.
	savePoll = 200 * time.Millisecond
	// mostWatchedFiles bounds the polling for a game with many assets. Code is loaded before assets, so code is
	// still watched.
	mostWatchedFiles = 1000
)

// version tells one save of a file from another. It is the zero value for a file that is missing.
type version struct {
	size    int64
	changed int64
}

func versionOf(info os.FileInfo) version { return version{info.Size(), info.ModTime().UnixNano()} }

// servedFiles remembers the version in which each file was last served.
type servedFiles struct {
	mu       sync.Mutex
	versions map[string]version
}

func (f *servedFiles) note(name string, v version) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.versions == nil {
		f.versions = map[string]version{}
	}
	if _, known := f.versions[name]; known || len(f.versions) < mostWatchedFiles {
		f.versions[name] = v
	}
}

func (f *servedFiles) all() map[string]version {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.versions)
}

// changedFiles returns the files that changed after they were served. Missing and empty files are ignored, because
// an editor may remove or empty a file while it saves.
func (s *server) changedFiles() map[string]version {
	changed := map[string]version{}
	for name, served := range s.served.all() {
		if info, err := s.root.Stat("." + name); err == nil && info.Size() > 0 && versionOf(info) != served {
			changed[name] = versionOf(info)
		}
	}
	return changed
}

// watchSaves calls saved once some of the served files have changed, and have then stayed the same for a moment.
func (s *server) watchSaves(ctx context.Context, saved func(names []string)) {
	ticker := time.NewTicker(savePoll)
	defer ticker.Stop()
	var before map[string]version
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		changed := s.changedFiles()
		if len(changed) > 0 && maps.Equal(changed, before) {
			// Record the new versions now. If the page never requests a file again, that file must not cause
			// endless reloads.
			for name, v := range changed {
				s.served.note(name, v)
			}
			saved(slices.Sorted(maps.Keys(changed)))
		}
		before = changed
	}
}
