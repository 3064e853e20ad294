package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/captures"
	"github.com/loopscope/loopscope/inspector/internal/files"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/output"
	"github.com/loopscope/loopscope/inspector/internal/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/presets"
)

// loaded is the outcome of reading a file in the background.
type loaded struct {
	stored *source.Stored
	err    error
}

// Stored returns nil unless a recording or a capture is on view.
func (s *Session) Stored() *source.Stored {
	stored, _ := s.Source.(*source.Stored)
	return stored
}

// Open shows a preset, a recording or a capture. The last two are read in the
// background, and Poll shows them when they are ready.
func (s *Session) Open(path string) error {
	path = strings.Trim(strings.TrimSpace(path), `"'`)
	if !files.HoldsFrames(path, s.Options.PresetDir) {
		e, err := presets.Find(path, s.Options.PresetDir)
		if err == nil {
			s.Pick(e)
		}
		return err
	}
	if s.attached != nil {
		return errors.New("this window is attached to a game; open the file in another")
	}
	s.Notice = Notice{Text: "Reading " + path}
	s.loadInBackground(func(ctx context.Context) (*files.File, error) { return files.Open(ctx, path, "", nil) })
	return nil
}

// ChooseStream shows another of the capture's streams.
func (s *Session) ChooseStream(stream *captures.Stream) {
	f := *s.Stored().File
	f.Stream = stream
	s.loadInBackground(func(context.Context) (*files.File, error) { return &f, nil })
}

func (s *Session) loadInBackground(open func(context.Context) (*files.File, error)) {
	title, games := s.Options.Title, s.Options.Games
	s.loading.Start(func(ctx context.Context) (l loaded) {
		var f *files.File
		if f, l.err = open(ctx); l.err == nil {
			l.stored, l.err = load(f, title, games.New)
		}
		return l
	})
}

func (s *Session) showLoaded(l loaded) {
	if s.Report(l.err) {
		return
	}
	if s.Source != nil {
		s.Source.Close()
	}
	l.stored.SetView(s.view)
	s.show(l.stored)
	s.Notice = Notice{Text: "Opened " + l.stored.File.Path}
	if warning := l.stored.File.Warning(); warning != "" {
		s.Notice.Text += ", but " + warning
	}
}

// PlayAsClock runs the lanes on the frame times of the file on view.
func (s *Session) PlayAsClock() {
	setup, h := s.setup, &s.Lane().History
	setup.Frames = h.Times(h.Bounds())
	s.Report(s.restart(setup, false))
}

// DropFrames goes back from a file's frame times to a clock.
func (s *Session) DropFrames() {
	setup := s.setup
	setup.Frames = nil
	s.Report(s.restart(setup, false))
}

// SaveRecording saves the selected lane's history. Unless replace is set, an
// existing file gives fs.ErrExist.
func (s *Session) SaveRecording(path string, replace bool) error {
	title := s.Options.Title
	switch stored := s.Stored(); {
	case stored != nil:
		return errors.New("this is a file already")
	case s.attached != nil:
		title = s.Lane().Title
	}
	if strings.TrimSpace(path) == "" {
		return errors.New("the recording needs a file name")
	}
	var data bytes.Buffer
	w, h := recording.NewWriter(&data, title), &s.Lane().History
	first, end := h.Bounds()
	for at := first; at < end; at++ {
		w.Add(new(h.Report(at)))
	}
	if err := errors.Join(w.Close(), output.WriteFile(path, data.Bytes(), replace)); err != nil {
		return err
	}
	path, _ = filepath.Abs(path)
	s.Notice = Notice{Text: fmt.Sprintf("Saved %d frames to %s", end-first, path)}
	return nil
}

// load draws a recording's scene only with the game that it is of.
func load(f *files.File, title string, games gameMaker) (*source.Stored, error) {
	switch {
	case f.Recording == nil:
	case f.Recording.Title == "":
		games = lanes.Scenes().New
	case f.Recording.Title != title:
		games = nil
	}
	return source.Load(f, games)
}

type gameMaker = func(loopcore.Settings) (loopcore.Game, error)
