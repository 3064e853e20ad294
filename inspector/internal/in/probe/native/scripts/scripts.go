// Package scripts names the script functions that a thread of a Python or Lua
// game is running, on Linux for amd64. It imports only the standard library.
//
// It only reads the game's memory, and the game keeps running meanwhile. Any
// pointer may therefore be out of date, so every object is checked before it is
// believed, and a sample that fails a check gives no calls.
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

// Moment is what is known of the game's drawing thread at one sample.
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

// Find returns nil if the process runs no interpreter that we know of. It may take some ms, and is called once.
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

// Calls returns the thread's script functions, the outermost first, or nil if they cannot be had for sure.
// For Lua it returns only the innermost one.
//
// Call it for every sample, soon after the moment. Python's calls, and the Lua caller of a C function,
// are not in the moment, so they are read from the game as it is now. Such a function is
// returned only if the sample before found it too. The first sample of a stall therefore
// gives only the callers, or nil.
func (i *Interpreter) Calls(m Moment) []Call {
	if i.calls == nil {
		return nil
	}
	return i.calls(&m)
}
