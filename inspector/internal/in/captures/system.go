package captures

import (
	"bytes"
	"slices"
	"strings"
)

// Fact is a piece of metadata from a capture, such as the GPU's name or a comment.
type Fact struct{ Name, Value string }

// factNames maps each tool's name for a fact, as normalised by columnName, to our name for it.
var factNames = map[string]string{
	"processor": "cpu", "cpu": "cpu", "gpu": "gpu", "os": "os", "kernel": "kernel",
	"systemram": "ram", "ram": "ram", "motherboard": "motherboard", "resolution": "resolution",
	"driverpackage": "driver", "gpudriverversion": "driver", "driver": "driver", "comment": "comment",
	"browser": "browser",
}

// maxFactBytes is long enough for any hardware name, or a short comment.
const maxFactBytes = 300

// noteFact records a fact if its name is in factNames. Only the first value for each name is kept.
func (c *Capture) noteFact(name string, value []byte) {
	ours, known := factNames[name]
	value = bytes.TrimSpace(value[:min(len(value), maxFactBytes)])
	isEmpty := slices.Contains([]string{"", "-", "NA"}, string(value))
	// A number under "gpu" is the "GPU #" column, which is a count and not a name. A number under "ram" is from
	// MangoHud, which writes kB with no unit.
	_, isNumber := parsePlain(value)
	if isNumber && ours == "gpu" {
		return
	}
	if isNumber && name == "ram" {
		value = slices.Concat(value, []byte(" kB"))
	}
	if known && !isEmpty && !slices.ContainsFunc(c.System, func(f Fact) bool { return f.Name == ours }) {
		c.System = append(c.System, Fact{ours, strings.ToValidUTF8(string(value), "?")})
	}
}

func (c *Capture) noteFacts(names []string, line []byte, delimiter byte) {
	for i, cell := range split(nil, line, delimiter, len(names)) {
		c.noteFact(names[i], cell)
	}
}

// noteTitle reads a line above the header: CapFrameX's //Name=Value, or MangoHud's two lines about the system.
func (t *table) noteTitle(line []byte) {
	if rest, isComment := bytes.CutPrefix(trim(bytes.TrimRight(line, ",;\t")), []byte("//")); isComment {
		name, value, _ := bytes.Cut(rest, []byte("="))
		t.noteFact(columnName(name), value)
		return
	}
	if t.systemNames != nil {
		t.noteFacts(t.systemNames, line, t.systemDelimiter)
		t.systemNames = nil
		return
	}
	for _, delimiter := range []byte(delimiters) {
		if names := columnNames(line, delimiter); len(names) > 2 && slices.Equal(names[:3], []string{"os", "cpu", "gpu"}) {
			t.systemNames = names
			t.systemDelimiter = delimiter
		}
	}
}

// readUnrealFooter reports whether a line is one of the two that end Unreal's CSV. The first repeats the header.
// The second has metadata as "[name],value" pairs, which are recorded as facts.
func (t *table) readUnrealFooter(line []byte) (isEnd bool) {
	isName := func(cell []byte) bool {
		return bytes.HasPrefix(cell, []byte("[")) && bytes.HasSuffix(cell, []byte("]"))
	}
	start := split(t.cells[:0], line, t.delimiter, 3)
	if len(start[0]) > 0 && columnName(start[0]) == t.names[0] {
		return true
	}
	if !isName(start[0]) || len(start) == 3 && len(start[2]) > 0 && !isName(start[2]) {
		return false
	}
	cells := split(nil, line, t.delimiter, maxColumns)
	for i := 1; i < len(cells); i += 2 {
		t.noteFact(columnName(cells[i-1]), cells[i])
	}
	return true
}

// noteFirstRow reads hardware names from the first data row, where some tools put them. It skips MangoHud and
// Unreal, whose columns with those names hold measurements.
func (t *table) noteFirstRow(line []byte) {
	if t.format != mangoHud && t.format != unreal {
		t.noteFacts(t.names, line, t.delimiter)
	}
}
