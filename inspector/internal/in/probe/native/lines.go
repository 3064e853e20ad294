package native

import (
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// sourceLine is a line of source code that makes a call.
type sourceLine struct {
	probe.Site
	// binary and functionEntry identify the function that contains the line. The name alone cannot, because overloads
	// and methods of different classes share names.
	binary        string
	functionEntry dwarf.Offset
	hasSource     bool // Its source file is on this machine.
	compiledIn    string
	// These three fields describe the function that contains the line. They may be unknown.
	linkageName string
	definedAt   int
	isLambda    bool
}

// lineCache finds source lines in DWARF debug information. It reads each compile unit only once.
type lineCache struct {
	files map[string]*debugFile
	found map[site][]sourceLine
}

// linesAt returns the source line of the call that returns to a site. If that call is in inlined code, the lines that
// it was inlined into follow. It returns nil without debug information.
func (b *lineCache) linesAt(s site) []sourceLine {
	if lines, ok := b.found[s]; ok || s.path == "" {
		return lines
	}
	file := b.file(s.path)
	b.found[s] = nil
	if address, ok := linkedAddress(file.segments, s.offset); ok {
		// A return address may already belong to the next line, so look up the byte before it.
		b.found[s] = file.linesOf(address - 1)
	}
	return b.found[s]
}

func (b *lineCache) file(path string) *debugFile {
	if b.files == nil {
		b.files = map[string]*debugFile{}
		b.found = map[site][]sourceLine{}
	}
	if b.files[path] == nil {
		b.files[path] = openDebugFile(path)
	}
	return b.files[path]
}

// linkedAddress turns an offset in a file into the address that its symbols and debug information use.
func linkedAddress(segments []*elf.Prog, offset uint64) (address uint64, ok bool) {
	for _, p := range segments {
		if p.Type == elf.PT_LOAD && offset >= p.Off && offset < p.Off+p.Filesz {
			return p.Vaddr + offset - p.Off, true
		}
	}
	return 0, false
}

type debugFile struct {
	path     string
	segments []*elf.Prog
	data     *dwarf.Data // It is nil if the file has none.
	units    map[dwarf.Offset]*compileUnit
}

func openDebugFile(path string) *debugFile {
	opened := &debugFile{path: path, units: map[dwarf.Offset]*compileUnit{}}
	if file, err := elf.Open(path); err == nil {
		defer func() { _ = file.Close() }()
		opened.segments = file.Progs
		opened.data, _ = file.DWARF() // Most programs are stripped.
	}
	return opened
}

// linesOf returns the source line of an address. If the code was inlined, the lines that it was inlined into follow.
func (f *debugFile) linesOf(address uint64) (lines []sourceLine) {
	if f.data == nil {
		return nil
	}
	entry, err := f.data.Reader().SeekPC(address)
	if err != nil {
		return nil
	}
	if f.units[entry.Offset] == nil {
		f.units[entry.Offset] = readUnit(f.data, entry)
	}
	unit := f.units[entry.Offset]
	// Search linearly, because the line table is not always sorted.
	row := slices.IndexFunc(unit.rows, func(r lineRow) bool { return r.holds(address) })
	if row < 0 {
		return nil
	}
	at := unit.rows[row].position
	for _, function := range unit.functionsAt(address) {
		// Line 0 stands for code that the compiler has merged from several lines.
		if at.file != nil && at.line > 0 {
			line := sourceLine{Site: probe.Site{URL: unit.pathOf(at.file), Line: at.line, Column: at.column}, binary: f.path}
			line.compiledIn = unit.folder
			f.describeFunction(&line, function.entry)
			if lambda := unit.lambdas[line.functionEntry]; lambda > 0 {
				line.definedAt = lambda
				line.isLambda = true
			}
			line.hasSource = isFile(line.URL)
			lines = append(lines, line)
		}
		at = function.inlinedAt
	}
	return lines
}

// describeFunction fills in the function's name and the line where it is defined. An inlined copy has no name of its
// own, so this follows DWARF's references until it finds a name. The name stays empty if there is none.
func (f *debugFile) describeFunction(line *sourceLine, offset dwarf.Offset) {
	// A copy refers to its original, which may refer to a declaration in a class. The limit stops a loop in a damaged
	// file.
	const mostEntries = 8
	entries := f.data.Reader()
	for range mostEntries {
		entries.Seek(offset)
		entry, err := entries.Next()
		if err != nil || entry == nil {
			break
		}
		if number, ok := entry.Val(dwarf.AttrDeclLine).(int64); ok && line.definedAt == 0 {
			line.definedAt = int(number)
		}
		if name, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			line.linkageName = name
		}
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			line.Function = name
			break
		}
		if original, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); ok {
			offset = original
		} else if declared, ok := entry.Val(dwarf.AttrSpecification).(dwarf.Offset); ok {
			offset = declared
		} else {
			break
		}
	}
	line.functionEntry = offset
}

// compileUnit is the debug information of one source file, with what it includes.
type compileUnit struct {
	folder    string // The compiler ran here.
	rows      []lineRow
	functions []functionCode // A function comes before those that were inlined into it.
	// lambdas maps the DWARF entry of each C++ lambda to its line. GCC records that line only on the lambda's unnamed
	// closure type.
	lambdas map[dwarf.Offset]int
}

type position struct {
	file         *dwarf.LineFile
	line, column int
}

// codeRange is a range of addresses. The start is included and the end is not.
type codeRange [2]uint64

func (r codeRange) holds(address uint64) bool { return address >= r[0] && address < r[1] }

type lineRow struct {
	codeRange
	position
}

// functionCode is one stretch of a function's code, or of an inlined copy of it.
type functionCode struct {
	codeRange
	entry     dwarf.Offset
	inlinedAt position // This is the call that was inlined. Its file is nil if the function was not inlined.
}

func readUnit(data *dwarf.Data, root *dwarf.Entry) *compileUnit {
	unit := &compileUnit{lambdas: map[dwarf.Offset]int{}}
	unit.folder, _ = root.Val(dwarf.AttrCompDir).(string)
	table, err := data.LineReader(root)
	if err != nil || table == nil {
		return unit
	}
	var last, row dwarf.LineEntry
	for ; table.Next(&row) == nil; last = row {
		if last.File != nil && !last.EndSequence && last.Address < row.Address {
			unit.rows = append(unit.rows, lineRow{codeRange{last.Address, row.Address}, position{last.File, last.Line, last.Column}})
		}
	}
	entries := data.Reader()
	entries.Seek(root.Offset)
	_, _ = entries.Next() // This is the unit itself.
	var parents []*dwarf.Entry
	for entry, err := entries.Next(); err == nil && entry != nil && entry.Tag != dwarf.TagCompileUnit; entry, err = entries.Next() {
		if last := len(parents) - 1; last >= 0 && entry.Tag == 0 {
			parents = parents[:last]
		} else if last >= 0 && entry.Val(dwarf.AttrName) == "operator()" && parents[last].Val(dwarf.AttrName) == nil {
			line, _ := parents[last].Val(dwarf.AttrDeclLine).(int64)
			unit.lambdas[entry.Offset] = int(line)
		}
		if entry.Children {
			parents = append(parents, entry)
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := data.Ranges(entry) // A function that was only declared has none.
		for _, r := range ranges {
			unit.functions = append(unit.functions, functionCode{r, entry.Offset, inlinedAt(entry, table.Files())})
		}
	}
	return unit
}

func inlinedAt(entry *dwarf.Entry, files []*dwarf.LineFile) position {
	file, ok := entry.Val(dwarf.AttrCallFile).(int64)
	if !ok || file < 0 || file >= int64(len(files)) {
		return position{}
	}
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	column, _ := entry.Val(dwarf.AttrCallColumn).(int64)
	return position{files[file], int(line), int(column)}
}

// functionsAt returns the functions that contain an address, innermost first. If the unit has only a line table, it
// returns one empty functionCode.
func (u *compileUnit) functionsAt(address uint64) (found []functionCode) {
	for _, function := range slices.Backward(u.functions) {
		if function.holds(address) {
			found = append(found, function)
		}
	}
	if len(found) == 0 {
		return []functionCode{{}}
	}
	return found
}

func (u *compileUnit) pathOf(file *dwarf.LineFile) string {
	if filepath.IsAbs(file.Name) {
		return filepath.Clean(file.Name)
	}
	return filepath.Join(u.folder, file.Name)
}
