package process

import (
	"slices"
	"sync"

	"golang.org/x/sys/windows"
)

var postMessage = windows.NewLazySystemDLL("user32.dll").NewProc("PostMessageW")

// sendBreak sends Ctrl-Break to a leader's process group. That works only from
// within its console, so if we have none we join it for a moment.
func sendBreak(leader int, members []uintptr) {
	borrowingConsole.Lock()
	defer borrowingConsole.Unlock()
	if len(members) > 0 {
		// This fails if we have a console, which the game then shares.
		joined, _, _ := attachConsole.Call(members[0])
		if joined != 0 {
			defer func() { _, _, _ = freeConsole.Call() }()
		}
	}
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(leader)) // The game is killed soon in any case.
}

// windowSearch is the state of closeWindowsOf, which its callback shares.
var windowSearch struct {
	sync.Mutex
	owners []uintptr
	found  bool
}

// closeIfOwned is made once, as a callback is never freed.
var closeIfOwned = windows.NewCallback(func(window windows.HWND, _ uintptr) uintptr {
	const closeMessage, goOn = 0x0010, 1
	var owner uint32
	_, err := windows.GetWindowThreadProcessId(window, &owner)
	if err == nil && slices.Contains(windowSearch.owners, uintptr(owner)) && windows.IsWindowVisible(window) {
		_, _, _ = postMessage.Call(uintptr(window), closeMessage, 0, 0)
		windowSearch.found = true
	}
	return goOn
})

// closeWindowsOf asks each visible window of some processes to close, and reports whether there was any.
func closeWindowsOf(owners []uintptr) bool {
	windowSearch.Lock()
	defer windowSearch.Unlock()
	windowSearch.owners = owners
	windowSearch.found = false
	_ = windows.EnumWindows(closeIfOwned, nil) // With no desktop, there are no windows.
	return windowSearch.found
}
