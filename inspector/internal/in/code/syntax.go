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
	// err is set if a node's parentheses could not be found.
	err error

	// spans keeps each that was found, or a long chain of operations would be gone through again for each link.
	spans map[ast.Node]Span
	// openers has, by a token's offset, that of the "(" before it, where spaces or comments come between.
	openers map[int]int
}

// importAttributes finds the "with { type: 'json' }" of an import, which the parser does not know.
var importAttributes = regexp.MustCompile(`["'][ \t]*((?:with|assert)\s*\{\s*type\s*:[^{}]*\})`)

// importCall finds the start of import("a"). The parser does not know where one starts, or that it may
// have two arguments. So it is shown a call of importStandIn, which has the same length.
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

// asUTF8 keeps every offset, and makes a letter of each byte of another encoding. Those are in comments and strings.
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

// blanked has spaces in place of the first group of each match, so that every offset stays.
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

// span is a node's text, with no parentheses round it. The parser keeps none, so
// its own range for "(a + b) * c" starts at a.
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

// startOfFirst takes an operand that an operator follows. So each parenthesis that closes after it is its own.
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

// endOfLast takes an operand that follows an operator. Each parenthesis that opens between them is its own.
func (t *tree) endOfLast(from int, operand Span) int {
	end := operand.End
	for at := skipTrivia(t.text, from); at < operand.Start; at = skipTrivia(t.text, at+1) {
		if t.text[at] == '(' {
			end = min(skipTrivia(t.text, end)+1, t.part.End)
		}
	}
	return end
}
