// Package textfile reads text as people save it, and TOML with the line of each
// key. It imports loopcore.
//
// Deprecated: this package is plumbing that presets and loopscope's own
// inspector share. It goes on working, but a game has no use for it.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ToUTF8 undoes what editors on Windows do to a text file.
func ToUTF8(data []byte) []byte {
	// With no byte order mark, UTF-16 shows by the zero half of its first character.
	zeroFirst := len(data) > 1 && data[0] == 0 && data[1] != 0
	zeroSecond := len(data) > 1 && data[0] != 0 && data[1] == 0
	from := unicode.UTF8BOM
	switch {
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), zeroFirst:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), zeroSecond:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case !utf8.Valid(data):
		from = charmap.Windows1252
	}
	if text, err := from.NewDecoder().Bytes(data); err == nil {
		data = text
	}
	const dosEndOfFile = "\x1a"
	text := strings.TrimSuffix(string(data), dosEndOfFile)
	return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}
