package cli

import (
	"errors"
	"maps"
	"os"
	"unsafe"

	"github.com/inconshreveable/mousetrap"
	"golang.org/x/sys/windows"
	"golang.org/x/term"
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

// retiredStreams keeps the console's files from the collector. It would close their
// handles, whose numbers may belong to other files once the console has gone.
var retiredStreams []*os.File

// leaveOwnConsole closes a console that was opened for us alone. A terminal's is shared with its shell, and stays.
func leaveOwnConsole() {
	kernel32 := windows.NewLazySystemDLL("kernel32.dll")
	var first uint32
	users, _, _ := kernel32.NewProc("GetConsoleProcessList").Call(uintptr(unsafe.Pointer(&first)), 1)
	if users != 1 {
		return
	}
	// A game inherits our streams, and would not start with those of a console that has gone.
	nowhere, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return
	}
	streams := map[uint32]**os.File{
		windows.STD_INPUT_HANDLE:  &os.Stdin,
		windows.STD_OUTPUT_HANDLE: &os.Stdout,
		windows.STD_ERROR_HANDLE:  &os.Stderr,
	}
	maps.DeleteFunc(streams, func(_ uint32, stream **os.File) bool { return !term.IsTerminal(int((*stream).Fd())) })
	_, _, _ = kernel32.NewProc("FreeConsole").Call()
	for number, stream := range streams {
		retiredStreams = append(retiredStreams, *stream)
		*stream = nowhere
		_ = windows.SetStdHandle(number, windows.Handle(nowhere.Fd())) // Only a crash report would use it.
	}
}
