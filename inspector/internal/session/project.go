package session

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/presets"
)

// ProjectFile is a game's loopscope.toml, which may not exist yet. It is an interface for the same reason as Finder.
type ProjectFile interface {
	Path() string
	// Parse checks the file's content, and returns the names of its plays and the lines that it accepts.
	Parse(data []byte) (plays []string, accepts []lines.Accept, err error)
	// AddPlay and Accept add an entry, and make the file if need be.
	AddPlay(name string, played probe.Recorded, from, until time.Duration) error
	Accept(line lines.Line, why string) error
}

// Project watches the attached game's loopscope.toml, and adds plays and accepted lines to it.
type Project struct {
	notices *Notices
	game    *Game

	file         ProjectFile // It is nil unless the game can be checked.
	changes      <-chan presets.Change
	stopWatching context.CancelFunc

	isRead bool   // The file has been read at least once since the game was attached.
	data   []byte // This is the file's content at the last read.
	err    error
	// These come from the last version of the file that had no error.
	plays   []string
	accepts []lines.Accept
}

// Can reports whether the attached game can have a project file.
func (p *Project) Can() bool { return p.file != nil }

// Path returns where the file is, or where it will be created. It is empty if Can is false.
func (p *Project) Path() string {
	if !p.Can() {
		return ""
	}
	return p.file.Path()
}

// Err returns the error in the file's current content, or nil. While there is an error, the last valid version is used.
func (p *Project) Err() error { return p.err }

// Plays lists the names of the file's plays.
func (p *Project) Plays() []string { return p.plays }

// UnusedName suggests a name for the next recorded input that is saved in loopscope.toml.
func (p *Project) UnusedName() string {
	for serial := len(p.plays) + 1; ; serial++ {
		if name := fmt.Sprint("play ", serial); !slices.Contains(p.plays, name) {
			return name
		}
	}
}

// SavePlay adds a play to the file, so that "loopscope check" judges the same input and times as the window. It posts a notice
// with the file's path. Its errors, such as a duplicate name, are worded for a dialog.
func (p *Project) SavePlay(name string, play MyPlay) error {
	if !p.Can() {
		return errors.New("a play can be saved only for an attached browser game or Linux program; attach one first")
	}
	if !play.Exists() {
		return errors.New(cmp.Or(strings.Join(play.Doubts, " "), "you have pressed no key, so there is no play to save"))
	}
	if err := p.file.AddPlay(name, play.Recorded, play.From, play.Until); err != nil {
		return err
	}
	p.readNow()
	p.notices.Tell(fmt.Sprintf(`Saved the play in %s. Run "loopscope check" in that folder, on this machine or in CI`, p.Path()))
	return nil
}

// CanAccept reports whether Accept can be used. Only the check of a page names lines of source.
func (p *Project) CanAccept() bool { return p.Can() && p.game.IsPage() }

// Accept adds a faulty line to the file, with the user's reason for keeping it. It takes effect in the next check, so the caller
// should start one. Its errors, such as a blank reason, are worded for a dialog.
func (p *Project) Accept(line lines.Line, why string) error {
	if !p.CanAccept() {
		return errors.New("lines can be accepted only for an attached browser game; attach one first")
	}
	if err := p.file.Accept(line, why); err != nil {
		return err
	}
	p.readNow()
	p.notices.Tell(fmt.Sprintf("Accepted %s:%d in %s", line.File, line.Line, p.Path()))
	return nil
}

// readNow reloads the file after we have changed it, without waiting for the file watch.
func (p *Project) readNow() {
	data, err := os.ReadFile(p.Path())
	p.take(presets.Change{Data: data, Err: err})
	p.watch() // Restart the watch, because the old one may be about to report the old content.
}

func (p *Project) watch() {
	p.unwatch()
	var ctx context.Context
	ctx, p.stopWatching = context.WithCancel(context.Background())
	p.changes = presets.Watch(ctx, "", p.Path())
}

func (p *Project) unwatch() {
	if p.stopWatching != nil {
		p.stopWatching()
	}
}

func (p *Project) close() {
	p.unwatch()
	waitForWatchEnd(p.changes)
}

func (p *Project) poll() {
	if file := p.game.target.Project; file != p.file {
		p.unwatch()
		*p = Project{notices: p.notices, game: p.game, file: file}
		if p.Can() {
			p.watch()
		}
	}
	select {
	case change := <-p.changes:
		isNews := p.isRead && (!bytes.Equal(change.Data, p.data) || p.err != nil)
		p.take(change)
		p.tellOfChange(change, isNews)
	default:
	}
}

func (p *Project) take(change presets.Change) {
	var plays []string
	var accepts []lines.Accept
	p.isRead = true
	p.data = change.Data
	p.err = change.Err
	switch {
	case errors.Is(change.Err, fs.ErrNotExist):
		p.err = nil
	case change.Err == nil:
		plays, accepts, p.err = p.file.Parse(change.Data)
	}
	if p.err == nil {
		p.plays, p.accepts = plays, accepts
	}
}

func (p *Project) tellOfChange(change presets.Change, isNews bool) {
	name := filepath.Base(p.Path())
	switch {
	case p.err != nil && len(p.plays)+len(p.accepts) > 0:
		p.notices.Report(fmt.Errorf("%w. Its last good version is still in use", p.err))
	case p.err != nil:
		p.notices.Report(p.err)
	case !isNews:
	case change.Err != nil:
		p.notices.Tell(name + " was removed, so its accepted lines no longer apply")
	default:
		p.notices.Tell(fmt.Sprintf("%s reloaded at %s: %s, %s", name, time.Now().Format(time.TimeOnly),
			readable.Count(len(p.plays), "play"), readable.Count(len(p.accepts), "accepted line")))
	}
}
