// Package process runs a game, and can end it with all its children.
package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

// grace is how long a game has to end by itself, once asked.
const grace = 1500 * time.Millisecond

// Process is a game that was started.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	gone bool // with no child left, so that its ID may be someone else's by now
}

// Start runs a command with one more environment variable.
func Start(command []string, variable string, output io.Writer) (*Process, error) {
	p := &Process{cmd: exec.Command(command[0], command[1:]...), done: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), variable)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = output, output, grace
	isolate(p.cmd)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // Exit tells how it went
		p.gone = !lingers(p.cmd.Process)
	}()
	return p, nil
}

// Done closes when the command has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Exit returns nil while the command runs.
func (p *Process) Exit() *os.ProcessState {
	select {
	case <-p.done:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// End asks the game and its children to end, and soon kills what is left.
func (p *Process) End() {
	if p.Exit() != nil && p.gone {
		return
	}
	ask(p.cmd.Process)
	deadline := time.Now().Add(grace)
	for time.Now().Before(deadline) && (p.Exit() == nil || lingers(p.cmd.Process)) {
		time.Sleep(10 * time.Millisecond)
	}
	if p.Exit() == nil || lingers(p.cmd.Process) {
		kill(p.cmd.Process)
	}
	<-p.done
	p.gone = true
}
