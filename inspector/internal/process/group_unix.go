//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// The game leads a process group of its own, which its children join. A signal
// to a group that has just ended fails, and that is as good as success.

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func lingers(p *os.Process) bool { return syscall.Kill(-p.Pid, 0) == nil }

func ask(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGTERM)
	_ = syscall.Kill(-p.Pid, syscall.SIGCONT)
}

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
