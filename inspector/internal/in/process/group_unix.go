//go:build unix

package process

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// group is a game and its children. The game leads a process group, and its children inherit that group. Signalling a
// group that has just ended fails, and we treat that as success.
type group struct {
	mu sync.Mutex
	// leader is the ID of the game's process group. It becomes 0 when the group ends, because the system may reuse the
	// ID.
	leader int
	// adopted holds the game's processes that left for other groups. Unlike an ID, an os.Process never comes to mean
	// another process.
	adopted []*os.Process
}

// Isolate makes a command start in a new session. A new process group alone is not enough: a background group in our
// session would be stopped when it read from the terminal.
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

// signal sends a signal to all of the game's processes, and reports whether any is still there. Signal 0 only checks.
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
	// After SIGKILL the processes count as gone, even if their parent is slow to reap them.
	if number == syscall.SIGKILL {
		g.leader = 0
		g.adopted = nil
	}
	return g.leader != 0 || len(g.adopted) > 0
}

func (g *group) hasProcesses() bool { return g.signal(0) }

func (g *group) askToEnd() {
	g.signal(syscall.SIGTERM)
	g.signal(syscall.SIGCONT)
}

func (g *group) kill() { g.signal(syscall.SIGKILL) }

// KillGroup kills a process that was started with Isolate, and all its children.
func KillGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
