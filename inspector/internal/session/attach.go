package session

import (
	"fmt"
	"os"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/source"
	"github.com/loopscope/loopscope/loopcore"
)

func (s *Session) attach() error {
	attached, err := source.Attach(s.Options.Command, os.Stderr, func(game string, r *loopcore.Report) {
		s.files.Name(game)
		if s.files.Add(r); s.Options.Observe != nil {
			s.Options.Observe(r)
		}
	})
	if err != nil {
		return err
	}
	if len(s.Options.Command) == 0 {
		out := os.Stdout
		if s.Options.Output.CSV == "-" || s.Options.Quiet {
			out = os.Stderr
		}
		fmt.Fprintln(out, attached.Variable())
	}
	s.attached = attached
	s.show(attached)
	return nil
}

// Attached returns nil unless the session is on a game in another process.
func (s *Session) Attached() *source.Attached { return s.attached }

// greet gives a game that has just connected all that the user has set.
func (s *Session) greet() {
	if s.attached == nil || s.attached.Connections == s.greeted {
		return
	}
	s.greeted, s.defaults, s.builtin = s.attached.Connections, nil, nil
	own := s.attached.Own
	s.setup.Own = own.Settings.Patch()
	s.setup.Games.Params = func(loopcore.Settings) ([]loopcore.Param, error) { return own.Params, nil }
	if !own.OwnLoop && s.Report(s.apply(s.setup)) {
		_ = s.apply(s.setup.WithoutParams()) // they were another game's; the settings are sound
	}
	s.SetBreakpoints(s.Breakpoints)
	if s.Options.Paused && s.greeted == 1 {
		s.Send(loopcore.Pause)
	}
}

// configureAttached has no lanes to start: the game takes the first one's settings.
func (s *Session) configureAttached(setup lanes.Setup, specs []lanes.Spec, chosen loopcore.Patch) {
	setup.Lanes = setup.Lanes[:min(len(setup.Lanes), 1)]
	s.setup, s.specs = setup, specs[:1]
	s.attached.Configure(s.specs, chosen)
}
