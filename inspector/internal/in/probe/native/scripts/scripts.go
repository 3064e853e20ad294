// Package scripts finds which script functions a thread of a Python or Lua game is running, on Linux for amd64. It
// imports only the standard library.
//
// It reads the game's memory while the game keeps running, so any pointer may be stale. Every object is therefore
// validated before use, and a sample that fails validation gives no calls.
package scripts

import (
	"io"
	"path"
	"regexp"
	"slices"
)

// Mapping is a part of a file that the process has mapped. Path is empty for anonymous memory.
type Mapping struct {
	Start, End, Offset uint64
	Path               string
}

// Moment is one sample of the game's drawing thread.
type Moment struct {
	// Registers are in DWARF's order for amd64 (rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8..r15, rip).
	// For a thread that is blocked in a system call, only rsp and rip are known, and the rest are 0.
	Registers [17]uint64
	// Stack is a copy of up to 64 KiB of its C stack, from rsp upwards, taken at that moment.
	Stack []byte
}

// These are indexes of Moment.Registers.
const (
	rbx = 3
	rsp = 7
	rip = 16
)

// stackWord returns the word that the stack held at an address, or 0 if that is outside the copy.
func (m *Moment) stackWord(address uint64) uint64 {
	return block(m.Stack).uint64(address - m.Registers[rsp])
}

// Call is a function of a script. Line is where the function is defined.
type Call struct {
	Name, File string
	Line       int
}

// Interpreter reads the script calls of one thread. Calls is for one goroutine at a time.
type Interpreter struct {
	language string
	code     []Mapping
	calls    func(*Moment) []Call // It is nil for a version whose stacks cannot be read.
}

var (
	pythonFile = regexp.MustCompile(`^(python[\d.]*[dmt]*|libpython[\d.]+[dmt]*\.so[\d.]*)$`)
	luaJITFile = regexp.MustCompile(`^(lib)?luajit(-\d.*|\.so[\d.]*)?$`)
	luaFile    = regexp.MustCompile(`^(lua[\d.]*|liblua[-\d.]*(-c\+\+)?\.so[\d.]*)$`)
)

// Find returns the Python or Lua interpreter in a process, or nil if there is none. It may take a few ms, so call it
// once.
func Find(pid, threadID int, memory io.ReaderAt, mappings []Mapping) *Interpreter {
	if code := mappingsNamed(pythonFile, mappings); code != nil {
		found := &Interpreter{language: "Python", code: code}
		if python := findPython(pid, threadID, reader{memory}, code); python != nil {
			found.calls = python.calls
		}
		return found
	}
	if code := mappingsNamed(luaJITFile, mappings); code != nil {
		lua := &luaJIT{memory: reader{memory}, code: code, names: newLuaNames(pid)}
		return &Interpreter{language: "Lua", code: code, calls: lua.calls}
	}
	if code := mappingsNamed(luaFile, mappings); code != nil {
		return &Interpreter{language: "Lua", code: code}
	}
	return nil
}

func mappingsNamed(name *regexp.Regexp, mappings []Mapping) []Mapping {
	var named []Mapping
	for _, mapping := range mappings {
		if name.MatchString(path.Base(mapping.Path)) {
			named = append(named, mapping)
		}
	}
	return named
}

// Language is "Python" or "Lua". It is known even for a version whose stacks cannot be read.
func (i *Interpreter) Language() string { return i.language }

// Owns reports whether a mapped file is the interpreter's own code (libpython, the python program, libluajit, liblua).
func (i *Interpreter) Owns(path string) bool {
	return slices.ContainsFunc(i.code, func(mapping Mapping) bool { return mapping.Path == path })
}

// Calls returns the thread's script functions, outermost first. It returns nil if they cannot be read reliably. For Lua
// it returns only the innermost function.
//
// Call it for every sample, soon after the sample is taken. Python's call stack, and the Lua caller of a C function,
// are not part of the Moment, so they are read from the game's live memory. Such a function is returned only if the
// previous sample found it too. The first sample of a stall therefore gives only the callers, or nil.
func (i *Interpreter) Calls(m Moment) []Call {
	if i.calls == nil {
		return nil
	}
	return i.calls(&m)
}
