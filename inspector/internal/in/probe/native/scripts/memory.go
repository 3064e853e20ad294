package scripts

import (
	"encoding/binary"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	pageSize = 4096
	// A process's addresses lie between these two. Linux maps nothing lower by default.
	lowestAddress = 1 << 16
	addressLimit  = 1 << 47
	// longestText is Linux's limit for a path. A longer name or file name is taken for garbage.
	longestText = 4096
)

// block is a copy of some of the game's memory. A field outside it reads as 0,
// so an object that could not be read fails its checks like any other garbage.
type block []byte

func (b block) field(offset, size uint64) uint64 {
	if offset > uint64(len(b)) || size > uint64(len(b))-offset {
		return 0
	}
	var word [8]byte
	copy(word[:], b[offset:offset+size])
	return binary.LittleEndian.Uint64(word[:])
}

func (b block) uint8(offset uint64) uint64  { return b.field(offset, 1) }
func (b block) uint16(offset uint64) uint64 { return b.field(offset, 2) }
func (b block) uint32(offset uint64) uint64 { return b.field(offset, 4) }
func (b block) uint64(offset uint64) uint64 { return b.field(offset, 8) }

type reader struct{ memory io.ReaderAt }

// read returns nil unless all of the bytes can be read.
func (r reader) read(address, size uint64) block {
	if address < lowestAddress || address >= addressLimit {
		return nil
	}
	copied := make(block, size)
	if count, _ := r.memory.ReadAt(copied, int64(address)); count != len(copied) {
		return nil
	}
	return copied
}

func (r reader) word(address uint64) uint64 { return r.read(address, 8).uint64(0) }

// readBefore returns up to size bytes that end at an address. If the first pages are not mapped, the result is shorter.
func (r reader) readBefore(end, size uint64) block {
	if end < lowestAddress || end >= addressLimit {
		return nil
	}
	for start := end - size; start < end; start = start&^(pageSize-1) + pageSize {
		if copied := r.read(start, end-start); copied != nil {
			return copied
		}
	}
	return nil
}

// isName reports whether text can be the name of a function or a file.
func isName(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
