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

// ProjectFile is a game's loopscope.toml, which need not be there yet. It is handed in, as a Finder is.
type ProjectFile interface {
	Path() string
	// Parse checks the file's content, and returns the names of its plays and the lines that it accepts.
	Parse(data []byte) (plays []string, accepts []lines.Accept, err error)
	// AddPlay and Accept add an entry, and make the file if need be.
	AddPlay(name string, played probe.Recorded, from, until time.Duration) error
	Accept(line lines.Line, why string) error
}

// Project follows the attached game's project file, and adds to it.
type Project struct {
	notices *Notices
	game    *Game

	file         ProjectFile // It is nil unless the game can be checked.
	changes      <-chan presets.Change
	stopWatching context.CancelFunc

	isRead bool   // The file has been looked at since the game was attached.
	data   []byte // This is what it then held.
	err    error
	// These are of the last version that could be read.
	plays   []string
	accepts []lines.Accept
}

// Can reports whether the attached game can have a project file.
func (p *Project) Can() bool { return p.file != nil }

// Path is where the file is, or will be made. It is empty unless Can.
func (p *Project) Path() string {
	if !p.Can() {
		return ""
	}
	return p.file.Path()
}

// Err says what is wrong with the file as it is now. Its last good version is then in use.
func (p *Project) Err() error { return p.err }

// Plays lists the names of the file's plays.
func (p *Project) Plays() []string { return p.plays }

// UnusedName is a name to offer for the next play.
func (p *Project) UnusedName() string {
	for serial := len(p.plays) + 1; ; serial++ {
		if name := fmt.Sprint("play ", serial); !slices.Contains(p.plays, name) {
			return name
		}
	}
}

// SavePlay adds a play to the file, to be judged as the window does.
// It leaves a notice that says where the file is. An error, such as for a name that is taken, is fit to show in a dialog.
func (p *Project) SavePlay(name string, play MyPlay) error {
	if !p.Can() {
		return errors.New("only a page, or a command with the probe in it, has plays to save; attach one first")
	}
	if !play.Exists() {
		return errors.New(cmp.Or(strings.Join(play.Doubts, " "), "you have pressed no key, so there is no play to save"))
	}
	if err := p.file.AddPlay(name, play.Recorded, play.From, play.Until); err != nil {
		return err
	}
	p.readNow()
	p.notices.Tell(fmt.Sprintf(`Saved the play in %s. Run "loopscope check" in that folder, here or in CI`, p.Path()))
	return nil
}

// CanAccept reports whether Accept takes a line of the last check. Only a page has lines.
func (p *Project) CanAccept() bool { return p.Can() && p.game.IsPage() }

// Accept adds a line of a check's to the file, with the reason why it may stay. That counts
// from the next check, so start one. An error, such as for a blank reason, is fit to show in a dialog.
func (p *Project) Accept(line lines.Line, why string) error {
	if !p.CanAccept() {
		return errors.New("only a page has lines to accept; attach one first")
	}
	if err := p.file.Accept(line, why); err != nil {
		return err
	}
	p.readNow()
	p.notices.Tell(fmt.Sprintf("Accepted %s:%d in %s", line.File, line.Line, p.Path()))
	return nil
}

// readNow is for our own changes, which must count before the watch tells of them.
func (p *Project) readNow() {
	data, err := os.ReadFile(p.Path())
	p.take(presets.Change{Data: data, Err: err})
	p.watch() // The old watch may be about to tell of the old content.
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
	awaitEnd(p.changes)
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
		p.notices.Tell(name + " has gone, so no line is accepted")
	default:
		p.notices.Tell(fmt.Sprintf("%s reloaded at %s: %s, %s", name, time.Now().Format(time.TimeOnly),
			readable.Count(len(p.plays), "play"), readable.Count(len(p.accepts), "accepted line")))
	}
}
