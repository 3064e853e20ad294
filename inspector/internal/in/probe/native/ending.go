package native

import (
	"fmt"
	"syscall"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// These numbers mirror library/shared.h, which says what each means.
const (
	endedByExit = iota + 1
	endedBySignal
	endedByExec

	mostEndings = 1 << 10
)

// ending says how a process ended: by exiting, by a signal, or by calling exec.
type ending struct {
	process.Exit
	isExec bool
}

func (e ending) String() string {
	switch {
	case e.isExec:
		return "it replaced itself with another program (exec)"
	case e.Signal != 0:
		return fmt.Sprintf("it crashed (%v)", e.Exit)
	}
	return fmt.Sprintf("it ended (%v)", e.Exit)
}

// endingOf returns how a process of a modelled run ended, as the probe recorded it in shared memory.
func (c *control) endingOf(pid int64) (_ ending, isKnown bool) {
	word := c.endings[pid%mostEndings].Load()
	if word>>16 != pid {
		return ending{}, false
	}
	kind, code := uint8(word>>8), uint8(word)
	switch kind {
	case endedByExit:
		return ending{Exit: process.Exit{Status: int(code)}}, true
	case endedBySignal:
		return ending{Exit: process.Exit{Signal: syscall.Signal(code)}}, true
	case endedByExec:
		return ending{isExec: true}, true
	}
	return ending{}, false
}
