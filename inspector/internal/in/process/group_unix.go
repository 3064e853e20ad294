//go:build unix

package process

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// group is a game and its children: the game leads a process group, which they
// join. A signal to a group that has just ended fails, and that is as good as success.
type group struct {
	mu sync.Mutex
	// leader is the ID of the game's group, or 0 once that has ended and the ID may be someone else's.
	leader int
	// adopted are processes of the game in other groups. Their handles never pass to another process.
	adopted []*os.Process
}

// Isolate has a command start a new session, and not only a group. A background group of our
// own session would be stopped when it read from the terminal.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func startGroup(cmd *exec.Cmd) (*group, error) {
	Isolate(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &group{leader: cmd.Process.Pid}, nil
}

func (g *group) adopt(id int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	itsGroup, err := syscall.Getpgid(id)
	if err != nil || itsGroup == g.leader {
		return
	}
	if found, err := os.FindProcess(id); err == nil {
		g.adopted = append(g.adopted, found)
	}
}

// signal reports whether any process was there to get it. Signal 0 only looks.
func (g *group) signal(number syscall.Signal) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != 0 && syscall.Kill(-g.leader, number) != nil {
		g.leader = 0
	}
	g.adopted = slices.DeleteFunc(g.adopted, func(p *os.Process) bool { return p.Signal(syscall.Signal(0)) != nil })
	for _, p := range g.adopted {
		if itsGroup, err := syscall.Getpgid(p.Pid); err == nil {
			_ = syscall.Kill(-itsGroup, number)
		}
	}
	// Nothing outlives SIGKILL, though a parent may be slow to reap it.
	if number == syscall.SIGKILL {
		g.leader = 0
		g.adopted = nil
	}
	return g.leader != 0 || len(g.adopted) > 0
}

func (g *group) lingers() bool { return g.signal(0) }

func (g *group) ask() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT)
}

func (g *group) kill() { g.signal(syscall.SIGKILL) }

// KillGroup ends a process that was isolated, with all its children.
func KillGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
