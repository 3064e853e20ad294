package writers

import (
	"cmp"
	"errors"
	"io"
	"sync/atomic"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

const (
	// stdoutPath is the CSV path that means "write to Paths.Stdout".
	stdoutPath = "-"
	// flushEvery is in frames. Regular flushes let a modelled run notice a full disk before the run ends.
	flushEvery = 4096
)

// Paths names the files to write during a run. An empty path means that the file is not wanted.
type Paths struct {
	CSV    string // "-" is Stdout.
	Record string
	Force  bool // It allows an existing recording to be replaced.
	Title  string
	// NamedLater means that Title is not known yet, because the game has not connected. Call Files.Name when it is known.
	NamedLater bool
	Stdout     io.Writer
}

// format turns frames into bytes.
type format interface {
	Add(*loopcore.Report)
	Flush() error
}

// sink is one file to write.
type sink struct {
	target *target // It is nil for standard output.
	// newFormat writes the header. It is called at the first frame.
	newFormat func() format
	format    format // It is nil before the first frame, and after the sink has finished.
	finished  bool
}

func (s *sink) begin() error {
	if s.target != nil {
		if err := s.target.create(); err != nil {
			return err
		}
	}
	s.format = s.newFormat()
	return nil
}

// finish closes the file. failure is the error that stopped the writing, or nil. It returns the error to show to the user.
func (s *sink) finish(failure error) error {
	if closer, ok := s.format.(io.Closer); ok {
		failure = cmp.Or(failure, closer.Close())
	}
	s.format = nil
	s.finished = true
	if s.target != nil {
		return s.target.finish(failure)
	}
	if failure != nil {
		return cannotWrite("standard output", failure)
	}
	return nil
}

// Files writes a run's frames to its recording and its CSV.
type Files struct {
	sinks   []*sink
	records bool
	title   atomic.Pointer[string]
	queue   *loopcore.Queue
	stop    func()
	begun   bool
	added   int
	err     atomic.Pointer[error]
}

// Open checks that the files can be written. No file is created or replaced until the first frame is added, so a run that never
// starts changes nothing. If live is set, the files are written on a separate goroutine. A slow disk then loses frames, but never
// delays the loop.
func Open(p Paths, live bool) (*Files, error) {
	record, csv, err := checkTargets(p)
	if err != nil {
		return nil, err
	}
	f := &Files{records: record != nil, stop: func() {}}
	if !p.NamedLater {
		f.Name(p.Title)
	}
	if record != nil {
		newRecording := func() format {
			f.Name("no game")
			return recording.NewWriter(record.file, *f.title.Load())
		}
		f.sinks = append(f.sinks, &sink{target: record, newFormat: newRecording})
	}
	if csv != nil {
		f.sinks = append(f.sinks, &sink{target: csv, newFormat: func() format { return NewCSV(csv.file) }})
	}
	if p.CSV == stdoutPath {
		f.sinks = append(f.sinks, &sink{newFormat: func() format { return NewCSV(p.Stdout) }})
	}
	if live && len(f.sinks) > 0 {
		f.queue = new(loopcore.Queue)
		f.stop = f.queue.Serve(f.write, f.flush)
	}
	return f, nil
}

// Traced reports whether the loop should turn on [loopcore.Loop.Trace]. A recording needs that extra detail.
func (f *Files) Traced() bool { return f.records }

// Name gives the recording its title, if it has none yet.
func (f *Files) Name(title string) {
	if f.title.Load() == nil {
		f.title.CompareAndSwap(nil, new(title))
	}
}

// Add writes or queues a frame. Call it on the loop's goroutine.
func (f *Files) Add(r *loopcore.Report) {
	if f.queue != nil {
		f.queue.Push(r)
		return
	}
	f.write(r)
	f.added++
	if f.added%flushEvery == 0 {
		f.flush()
	}
}

func (f *Files) write(r *loopcore.Report) {
	if !f.begun {
		f.begun = true
		for _, s := range f.sinks {
			if err := s.begin(); err != nil {
				f.finish(s, err)
			}
		}
	}
	for _, s := range f.sinks {
		if s.format != nil {
			s.format.Add(r)
		}
	}
}

func (f *Files) flush() {
	for _, s := range f.sinks {
		if s.format == nil {
			continue
		}
		if err := s.format.Flush(); err != nil {
			f.finish(s, err)
		}
	}
}

// finish closes one file and stores its error. The other files are still written.
func (f *Files) finish(s *sink, failure error) {
	if err := s.finish(failure); err != nil {
		f.err.Store(new(errors.Join(f.Err(), err)))
	}
}

// Err returns the first failure of each file so far. It is safe on any goroutine.
func (f *Files) Err() error {
	if err := f.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Close writes any buffered frames and closes the files. If no frame was added, every file is left unchanged.
func (f *Files) Close() error {
	f.stop()
	f.flush()
	for _, s := range f.sinks {
		if !s.finished {
			f.finish(s, nil)
		}
	}
	f.sinks = nil
	return f.Err()
}
