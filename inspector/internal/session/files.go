package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/presets"
)

// Files opens recordings and captures, and saves recordings.
type Files struct {
	notices  *Notices
	run      *Run
	settings *Settings
	presets  *Presets
	game     *Game

	loading Job[loaded]
	shown   *framefile.File // This was opened last.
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
	path = strings.Trim(strings.TrimSpace(path), `"'`)
	if !framefile.HoldsFrames(path, f.presets.Dir()) {
		entry, err := presets.Find(path, f.presets.Dir())
		if err == nil {
			f.presets.Pick(entry)
		}
		return err
	}
	f.notices.Tell("Reading " + path)
	f.loadInBackground(func(ctx context.Context) (*framefile.File, error) { return framefile.Open(ctx, path, "", nil) })
	return nil
}

// ChooseStream shows another of the streams that the source lists.
func (f *Files) ChooseStream(stream *captures.Stream) {
	file := *f.shown
	file.Stream = stream
	f.loadInBackground(func(context.Context) (*framefile.File, error) { return &file, nil })
}

func (f *Files) loadInBackground(open func(context.Context) (*framefile.File, error)) {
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

func (f *Files) poll() {
	if l, ok := f.loading.Take(); ok && !f.notices.Report(l.err) {
		f.show(l)
	}
}

func (f *Files) show(l loaded) {
	f.game.giveWayToFile()
	f.shown = l.file
	f.run.closeSource()
	f.run.show(l.source)
	text := "Opened " + l.file.Path
	if warning := l.file.Warning(); warning != "" {
		text += ", but " + warning
	}
	f.notices.Tell(text)
}

// SaveRecording saves the selected lane's history. Unless replace is set, an
// existing file gives fs.ErrExist.
func (f *Files) SaveRecording(path string, replace bool) error {
	if can := f.run.Can().Record; !can.OK() {
		return errors.New(can.WhyNot())
	}
	if strings.TrimSpace(path) == "" {
		return errors.New("the recording needs a file name")
	}
	h := &f.run.Lane().History
	first, end := h.Bounds()
	if end == first {
		return errors.New("there is no frame to save yet")
	}
	var data bytes.Buffer
	w := recording.NewWriter(&data, f.run.About().Title)
	for at := first; at < end; at++ {
		w.Add(new(h.Report(at)))
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := writers.WriteFile(path, data.Bytes(), replace); err != nil {
		return err
	}
	path, _ = filepath.Abs(path)
	f.notices.Tell(fmt.Sprintf("Saved %d frames to %s", end-first, path))
	return nil
}
