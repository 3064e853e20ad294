//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// The game leads a process group of its own, which its children join. A signal
// to a group that has just ended fails, and that is as good as success.

// Isolate has a command start a new session, and not only a group. A background group of our
// own session would be stopped when it read from the terminal.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func lingers(p *os.Process) bool { return syscall.Kill(-p.Pid, 0) == nil }

func ask(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGTERM)
	_ = syscall.Kill(-p.Pid, syscall.SIGCONT)
}

// KillGroup ends a process that was isolated, with all its children.
func KillGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
