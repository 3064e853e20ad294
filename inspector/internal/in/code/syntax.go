package code

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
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
}

// importAttributes finds the "with { type: 'json' }" of an import, which the parser does not know.
var importAttributes = regexp.MustCompile(`["'][ \t]*((?:with|assert)\s*\{\s*type\s*:[^{}]*\})`)

var moduleKeyword = regexp.MustCompile(`(?m)(^|[;}])\s*(import\s*[\w{*"']|export\s*[\w{*])`)

// parse reads a part of a text as a script, or else as a module.
func parse(text string, part Span) (t *tree, err error) {
	source := blanked(asUTF8(text[part.Start:part.End]), importAttributes)
	t = &tree{text: text, part: part}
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
	for i, b := range bytes {
		if b >= utf8.RuneSelf {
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
	switch n := n.(type) {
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
		return Span{t.startOfFirst(t.span(n.Left)), t.offset(n.Idx1())}
	case *ast.PrivateDotExpression:
		return Span{t.startOfFirst(t.span(n.Left)), t.offset(n.Idx1())}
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
		before := trimTrivia(t.text[:start])
		if !strings.HasSuffix(before, "(") {
			t.err = errors.New("a comment hides where an expression starts")
			return operand.Start
		}
		start = len(before) - 1
	}
	return start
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

// skipTrivia returns the offset of the first thing that is no space and no comment.
func skipTrivia(text string, at int) int {
	for at < len(text) {
		rest := text[at:]
		var ending string
		switch {
		case strings.HasPrefix(rest, "//"):
			ending = "\n"
		case strings.HasPrefix(rest, "/*"):
			ending = "*/"
		default:
			spaces := len(rest) - len(strings.TrimLeft(rest, whitespace))
			if spaces == 0 {
				return at
			}
			at += spaces
			continue
		}
		length := strings.Index(rest[2:], ending)
		if length < 0 {
			return len(text)
		}
		at += 2 + length + len(ending)
	}
	return at
}

const whitespace = " \t\r\n\v\f\u00a0\ufeff"

// lineComment finds one that is alone on its line, or that follows a mark which ends or opens something.
var lineComment = regexp.MustCompile(`(?:^|[(;{})])\s*(//.*)$`)

// trimTrivia cuts the spaces and the comments from the end of a text.
func trimTrivia(text string) string {
	for {
		trimmed := strings.TrimRight(text, whitespace)
		lastLine := trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
		var comment []int
		if strings.Contains(text[len(trimmed):], "\n") {
			comment = lineComment.FindStringSubmatchIndex(lastLine)
		}
		opener := -1
		if strings.HasSuffix(trimmed, "*/") {
			opener = strings.LastIndex(trimmed, "/*")
		}
		switch {
		case comment != nil:
			text = trimmed[:len(trimmed)-len(lastLine)+comment[2]]
		case opener >= 0:
			text = trimmed[:opener]
		default:
			return trimmed
		}
	}
}

// hoistedList is a list in which the parser repeats what is already in the tree.
var hoistedList = reflect.TypeFor[[]*ast.VariableDeclaration]()

// eachChild visits the nodes directly under one, in the order of their fields. The parser has no walk of its own.
func eachChild(parent any, visit func(ast.Node)) {
	fields := reflect.ValueOf(parent).Elem()
	if fields.Kind() != reflect.Struct {
		return
	}
	for i := range fields.NumField() {
		visitField(fields.Field(i), visit)
	}
}

func visitField(field reflect.Value, visit func(ast.Node)) {
	switch field.Kind() {
	case reflect.Slice:
		if field.Type() == hoistedList {
			return
		}
		for i := range field.Len() {
			visitField(field.Index(i), visit)
		}
	case reflect.Interface:
		visitField(field.Elem(), visit)
	case reflect.Pointer:
		if field.IsNil() || !field.CanInterface() {
			return
		}
		if node, ok := field.Interface().(ast.Node); ok {
			visit(node)
		} else {
			eachChild(field.Interface(), visit)
		}
	}
}

// contains reports whether a test holds for a node, or for any under it.
func contains(n ast.Node, test func(ast.Node) bool) bool {
	found := test(n)
	eachChild(n, func(child ast.Node) { found = found || contains(child, test) })
	return found
}

// lastName is the name at the end of an expression, as "y" is of this.y. It is empty if there is none.
func lastName(e ast.Node) string {
	switch e := e.(type) {
	case *ast.Identifier:
		return e.Name.String()
	case *ast.DotExpression:
		return e.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return e.Identifier.Name.String()
	case *ast.BracketExpression:
		return lastName(e.Left)
	case *ast.SequenceExpression:
		// A bundler writes an imported function as (0, module.name).
		return lastName(e.Sequence[len(e.Sequence)-1])
	}
	return ""
}

// ownerOf returns what a member is taken from, or nil if the expression is no member.
func ownerOf(e ast.Node) ast.Expression {
	switch e := e.(type) {
	case *ast.DotExpression:
		return e.Left
	case *ast.PrivateDotExpression:
		return e.Left
	case *ast.BracketExpression:
		return e.Left
	}
	return nil
}

// rootOf is what a chain of members starts from, as player is of player.body.x.
func rootOf(e ast.Expression) ast.Expression {
	for ownerOf(e) != nil {
		e = ownerOf(e)
	}
	return e
}

func numberIn(e ast.Node) (value float64, ok bool) {
	literal, ok := e.(*ast.NumberLiteral)
	if !ok {
		return 0, false
	}
	switch number := literal.Value.(type) {
	case int64:
		return float64(number), true
	case float64:
		return number, true
	}
	return 0, false
}
