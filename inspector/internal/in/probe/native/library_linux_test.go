package native

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

func TestTheLibraryIsBuiltOnceIntoTheCache(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("CC", "false")
	if _, err := FindLibrary(); err == nil || !strings.Contains(err.Error(), "false could not build the probe") {
		t.Fatalf("with a broken compiler: %v", err)
	}
	// The other tests compile the library for real, so here the compiler only leaves a file.
	compilers := t.TempDir()
	if err := os.WriteFile(filepath.Join(compilers, "cc"), []byte("#!/bin/sh\necho built >probe.so\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CC", "")
	t.Setenv("PATH", compilers)
	first, err := FindLibrary()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	second, err := FindLibrary()
	left, _ := filepath.Glob(filepath.Join(cache, "loopscope", "*"))
	if err != nil || second != first || len(left) != 1 {
		t.Errorf("the second time gives %q, %v, and the cache holds %q", second, err, left)
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if _, err := FindLibrary(); err == nil || !strings.Contains(err.Error(), "install gcc") {
		t.Errorf("with no compiler: %v", err)
	}
}

func TestTheLayoutsAgree(t *testing.T) {
	var c control
	program := `#include <stddef.h>` + "\n" + `#include "library/shared.h"` + "\n"
	for expression, value := range map[string]uintptr{
		"sizeof(struct control)":                 unsafe.Sizeof(c),
		"offsetof(struct control, ring_read)":    unsafe.Offsetof(c.ringRead),
		"offsetof(struct control, ring_written)": unsafe.Offsetof(c.ringWritten),
		"offsetof(struct control, hook_names)":   unsafe.Offsetof(c.hookNames),
		"sizeof(struct frame)":                   uintptr(headerBytes),
		"sizeof(struct sample)":                  unsafe.Sizeof(sharedSample{}),
		"offsetof(struct frame, cpu_time)":       unsafe.Offsetof(header{}.CPUTime),
		"sizeof(struct call)":                    callBytes,
		"RING_BYTES":                             ringBytes,
		"FRAME_BLUE_FIRST":                       frameBlueFirst,
		"FRAME_PICTURE_THINNED":                  framePictureThinned,
		"FRAME_OTHER_WINDOW":                     frameOtherWindow,
		"PAUSE_SWAP":                             pauseSwap,
		"ENDED_BY_EXEC":                          endedByExec,
		"offsetof(struct control, endings)":      unsafe.Offsetof(c.endings),
		"MOUSE_UP":                               uintptr(probe.MouseUp),
	} {
		program += fmt.Sprintf("_Static_assert(%s == %d, %q);\n", expression, value, expression)
	}
	cmd := exec.Command("cc", "-fsyntax-only", "-xc", "-")
	cmd.Stdin = strings.NewReader(program)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestA32BitProgramIsNamed(t *testing.T) {
	header := elf.Header32{Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x01\x01\x01")
	data, _ := binary.Append(nil, binary.LittleEndian, header)
	path := filepath.Join(t.TempDir(), "old")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if why := diagnoseProgram(path, "old").why; !strings.HasPrefix(why, "old is a 32-bit program") {
		t.Errorf("it says %q", why)
	}
}

func TestKeysyms(t *testing.T) {
	for name, want := range map[string]int32{"a": 'a', "1": '1', "Space": ' ', "Slash": '/', "F1": 0xffbe, "F12": 0xffc9, "Numpad3": 0xffb3, "KeyF": 'f', "left": 0xff51} {
		key, err := probe.LookupKey(name)
		if got := keysymOf(key); err != nil || got != want {
			t.Errorf("%s is %#x, %v", name, got, err)
		}
	}
}
