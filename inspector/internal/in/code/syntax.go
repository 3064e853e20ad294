package code

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/file"
	"github.com/grafana/sobek/parser"
)

// tree is a part of a text, parsed.
type tree struct {
	text    string // This is the whole text.
	part    Span
	program *ast.Program
	// err is set if the parentheses around a node could not be matched.
	err error

	// spans caches each node's span. Without it, a long chain such as a + b + c + ... would take quadratic time.
	spans map[ast.Node]Span
	// openers maps a token's offset to the offset of the "(" before it. It has only the cases with spaces or
	// comments in between.
	openers map[int]int
}

// importAttributes finds the "with { type: 'json' }" of an import, which the parser does not know.
var importAttributes = regexp.MustCompile(`["'][ \t]*((?:with|assert)\s*\{\s*type\s*:[^{}]*\})`)

// importCall matches the start of import("a"). The parser gives no position for it, and rejects a second argument.
// So "import" is replaced with importStandIn, an ordinary name of the same length.
var importCall = regexp.MustCompile(`import((?:\s|/\*(?s:.*?)\*/|//.*\n)*\()`)

const importStandIn = "imp0rt"

var moduleKeyword = regexp.MustCompile(`(?m)(^|[;}])\s*(import\s*[\w{*"']|export\s*[\w{*])`)

// parse reads a part of a text as a script, or else as a module.
func parse(text string, part Span) (t *tree, err error) {
	source := blanked(asUTF8(text[part.Start:part.End]), importAttributes)
	source = importCall.ReplaceAllString(source, importStandIn+"$1")
	t = &tree{text: text, part: part, spans: map[ast.Node]Span{}}
	attempts := [][]parser.Option{{parser.WithDisableSourceMaps}, {parser.WithDisableSourceMaps, parser.IsModule}}
	if moduleKeyword.MatchString(source) {
		attempts[0], attempts[1] = attempts[1], attempts[0]
	}
	var first error
	for _, options := range attempts {
		t.program, err = parser.ParseFile(nil, "", source, parser.IgnoreRegExpErrors, options...)
		if err == nil {
			return t, nil
		}
		if list, ok := errors.AsType[parser.ErrorList](err); ok && first == nil {
			line := 1 + strings.Count(text[:min(part.Start+list[0].Offset, part.End)], "\n")
			first = fmt.Errorf("line %d: %.80s", line, list[0].Message)
		}
	}
	return nil, cmp.Or(first, err)
}

// asUTF8 replaces each invalid byte with "_", so offsets do not change. Such bytes come from other encodings, in
// comments and strings.
func asUTF8(source string) string {
	if utf8.ValidString(source) {
		return source
	}
	bytes := []byte(source)
	for i, character := range source {
		if character == utf8.RuneError && !strings.HasPrefix(source[i:], "\ufffd") {
			bytes[i] = '_'
		}
	}
	return string(bytes)
}

// blanked replaces the first group of each match with spaces, so offsets do not change.
func blanked(source string, pattern *regexp.Regexp) string {
	bytes := []byte(source)
	for _, match := range pattern.FindAllStringSubmatchIndex(source, -1) {
		for i := match[2]; i < match[3]; i++ {
			if bytes[i] != '\n' {
				bytes[i] = ' '
			}
		}
	}
	return string(bytes)
}

func (t *tree) offset(index file.Idx) int { return int(index) - 1 + t.part.Start }

func (t *tree) source(n ast.Node) string {
	s := t.span(n)
	return t.text[s.Start:s.End]
}

// span returns a node's full text, without any parentheses around the whole node. The parser drops parentheses, so
// its own range for "(a + b) * c" wrongly starts at a.
func (t *tree) span(n ast.Node) Span {
	span, isKnown := t.spans[n]
	if !isKnown {
		span = t.findSpan(n)
		t.spans[n] = span
	}
	return span
}

// nameAt is the span of a name, which is longer than the parser says if it has an escape in it.
func (t *tree) nameAt(index file.Idx) Span {
	start := t.offset(index)
	letters := start
	if t.text[start] == '#' {
		letters++
	}
	return Span{start, endOfWord(t.text[:t.part.End], letters)}
}

func (t *tree) findSpan(n ast.Node) Span {
	switch n := n.(type) {
	case *ast.Identifier:
		return t.nameAt(n.Idx)
	case *ast.BinaryExpression:
		return t.joined(n.Left, n.Right)
	case *ast.AssignExpression:
		return t.joined(n.Left, n.Right)
	case *ast.SequenceExpression:
		return t.joined(n.Sequence...)
	case *ast.ConditionalExpression:
		return t.joined(n.Test, n.Consequent, n.Alternate)
	case *ast.CallExpression:
		return Span{t.startOfFirst(t.span(n.Callee)), t.offset(n.RightParenthesis) + 1}
	case *ast.DotExpression:
		return Span{t.startOfFirst(t.span(n.Left)), t.nameAt(n.Identifier.Idx).End}
	case *ast.PrivateDotExpression:
		return Span{t.startOfFirst(t.span(n.Left)), t.nameAt(n.Identifier.Idx).End}
	case *ast.BracketExpression:
		return Span{t.startOfFirst(t.span(n.Left)), t.offset(n.Idx1())}
	case *ast.Optional:
		return t.span(n.Expression)
	case *ast.OptionalChain:
		return t.span(n.Expression)
	case *ast.SpreadElement:
		return t.span(n.Expression)
	case *ast.TemplateLiteral:
		if n.Tag != nil {
			return Span{t.startOfFirst(t.span(n.Tag)), t.offset(n.Idx1())}
		}
	case *ast.UnaryExpression:
		if n.Postfix {
			operand := t.span(n.Operand)
			_, next := t.closersAfter(operand.End)
			return Span{t.startOfFirst(operand), next + len("++")}
		}
		return t.prefixed(n.Idx, n.Operand)
	case *ast.AwaitExpression:
		return t.prefixed(n.Await, n.Argument)
	case *ast.YieldExpression:
		if n.Argument != nil {
			return t.prefixed(n.Yield, n.Argument)
		}
	case *ast.NewExpression:
		if n.RightParenthesis == 0 {
			return t.prefixed(n.New, n.Callee)
		}
		return Span{t.offset(n.New), t.offset(n.RightParenthesis) + 1}
	}
	return Span{t.offset(n.Idx0()), t.offset(n.Idx1())}
}

// joined is the span of operands that have operators between them.
func (t *tree) joined(operands ...ast.Expression) Span {
	first := t.span(operands[0])
	beforeLast := first
	if len(operands) > 2 {
		beforeLast = t.span(operands[len(operands)-2])
	}
	return Span{t.startOfFirst(first), t.endOfLast(beforeLast.End, t.span(operands[len(operands)-1]))}
}

func (t *tree) prefixed(operator file.Idx, operand ast.Expression) Span {
	start := t.offset(operator)
	return Span{start, t.endOfLast(start, t.span(operand))}
}

// closersAfter counts the closing parentheses from an offset on, and returns the offset of the next token.
func (t *tree) closersAfter(offset int) (count, next int) {
	next = skipTrivia(t.text, offset)
	for next < t.part.End && t.text[next] == ')' {
		count++
		next = skipTrivia(t.text, next+1)
	}
	return count, next
}

// startOfFirst returns the start of a left operand, including its parentheses. An operator follows it, so every ")"
// right after it belongs to it.
func (t *tree) startOfFirst(operand Span) int {
	closers, _ := t.closersAfter(operand.End)
	start := operand.Start
	for range closers {
		opener, ok := t.openerBefore(start)
		if !ok {
			t.err = errors.New("the start of an expression in parentheses could not be found")
			return operand.Start
		}
		start = opener
	}
	return start
}

// openerBefore finds the "(" that is the last token before an offset. Comments cannot be read backwards, so the part is scanned once.
func (t *tree) openerBefore(offset int) (opener int, ok bool) {
	if strings.HasSuffix(t.text[:offset], "(") {
		return offset - 1, true
	}
	if t.openers == nil {
		t.openers = map[int]int{}
		for at, token := range tokensFrom(t.text[:t.part.End], t.part.Start) {
			if token != "(" {
				continue
			}
			if next := skipTrivia(t.text, at+1); next > at+1 {
				t.openers[next] = at
			}
		}
	}
	opener, ok = t.openers[offset]
	return opener, ok
}

// endOfLast returns the end of a right operand, including its parentheses. Every "(" between from and the operand
// belongs to it.
func (t *tree) endOfLast(from int, operand Span) int {
	end := operand.End
	for at := skipTrivia(t.text, from); at < operand.Start; at = skipTrivia(t.text, at+1) {
		if t.text[at] == '(' {
			end = min(skipTrivia(t.text, end)+1, t.part.End)
		}
	}
	return end
}
