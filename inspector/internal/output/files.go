package output

import (
	"cmp"
	"errors"
	"io"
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
	// NamedLater leaves the title to Files.Name, for a game that is yet to connect.
	NamedLater bool
	Stdout     io.Writer
}

// sink is one file being written.
type sink struct {
	name   string
	failed bool
	close  func() error
	format
}

type format interface {
	Add(*loopcore.Report)
	Flush() error
}

// recorder begins its file when the game's name is known.
type recorder struct {
	file  *os.File
	title atomic.Pointer[string]
	w     *recording.Writer
}

func (r *recorder) writer() *recording.Writer {
	if r.w == nil {
		r.w = recording.NewWriter(r.file, *cmp.Or(r.title.Load(), new("no game")))
	}
	return r.w
}

func (r *recorder) Add(report *loopcore.Report) { r.writer().Add(report) }

func (r *recorder) Flush() error {
	if r.w == nil {
		return nil
	}
	return r.w.Flush()
}

func (r *recorder) close() error { return cmp.Or(r.writer().Close(), r.file.Close()) }

// Files is the open files of a run.
type Files struct {
	sinks    []*sink
	recorder *recorder
	queue    *loopcore.Queue
	stop     func()
	added    int
	err      atomic.Pointer[error]
}

// Open creates the files. For a live loop they are written on a goroutine of
// their own, so that a slow disk loses frames and never holds the loop up.
func Open(p Paths, live bool) (*Files, error) {
	record, csv, err := openBoth(p)
	if err != nil {
		return nil, err
	}
	f := &Files{stop: func() {}}
	if record != nil {
		f.recorder = &recorder{file: record}
		if !p.NamedLater {
			f.Name(p.Title)
			f.recorder.writer()
		}
		f.sinks = append(f.sinks, &sink{name: p.Record, close: f.recorder.close, format: f.recorder})
	}
	if p.CSV == "-" {
		f.sinks = append(f.sinks, &sink{name: "standard output", close: func() error { return nil }, format: NewCSV(p.Stdout)})
	} else if csv != nil {
		f.sinks = append(f.sinks, &sink{name: p.CSV, close: csv.Close, format: NewCSV(csv)})
	}
	if live && len(f.sinks) > 0 {
		f.queue = new(loopcore.Queue)
		f.stop = f.queue.Serve(f.write, f.flush)
	}
	return f, nil
}

// Traced reports whether the files want the detail of [loopcore.Loop.Trace].
func (f *Files) Traced() bool { return f.recorder != nil }

// Name gives the recording its title, if it has none yet.
func (f *Files) Name(title string) {
	if f.recorder != nil && f.recorder.title.Load() == nil {
		f.recorder.title.Store(new(title))
	}
}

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

func (f *Files) note(s *sink, err error) {
	if err != nil && !s.failed {
		s.failed = true
		f.err.Store(new(errors.Join(f.Err(), cannotWrite(s.name, err))))
	}
}

// Err returns the first failure of each file so far. It is safe on any goroutine.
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
