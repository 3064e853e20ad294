package code

import (
	"regexp"
	"strings"
)

// withCode returns a change that adds code at the top of the file that contains an offset.
func (s *Script) withCode(offset int, code string) Change {
	served := []Edit{insertAtTop(s.Served, s.partAt(offset), code)}
	if !s.IsMapped() {
		return Change{Source: served, Served: served}
	}
	source := s.PlaceAt(offset).File
	return Change{Source: []Edit{insertAtTop(source, Span{source.lineStarts[0], len(source.Text)}, code)}, Served: served}
}

var (
	// preamble is the start of a statement that belongs at the top: an import, a directive or a require.
	preamble = regexp.MustCompile(`^(import\b[^;'"().]*['"][^'"\n]+['"](\s*(with|assert)\s*\{[^{}]*\})?|['"]use \w+['"]|(const|var|let)\s[^;=]+=\s*require\([^()]+\))`)
	// header matches a file's header comment, which has an empty line after it, or TypeScript's "/// <reference>"
	// lines.
	header = regexp.MustCompile(`^(?:(?s:\s*/\*.*?\*/|(?:\s*//[^\n]*)+?)[ \t]*\r?\n[ \t]*\r?\n|(?:///[^\n]*\n)+)`)
	// restOfLine matches where a line has no more code.
	restOfLine = regexp.MustCompile(`^[ \t]*(//[^\r\n]*)?(\r?\n|$)`)
)

// endOfPreamble returns the end of the imports and directives, which stay above the code that we add.
func endOfPreamble(text string, at int) int {
	for {
		start := skipTrivia(text, at)
		end := start + len(preamble.FindString(text[start:]))
		switch {
		case end == start:
			return at
		case nextIsOneOf(text, end, ";"):
			at = skipTrivia(text, end) + 1
		case restOfLine.MatchString(text[end:]) && !nextIsOneOf(text, end, ".,"):
			at = end
		default:
			return at // The statement continues, as in require("a").b.
		}
		// A comment stays with its line.
		at += len(strings.TrimRight(restOfLine.FindString(text[at:]), "\r\n"))
	}
}

func insertAtTop(file *File, part Span, code string) Edit {
	text := file.Text[:part.End]
	top := afterShebang(text, part.Start)
	first := skipTrivia(text, top)
	at := endOfPreamble(text, top)
	s := styleOf(text[top:])
	sharesLine := at > top && !restOfLine.MatchString(text[at:])
	if strings.HasSuffix(code, ";\n") && (sharesLine || nextIsOneOf(text, at, continuingMarks)) {
		s.hasSemicolons = true // Without a semicolon, the file's next code would continue our last statement.
	}
	code = s.applyTo(code, file.indentAt(first))
	if at > top {
		// Leave off our last newline. The existing line's newline comes after the inserted code.
		return Edit{File: file, Span: Span{at, at}, New: s.newline + s.newline + strings.TrimSuffix(code, s.newline), isOurCode: true}
	}
	at += len(header.FindString(text[at:first]))
	if line := file.lineAt(at); at != line.Start && at == line.End {
		at += strings.IndexByte(text[at:], '\n') + 1 // An inline script starts on the line of its <script> tag. Move to the next line.
	}
	return Edit{File: file, Span: Span{at, at}, New: code + s.newline, isOurCode: true}
}
