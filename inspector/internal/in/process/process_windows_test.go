package process

import (
	"fmt"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func init() {
	otherParts["windowed"] = playInAWindow
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		answer = "" // Wine hands Ctrl-Break to no program.
	}
}

// playInAWindow ends when its window is closed. It does not expect Ctrl-Break.
func playInAWindow() {
	runtime.LockOSThread()
	user32 := windows.NewLazySystemDLL("user32.dll")
	const visible, remove = 0x10000000, 1
	class := windows.StringToUTF16Ptr("STATIC")
	window, _, _ := user32.NewProc("CreateWindowExW").Call(0, uintptr(unsafe.Pointer(class)), 0, visible, 0, 0, 99, 99, 0, 0, 0, 0)
	fmt.Println("ready")
	var message [8]uintptr
	for ; windows.IsWindow(windows.HWND(window)); time.Sleep(time.Millisecond) {
		if got, _, _ := user32.NewProc("PeekMessageW").Call(uintptr(unsafe.Pointer(&message)), 0, 0, 0, remove); got != 0 {
			_, _, _ = user32.NewProc("DispatchMessageW").Call(uintptr(unsafe.Pointer(&message)))
		}
	}
	fmt.Println("closed", window != 0)
}

func TestAGameWithAWindowHasItClosed(t *testing.T) {
	p, lastWords := startPart(t, "windowed")
	p.group.askToEnd()
	if said := lastWords(); said != "closed true\n" || !p.Exit().Success() {
		t.Errorf("it said %q, and ended with %v", said, p.Exit())
	}
}
