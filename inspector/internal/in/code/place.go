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

// longestLine, in bytes, is more than a person writes at the left margin. A longer line there is minified.
const longestLine = 200

// Excerpt is the span to show for a place: its line with no indent, or of a minified line its expression.
func (p Place) Excerpt() Span {
	text := p.File.Text
	line := p.File.lineAt(p.Offset)
	if p.IsMinified() || line.End-line.Start > longestLine && p.File.indentAt(p.Offset) == "" {
		return Span{p.Offset, min(endOfExpression(text, p.Offset), line.End, p.Offset+longestLine)}
	}
	shown := strings.TrimLeft(text[line.Start:line.End], whitespace)
	start := line.End - len(shown)
	return Span{start, start + len(strings.TrimRight(shown, whitespace))}
}

// IsMinified reports whether the place is in code that nobody would edit.
func (p Place) IsMinified() bool {
	// A person's longest line is seldom a tenth as long.
	const minified = 10 * longestLine
	line := p.File.lineAt(p.Offset)
	return line.End-line.Start > minified
}

var (
	memberChain = regexp.MustCompile(`^[\p{L}\p{N}_$]+(?:[!?]?\.#?[\p{L}\p{N}_$]+|\[[^\[\]\n]{1,24}\])*`)
	// owner finds a class, or a constructor or a prototype in the older style.
	owner = regexp.MustCompile(`\bclass\s+([A-Z]\w+)|\bfunction\s+([A-Z]\w+)\s*\(|\b([A-Z]\w+)\.prototype\b|\b([A-Z]\w+)\s*=\s*(?:class|function)\b`)
)

// NameAt is the author's own text for the state that starts at an offset, as in "this.position.y".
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
	place := s.PlaceAt(subject.Start)
	owners := owner.FindAllStringSubmatch(place.File.Text[:place.Offset], -1)
	if len(owners) == 0 || place.IsMinified() {
		return name
	}
	return strings.Join(owners[len(owners)-1][1:], "") + "." + member
}

// endOfExpression scans text that cannot be parsed as a whole, such as TypeScript. It stops at
// a comma, a semicolon or a line's end outside all brackets, or at a bracket that it did not open.
func endOfExpression(text string, start int) int {
	end := start
	var depth int
	for at := skipTrivia(text, start); at < len(text); at = skipTrivia(text, end) {
		character := text[at]
		isOnNewLine := at > start && strings.Contains(text[end:at], "\n")
		goesOn := strings.IndexByte("+-*/%.?:&|<>=", character) >= 0 && !strings.HasPrefix(text[at:], "++") && !strings.HasPrefix(text[at:], "--")
		if depth == 0 && (strings.IndexByte(",;)]}", character) >= 0 || isOnNewLine && !goesOn && !endsInOperator(text[start:end])) {
			break
		}
		end = endOfToken(text, at)
		depth += bracketDepth(character)
	}
	return end
}

func endsInOperator(text string) bool {
	isCount := strings.HasSuffix(text, "++") || strings.HasSuffix(text, "--")
	return text != "" && strings.IndexByte("+-*/%.?:&|<>=", text[len(text)-1]) >= 0 && !isCount
}

// endOfBlock returns the offset of the bracket that closes the block in which an offset lies.
func endOfBlock(text string, start int) int {
	var depth int
	for at := skipTrivia(text, start); at < len(text); at = skipTrivia(text, endOfToken(text, at)) {
		depth += bracketDepth(text[at])
		if depth < 0 {
			return at
		}
	}
	return len(text)
}

func bracketDepth(character byte) int {
	switch character {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// endOfToken takes a string as one token, and any other byte as one.
func endOfToken(text string, start int) int {
	quote := text[start]
	if quote != '"' && quote != '\'' && quote != '`' {
		return start + 1
	}
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case quote:
			return at + 1
		}
	}
	return len(text)
}
