package presets

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	settleTime   = 40 * time.Millisecond  // a change is sent once the content has stayed the same for this long
	emptyGrace   = 300 * time.Millisecond // the same for a missing or empty file, which an editor may leave while it saves
	pollInterval = time.Second            // for changes that send no event
)

// Change is what Watch sends after a save: the contents of the watched folder and file at that time.
type Change struct {
	Entries []Entry // of the folder
	Data    []byte  // of the file, if Err is nil
	Err     error
}

func (c Change) equal(d Change) bool {
	return bytes.Equal(c.Data, d.Data) && fmt.Sprint(c.Err) == fmt.Sprint(d.Err) && slices.Equal(c.Entries, d.Entries)
}

// Watch watches a folder of presets and one file. It sends their state once at the start, and again after
// each change. dir or file may be "". The channel closes when the context ends.
//
// File system events are unreliable. Editors replace files, symbolic links change their targets, folders
// are recreated, and network file systems send no events. So Watch watches the parent folders, compares
// the content, and also polls once a second.
func Watch(ctx context.Context, dir, file string) <-chan Change {
	changes := make(chan Change)
	w := &watch{dir: dir, file: file}
	w.notify, _ = fsnotify.NewWatcher() // without it, polling still works
	go func() {
		defer close(changes)
		if w.notify != nil {
			defer func() { _ = w.notify.Close() }()
		}
		w.run(ctx, changes)
	}()
	return changes
}

type watch struct {
	dir, file string
	notify    *fsnotify.Watcher
}

// look reads the present state, and watches any folder that has appeared.
func (w *watch) look() Change {
	var c Change
	folders := []string{w.dir}
	if w.file != "" {
		folders = append(folders, filepath.Dir(w.file))
		if target, err := filepath.EvalSymlinks(w.file); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	for _, folder := range folders {
		if w.notify != nil && folder != "" {
			_ = w.notify.Add(folder) // it may not exist yet
		}
	}
	if w.file != "" {
		c.Data, c.Err = read(w.file)
	}
	c.Entries = InDir(w.dir)
	return c
}

// drain merges the watcher's events into at most one pending signal on hints, until the watcher is closed.
// It needs its own goroutine, because on Windows, Add and Close block while events are unread.
func drain(watcher *fsnotify.Watcher, hints chan<- struct{}) {
	for isOpen := true; isOpen; {
		select {
		case _, isOpen = <-watcher.Events:
		case _, isOpen = <-watcher.Errors: //nolint:errcheck // An overflow is as good a hint as any.
		}
		select {
		case hints <- struct{}{}:
		default:
		}
	}
}

// run sends each new state once it has stayed the same for long enough.
func (w *watch) run(ctx context.Context, changes chan<- Change) {
	hints := make(chan struct{}, 1)
	if w.notify != nil {
		go drain(w.notify, hints)
	}
	var sent, seen *Change
	var seenSince time.Time
	timer := time.NewTimer(0)
	lookingSoon := true // the timer is set for less than pollInterval
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-hints:
		case <-timer.C:
			now := w.look()
			if seen == nil || !now.equal(*seen) {
				seen = &now
				seenSince = time.Now()
			}
			wait := settleTime
			if w.file != "" && len(now.Data) == 0 {
				wait = emptyGrace
			}
			lookingSoon = sent == nil || !now.equal(*sent)
			if !lookingSoon {
				timer.Reset(pollInterval)
				continue
			}
			if time.Since(seenSince) >= wait {
				select {
				case changes <- now:
					sent = &now
				case <-ctx.Done():
				}
			}
			timer.Reset(settleTime)
		}
		if !lookingSoon {
			lookingSoon = true
			timer.Reset(settleTime / 2)
		}
	}
}
