package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// maxMarks limits the total of "[" and "=" in a file. The TOML parser recurses on brackets, and takes
// quadratic time in the number of keys. So a file over the limit is refused before parsing. Real files are
// far smaller.
const maxMarks = 10000

// document is a parsed file that remembers the line of each key.
type document struct {
	name  string
	lines map[string]int // by path, such as "/lane/0/fps"
}

// ParseTOML parses text from ToUTF8, and returns the top-level table. Each error starts with name.
func ParseTOML(name string, data []byte) (Field, error) {
	marks := bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("="))
	if marks > maxMarks || deepKey.Match(data) {
		return Field{}, fmt.Errorf("%s: has too many keys or brackets; the limit is %d", name, maxMarks)
	}
	values := map[string]any{}
	err := toml.Unmarshal(data, &values)
	noBreakSpace := []byte("\u00a0") // text that is pasted from a web page has these
	if err != nil && bytes.Contains(data, noBreakSpace) {
		data = bytes.ReplaceAll(data, noBreakSpace, []byte(" "))
		clear(values)
		err = toml.Unmarshal(data, &values)
	}
	if err != nil {
		return Field{}, syntaxError(name, data, err)
	}
	doc := &document{name: name, lines: keyLines(data)}
	return Field{doc: doc, Value: values}, nil
}

var (
	// deepKey matches a key with a hundred dots or more.
	deepKey = regexp.MustCompile(`(?m)^[\s\[]*(?:[\w"' -]+\.){100}`)
	// unquoted matches a key and a value that lacks its quotes.
	unquoted = regexp.MustCompile(`^\s*([\w.-]{1,40})\s*=\s*([\w./ -]{1,40}?)\s*(#.*)?$`)
)

func syntaxError(name string, data []byte, err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", name, cause)
	}
	row, _ := decodeErr.Position()
	lines := strings.Split(string(data), "\n")
	line := lines[min(max(row, 1), len(lines))-1]
	m := unquoted.FindStringSubmatch(line)
	switch {
	case strings.Contains(cause, "already"): // a repeated key, which the parser explains well
	case strings.ContainsAny(line, "“”‘’"):
		cause = `curly quotes are not TOML; use straight ones (")`
	case m != nil && strings.TrimSpace(m[2]) != "":
		cause = fmt.Sprintf("this value needs quotes; write %s = %q", m[1], m[2])
	}
	return fmt.Errorf("%s:%d: %s", name, row, cause)
}

// keyLines finds the line of each key and table, in a file known to be valid.
func keyLines(data []byte) map[string]int {
	lines := map[string]int{}
	counts := map[string]int{} // the number of tables so far in each array of tables
	var parser unstable.Parser
	parser.Reset(data)
	tablePath := ""
	line := 1
	offset := 0
	for parser.NextExpression() {
		e := parser.Expression()
		path := tablePath
		if e.Kind != unstable.KeyValue {
			path = ""
		}
		keys := e.Key()
		for keys.Next() {
			at := max(int(keys.Node().Raw.Offset), offset)
			line += bytes.Count(data[offset:at], []byte("\n"))
			offset = at
			path += "/" + string(keys.Node().Data)
			if lines[path] == 0 {
				lines[path] = line
			}
			if keys.IsLast() && e.Kind == unstable.ArrayTable {
				counts[path]++
			}
			if n := counts[path]; n > 0 {
				path += "/" + strconv.Itoa(n-1)
			}
		}
		lines[path] = line
		if e.Kind != unstable.KeyValue {
			tablePath = path
		}
	}
	return lines
}

// line returns the line of a path, or of the nearest table that holds it.
func (d *document) line(path string) int {
	for path != "" {
		if line := d.lines[path]; line > 0 {
			return line
		}
		path = path[:strings.LastIndex(path, "/")]
	}
	return 1
}
