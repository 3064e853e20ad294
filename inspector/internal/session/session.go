// Package session is the inspector without its window: the source on view, the
// settings that it was given, and the preset that they came from. One goroutine
// uses a Session.
package session

import (
	"context"
	"errors"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/files"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/output"
	"github.com/loopscope/loopscope/inspector/internal/source"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Window shows a session until the user closes it or the context ends. The
// inspector package sets it; in a build without that package it is nil.
var Window func(context.Context, *Session) error

// Options is how a session starts.
type Options struct {
	Title     string // of a user's own game; "" for the built-in scenes
	Games     lanes.Games
	Preset    string // a name or a path
	PresetDir string
	Page      int            // of a lesson, from 0
	Own       loopcore.Patch // the game's own settings
	Flags     loopcore.Patch
	File      *files.File // to show in place of a run
	Attach    bool        // to a game in another process
	Command   []string    // that starts it, if we are to
	Quiet     bool        // standard output is taken
	Frames    []time.Duration
	Paused    bool
	Duration  time.Duration // of real time, after which the window closes; 0 is never
	Past      int           // bytes for rewinding
	Output    output.Paths
	Observe   func(*loopcore.Report) // an attached game's frames, on another goroutine
}

// Notice is the last thing worth telling the user.
type Notice struct {
	Text    string
	IsError bool
}

// Session holds all that outlives a window frame, bar the window's own looks.
type Session struct {
	Options Options
	Source  source.Source
	Notice  Notice

	Selected       int  // the lane that stepping follows and the panels show
	OnlySelected   bool // edits go to that lane alone
	StepFollowsFPS bool
	Breakpoints    loopcore.Breakpoints
	Runs           int // counts sources, so that views of the last can be dropped

	setup    lanes.Setup
	specs    []lanes.Spec
	view     source.View
	defaults loopcore.Patch // of the parameters, once asked for
	files    *output.Files

	attached *source.Attached
	greeted  int // connections that have been given the settings
	loading  Job[loaded]

	Library
	Diagnosis
	Progress
}

// New checks the options and readies a session. Start sets it going.
func New(o Options) (*Session, error) {
	s := &Session{Options: o, view: source.View{Width: 640, Height: 360, Speed: 1}}
	s.setup = lanes.Setup{Games: o.Games, Own: o.Own, Frames: o.Frames, Window: true}
	var err error
	if o.Preset != "" {
		s.Entry, err = presets.Find(o.Preset, o.PresetDir)
	} else if o.Title == "" { // a user's game starts with its own settings
		s.Entry.Name = "default"
	}
	if err == nil && s.Entry.Name != "" {
		s.Preset, err = s.Entry.Load(o.Games.Params)
	}
	if err != nil {
		return nil, err
	}
	s.Page = o.Page
	s.view.Speed = s.playback()
	s.setup = s.fromPreset().With(o.Flags)
	if s.specs, err = s.setup.Specs(); err != nil {
		return nil, err
	}
	return s, nil
}

// Start opens the output files and starts the source. After it, call Close.
func (s *Session) Start() (err error) {
	if s.files, err = output.Open(s.Options.Output, true); err != nil {
		return err
	}
	switch o := s.Options; {
	case o.Attach:
		err = s.attach()
	case o.File != nil:
		var l loaded
		if l.stored, err = load(o.File, o.Title, o.Games.New); err == nil {
			s.showLoaded(l)
		}
	default:
		err = s.restart(s.setup, o.Paused || s.waits())
	}
	if err != nil {
		return errors.Join(err, s.files.Close())
	}
	s.watch()
	return nil
}

// Close stops everything, and completes the output files.
func (s *Session) Close() error {
	s.unwatch()
	s.loading.Cancel()
	s.diagnosis.Cancel()
	s.judging.Cancel()
	s.Source.Close()
	return s.files.Close()
}

// Poll takes in what has happened since the last call.
func (s *Session) Poll() {
	s.pollPresets()
	if l, ok := s.loading.Take(); ok {
		s.showLoaded(l)
	}
	s.Source.Poll()
	s.greet()
	s.diagnose()
	s.judge()
	if err := s.files.Err(); err != nil && !s.Notice.IsError {
		s.Report(err)
	}
}

// FileErr returns the first failure to write an output file.
func (s *Session) FileErr() error { return s.files.Err() }

// Report makes an error the notice, and says whether there was one.
func (s *Session) Report(err error) bool {
	if err != nil {
		s.Notice = Notice{err.Error(), true}
	}
	return err != nil
}

// Lane returns the selected lane.
func (s *Session) Lane() *source.Lane { return s.Source.Lanes()[s.Selected] }

// Send gives the source a command that needs no argument.
func (s *Session) Send(op loopcore.Op) { s.Source.Send(s.Selected, loopcore.Command{Op: op}) }

// SetBreakpoints replaces the breakpoints, in this run and in later ones.
func (s *Session) SetBreakpoints(b loopcore.Breakpoints) {
	s.Breakpoints = b
	s.Source.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: b})
}

// View returns how the source is shown.
func (s *Session) View() source.View { return s.view }

// SetView changes how the source is shown.
func (s *Session) SetView(v source.View) {
	s.view = v
	s.Source.SetView(v)
}

// Reset starts the run again with the same settings, paused if it was paused.
func (s *Session) Reset() {
	switch first, _ := s.Lane().History.Bounds(); {
	case s.attached != nil:
		s.Report(s.attached.Restart())
	case s.Stored() != nil:
		s.Source.Visit(0, first)
	default:
		s.Report(s.restart(s.setup, s.Lane().Status.Paused))
	}
}

func (s *Session) restart(setup lanes.Setup, paused bool) error {
	specs, err := setup.Specs()
	if err != nil {
		return err
	}
	if s.attached != nil {
		s.configureAttached(setup, specs, specs[0].Patch())
		return nil
	}
	// The old run ends first, so that its frames never follow the new one's
	// into the files.
	if s.Source != nil {
		s.Source.Close()
	}
	local, err := source.StartLocal(setup, source.LocalOptions{
		View: s.view, Paused: paused, Past: s.Options.Past, Breakpoints: s.Breakpoints, Observe: s.files.Add,
	})
	if err != nil {
		return err
	}
	s.setup, s.specs = setup, specs
	s.show(local)
	return nil
}

func (s *Session) show(next source.Source) {
	s.Source, s.Selected = next, min(s.Selected, len(next.Lanes())-1)
	s.Runs, s.defaults = s.Runs+1, nil
}
