//go:build !windows

package cli

import (
	"errors"
	"syscall"
)

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// showFailure does nothing here. Only Windows needs a message box.
func showFailure(string) {}

// leaveOwnConsole does nothing here. Only Windows opens a console window for a program.
func leaveOwnConsole() {}
