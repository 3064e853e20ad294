package process

import (
	"os"
	"os/exec"
	"strconv"
)

// taskkill follows the tree of children, for as long as its root lives.

// Isolate has nothing to do here.
func Isolate(*exec.Cmd) {}

func lingers(*os.Process) bool { return false }

func ask(p *os.Process) { _ = exec.Command("taskkill", "/T", "/PID", strconv.Itoa(p.Pid)).Run() }

// KillGroup ends a process with all its children.
func KillGroup(p *os.Process) {
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}
