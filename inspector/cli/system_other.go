//go:build !windows

package cli

import (
	"errors"
	"syscall"
)

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// showFailure has nothing to add to what was printed.
func showFailure(string) {}

// leaveOwnConsole has nothing to do where a program gets no console of its own.
func leaveOwnConsole() {}
