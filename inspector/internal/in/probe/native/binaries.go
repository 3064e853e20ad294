package native

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	cfi "github.com/go-delve/delve/pkg/dwarf/frame"
)

// binaryCache holds the programs and libraries that one process has mapped. It reads each file when it is first needed.
type binaryCache struct {
	memory  io.ReaderAt // This reads the game's memory. It is nil if that is forbidden.
	regions []region
	opened  map[string]*binaryCode
}

// binaryCode holds what is needed from one ELF file to unwind stacks and name functions. rulesAt and read accept a nil
// receiver, and then find nothing.
type binaryCode struct {
	path     string
	file     *os.File // It is nil for the vDSO, which has no file.
	segments []*elf.Prog
	table    cfi.FrameDescriptionEntries
	rules    map[uint64]*cfi.FrameContext
	symbols  []elf.Symbol // These are the file's functions, sorted by address.
	// debugPath is the file that holds the debug information: a separate debug file, or else path.
	debugPath string
}

func (b *binaryCache) close() {
	for _, code := range b.opened {
		if code != nil {
			code.file.Close()
		}
	}
}

// codeRegion returns the executable region that contains an address, or nil.
func (b *binaryCache) codeRegion(address uint64) *region {
	i := sort.Search(len(b.regions), func(i int) bool { return b.regions[i].end > address })
	if i == len(b.regions) || !b.regions[i].holds(address) || !b.regions[i].isCode {
		return nil
	}
	return &b.regions[i]
}

// find returns the file that contains a run-time address, and the matching link-time address in that file. The file is
// nil for generated (JIT) code.
func (b *binaryCache) find(address uint64) (code *binaryCode, linked uint64) {
	r := b.codeRegion(address)
	if r == nil || r.path == "" {
		return nil, 0
	}
	code, isOpen := b.opened[r.path]
	if !isOpen {
		code = b.open(*r)
		b.opened[r.path] = code
	}
	if code == nil {
		return nil, 0
	}
	linked, _ = linkedAddress(code.segments, r.offset+address-r.start)
	return code, linked
}

// open reads the file mapped in a region. It returns nil if the file is not ELF, such as a Windows program under Wine.
func (b *binaryCache) open(r region) *binaryCode {
	code := &binaryCode{path: r.path, rules: map[uint64]*cfi.FrameContext{}}
	var content io.ReaderAt
	if r.path == kernelCode && b.memory != nil {
		content = io.NewSectionReader(b.memory, int64(r.start), int64(r.end-r.start))
	} else {
		code.file, _ = os.Open(r.path) // If this fails, elf.NewFile fails below.
		content = code.file
	}
	file, err := elf.NewFile(content)
	if err != nil {
		code.file.Close()
		return nil
	}
	code.segments = file.Progs
	code.table = readUnwindTable(file)
	code.symbols = functionSymbols(file)
	code.debugPath = r.path
	if path := separateDebugFile(file, r.path); path != "" {
		if debug, err := elf.Open(path); err == nil {
			code.debugPath = path
			code.symbols = append(code.symbols, functionSymbols(debug)...)
			_ = debug.Close()
		}
	}
	slices.SortFunc(code.symbols, bySymbolAddress)
	code.symbols = slices.CompactFunc(code.symbols, func(a, b elf.Symbol) bool { return a.Value == b.Value })
	return code
}

func readUnwindTable(file *elf.File) (table cfi.FrameDescriptionEntries) {
	// The parser panics on a damaged table.
	defer func() { _ = recover() }()
	section := file.Section(".eh_frame")
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	parsed, _ := cfi.Parse(data, binary.LittleEndian, 0, addressBytes, section.Addr)
	return parsed.Append(nil) // This sorts it.
}

func functionSymbols(file *elf.File) []elf.Symbol {
	// A stripped file has only its exported symbols.
	all, _ := file.Symbols()
	exported, _ := file.DynamicSymbols()
	return slices.DeleteFunc(append(all, exported...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 || s.Section == elf.SHN_UNDEF
	})
}

// bySymbolAddress sorts symbols by address. Of several names for one function, the shortest comes first, such as write
// before __libc_write.
func bySymbolAddress(a, b elf.Symbol) int {
	return cmp.Or(cmp.Compare(a.Value, b.Value), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
}

// separateDebugFile returns the path of a binary's separate debug file, or "". Like gdb, it tries the build ID first,
// and then .gnu_debuglink.
func separateDebugFile(file *elf.File, path string) string {
	content := func(name string) (data []byte) {
		if section := file.Section(name); section != nil {
			data, _ = section.Data()
		}
		return data
	}
	var paths []string
	const noteHeaderBytes = 16
	if note := content(".note.gnu.build-id"); len(note) > noteHeaderBytes+1 {
		id := note[noteHeaderBytes:]
		paths = append(paths, fmt.Sprintf("/usr/lib/debug/.build-id/%x/%x.debug", id[:1], id[1:]))
	}
	if name, _, _ := strings.Cut(string(content(".gnu_debuglink")), "\x00"); name != "" {
		paths = append(paths, filepath.Join(filepath.Dir(path), name), filepath.Join(filepath.Dir(path), ".debug", name))
	}
	if i := slices.IndexFunc(paths, isFile); i >= 0 {
		return paths[i]
	}
	return ""
}

// rulesAt returns the unwind rules for an address, which say where the caller's registers are saved. It returns nil if
// there are none.
func (c *binaryCode) rulesAt(address uint64) (rules *cfi.FrameContext) {
	if c == nil {
		return nil
	}
	if known, ok := c.rules[address]; ok {
		return known
	}
	// The parser panics on a damaged table.
	defer func() { _ = recover() }()
	if entry, err := c.table.FDEForPC(address); err == nil {
		rules, _ = entry.EstablishFrame(address)
	}
	c.rules[address] = rules
	return rules
}

// startOf returns the start of the function that contains an address, or 0.
func (c *binaryCode) startOf(address uint64) uint64 {
	entry, err := c.table.FDEForPC(address)
	if err != nil {
		return 0
	}
	return entry.Begin()
}

// symbolAt returns the symbol of the function that contains an address. It returns an empty symbol in stripped code.
func (c *binaryCode) symbolAt(address uint64) elf.Symbol {
	next, _ := slices.BinarySearchFunc(c.symbols, address+1, func(s elf.Symbol, after uint64) int { return cmp.Compare(s.Value, after) })
	if next > 0 && address-c.symbols[next-1].Value < c.symbols[next-1].Size {
		return c.symbols[next-1]
	}
	return elf.Symbol{}
}

// read returns up to length bytes of machine code from a link-time address.
func (c *binaryCode) read(address, length uint64) []byte {
	if c == nil {
		return nil
	}
	for _, p := range c.segments {
		if p.Type == elf.PT_LOAD && address-p.Vaddr < p.Filesz {
			code := make([]byte, length)
			got, _ := p.ReadAt(code, int64(address-p.Vaddr))
			return code[:got]
		}
	}
	return nil
}
