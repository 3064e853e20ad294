package session

import (
	"context"
	"os"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/presets"
)

// Files opens recordings and captures, alone or two together.
type Files struct {
	notices  *Notices
	run      *Run
	settings *Settings
	presets  *Presets
	game     *Game

	loading Job[loaded]
	shown   *framefile.File // This is the file that was opened last.

	comparing  Job[compared]
	comparison *Comparison
	shownInRun int // shown and comparison are valid only while Run.Number has this value.
}

// loaded is the outcome of reading a file.
type loaded struct {
	file   *framefile.File
	source source.Source
	err    error
}

func load(f *framefile.File, games lanes.Games) loaded {
	s, err := source.Load(f, games)
	return loaded{file: f, source: s, err: err}
}

// Open shows a preset, a recording or a capture. The last two are read in the
// background, and shown when they are ready.
func (f *Files) Open(path string) error {
	if !framefile.HoldsFrames(path, f.presets.Dir()) {
		entry, err := presets.Find(path, f.presets.Dir())
		if err == nil {
			f.game.openPreset(entry)
		}
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return err
	}
	f.notices.Tell("Reading " + path)
	f.loadInBackground(func(ctx context.Context) (*framefile.File, error) { return framefile.Open(ctx, path, "", nil) })
	return nil
}

// ChooseStream shows another stream of the open capture. A stream is one application's swap chain.
func (f *Files) ChooseStream(stream *captures.Stream) {
	file := *f.shown
	file.Stream = stream
	f.loadInBackground(func(context.Context) (*framefile.File, error) { return &file, nil })
}

func (f *Files) loadInBackground(open func(context.Context) (*framefile.File, error)) {
	f.cancel()
	games := f.settings.Games()
	f.loading.Discard = func(l loaded) {
		if l.err == nil {
			l.source.Close()
		}
	}
	f.loading.Start(func(ctx context.Context) loaded {
		file, err := open(ctx)
		if err != nil {
			return loaded{err: err}
		}
		return load(file, games)
	})
}

// cancel stops any file that is being read in the background.
func (f *Files) cancel() {
	f.loading.Cancel()
	f.comparing.Cancel()
}

func (f *Files) poll() {
	if l, ok := f.loading.Take(); ok && !f.notices.Report(l.err) {
		f.show(l)
	}
	if c, ok := f.comparing.Take(); ok && !f.notices.Report(c.err) {
		f.showComparison(c)
	}
}

// Loading reports whether a file is being read.
func (f *Files) Loading() bool { return f.loading.Running() || f.comparing.Running() }

// Shown returns the file that is being shown, or nil. In a comparison, it is the "after" file.
func (f *Files) Shown() *framefile.File {
	if f.shownInRun != f.run.Number() {
		return nil
	}
	return f.shown
}

func (f *Files) show(l loaded) {
	f.game.prepareForFile()
	f.shown = l.file
	f.run.closeSource()
	f.run.show(l.source)
	f.shownInRun = f.run.Number()
	f.comparison = nil
	text := "Opened " + l.file.Path
	if warning := l.file.Warning(); warning != "" {
		text += ", but " + warning
	}
	f.notices.Tell(text)
}
