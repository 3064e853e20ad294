package code

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file scans text without the parser. The parser cannot read TypeScript, and it drops parentheses and
// comments.

// lineEndings are those that end a comment in JavaScript.
const lineEndings = "\n\r\u2028\u2029"

// continuingMarks can start a statement. But if the line before has no semicolon, they continue that line instead.
const continuingMarks = "([`+-/"

func isSpace(character rune) bool { return unicode.IsSpace(character) || character == '\ufeff' }

// skipTrivia returns the offset of the first thing that is no space and no comment.
func skipTrivia(text string, at int) int {
	for at < len(text) {
		rest := text[at:]
		character, length := utf8.DecodeRuneInString(rest)
		switch {
		case strings.HasPrefix(rest, "//"):
			length = strings.IndexAny(rest, lineEndings)
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest[len("/*"):], "*/")
			length = len(rest) - len(after)
		case !isSpace(character):
			return at
		}
		if length < 0 {
			return len(text)
		}
		at += length
	}
	return at
}

// nextIsOneOf reports whether the next token at or after an offset starts with any character in marks.
func nextIsOneOf(text string, at int, marks string) bool {
	next := skipTrivia(text, at)
	return next < len(text) && strings.IndexByte(marks, text[next]) >= 0
}

// tokensFrom yields each token's offset and text. A word, a string and a regular expression are each one token. So
// is each piece of a template, such as "`a${" or "}b`". Any other byte is a token by itself.
func tokensFrom(text string, start int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		s := scanner{text: text}
		for at := skipTrivia(text, start); at < len(text); {
			end := s.endOfToken(at)
			if !yield(at, text[at:end]) {
				return
			}
			s.note(text[at:end])
			at = skipTrivia(text, end)
		}
	}
}

// scanner has what is needed to tell a regular expression from a division, and a template's "}" from a block's.
type scanner struct {
	text     string
	previous string
	// isAfterValue is set where a slash means division.
	isAfterValue bool
	open         []bracket
}

type bracket int

const (
	plainBracket bracket = iota
	testBracket          // The "(" after if, while, for or with. A statement follows its ")".
	templateBracket
)

var (
	keywordsBeforeTest  = []string{"if", "while", "for", "with"}
	keywordsBeforeValue = []string{"return", "typeof", "case", "in", "of", "instanceof", "void", "delete", "throw", "new", "do", "else", "yield", "await"}
)

func (s *scanner) isInside(kind bracket) bool {
	return len(s.open) > 0 && s.open[len(s.open)-1] == kind
}

func (s *scanner) endOfToken(start int) int {
	switch first := s.text[start]; {
	case first == '"' || first == '\'':
		return endOfString(s.text, start)
	case first == '`' || first == '}' && s.isInside(templateBracket):
		return endOfTemplatePiece(s.text, start)
	case first == '/' && !s.isAfterValue:
		return endOfRegexp(s.text, start)
	case strings.HasPrefix(s.text[start:], "++") || strings.HasPrefix(s.text[start:], "--"):
		return start + len("++")
	}
	return max(endOfWord(s.text, start), start+1)
}

func (s *scanner) note(token string) {
	switch {
	case token == ")":
		s.isAfterValue = !s.isInside(testBracket)
	case token == "++" || token == "--" || token == "!":
		// These can come before or after a value (TypeScript has "x!"), so isAfterValue does not change.
	case isWordByte(token[0]):
		s.isAfterValue = s.previous == "." || !slices.Contains(keywordsBeforeValue, token)
	default:
		isLiteral := len(token) > 1 && !opensTemplateBracket(token)
		s.isAfterValue = isLiteral || token == "]"
	}
	if closesBracket(token) && len(s.open) > 0 {
		s.open = s.open[:len(s.open)-1]
	}
	switch {
	case opensTemplateBracket(token):
		s.open = append(s.open, templateBracket)
	case token == "(" && slices.Contains(keywordsBeforeTest, s.previous):
		s.open = append(s.open, testBracket)
	case opensBracket(token):
		s.open = append(s.open, plainBracket)
	}
	s.previous = token
}

func opensTemplateBracket(token string) bool {
	return (token[0] == '`' || token[0] == '}') && strings.HasSuffix(token, "${")
}

func opensBracket(token string) bool {
	return token == "(" || token == "[" || token == "{" || opensTemplateBracket(token)
}

func closesBracket(token string) bool { return token == ")" || token == "]" || token[0] == '}' }

// depthChange is 1 for a token that opens a bracket, and -1 for one that closes it.
func depthChange(token string) (change int) {
	if opensBracket(token) {
		change++
	}
	if closesBracket(token) {
		change--
	}
	return change
}

// isWordByte reports whether a byte can be part of a name. That includes the backslash of an escape such as \u00e9,
// and all non-ASCII bytes.
func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || b == '$' || b == '\\' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}

func endOfWord(text string, at int) int {
	for at < len(text) && isWordByte(text[at]) {
		character, length := utf8.DecodeRuneInString(text[at:])
		if isSpace(character) {
			break
		}
		if strings.HasPrefix(text[at:], `\u{`) {
			length = max(strings.IndexByte(text[at:], '}')+1, 1)
		}
		at += length
	}
	return at
}

// endOfString stops at the end of the line if no quote comes, as after an apostrophe in JSX.
func endOfString(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], "\\\r\n"):
			at += len("\r\n")
		case text[at] == '\\':
			at++
		case text[at] == text[start]:
			return at + 1
		case text[at] == '\n':
			return at
		}
	}
	return len(text)
}

func endOfTemplatePiece(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == '`':
			return at + 1
		case strings.HasPrefix(text[at:], "${"):
			return at + len("${")
		}
	}
	return len(text)
}

// endOfRegexp returns the end of a regular expression. If no slash closes it on the same line, the slash alone is
// the token.
func endOfRegexp(text string, start int) int {
	var isInClass bool
	for at := start + 1; at < len(text) && text[at] != '\n'; at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == '[' || text[at] == ']':
			isInClass = text[at] == '['
		case text[at] == '/' && !isInClass:
			return at + 1
		}
	}
	return start + 1
}

// lastTokenIn returns an empty span at the part's start if it has no token.
func lastTokenIn(text string, part Span) Span {
	last := Span{part.Start, part.Start}
	for at, token := range tokensFrom(text[:part.End], part.Start) {
		last = Span{at, at + len(token)}
	}
	return last
}

// endOfExpression stops at a comma, a semicolon or a line's end outside all brackets, or at a bracket that it did not open.
func endOfExpression(text string, start int) int {
	end := start
	var depth int
	var previous string
	for at, token := range tokensFrom(text, start) {
		startsStatement := previous != "" && strings.Contains(text[end:at], "\n") && !isOperator(token) && !isOperator(previous)
		if depth == 0 && (token == "," || token == ";" || closesBracket(token) || startsStatement) {
			break
		}
		end = at + len(token)
		depth += depthChange(token)
		previous = token
	}
	return end
}

// isOperator reports whether a token is a binary operator, or a part of one.
func isOperator(token string) bool {
	return len(token) == 1 && strings.Contains("+-*/%.?:&|<>=", token)
}

// endOfBlock returns the offset of the bracket that closes the block in which an offset lies.
func endOfBlock(text string, start int) int {
	var depth int
	for at, token := range tokensFrom(text, start) {
		depth += depthChange(token)
		if depth < 0 {
			return at
		}
	}
	return len(text)
}

// isBalanced reports whether a part closes each bracket that it opens, and no other.
func isBalanced(text string, part Span) bool {
	var depth int
	for _, token := range tokensFrom(text[:part.End], part.Start) {
		depth += depthChange(token)
		if depth < 0 {
			return false
		}
	}
	return depth == 0
}
