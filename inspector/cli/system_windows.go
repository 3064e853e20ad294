package cli

import (
	"errors"

	"github.com/inconshreveable/mousetrap"
	"golang.org/x/sys/windows"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// The program is built for the console, so that a terminal waits for it and gets
// its output and its status. After a double click, it lets its console go.

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// showFailure puts a message in a box after a double click, as no terminal will stay to show it.
func showFailure(message string) {
	if !mousetrap.StartedByExplorer() {
		return
	}
	leaveOwnConsole()
	title := windows.StringToUTF16Ptr("loopscope cannot go on")
	_, _ = windows.MessageBox(0, windows.StringToUTF16Ptr(message), title, windows.MB_ICONERROR)
}

func leaveOwnConsole() { process.LeaveOwnConsole() }
