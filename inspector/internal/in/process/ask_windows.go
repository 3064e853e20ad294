package process

import (
	"slices"
	"sync"

	"golang.org/x/sys/windows"
)

var postMessage = windows.NewLazySystemDLL("user32.dll").NewProc("PostMessageW")

// sendBreak sends Ctrl-Break to the leader's process group. The sender must share the game's console, so if we have no
// console we attach to the game's for a moment.
func sendBreak(leader int, members []uintptr) {
	borrowingConsole.Lock()
	defer borrowingConsole.Unlock()
	if len(members) > 0 {
		// Attaching fails if we already have a console. That is fine, because the game then shares ours.
		joined, _, _ := attachConsole.Call(members[0])
		if joined != 0 {
			defer func() { _, _, _ = freeConsole.Call() }()
		}
	}
	_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(leader)) // The game is killed soon in any case.
}

// windowSearch passes data between closeWindowsOf and its callback, closeIfOwned.
var windowSearch struct {
	sync.Mutex
	owners []uintptr
	found  bool
}

// closeIfOwned closes a window if one of windowSearch.owners owns it. It is created once, because Go never frees a
// Windows callback.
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

// closeWindowsOf asks each visible window of the given processes to close. It reports whether it found any window.
func closeWindowsOf(owners []uintptr) bool {
	windowSearch.Lock()
	defer windowSearch.Unlock()
	windowSearch.owners = owners
	windowSearch.found = false
	_ = windows.EnumWindows(closeIfOwned, nil) // With no desktop, there are no windows.
	return windowSearch.found
}
