package process

import (
	"maps"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

var (
	kernel32              = windows.NewLazySystemDLL("kernel32.dll")
	attachConsole         = kernel32.NewProc("AttachConsole")
	freeConsole           = kernel32.NewProc("FreeConsole")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
)

// borrowingConsole is held while we may be in a game's console, and not in our own.
var borrowingConsole sync.Mutex

// consoleUsers counts the processes in our console, ourselves among them. It is 0 if we have none.
func consoleUsers() int {
	borrowingConsole.Lock()
	defer borrowingConsole.Unlock()
	var first uint32
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&first)), 1)
	return int(count)
}

// retiredStreams keeps the console's files from the collector. It would close their
// handles, whose numbers may belong to other files once the console has gone.
var retiredStreams []*os.File

// LeaveOwnConsole closes a console that was opened for us alone. A terminal's is shared with its shell, and stays.
func LeaveOwnConsole() {
	if consoleUsers() != 1 {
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
	_, _, _ = freeConsole.Call()
	for number, stream := range streams {
		retiredStreams = append(retiredStreams, *stream)
		*stream = nowhere
		_ = windows.SetStdHandle(number, windows.Handle(nowhere.Fd())) // Only a crash report would use it.
	}
}
