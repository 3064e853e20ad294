package native

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// site is a place in a program or a library. Unlike an address, it is the same in every run.
type site struct {
	path   string // It is empty for code that was made while the game ran.
	offset uint64
}

// region is a part of a file that a process has mapped.
type region struct {
	start, end uint64
	site
}

func regionsOf(pid int64) (regions []region) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // A process that has ended has none.
	for line := range strings.Lines(string(data)) {
		var r region
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &r.start, &r.end, &permissions, &r.offset); err != nil {
			continue
		}
		if slash := strings.IndexByte(line, '/'); slash >= 0 {
			r.path = strings.TrimSpace(line[slash:])
		}
		regions = append(regions, r)
	}
	return regions
}

// addressBook turns one process's addresses into sites.
type addressBook struct {
	pid     int64
	regions []region
	// isFresh is set once the regions have been read for the present frame. Reading
	// them again for each of its calls could take seconds.
	isFresh bool
}

func (b *addressBook) siteOf(address uint64) site {
	holds := func(r region) bool { return address >= r.start && address < r.end }
	if !b.isFresh && !slices.ContainsFunc(b.regions, holds) {
		b.regions = regionsOf(b.pid) // It may have loaded another library.
		b.isFresh = true
	}
	i := slices.IndexFunc(b.regions, holds)
	if i < 0 || b.regions[i].path == "" {
		return site{}
	}
	r := b.regions[i]
	return site{r.path, r.offset + address - r.start}
}

// lineBook finds lines of source, and reads each file's debug information once.
type lineBook struct {
	files map[string]debugFile
}

type debugFile struct {
	segments []*elf.Prog
	data     *dwarf.Data // It is nil if the file has none.
}

// describe finds the line that called a function, or else the file.
func (b *lineBook) describe(function string, s site) probe.Site {
	found := probe.Site{URL: s.path}
	if s.path != "" {
		if line, ok := b.open(s.path).lineAt(s.offset); ok {
			found = line
		}
	}
	found.Callee = function
	return found
}

func (b *lineBook) open(path string) debugFile {
	if known, ok := b.files[path]; ok {
		return known
	}
	var opened debugFile
	if file, err := elf.Open(path); err == nil {
		defer func() { _ = file.Close() }()
		opened.segments = file.Progs
		opened.data, _ = file.DWARF() // Most programs are stripped.
	}
	if b.files == nil {
		b.files = map[string]debugFile{}
	}
	b.files[path] = opened
	return opened
}

func (f debugFile) lineAt(offset uint64) (probe.Site, bool) {
	i := slices.IndexFunc(f.segments, func(p *elf.Prog) bool {
		return p.Type == elf.PT_LOAD && offset >= p.Off && offset < p.Off+p.Filesz
	})
	if i < 0 || f.data == nil {
		return probe.Site{}, false
	}
	// A site is where the call returns to, which may be the next line's start.
	address := f.segments[i].Vaddr + offset - f.segments[i].Off - 1
	unit, err := f.data.Reader().SeekPC(address)
	if err != nil {
		return probe.Site{}, false
	}
	lines, err := f.data.LineReader(unit)
	if err != nil || lines == nil {
		return probe.Site{}, false
	}
	// The table is not always in order, so it is read whole.
	var last, entry dwarf.LineEntry
	for ; lines.Next(&entry) == nil; last = entry {
		if last.File != nil && !last.EndSequence && last.Address <= address && address < entry.Address {
			return probe.Site{URL: last.File.Name, Line: last.Line, Column: last.Column, Function: f.functionAt(unit, address)}, true
		}
	}
	return probe.Site{}, false
}

// functionAt is empty if the debug information names no function there.
func (f debugFile) functionAt(unit *dwarf.Entry, address uint64) string {
	entries := f.data.Reader()
	entries.Seek(unit.Offset)
	_, _ = entries.Next() // This is the unit itself.
	for entry, err := entries.Next(); err == nil && entry != nil && entry.Tag != dwarf.TagCompileUnit; entry, err = entries.Next() {
		if entry.Tag != dwarf.TagSubprogram {
			continue
		}
		ranges, _ := f.data.Ranges(entry) // A function that was only declared has none.
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return address >= r[0] && address < r[1] }) {
			name, _ := entry.Val(dwarf.AttrName).(string)
			return name
		}
	}
	return ""
}
