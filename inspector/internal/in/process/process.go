// Package process starts a game, collects its output, and ends it together with its child processes.
//
// A Launcher runs a game that someone plays, and can restart it. Keep runs a game for "check", under a second loopscope
// process that kills the game and removes its folders even if loopscope itself is killed.
//
// When the window is open, a game's output goes to an unnamed temporary file. capture.go copies that file to the game's
// lane in the window and to standard error. A pipe would block the game whenever we fell behind, and would end the game
// if we died. The file is emptied whenever it reaches 16 MiB, for as long as loopscope runs. A page's console does not
// pass through here; it arrives over the DevTools protocol. With --headless, neither kind of output is captured.
package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	// grace is how long a game has to exit after it is asked to, before it is killed. It is a little longer than a
	// connected game takes to send its last frames.
	grace = 1500 * time.Millisecond
	// endPoll is how often End checks whether the game has exited.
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
	Dir       string    // If this is empty, the game runs in our working folder.
	Variables []string  // These are added to our own environment.
	Input     io.Reader // If this is nil, the game's standard input is empty.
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
		_ = cmd.Wait()         // Exit reports the result.
		p.group.hasProcesses() // If the group has ended, this forgets its ID before the system reuses it.
	}()
	return p, nil
}

// ID returns the command's process ID, which is also its session ID.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Exit returns how the command exited, or nil while it is still running.
func (p *Process) Exit() *os.ProcessState {
	select {
	case <-p.done:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// HasChildren reports whether the command has exited, and left something running.
func (p *Process) HasChildren() bool { return p.Exit() != nil && p.group.hasProcesses() }

func (p *Process) alive() bool { return p.Exit() == nil || p.HasChildren() }

// End asks the game and its children to exit, and kills any that still run after the grace period.
func (p *Process) End() {
	if !p.alive() {
		return
	}
	p.group.askToEnd()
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
