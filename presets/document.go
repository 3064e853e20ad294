package presets

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// A preset is tiny. The TOML parser recurses on brackets and is quadratic in
// keys, so a file with more of either than this is refused unread.
const maxMarks = 10000

// toUTF8 undoes what editors on Windows do to a text file.
func toUTF8(data []byte) []byte {
	from := unicode.UTF8BOM
	switch {
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		from = charmap.Windows1252
	}
	if text, err := from.NewDecoder().Bytes(data); err == nil {
		data = text
	}
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(string(data), "\x1a")))
}

// document is a parsed file that remembers the line of each key.
type document struct {
	name  string
	lines map[string]int // by path, such as "/lane/0/fps"
}

func decode(name string, data []byte) ([]byte, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: is over 1 MiB, too large for a preset", name)
	}
	return toUTF8(data), nil
}

func parseDocument(name string, data []byte) (table, error) {
	data, err := decode(name, data)
	if err != nil {
		return table{}, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return table{}, fmt.Errorf("%s: is empty; a preset needs at least one line, such as fps = 60", name)
	}
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("=")) > maxMarks || deepKey.Match(data) {
		return table{}, fmt.Errorf("%s: has too many keys or brackets for a preset; the limit is %d", name, maxMarks)
	}
	var values map[string]any
	err = toml.Unmarshal(data, &values)
	if spaced := bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" ")); err != nil && len(spaced) < len(data) { // pasted from a web page
		data, values = spaced, nil
		err = toml.Unmarshal(data, &values)
	}
	if err != nil {
		return table{}, syntaxError(name, data, err)
	}
	return table{&document{name, keyLines(data)}, "", values}, nil
}

var (
	deepKey  = regexp.MustCompile(`(?m)^[\s\[]*(?:[\w"' -]+\.){100}`)
	unquoted = regexp.MustCompile(`^\s*([\w.-]{1,40})\s*=\s*([\w./ -]{1,40}?)\s*(#.*)?$`)
)

func syntaxError(name string, data []byte, err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", name, cause)
	}
	row, _ := decode.Position()
	lines := strings.Split(string(data), "\n")
	line := lines[min(max(row, 1), len(lines))-1]
	switch m := unquoted.FindStringSubmatch(line); {
	case strings.Contains(cause, "already"):
	case strings.ContainsAny(line, "“”‘’"):
		cause = `curly quotes are not TOML; use straight ones (")`
	case m != nil && strings.TrimSpace(m[2]) != "":
		cause = fmt.Sprintf("this value needs quotes; write %s = %q", m[1], m[2])
	}
	return fmt.Errorf("%s:%d: %s", name, row, cause)
}

// keyLines finds the line of each key and table, in a file known to be valid.
func keyLines(data []byte) map[string]int {
	lines, counts := map[string]int{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(data)
	current, line, offset := "", 1, 0
	for parser.NextExpression() {
		e := parser.Expression()
		path := current
		if e.Kind != unstable.KeyValue {
			path = ""
		}
		for keys := e.Key(); keys.Next(); {
			at := max(int(keys.Node().Raw.Offset), offset)
			line, offset = line+bytes.Count(data[offset:at], []byte("\n")), at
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
			current = path
		}
	}
	return lines
}

// line returns the line of a path, or of the nearest table that holds it.
func (d *document) line(path string) int {
	for ; path != ""; path = path[:strings.LastIndex(path, "/")] {
		if line := d.lines[path]; line > 0 {
			return line
		}
	}
	return 1
}
