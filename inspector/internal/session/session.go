// Package session is the inspector without its window: the source on view, the
// settings that it was given, and the preset that they came from. One goroutine
// uses a Session and its parts.
package session

import (
	"context"
	"errors"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
)

// Options is how a session starts.
type Options struct {
	Games lanes.Games
	// Connect, if set, makes the first source, in place of local lanes. It must
	// hand each frame to the output files.
	Connect func(*writers.Files) (source.Source, error)
	// Target describes the game of Connect. Its own Connect is not used.
	Target Target
	// Finder lets the user attach other games. It is nil in a program that embeds the inspector.
	Finder Finder
	// OpenLesson shows a built-in lesson in a second window. It is nil in such a program too.
	OpenLesson func(name string) error
	File       *framefile.File // If set, it is shown in place of a run.
	// Before and After, if set, are two files or folders to compare in place of a run.
	Before, After string
	Process       string // It picks a capture's stream for that.

	Preset    string // This is a name or a path.
	PresetDir string
	Page      int            // A lesson's pages count from 0 here.
	Own       loopcore.Patch // These are the game's own settings.
	Flags     loopcore.Patch
	Frames    *spool.Times

	Paused bool
	Past   int // So many bytes are kept for rewinding.
	Output writers.Paths
	// ProgressPath is the file that keeps a student's progress. With "", none is kept.
	ProgressPath string
	// OnNotice, if set, hears every notice. The window shows only the last.
	OnNotice func(Notice)
}

// Session holds all that outlives a window frame, bar the window's own looks.
// Each part owns its state, and uses only the parts above it.
type Session struct {
	Core
	Diagnosis *Diagnosis
	Game      *Game
	Project   *Project
	Check     *Check
	Tuner     *Tuner
	Files     *Files
	Exports   *Exports

	options Options
}

// New checks the options and readies a session. Start sets it going.
func New(o Options) (*Session, error) {
	s := &Session{Core: newCore(o), options: o}
	s.Diagnosis = &Diagnosis{run: s.Run, settings: s.Settings}
	s.Game = &Game{notices: s.Notices, run: s.Run, settings: s.Settings, presets: s.Presets, finder: o.Finder, openLesson: o.OpenLesson, home: homeOf(o)}
	s.Project = &Project{notices: s.Notices, game: s.Game}
	s.Check = &Check{notices: s.Notices, run: s.Run, settings: s.Settings, diagnosis: s.Diagnosis, game: s.Game, project: s.Project}
	s.Check.films.background = &s.Run.background
	s.Tuner = &Tuner{notices: s.Notices, run: s.Run, settings: s.Settings, diagnosis: s.Diagnosis, game: s.Game, check: s.Check, calls: make(chan func())}
	s.Files = &Files{notices: s.Notices, run: s.Run, settings: s.Settings, presets: s.Presets, game: s.Game}
	// A file that is still being read must not take the place of a later choice.
	s.Game.onMove = s.Files.cancel
	s.Presets.onPick = s.Files.cancel
	s.Exports = &Exports{notices: s.Notices, run: s.Run, diagnosis: s.Diagnosis, files: s.Files}

	if err := s.Presets.load(o.Preset, o.Page, o.Games); err != nil {
		return nil, err
	}
	setup := lanes.Setup{Games: o.Games, Frames: o.Frames, Window: true}
	setup.Own = o.Own
	setup = s.Presets.asWritten(setup)
	setup.Flags = o.Flags
	if err := s.Settings.store(setup); err != nil {
		return nil, err
	}
	return s, nil
}

// Start checks the output files and starts the source. After it, call Close.
func (s *Session) Start() (err error) {
	if s.Run.output, err = writers.Open(s.options.Output, true); err != nil {
		return err
	}
	if err := s.startSource(); err != nil {
		return errors.Join(err, s.Run.output.Close())
	}
	s.Presets.watch()
	return nil
}

func (s *Session) startSource() error {
	o := &s.options
	s.Run.writesFiles = o.Output.Record != "" || o.Output.CSV != ""
	s.Run.writesLanes = o.Connect == nil
	switch {
	case o.Connect != nil:
		connected, err := o.Connect(s.Run.output)
		if err == nil {
			s.Run.pauseFirstGame = o.Paused
			s.Run.show(connected)
			s.Game.target = o.Target
		}
		return err
	case o.Before != "":
		c := compare(context.Background(), o.Before, o.After, o.Process)
		if c.err == nil {
			s.Files.showComparison(c)
		}
		return c.err
	case o.File != nil:
		l := load(o.File, o.Games)
		if l.err == nil {
			s.Files.show(l)
		}
		return l.err
	}
	return s.Run.startLanes(s.Settings.Setup(), o.Paused || s.Presets.pageWaits())
}

// Poll takes in what has happened since the last call.
func (s *Session) Poll() {
	s.Presets.poll()
	s.Files.poll()
	s.Game.poll()
	s.Project.poll()
	s.Check.poll()
	s.Run.poll()
	s.Settings.poll()
	s.Diagnosis.poll()
	s.Tuner.poll()
	s.Lesson.poll()
	s.Progress.poll()
	s.Exports.poll()
}

// Close stops everything, waits for the games that are still ending, and completes the output files.
func (s *Session) Close() error {
	s.Presets.close()
	s.Project.close()
	s.Files.cancel()
	s.Game.launching.Cancel()
	s.Check.forget()
	s.Diagnosis.job.Cancel()
	s.Tuner.Stop()
	s.Lesson.job.Cancel()
	s.Lesson.review.job.Cancel()
	return errors.Join(s.Exports.finish(), s.Progress.finish(), s.Run.close())
}
