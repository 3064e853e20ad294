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
	// savePoll is soon enough to feel immediate. Looking at the files themselves
	// works however an editor saves them, and on any file system.
	savePoll = 200 * time.Millisecond
	// mostWatchedFiles bounds that work for a game of many assets. Its code is loaded first.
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

// changedFiles gives the files that are not as they were served. An editor may
// take a file away or empty it for a moment, so that is no change.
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
			// The page may not ask for a file again, which must not reload it for ever.
			for name, v := range changed {
				s.served.note(name, v)
			}
			saved(slices.Sorted(maps.Keys(changed)))
		}
		before = changed
	}
}
