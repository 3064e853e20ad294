package process

import (
	"fmt"
	"os"
	"slices"
	"sync"
)

// Launcher keeps a game's command, so that it can start the game again. Ending
// a game can take a while, so only Close waits for that.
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

// State is how a launched command is doing.
type State struct {
	Exited, Failed bool
	How            string // This says how it exited.
	// HasChildren is set if the command has exited, and something that it started has not.
	HasChildren bool
	Restarting  bool
	Err         error // It could not be started again.
	// Unseen says why a probe may see none of its frames, if there is a reason to think so.
	Unseen string
}

// Launch runs a command with more environment variables. It reads our standard
// input, and what it writes goes to our standard error, and to output unless that is nil.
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

// captureTo lets the game run even if its output cannot be kept.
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

// ID is that of the last process to be started.
func (l *Launcher) ID() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.process.ID()
}

// Adopt counts one of the game's processes among its children, though it has left their group.
func (l *Launcher) Adopt(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.process.group.adopt(id)
}

// State never waits.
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
