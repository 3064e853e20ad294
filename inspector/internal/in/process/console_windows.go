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

// borrowingConsole is locked while sendBreak may be attached to a game's console.
var borrowingConsole sync.Mutex

// consoleUsers counts the processes attached to our console, including us. It returns 0 if we have no console.
func consoleUsers() int {
	borrowingConsole.Lock()
	defer borrowingConsole.Unlock()
	var first uint32
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&first)), 1)
	return int(count)
}

// retiredStreams keeps the old console's files from being garbage collected. The collector would close their handles,
// and Windows may have reused those handle numbers for other files.
var retiredStreams []*os.File

// LeaveOwnConsole closes the console that Windows opens when loopscope is started by a double click. It does nothing in
// a terminal, where the console is shared with the shell.
func LeaveOwnConsole() {
	if consoleUsers() != 1 {
		return
	}
	// Point the standard streams at NUL. A game inherits them, and would fail to start with the streams of a closed
	// console.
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
		// An error is harmless: only a crash report uses this handle.
		_ = windows.SetStdHandle(number, windows.Handle(nowhere.Fd()))
	}
}
