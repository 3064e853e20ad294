// Package textfile reads text files in the encodings that editors commonly save. It also parses TOML, and
// keeps the line number of each key. It imports loopcore.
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

// ToUTF8 converts text from UTF-16 or Windows-1252 to UTF-8. It removes any byte order mark, and changes
// all line endings to "\n".
func ToUTF8(data []byte) []byte {
	// Without a byte order mark, UTF-16 is detected by the zero byte in its first character, which is nearly always ASCII.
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
