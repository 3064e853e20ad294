// Package process runs a game, and can end it with all its children.
package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// grace is how long a game has to end by itself, once asked. It is a little
	// more than the link takes to send its last frames.
	grace = 1500 * time.Millisecond
	// endPoll is how often End looks whether the game has gone.
	endPoll = 10 * time.Millisecond
)

// Process is a game that was started. Its methods are safe on any goroutine.
type Process struct {
	cmd   *exec.Cmd
	group *group
	done  chan struct{}
}

// Command is how to start a game.
type Command struct {
	Args      []string
	Dir       string    // With none, it runs in our own working folder.
	Variables []string  // These are added to our own environment.
	Input     io.Reader // With nil, it reads nothing.
	Output    io.Writer
}

// Start runs a command.
func Start(c Command) (*Process, error) {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Variables...)
	cmd.Stdin = c.Input
	cmd.Stdout, cmd.Stderr = c.Output, c.Output
	cmd.WaitDelay = grace
	started, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, group: started, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait()    // Exit tells how it went.
		p.group.lingers() // This forgets a group that has ended.
	}()
	return p, nil
}

// ID is that of the command's process, and of its session.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Exit returns nil while the command runs.
func (p *Process) Exit() *os.ProcessState {
	select {
	case <-p.done:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// HasChildren reports whether the command has exited, and left something running.
func (p *Process) HasChildren() bool { return p.Exit() != nil && p.group.lingers() }

func (p *Process) alive() bool { return p.Exit() == nil || p.HasChildren() }

// End asks the game and its children to end, and soon kills what is left.
func (p *Process) End() {
	if !p.alive() {
		return
	}
	p.group.ask()
	deadline := time.Now().Add(grace)
	for p.alive() && time.Now().Before(deadline) {
		time.Sleep(endPoll)
	}
	p.Kill()
}

// Kill ends the game and its children at once.
func (p *Process) Kill() {
	if p.alive() {
		p.group.kill()
	}
	<-p.done
}
