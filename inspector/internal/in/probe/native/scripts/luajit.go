package scripts

import (
	"bytes"
	"slices"
	"strings"
)

// LuaJIT does not record in memory which function is running. But each mode of execution leaves a program counter (PC),
// which points into that function's bytecode:
//
//   - The interpreter keeps its PC in rbx.
//   - A routine that the interpreter calls, such as the garbage collector, either leaves rbx unchanged or pushes it.
//   - A C function's frame on the Lua stack holds the PC to return to.
//   - A compiled trace has a table from its machine code to PCs.
//
// In memory, the bytecode comes right after the function's prototype, which holds the file and the line.

// These are offsets in LuaJIT 2.1 for amd64 with 64-bit references (GC64).
const (
	luaType = 9 // GCheader.gct

	stateGlobal = 16 // lua_State.glref
	stateBase   = 32 // lua_State.base
	stateStack  = 56 // lua_State.stack
	stateCFrame = 80 // lua_State.cframe
	stateSize   = 96

	// A C frame is the interpreter's own frame on the C stack.
	cFrameResults  = 8
	cFrameState    = 16
	cFramePrevious = 32
	cFrameReturn   = 72

	// The bytecode of built-in functions (GG_State.bcff) lies between these offsets from the global_State, in every
	// release.
	builtInCodeStart = 5912
	builtInCodeEnd   = 6288

	functionKind = 10 // GCfunc.ffid, which is 0 for a function that is written in Lua.

	prototypeInstructions = 12 // GCproto.sizebc
	prototypeConstants    = 32 // GCproto.k
	prototypeBytes        = 56 // GCproto.sizept
	prototypeFile         = 64 // GCproto.chunkname
	prototypeFirstLine    = 72 // GCproto.firstline
	prototypeLines        = 76 // GCproto.numline
	prototypeSize         = 104

	luaStringLength = 20 // GCstr.len
	luaStringSize   = 24
)

// These are values of luaType.
const (
	typeString    = 4
	typeState     = 6
	typePrototype = 7
	typeFunction  = 8
	typeTrace     = 9
)

const (
	// searchedBytes is how far before an address we look for the start of its function or trace.
	// It holds 4,096 instructions of bytecode, and takes a few microseconds to copy.
	searchedBytes = 16 << 10
	// mostPushes is the number of registers that a C function may have to save.
	mostPushes = 6
	// mostCFunctions bounds a chain such as pcall(pcall, print), which is rarely longer than two.
	mostCFunctions = 8
)

// luaJIT finds the innermost Lua function of a thread.
type luaJIT struct {
	memory     reader
	code       []Mapping
	names      *luaNames
	lastCaller luaFunction // This is the previous result of callerOfCFunction.
}

// luaFunction is where a function is defined. Its zero value means that none was found.
type luaFunction struct {
	file                string
	firstLine, lastLine int
}

func (l *luaJIT) calls(m *Moment) []Call {
	function := l.innermost(m)
	if function.file == "" {
		return nil
	}
	return []Call{{Name: l.names.of(function), File: function.file, Line: function.firstLine}}
}

func (l *luaJIT) innermost(m *Moment) luaFunction {
	state, cFrame := l.runningState(m)
	if state == nil {
		return luaFunction{}
	}
	if cFrame == m.Registers[rsp] {
		return l.functionAt(m.Registers[rbx])
	}
	// If the interpreter has made a call, the return address is just below its frame.
	returnAddress := m.stackWord(cFrame - 8)
	if !l.isOwnCode(returnAddress) {
		return l.functionInTrace(m, state.uint64(stateGlobal), cFrame)
	}
	callR15 := []byte{0x41, 0xff, 0xd7} // The interpreter calls C functions, and nothing else, in this way.
	if bytes.Equal(l.memory.read(returnAddress-3, 3), callR15) {
		// The Lua stack is read after the sample was taken, so a new caller may have started since. Trust it only if
		// the previous sample had the same caller.
		earlier := l.lastCaller
		l.lastCaller = l.callerOfCFunction(state)
		if l.lastCaller != earlier {
			return luaFunction{}
		}
		return earlier
	}
	return l.callerOfRoutine(m, state.uint64(stateGlobal), cFrame)
}

// callerOfRoutine looks for the interpreter's PC in rbx, and then among the registers that a routine has pushed.
func (l *luaJIT) callerOfRoutine(m *Moment, global, cFrame uint64) luaFunction {
	pc := m.Registers[rbx]
	for pushes := range uint64(mostPushes + 1) {
		if global+builtInCodeStart <= pc && pc < global+builtInCodeEnd {
			break // This PC is in a built-in such as math.sin. Any PC further down is left over from an older call.
		}
		if function := l.functionAt(pc); function.file != "" {
			return function
		}
		pc = m.stackWord(cFrame - 16 - 8*pushes)
	}
	return luaFunction{}
}

func (l *luaJIT) isOwnCode(address uint64) bool {
	return slices.ContainsFunc(l.code, func(mapping Mapping) bool { return mapping.Start <= address && address < mapping.End })
}

// runningState returns the lua_State of the innermost coroutine on the C stack, and the address of its C frame. The two
// must point to each other, which also shows that the coroutine has not yielded since the sample.
func (l *luaJIT) runningState(m *Moment) (block, uint64) {
	for offset := uint64(0); offset < uint64(len(m.Stack)); offset += 8 {
		frame := m.Registers[rsp] + offset
		if frame%16 != 0 || !l.mayBeCFrame(m, frame) {
			continue
		}
		address := m.stackWord(frame + cFrameState)
		state := l.memory.read(address, stateSize)
		cFrame := state.uint64(stateCFrame) &^ 3 // The lowest two bits are flags.
		if state.uint8(luaType) == typeState && cFrame <= frame && m.stackWord(cFrame+cFrameState) == address {
			return state, cFrame
		}
	}
	return nil, 0
}

// mayBeCFrame is a quick filter that avoids reading the game's memory for most stack words. The C frame of lua_pcall
// returns into LuaJIT. The C frame of lua_resume may return straight to the game, but has two fields that are 0.
func (l *luaJIT) mayBeCFrame(m *Moment, frame uint64) bool {
	returnAddress := m.stackWord(frame + cFrameReturn)
	if returnAddress < lowestAddress {
		return false
	}
	return l.isOwnCode(returnAddress) || m.stackWord(frame+cFrameResults) == 0 && m.stackWord(frame+cFramePrevious) == 0
}

// callerOfCFunction walks the Lua stack from a C function to the Lua function that called it. Below each frame's base
// are its function and a link word. The link's lowest bits give the kind of call.
func (l *luaJIT) callerOfCFunction(state block) luaFunction {
	base := state.uint64(stateBase)
	for range mostCFunctions {
		slots := l.memory.read(base-24, 24)
		function := l.memory.read(slots.uint64(8)%addressLimit, functionKind+1) // The bits above an address are its tag.
		if base < state.uint64(stateStack)+24 || function.uint8(luaType) != typeFunction || function.uint8(functionKind) == 0 {
			break
		}
		link := slots.uint64(16)
		if link&3 == 0 { // After a call from Lua, the link is the PC.
			return l.functionAt(link)
		}
		if link&7 == 2 { // After a call from a trace or as a metamethod, the PC is below the function.
			return l.functionAt(slots.uint64(0))
		}
		base -= link &^ 7
	}
	return luaFunction{}
}

// functionAt returns the function whose bytecode a PC points into.
func (l *luaJIT) functionAt(pc uint64) luaFunction {
	if pc%4 != 0 {
		return luaFunction{}
	}
	before := l.memory.readBefore(pc&^7, searchedBytes)
	for offset := len(before) - prototypeSize; offset >= 0; offset -= 8 {
		prototype := before[offset:]
		if prototype[luaType] != typePrototype {
			continue
		}
		// Validate the candidate. A real prototype points to its constants, which follow its bytecode in the same
		// allocation.
		address := pc&^7 - uint64(len(prototype))
		bytecodeEnd := address + prototypeSize + 4*prototype.uint32(prototypeInstructions)
		constants := prototype.uint64(prototypeConstants)
		if pc <= bytecodeEnd && bytecodeEnd <= constants && constants <= address+prototype.uint32(prototypeBytes) {
			return l.describe(prototype)
		}
	}
	return luaFunction{}
}

func (l *luaJIT) describe(prototype block) luaFunction {
	address := prototype.uint64(prototypeFile)
	header := l.memory.read(address, luaStringSize)
	length := header.uint32(luaStringLength)
	if header.uint8(luaType) != typeString || length > longestText {
		return luaFunction{}
	}
	// A chunk's name is "@" and a path, or "=" and a label, or else the source itself.
	chunk := string(l.memory.read(address+luaStringSize, length))
	isLabelled := strings.HasPrefix(chunk, "@") || strings.HasPrefix(chunk, "=")
	firstLine := int(int32(prototype.uint32(prototypeFirstLine)))
	lines := int(int32(prototype.uint32(prototypeLines)))
	// A built-in function has a negative line. Stripped bytecode has no lines at all.
	if !isLabelled || !isName(chunk) || firstLine < 0 || lines < 0 || firstLine+lines == 0 {
		return luaFunction{}
	}
	return luaFunction{chunk[1:], firstLine, firstLine + lines}
}
