package scripts

import (
	"debug/elf"
	"fmt"
)

// pythonLayout holds the offsets that differ between versions of CPython. The
// comments give the names of the fields in CPython's headers.
type pythonLayout struct {
	firstInterpreter uint64 // _PyRuntimeState.interpreters.head
	firstThread      uint64 // PyInterpreterState.threads.head
	threadID         uint64 // PyThreadState.native_thread_id
	cFrame           uint64 // PyThreadState.cframe, or 0 if there is none
	currentFrame     uint64 // current_frame, in the _PyCFrame or else in the PyThreadState
	frameCode        uint64 // _PyInterpreterFrame.f_code or f_executable
	frameCaller      uint64 // _PyInterpreterFrame.previous
	frameOwner       uint64 // _PyInterpreterFrame.owner
	firstLine        uint64 // PyCodeObject.co_firstlineno
	bytecode         uint64 // PyCodeObject.co_code_adaptive
	asciiText        uint64 // sizeof(PyASCIIObject)
	otherText        uint64 // sizeof(PyCompactUnicodeObject)
}

// pythonLayouts has a layout for each minor version of Python 3 that can be read.
var pythonLayouts = map[uint64]pythonLayout{
	11: {
		firstInterpreter: 40, firstThread: 16, threadID: 160, cFrame: 56, currentFrame: 8,
		frameCode: 32, frameCaller: 48, frameOwner: 69, firstLine: 72, bytecode: 184, asciiText: 48, otherText: 72,
	},
	12: {
		firstInterpreter: 40, firstThread: 72, threadID: 144, cFrame: 56, currentFrame: 0,
		frameCode: 0, frameCaller: 8, frameOwner: 70, firstLine: 68, bytecode: 192, asciiText: 40, otherText: 56,
	},
	13: {
		threadID: 160, currentFrame: 72,
		frameCode: 0, frameCaller: 8, frameOwner: 70, firstLine: 68, bytecode: 200, asciiText: 40, otherText: 56,
	},
	14: {
		threadID: 160, currentFrame: 72,
		frameCode: 0, frameCaller: 8, frameOwner: 74, firstLine: 68, bytecode: 208, asciiText: 40, otherText: 56,
	},
}

// From 3.13, _PyRuntime opens with _Py_DebugOffsets. It gives the two offsets
// that move when a patch release adds to the runtime's private state.
const (
	debugCookie           = "xdebugpy"
	debugFreeThreaded     = 16
	debugFirstInterpreter = 40
	debugFirstThread      = 72
)

// findPython returns nil if none of the files is a version of CPython that can be read.
func findPython(pid, threadID int, memory reader, code []Mapping) *python {
	tried := map[string]bool{}
	for _, mapping := range code {
		if tried[mapping.Path] {
			continue
		}
		tried[mapping.Path] = true
		symbols := exportedSymbols(pid, mapping)
		version := memory.word(symbols["Py_Version"])
		layout, known := pythonLayouts[version>>16&0xff]
		if !known || version>>24 != 3 || symbols["_PyRuntime"] == 0 {
			continue
		}
		if layout.firstInterpreter == 0 {
			debug := memory.read(symbols["_PyRuntime"], debugFirstThread+8)
			if debug == nil || string(debug[:len(debugCookie)]) != debugCookie || debug.uint64(debugFreeThreaded) != 0 {
				return nil
			}
			layout.firstInterpreter = debug.uint64(debugFirstInterpreter)
			layout.firstThread = debug.uint64(debugFirstThread)
		}
		return &python{
			memory:     memory,
			layout:     layout,
			threadID:   uint64(threadID),
			runtime:    symbols["_PyRuntime"],
			codeType:   symbols["PyCode_Type"],
			stringType: symbols["PyUnicode_Type"],
		}
	}
	return nil
}

// exportedSymbols returns the addresses in the process of what a mapped file exports. Any one of the file's mappings will do.
func exportedSymbols(pid int, mapping Mapping) map[string]uint64 {
	file, err := elf.Open(fmt.Sprintf("/proc/%d/root%s", pid, mapping.Path))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols()
	if err != nil || file.Machine != elf.EM_X86_64 {
		return nil
	}
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_LOAD || segment.Off&^(pageSize-1) != mapping.Offset {
			continue
		}
		shift := mapping.Start - segment.Vaddr&^(pageSize-1)
		addresses := map[string]uint64{}
		for _, symbol := range symbols {
			if symbol.Section != elf.SHN_UNDEF {
				addresses[symbol.Name] = symbol.Value + shift
			}
		}
		return addresses
	}
	return nil
}
