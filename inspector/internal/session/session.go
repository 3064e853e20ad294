// Package session is the inspector without its window. It holds the current source of frames, its settings, the active
// preset, and the background jobs such as checks and exports. It imports no GUI library, so it is tested without a window.
// A Session and its parts must be used from one goroutine.
//
// # How a slider's value reaches the loop
//
//  1. The window passes the slider's text to [Settings.Choose]. That calls [Settings.Edit] with a patch such as {"fps": "30"}.
//  2. Edit puts the patch in lanes.Layers, which stores everything that the user has chosen. From lowest to highest priority,
//     the layers are the game's own settings, the preset, the flags, the edits, and then each lane's preset and edits.
//     An edit goes to one lane's layer if the lanes differ in that key. A reloaded preset changes the preset's layer.
//  3. Settings.change recomputes each lane's full settings, and passes the keys that differ to Source.Configure.
//  4. source.Local passes them to its driver goroutine, which sends the loop a Set command. A rewound lane gets them when
//     it resumes. source.Attached sends the keys that the game supports over the protocol, and the sliders then show the
//     values that the game reports back. If a source cannot apply the change, such as a new scene, a new run starts.
//  5. Loop.set, in package loopcore, applies the change between two phases, and marks the frame as Changed.
//
// # How the session moves to another game
//
//  1. [Game.Attach] asks a [Finder] to turn the user's text into a [Target]. The real Finder is in cli/finder.go.
//  2. The launch runs in the background. When it succeeds, the new source is shown, with no preset, edits or breakpoints.
//     The old game is ended in the background, and [Session.Close] waits for it.
//  3. The new game is not written to the files of --record and --csv. Those hold only the game that was attached at
//     start-up, or our own lanes if there was none.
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
	// Target describes the game that Options.Connect attaches. Target.Connect is not called.
	Target Target
	// Finder lets the user attach other games. It is nil in a program that embeds the inspector.
	Finder Finder
	// OpenLesson shows a built-in lesson in a second window. It is nil in a program that embeds the inspector.
	OpenLesson func(name string) error
	File       *framefile.File // If set, it is shown in place of a run.
	// Before and After, if set, are two files or folders to compare in place of a run.
	Before, After string
	Process       string // In a comparison of captures, this picks the process to compare.

	Preset    string // This is a name or a path.
	PresetDir string
	Page      int            // A lesson's pages count from 0 here.
	Own       loopcore.Patch // These are the game's own settings.
	Flags     loopcore.Patch
	Frames    *spool.Times

	Paused bool
	Past   int // This is the memory for rewinding, in bytes.
	Output writers.Paths
	// ProgressPath is the file that keeps a student's progress. With "", none is kept.
	ProgressPath string
	// OnNotice, if set, is called with every notice. The window shows only the last.
	OnNotice func(Notice)
}

// Session holds all the inspector's state, except for the window's layout and theme. Each part owns its state,
// and uses only the parts listed before it.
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

// New checks the options and creates a session. Nothing runs until Start is called.
func New(o Options) (*Session, error) {
	s := &Session{Core: newCore(o), options: o}
	s.Diagnosis = &Diagnosis{run: s.Run, settings: s.Settings}
	s.Game = &Game{notices: s.Notices, run: s.Run, settings: s.Settings, presets: s.Presets, finder: o.Finder, openLesson: o.OpenLesson, home: homeOf(o)}
	s.Project = &Project{notices: s.Notices, game: s.Game}
	s.Check = &Check{notices: s.Notices, run: s.Run, settings: s.Settings, diagnosis: s.Diagnosis, game: s.Game, project: s.Project}
	s.Check.films.background = &s.Run.background
	s.Tuner = &Tuner{notices: s.Notices, run: s.Run, settings: s.Settings, diagnosis: s.Diagnosis, game: s.Game, check: s.Check, calls: make(chan func())}
	s.Files = &Files{notices: s.Notices, run: s.Run, settings: s.Settings, presets: s.Presets, game: s.Game}
	// Cancel any file that is still loading, or it would later replace the game or preset that the user has just chosen.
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

// Poll collects new frames, file changes and the results of background jobs. Call it in every frame of the window.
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
