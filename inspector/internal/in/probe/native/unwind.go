package native

import (
	"bytes"
	"encoding/binary"

	cfi "github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// Optimised code has no frame pointers. But on amd64 even stripped code has a table, .eh_frame,
// which says for each address where the caller's registers are kept. This file follows those.

// These are DWARF's numbers for registers.
const (
	stackPointer   = 7
	programCounter = 16
)

// snapshot is a thread's registers, and a copy of its stack from the stack pointer up.
// Of a blocked thread, the kernel tells only two registers, and the others are 0.
type snapshot struct {
	registers [sampleRegisters]uint64
	stack     []byte
}

// word returns 0 for an address outside the copy.
func (s *snapshot) word(address uint64) uint64 {
	offset := address - s.registers[stackPointer]
	if offset > uint64(len(s.stack)) || offset+addressBytes > uint64(len(s.stack)) {
		return 0
	}
	return binary.LittleEndian.Uint64(s.stack[offset:])
}

// unwind returns an address within each function of a stack, the innermost first.
func (b *binaryBook) unwind(s *snapshot) (addresses []uint64) {
	registers := s.registers
	// An address that cannot be run comes from a thread that woke while its stack was copied.
	for address := registers[programCounter]; len(addresses) < stacks.MostDepth && b.codeRegion(address) != nil; {
		addresses = append(addresses, address)
		code, linked := b.find(address)
		rules := code.rulesAt(linked)
		if rules == nil || rules.Regs[programCounter].Rule != cfi.RuleOffset {
			break
		}
		// DWARF calls this the canonical frame address. It is the caller's stack pointer.
		top := registers[rules.CFA.Reg%sampleRegisters] + uint64(rules.CFA.Offset)
		if rules.CFA.Rule != cfi.RuleCFA || registers[rules.CFA.Reg%sampleRegisters] == 0 {
			top = b.searchForTop(s, registers[stackPointer]+code.localsAt(linked))
		}
		if top <= registers[stackPointer] {
			break
		}
		for number, rule := range rules.Regs {
			if number < sampleRegisters && rule.Rule == cfi.RuleOffset {
				registers[number] = s.word(top + uint64(rule.Offset))
			} else if number < sampleRegisters && rule.Rule == cfi.RuleExpression {
				registers[number] = 0
			}
		}
		registers[stackPointer] = top
		// A return address may be in the next line, or even the next function.
		address = registers[programCounter] - 1
	}
	return addresses
}

// searchForTop is for a function whose rule needs a register that we lack, as one with a frame pointer
// does in a blocked thread. Past its locals it has only saved registers, and then its return address.
func (b *binaryBook) searchForTop(s *snapshot, afterLocals uint64) uint64 {
	// This is the six registers that a function saves, and padding to align its stack to 64 bytes.
	const mostWords = 16
	for slot := afterLocals; slot < afterLocals+mostWords*addressBytes; slot += addressBytes {
		if code, linked := b.find(s.word(slot)); code.followsCall(linked) {
			return slot + addressBytes
		}
	}
	return 0
}

// localsAt returns the bytes that the function has taken from the stack as it began.
func (c *binaryCode) localsAt(address uint64) uint64 {
	// A function saves its registers, and takes that room, within so many bytes of code.
	const longestPrologue = 48
	start := c.startOf(address)
	prologue := c.read(start, min(address-start, longestPrologue))
	// These are the two forms of "sub $n, %rsp".
	if _, rest, ok := bytes.Cut(prologue, []byte{0x48, 0x81, 0xec}); ok && len(rest) >= 4 {
		return uint64(binary.LittleEndian.Uint32(rest))
	}
	if _, rest, ok := bytes.Cut(prologue, []byte{0x48, 0x83, 0xec}); ok && len(rest) >= 1 {
		return uint64(rest[0])
	}
	return 0
}

// followsCall reports whether an address could be one that a call returns to.
func (c *binaryCode) followsCall(address uint64) bool {
	const longestCall = 7
	code := c.read(address-longestCall, longestCall)
	if len(code) < longestCall || c.rulesAt(address-1) == nil {
		return false
	}
	// A direct call is the byte E8 and four more. An indirect one is FF, and then a byte with a 2 in its middle bits.
	if code[longestCall-5] == 0xe8 {
		return true
	}
	for _, length := range []int{2, 3, 4, 6, 7} {
		if at := longestCall - length; code[at] == 0xff && code[at+1]>>3&7 == 2 {
			return true
		}
	}
	return false
}
