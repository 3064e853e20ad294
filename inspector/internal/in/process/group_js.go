package process

import (
	"errors"
	"os/exec"
)

// group is a stub, because a browser cannot start processes. It lets the course's WebAssembly build import package
// session.
type group struct{}

// Isolate does nothing.
func Isolate(*exec.Cmd) {}

func startGroup(*exec.Cmd) (*group, error) {
	return nil, errors.New("a browser cannot start a program")
}

func (*group) adopt(int)          {}
func (*group) hasProcesses() bool { return false }
func (*group) askToEnd()          {}
func (*group) kill()              {}
