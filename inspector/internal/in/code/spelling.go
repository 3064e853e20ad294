package code

import (
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// This file puts new text into an expression, with the parentheses and the spaces that it needs there.

// asFactor is an expression's text, safe to put before a "*".
func (o operation) asFactor(e ast.Node) string {
	if product, ok := e.(*ast.BinaryExpression); ok && (product.Operator == token.MULTIPLY || product.Operator == token.SLASH) {
		return o.source(e)
	}
	return o.asOperand(e)
}

// asOperand is an expression's text, safe to put beside any arithmetic operator.
func (o operation) asOperand(e ast.Node) string {
	switch e.(type) {
	case *ast.BinaryExpression, *ast.ConditionalExpression, *ast.AssignExpression, *ast.SequenceExpression, *ast.YieldExpression:
		return "(" + o.source(e) + ")"
	}
	return o.source(e)
}

// asArgument is an expression's text, safe to put between commas.
func (o operation) asArgument(e ast.Node) string {
	if _, isSequence := e.(*ast.SequenceExpression); isSequence {
		return o.asOperand(e)
	}
	return o.source(e)
}

func (o operation) replace(n ast.Node, text string) Edit {
	span := o.span(n)
	// A minifier writes "else++x", with no space.
	if span.Start > 0 && isWordByte(o.text[span.Start-1]) && isWordByte(text[0]) {
		text = " " + text
	}
	return Edit{File: o.file, Span: span, New: text}
}

// replaceGrouped puts a sum in place of a node, with parentheses if an operator stands beside it.
func (o operation) replaceGrouped(n ast.Node, sum string) Edit {
	if o.standsAlone(n) {
		return o.replace(n, sum)
	}
	return o.replace(n, "("+sum+")")
}

// tokenBefore returns the last token before a node. It is empty at the start of a script.
func (o operation) tokenBefore(n ast.Node) Span {
	start := o.span(n).Start
	return lastTokenIn(o.text, Span{o.codeStart, start})
}

// assigns finds the operator of an assignment at the end of a text.
var assigns = regexp.MustCompile(`[^=!<>]=$`)

// standsAlone reports whether a node needs no parentheses: it is a whole argument, the whole content of
// parentheses, or the whole right side of an assignment.
func (o operation) standsAlone(n ast.Node) bool {
	before := o.tokenBefore(n)
	previous := o.text[before.Start:before.End]
	isFirst := previous == "(" || previous == "," || assigns.MatchString(o.text[max(before.Start-1, 0):before.End])
	isLast := nextIsOneOf(o.text, o.span(n).End, "),") || o.endsStatement(n)
	return isFirst && isLast
}

func (o operation) endsStatement(n ast.Node) bool {
	end := o.span(n).End
	next := skipTrivia(o.text, end)
	if next == len(o.text) || nextIsOneOf(o.text, end, ";}") {
		return true
	}
	return strings.Contains(o.text[end:next], "\n") && (isWordByte(o.text[next]) || strings.HasPrefix(o.text[next:], "</"))
}

// isStatement reports whether a node is a whole statement, so that its value is not used.
func (o operation) isStatement(n ast.Node) bool {
	before := o.tokenBefore(n)
	return !wantsValue(o.text[before.Start:before.End]) && o.endsStatement(n)
}

// wantsValue reports whether what follows a token is an operand or an argument.
func wantsValue(token string) bool {
	if token == "" || token == "else" || token == "do" {
		return false
	}
	isMark := len(token) == 1 && strings.Contains("([,!~^", token)
	return isMark || isOperator(token) || opensTemplateBracket(token) || slices.Contains(keywordsBeforeValue, token)
}
