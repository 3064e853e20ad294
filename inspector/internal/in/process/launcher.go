package process

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// Launcher runs a game, and remembers the command so that it can restart the game. Ending a game can take a while, so
// only Close waits for it.
type Launcher struct {
	command  Command
	restarts sync.WaitGroup
	capture  *capture // It is nil if the game writes straight to our standard error.

	mu         sync.Mutex
	process    *Process
	restarting bool
	closed     bool
	err        error
}

// State is the status of a launched command.
type State struct {
	Exited, Failed bool
	How            string // This says how it exited.
	// HasChildren is set if the command has exited, but a process that it started is still running.
	HasChildren bool
	Restarting  bool
	Err         error // This says why a restart failed.
	// Unseen gives a likely reason why the probe sees no frames, or is empty.
	Unseen string
}

// Launch runs a command with extra environment variables. The command reads our standard input. Its output goes to our
// standard error, and also to output unless that is nil.
func Launch(line Line, output *Output, variables ...string) (*Launcher, error) {
	l := &Launcher{command: Command{Args: line.Args, Dir: line.Dir, Variables: variables, Input: os.Stdin, Output: os.Stderr}}
	if output != nil {
		l.captureTo(output)
	}
	var err error
	if l.process, err = l.start(); err != nil {
		l.endCapture()
		return nil, err
	}
	return l, nil
}

// captureTo starts to copy the game's output to output. If that fails, it adds a notice there, and the game still runs.
func (l *Launcher) captureTo(output *Output) {
	var err error
	if l.capture, err = startCapture(output, os.Stderr); err != nil {
		output.Add("[loopscope cannot keep the game's output: " + err.Error() + "]")
		return
	}
	l.command.Output = l.capture.writer
	l.command.Variables = slices.Concat(l.command.Variables, unbufferedVariables)
}

func (l *Launcher) endCapture() {
	if l.capture != nil {
		l.capture.close()
		l.capture = nil
	}
}

func (l *Launcher) start() (*Process, error) {
	p, err := Start(l.command)
	if err != nil {
		return nil, fmt.Errorf("cannot start the game: %w", err)
	}
	return p, nil
}

// ID returns the process ID of the most recently started game.
func (l *Launcher) ID() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.process.ID()
}

// Adopt makes a process end together with the game, even though the process has left the game's process group.
func (l *Launcher) Adopt(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.process.group.adopt(id)
}

// State returns the command's status. It never waits for the game.
func (l *Launcher) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.restarting {
		return State{Restarting: true}
	}
	exit := l.process.Exit()
	if exit == nil {
		return State{}
	}
	return State{Exited: true, Failed: !exit.Success(), How: exit.String(), HasChildren: l.process.HasChildren(), Err: l.err}
}

// Restart ends the game and starts it again, in the background.
func (l *Launcher) Restart() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.restarting || l.closed {
		return
	}
	l.restarting = true
	old := l.process
	l.restarts.Go(func() {
		old.End()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.restarting = false
		if l.closed {
			return
		}
		var started *Process
		started, l.err = l.start()
		if l.err == nil {
			l.process = started
		}
	})
}

// Close ends the game and its children.
func (l *Launcher) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.restarts.Wait()
	l.process.End()
	l.endCapture()
}
