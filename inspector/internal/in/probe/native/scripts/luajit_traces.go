package scripts

import "bytes"

// These are offsets in LuaJIT 2.1 for amd64 with 64-bit references (GC64).
const (
	traceSnapshotCount = 10  // GCtrace.nsnap
	traceSnapshots     = 48  // GCtrace.snap
	traceSnapshotMap   = 56  // GCtrace.snapmap
	traceStartPC       = 72  // GCtrace.startpc
	traceCodeBytes     = 84  // GCtrace.szmcode
	traceCode          = 88  // GCtrace.mcode
	traceLoop          = 96  // GCtrace.mcloop
	traceSpillBytes    = 102 // GCtrace.spadjust
	traceSize          = 120

	snapshotMapIndex = 0  // SnapShot.mapofs
	snapshotCode     = 6  // SnapShot.mcofs
	snapshotEntries  = 10 // SnapShot.nent
	snapshotSize     = 12

	// The interpreter puts this much on the C stack before it enters a trace.
	traceEntryBytes = 16
)

// traceListOffsets are the offsets from global_State to jit_State.trace, in LuaJIT's releases of 2022, 2025 and 2026.
var traceListOffsets = []uint64{1112, 1120, 1128}

// mostSpillBytes bounds the search for a trace's return address. Few traces keep more than 32 values on the stack.
const mostSpillBytes = 256

// functionInTrace returns the Lua function of the compiled trace that is running, or that called the running C code.
func (l *luaJIT) functionInTrace(m *Moment, global, cFrame uint64) luaFunction {
	if trace := l.traceAt(global, m.Registers[rip]); trace != nil {
		return l.functionOfTrace(trace, m.Registers[rip])
	}
	for spilled := uint64(0); spilled <= mostSpillBytes; spilled += 16 {
		returnAddress := m.stackWord(cFrame - traceEntryBytes - spilled - 8)
		trace := l.traceAt(global, returnAddress)
		if trace != nil && trace.uint16(traceSpillBytes) == spilled {
			return l.functionOfTrace(trace, returnAddress-1)
		}
	}
	return luaFunction{}
}

// traceAt returns the trace whose machine code holds an address, or nil.
// Near its start, each trace stores its number with "mov dword [r14+offset], number".
func (l *luaJIT) traceAt(global, address uint64) block {
	if l.isOwnCode(address) {
		return nil
	}
	before := l.memory.readBefore(address, searchedBytes)
	store := bytes.LastIndex(before, []byte{0x41, 0xc7, 0x86})
	if store < 0 {
		return nil
	}
	number := before[store:].uint16(7)
	for _, offset := range traceListOffsets {
		traces := l.memory.word(global + offset)
		trace := l.memory.read(l.memory.word(traces+8*number), traceSize)
		if trace.uint8(luaType) == typeTrace && address-trace.uint64(traceCode) < trace.uint32(traceCodeBytes) {
			return trace
		}
	}
	return nil
}

// functionOfTrace returns the Lua function that an address in a compiled trace belongs to. A loop trace counts as the
// function that contains the loop, including any code inlined into it. Any other trace may cross several functions, so
// the snapshots before and after the address must name the same function.
func (l *luaJIT) functionOfTrace(trace block, address uint64) luaFunction {
	if trace.uint32(traceLoop) != 0 {
		return l.functionAt(trace.uint64(traceStartPC))
	}
	snapshots := l.memory.read(trace.uint64(traceSnapshots), snapshotSize*trace.uint16(traceSnapshotCount))
	for next := snapshotSize; next < len(snapshots); next += snapshotSize {
		if snapshots[next:].uint16(snapshotCode) <= address-trace.uint64(traceCode) {
			continue
		}
		function := l.functionOfSnapshot(trace, snapshots[next-snapshotSize:])
		if function == l.functionOfSnapshot(trace, snapshots[next:]) {
			return function
		}
		break
	}
	return luaFunction{}
}

func (l *luaJIT) functionOfSnapshot(trace, snapshot block) luaFunction {
	// The PC follows the snapshot's entries in the map, shifted left by one byte.
	index := snapshot.uint32(snapshotMapIndex) + snapshot.uint8(snapshotEntries)
	return l.functionAt(l.memory.word(trace.uint64(traceSnapshotMap)+4*index) >> 8)
}
