//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// group is a game and its children: the game leads a process group, which they
// join. A signal to a group that has just ended fails, and that is as good as success.
type group struct{ leader *os.Process }

// Isolate has a command start a new session, and not only a group. A background group of our
// own session would be stopped when it read from the terminal.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func startGroup(cmd *exec.Cmd) (*group, error) {
	Isolate(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{leader: cmd.Process}, nil
}

func (g *group) lingers() bool { return syscall.Kill(-g.leader.Pid, 0) == nil }

func (g *group) ask() {
	_ = syscall.Kill(-g.leader.Pid, syscall.SIGTERM)
	_ = syscall.Kill(-g.leader.Pid, syscall.SIGCONT)
}

func (g *group) kill() { KillGroup(g.leader) }

// KillGroup ends a process that was isolated, with all its children.
func KillGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
