package scripts

import "slices"

// These offsets are the same in every version that can be read.
const (
	objectType        = 8   // PyObject.ob_type
	objectLength      = 16  // A code object's length in instructions, or a string's in characters.
	nextThread        = 8   // PyThreadState.next
	frameInstruction  = 56  // _PyInterpreterFrame.prev_instr or instr_ptr
	codeFile          = 112 // PyCodeObject.co_filename
	codeQualifiedName = 128 // PyCodeObject.co_qualname
	stringState       = 32  // PyASCIIObject.state
)

const (
	ownedByGenerator = 1
	// A frame with this owner or a higher one only marks a call from C. It runs no Python code.
	ownedByInterpreter = 3
	// deepestStack is a little over Python's default recursion limit. It stops a walk over stale pointers that form a
	// cycle.
	deepestStack = 1100
	// mostThreads is far more than a game has. It stops a walk over stale pointers that form a cycle.
	mostThreads = 256
)

// python reads the frames of one thread of CPython.
type python struct {
	memory                        reader
	layout                        pythonLayout
	threadID                      uint64
	runtime, codeType, stringType uint64
	lastFrames                    []pythonFrame
	// lastCalls caches only the previous sample's functions, because Python reuses the addresses of freed code objects.
	lastCalls map[pythonCode]Call
}

// pythonCode identifies a code object. The address alone is not enough, because Python may reuse it for another object.
type pythonCode struct{ address, name, file, line, length uint64 }

type pythonFrame struct{ address, code, instruction uint64 }

// calls returns the outer Python frames that are unchanged since the previous call. Only those frames were certainly
// running when this sample was taken, between the two reads. A newer frame may have started after the sample. It may
// also be a torn read: a function that has just returned, joined to another function's callers.
func (p *python) calls(*Moment) []Call {
	frames := p.frames(p.thread())
	if frames == nil {
		return nil
	}
	earlier := p.lastFrames
	p.lastFrames = frames
	var calls []Call
	described := map[pythonCode]Call{}
	for depth, frame := range frames {
		if depth == len(earlier) || earlier[depth].address != frame.address || earlier[depth].code != frame.code {
			break
		}
		call, ok := p.call(frame, described)
		if !ok {
			return nil
		}
		calls = append(calls, call)
		if earlier[depth].instruction != frame.instruction {
			break // This function is at another instruction, so the calls below it are not the same calls.
		}
	}
	p.lastCalls = described
	return calls
}

// thread returns the address of the thread's PyThreadState, or 0.
func (p *python) thread() uint64 {
	interpreter := p.memory.word(p.runtime + p.layout.firstInterpreter)
	address := p.memory.word(interpreter + p.layout.firstThread)
	for range mostThreads {
		state := p.memory.read(address, p.layout.threadID+8)
		if state == nil {
			break
		}
		if state.uint64(p.layout.threadID) == p.threadID {
			return address
		}
		address = state.uint64(nextThread)
	}
	return 0
}

// frames returns a thread's frames, the outermost first, or nil if the chain is broken.
func (p *python) frames(thread uint64) []pythonFrame {
	holder := thread
	if p.layout.cFrame != 0 {
		holder = p.memory.word(thread + p.layout.cFrame)
	}
	address := p.memory.word(holder + p.layout.currentFrame)
	var frames []pythonFrame
	for range deepestStack {
		frame := p.memory.read(address, p.layout.frameOwner+1)
		if frame == nil {
			return nil
		}
		owner := frame.uint8(p.layout.frameOwner)
		if owner < ownedByInterpreter {
			code := frame.uint64(p.layout.frameCode) &^ 1 // From 3.14, the lowest bit is a tag.
			frames = append(frames, pythonFrame{address, code, frame.uint64(frameInstruction)})
		}
		address = frame.uint64(p.layout.frameCaller)
		if address == 0 && owner == ownedByGenerator {
			return nil // The generator has just yielded, so its caller is lost.
		}
		if address == 0 {
			slices.Reverse(frames)
			return frames
		}
	}
	return nil
}

// call describes a frame's function, and adds it to described.
func (p *python) call(frame pythonFrame, described map[pythonCode]Call) (Call, bool) {
	object := p.memory.read(frame.code, p.layout.bytecode)
	code := pythonCode{
		address: frame.code,
		name:    object.uint64(codeQualifiedName),
		file:    object.uint64(codeFile),
		line:    object.uint32(p.layout.firstLine),
		length:  object.uint64(objectLength),
	}
	// Check that the instruction pointer is inside this code object. An instruction has two bytes. Before 3.13, a new
	// frame points one instruction before the first.
	position := (frame.instruction + 2 - frame.code - p.layout.bytecode) / 2
	if object == nil || object.uint64(objectType) != p.codeType || position > code.length {
		return Call{}, false
	}
	call, known := p.lastCalls[code]
	if !known {
		call = Call{Name: p.text(code.name), File: p.text(code.file), Line: int(int32(code.line))}
	}
	described[code] = call
	return call, isName(call.Name) && isName(call.File) && call.Line >= 0
}

// text returns the value of a Python string, or "".
func (p *python) text(address uint64) string {
	header := p.memory.read(address, p.layout.asciiText)
	length := header.uint64(objectLength)
	state := header.uint8(stringState)
	width := state >> 2 & 7
	isCompact := state&(1<<5) != 0
	isASCII := state&(1<<6) != 0
	if header.uint64(objectType) != p.stringType || length > longestText || !isCompact {
		return ""
	}
	if isASCII {
		return string(p.memory.read(address+p.layout.asciiText, length))
	}
	if width != 1 && width != 2 && width != 4 {
		return ""
	}
	units := p.memory.read(address+p.layout.otherText, length*width)
	characters := make([]rune, length)
	for index := range length {
		characters[index] = rune(units.field(index*width, width))
	}
	return string(characters)
}
