package native

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native/scripts"
)

// libraryScript matches Python's own modules and packages, and LÖVE's built-in scripts.
var libraryScript = regexp.MustCompile(`/(site|dist)-packages/|/lib/python[\d.]+/|^<frozen |^\[love `)

// interpreter replaces the C functions of a Python or Lua interpreter in a stack trace with the script's functions. A
// nil interpreter changes nothing.
type interpreter struct {
	*scripts.Interpreter
	binaries []string // These are the file names of the interpreter's program and libraries.
	folder   string   // The game was started here.
}

// findInterpreter returns the game's Python or Lua interpreter, or nil if it has neither.
func findInterpreter(pid, thread int64, memory io.ReaderAt) *interpreter {
	var mappings []scripts.Mapping
	for _, r := range regionsOf(pid) {
		mappings = append(mappings, scripts.Mapping{Start: r.start, End: r.end, Offset: r.offset, Path: r.path})
	}
	found := &interpreter{Interpreter: scripts.Find(int(pid), int(thread), memory, mappings)}
	if found.Interpreter == nil {
		return nil
	}
	for _, m := range mappings {
		if found.Owns(m.Path) {
			found.binaries = append(found.binaries, filepath.Base(m.Path))
		}
	}
	found.folder, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid)) // Without it, paths stay long.
	return found
}

// callsAt returns the script functions that were running at a snapshot. Call it soon after the snapshot, because it
// also reads the game's live memory.
func (in *interpreter) callsAt(s snapshot) []scripts.Call {
	if in == nil {
		return nil
	}
	return in.Calls(scripts.Moment{Registers: s.registers, Stack: s.stack})
}

// withScripts replaces the interpreter's part of a stack with the script's calls. A stack without the interpreter is
// returned unchanged.
func (in *interpreter) withScripts(stack []stacks.Function, calls []scripts.Call) []stacks.Function {
	if in == nil {
		return stack
	}
	isInterpreter := func(f stacks.Function) bool { return slices.Contains(in.binaries, f.Binary) || f.Name == generatedCode }
	if !slices.ContainsFunc(stack, isInterpreter) {
		return stack
	}
	// Drop the C functions outside the interpreter. Unwinding stops at JIT code, so only some samples would have them.
	shown := []stacks.Function{{Name: in.Language() + " script", Owner: stacks.Author, Language: in.Language()}}
	for _, call := range calls {
		f := stacks.Function{Name: cmp.Or(call.Name, "(name unknown)"), File: pathFrom(call.File, in.folder), Line: call.Line, Owner: stacks.Author, Language: in.Language()}
		if libraryScript.MatchString(call.File) {
			f.Owner = stacks.Library
		}
		shown = append(shown, f)
	}
	inner := len(stack)
	for !isInterpreter(stack[inner-1]) {
		inner--
	}
	for _, f := range stack[inner:] {
		// Count native code that a script calls as the engine, unless it has debug information with a source file.
		if f.Owner == stacks.Author && f.File == "" {
			f.Owner = stacks.Library
		}
		shown = append(shown, f)
	}
	return shown
}

// fillScriptGaps fills in the script calls that could not be read in one frame's observations. Each gap gets the calls
// of the nearest observation in time that has the same thread state.
func fillScriptGaps(observations []observation) {
	// Do not guess from too few readable samples, because a whole stall could lie between them.
	const leastRead = 2
	const mostUnreadForEach = 4
	for _, state := range []threadState{onCPU, blocked} {
		var read, unread []*observation
		for i, o := range observations {
			if o.state == state && len(o.script) > 0 {
				read = append(read, &observations[i])
			} else if o.state == state {
				unread = append(unread, &observations[i])
			}
		}
		if len(read) < leastRead || len(unread) > mostUnreadForEach*len(read) {
			continue
		}
		for _, o := range unread {
			o.script = slices.MinFunc(read, func(a, b *observation) int { return cmp.Compare((a.at - o.at).Abs(), (b.at - o.at).Abs()) }).script
		}
	}
}
