package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/loopscope/loopscope/loopcore"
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
	name string
	file io.Closer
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
	if p.CSV == "-" {
		f.sinks = append(f.sinks, sink{"standard output", io.NopCloser(nil), NewCSV(p.Stdout)})
	} else if p.CSV != "" {
		file, err := os.Create(p.CSV)
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.sinks = append(f.sinks, sink{p.CSV, file, NewCSV(file)})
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
		f.note(s, s.file.Close())
	}
	f.sinks = nil
	return f.Err()
}
