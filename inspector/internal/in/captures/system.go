package captures

import (
	"bytes"
	"slices"
	"strings"
)

// Fact is something that a capture says of the machine, or of itself.
type Fact struct{ Name, Value string }

// factNames gives our name for each of the tools' own, as columnName leaves them.
var factNames = map[string]string{
	"processor": "cpu", "cpu": "cpu", "gpu": "gpu", "os": "os", "kernel": "kernel",
	"systemram": "ram", "ram": "ram", "motherboard": "motherboard", "resolution": "resolution",
	"driverpackage": "driver", "gpudriverversion": "driver", "driver": "driver", "comment": "comment",
	"browser": "browser",
}

// maxFactBytes holds any real name of a part, and a short comment.
const maxFactBytes = 300

// noteFact keeps the first value for each name that we know.
func (c *Capture) noteFact(name string, value []byte) {
	ours, known := factNames[name]
	value = bytes.TrimSpace(value[:min(len(value), maxFactBytes)])
	isEmpty := slices.Contains([]string{"", "-", "NA"}, string(value))
	// "GPU #" counts them, and MangoHud gives its memory with no unit.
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

// readUnrealsEnd takes the two lines that end Unreal's log: its header again, and one in which each [name] is followed by its value.
func (t *table) readUnrealsEnd(line []byte) (isEnd bool) {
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

// noteFirstRow reads the columns in which some tools name the machine's parts. Others have figures under those names.
func (t *table) noteFirstRow(line []byte) {
	if t.format != mangoHud && t.format != unreal {
		t.noteFacts(t.names, line, t.delimiter)
	}
}
