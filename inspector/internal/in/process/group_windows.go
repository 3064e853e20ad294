package process

import (
	"os"
	"os/exec"
	"strconv"
)

// taskkill follows the tree of children, for as long as its root lives.

func isolate(*exec.Cmd) {}

func lingers(*os.Process) bool { return false }

func ask(p *os.Process) { _ = exec.Command("taskkill", "/T", "/PID", strconv.Itoa(p.Pid)).Run() }

func kill(p *os.Process) {
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}
