package cli

import (
	"errors"

	"github.com/inconshreveable/mousetrap"
	"golang.org/x/sys/windows"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// loopscope is built as a console program, so that a terminal waits for it and gets its output and exit status. After a
// double click, Windows opens a console window for it, which leaveOwnConsole closes.

func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// showFailure shows the error in a message box if the program was started by a double click. The console closes on
// exit, so the user could not read the error there.
func showFailure(message string) {
	if !mousetrap.StartedByExplorer() {
		return
	}
	leaveOwnConsole()
	title := windows.StringToUTF16Ptr("loopscope cannot go on")
	_, _ = windows.MessageBox(0, windows.StringToUTF16Ptr(message), title, windows.MB_ICONERROR)
}

func leaveOwnConsole() { process.LeaveOwnConsole() }
