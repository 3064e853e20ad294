package code

import (
	"regexp"
	"strings"
)

// Place is a place in the author's own source.
type Place struct {
	File         *File
	Offset       int
	Line, Column int // These count from 1.
}

// longestLine, in bytes, is longer than a hand-written line with no indent. A longer line with no indent is
// minified.
const longestLine = 200

// Excerpt returns the text to show for a place: its line without the indent. In a minified line, it returns only
// the expression.
func (p Place) Excerpt() Span {
	text := p.File.Text
	line := p.File.lineAt(p.Offset)
	if p.IsMinified() || line.End-line.Start > longestLine && p.File.indentAt(p.Offset) == "" {
		return Span{p.Offset, min(endOfExpression(text, p.Offset), line.End, p.Offset+longestLine)}
	}
	shown := strings.TrimLeftFunc(text[line.Start:line.End], isSpace)
	start := line.End - len(shown)
	return Span{start, start + len(strings.TrimRightFunc(shown, isSpace))}
}

// IsMinified reports whether the place is in a minified line.
func (p Place) IsMinified() bool {
	// A hand-written line is rarely a tenth of this length.
	const minified = 10 * longestLine
	line := p.File.lineAt(p.Offset)
	return line.End-line.Start > minified
}

var (
	memberChain = regexp.MustCompile(`^[\p{L}\p{N}_$]+(?:[!?]?\.#?[\p{L}\p{N}_$]+|\[[^\[\]\n]{1,24}\])*`)
	// owner matches the name of a class, or of an old-style constructor or prototype.
	owner = regexp.MustCompile(`\bclass\s+([A-Z]\w+)|\bfunction\s+([A-Z]\w+)\s*\(|\b([A-Z]\w+)\.prototype\b|\b([A-Z]\w+)\s*=\s*(?:class|function)\b`)
)

// NameAt returns a variable as the author wrote it, such as "this.position.y", even if the script is minified.
func (s *Script) NameAt(subject Span) string {
	place := s.PlaceAt(subject.Start)
	if name := memberChain.FindString(place.File.Text[place.Offset:]); s.IsMapped() && name != "" {
		return name
	}
	return s.Text[subject.Start:subject.End]
}

// TitleAt is NameAt with the class in place of "this", as in "Player.position.y".
func (s *Script) TitleAt(subject Span) string {
	name := s.NameAt(subject)
	member, isOwn := strings.CutPrefix(name, "this.")
	if !isOwn {
		return name
	}
	class := s.PlaceAt(subject.Start).Class()
	if class == "" {
		return name
	}
	return class + "." + member
}

// Class is the last class that starts before the place. It is empty if there is none.
func (p Place) Class() string {
	owners := owner.FindAllStringSubmatch(p.File.Text[:p.Offset], -1)
	if len(owners) == 0 || p.IsMinified() {
		return ""
	}
	return strings.Join(owners[len(owners)-1][1:], "")
}
