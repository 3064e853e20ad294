package native

import (
	"bytes"
	"encoding/binary"

	cfi "github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file unwinds a copied stack into return addresses. Optimised code has no frame pointers. But on amd64, even
// stripped code has an .eh_frame table, which says for each address where the caller's registers are saved.

// These are DWARF's numbers for registers.
const (
	stackPointer   = 7
	programCounter = 16
)

// snapshot holds a thread's registers, and a copy of its stack from the stack pointer upwards. For a blocked thread,
// the kernel gives only the stack pointer and the program counter. The other registers are 0.
type snapshot struct {
	registers [sampleRegisters]uint64
	stack     []byte
}

// word returns the 8 bytes that the stack held at an address, or 0 if the address is outside the copy.
func (s *snapshot) word(address uint64) uint64 {
	offset := address - s.registers[stackPointer]
	if offset > uint64(len(s.stack)) || offset+addressBytes > uint64(len(s.stack)) {
		return 0
	}
	return binary.LittleEndian.Uint64(s.stack[offset:])
}

// unwind returns an address within each function of a stack, the innermost first.
func (b *binaryCache) unwind(s *snapshot) (addresses []uint64) {
	registers := s.registers
	// Stop at an address that is not executable. That happens if the thread woke while its stack was being copied.
	for address := registers[programCounter]; len(addresses) < stacks.MostDepth && b.codeRegion(address) != nil; {
		addresses = append(addresses, address)
		code, linked := b.find(address)
		rules := code.rulesAt(linked)
		if rules == nil || rules.Regs[programCounter].Rule != cfi.RuleOffset {
			break
		}
		// DWARF calls this the canonical frame address. It is the caller's stack pointer.
		callerSP := registers[rules.CFA.Reg%sampleRegisters] + uint64(rules.CFA.Offset)
		if rules.CFA.Rule != cfi.RuleCFA || registers[rules.CFA.Reg%sampleRegisters] == 0 {
			callerSP = b.searchForCallerSP(s, registers[stackPointer]+code.localsAt(linked))
		}
		if callerSP <= registers[stackPointer] {
			break
		}
		for number, rule := range rules.Regs {
			if number < sampleRegisters && rule.Rule == cfi.RuleOffset {
				registers[number] = s.word(callerSP + uint64(rule.Offset))
			} else if number < sampleRegisters && rule.Rule == cfi.RuleExpression {
				registers[number] = 0
			}
		}
		registers[stackPointer] = callerSP
		// Subtract 1 to land inside the call. A return address may already be in the next line, or even the next
		// function.
		address = registers[programCounter] - 1
	}
	return addresses
}

// searchForCallerSP guesses the caller's stack pointer when the unwind rule needs a register that we lack. That happens
// in a blocked thread, for a function that uses a frame pointer. Above the function's locals lie only its saved
// registers and then its return address, so search there for a return address. It returns 0 if it finds none.
func (b *binaryCache) searchForCallerSP(s *snapshot, afterLocals uint64) uint64 {
	// This covers the six registers that a function saves, plus padding to align its stack to 64 bytes.
	const mostWords = 16
	for slot := afterLocals; slot < afterLocals+mostWords*addressBytes; slot += addressBytes {
		if code, linked := b.find(s.word(slot)); code.followsCall(linked) {
			return slot + addressBytes
		}
	}
	return 0
}

// localsAt returns how many bytes of locals the function at an address reserved in its prologue.
func (c *binaryCode) localsAt(address uint64) uint64 {
	// A function saves its registers and reserves its locals within this many bytes of code.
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

// followsCall reports whether an address comes right after a call instruction, and so could be a return address.
func (c *binaryCode) followsCall(address uint64) bool {
	const longestCall = 7
	code := c.read(address-longestCall, longestCall)
	if len(code) < longestCall || c.rulesAt(address-1) == nil {
		return false
	}
	// A direct call is the byte E8 and a 4-byte offset. An indirect call is FF, then a ModRM byte whose reg field is 2.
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
