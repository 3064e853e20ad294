package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// Paths names the files that a run writes as it goes. "" is none.
type Paths struct {
	CSV    string // "-" is Stdout
	Record string
	Force  bool // replace an existing recording
	Title  string
	Stdout io.Writer
}

// sink is one file being written.
type sink struct {
	name  string
	close func() error
	format
}

type format interface {
	Add(*loopcore.Report)
	Flush() error
}

// Files is the open files of a run.
type Files struct {
	sinks  []sink
	traced bool
	queue  *loopcore.Queue
	stop   func()
	added  int
	err    atomic.Pointer[error]
}

// Open creates the files. For a live loop they are written on a goroutine of
// their own, so that a slow disk loses frames and never holds the loop up.
func Open(p Paths, live bool) (*Files, error) {
	f := &Files{stop: func() {}}
	if p.Record != "" { // first: if it is refused, no CSV has been emptied
		mode := os.O_EXCL
		if p.Force {
			mode = os.O_TRUNC
		}
		file, err := os.OpenFile(p.Record, os.O_WRONLY|os.O_CREATE|mode, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("%s is there already; --force replaces it", p.Record)
		} else if err != nil {
			return nil, err
		}
		w := recording.NewWriter(file, p.Title)
		f.sinks, f.traced = append(f.sinks, sink{p.Record, func() error { return cmp.Or(w.Close(), file.Close()) }, w}), true
	}
	if p.CSV == "-" {
		f.sinks = append(f.sinks, sink{"standard output", func() error { return nil }, NewCSV(p.Stdout)})
	} else if p.CSV != "" {
		file, err := os.Create(p.CSV)
		if err != nil {
			if f.Close() == nil && p.Record != "" && !p.Force { // we made it, and it is empty
				err = errors.Join(err, os.Remove(p.Record))
			}
			return nil, err
		}
		f.sinks = append(f.sinks, sink{p.CSV, file.Close, NewCSV(file)})
	}
	if live && len(f.sinks) > 0 {
		f.queue = new(loopcore.Queue)
		f.stop = f.queue.Serve(f.write, f.flush)
	}
	return f, nil
}

// Traced reports whether the files want the detail of [loopcore.Loop.Trace].
func (f *Files) Traced() bool { return f.traced }

// Add takes a frame, on the loop's goroutine.
func (f *Files) Add(r *loopcore.Report) {
	if f.queue != nil {
		f.queue.Push(r)
		return
	}
	f.write(r)
	if f.added++; f.added%4096 == 0 {
		f.flush()
	}
}

func (f *Files) write(r *loopcore.Report) {
	for _, s := range f.sinks {
		s.Add(r)
	}
}

func (f *Files) flush() {
	for _, s := range f.sinks {
		f.note(s, s.Flush())
	}
}

func (f *Files) note(s sink, err error) {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		f.err.CompareAndSwap(nil, new(fmt.Errorf("cannot write %s: %w", s.name, err)))
	}
}

// Err returns the first failure so far. It is safe on any goroutine.
func (f *Files) Err() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Close writes what is left.
func (f *Files) Close() error {
	f.stop()
	f.flush()
	for _, s := range f.sinks {
		f.note(s, s.close())
	}
	f.sinks = nil
	return f.Err()
}
