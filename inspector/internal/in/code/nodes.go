package code

import (
	"reflect"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// hoistedList is the type of the parser's list of hoisted variables. It repeats nodes of the tree, so it is not
// walked.
var hoistedList = reflect.TypeFor[[]*ast.VariableDeclaration]()

// eachChild visits a node's direct children, in field order. It uses reflection, because the parser has no walker.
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

// walk visits a node, and then all under it.
func walk(n ast.Node, visit func(ast.Node)) {
	visit(n)
	eachChild(n, func(child ast.Node) { walk(child, visit) })
}

// contains reports whether a test holds for a node, or for any under it.
func contains(n ast.Node, test func(ast.Node) bool) bool {
	found := test(n)
	eachChild(n, func(child ast.Node) { found = found || contains(child, test) })
	return found
}

// lastName returns the name at the end of an expression: "y" for this.y. It is empty if there is none.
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

// ownerOf returns the object of a member expression: a.b for a.b.c. It returns nil for any other expression.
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

// rootOf returns the start of a member chain: player for player.body.x.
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

func childrenOf(n ast.Node) (children []ast.Node) {
	eachChild(n, func(child ast.Node) { children = append(children, child) })
	return children
}

type operands struct{ first, second ast.Expression }

func bothOrders(e *ast.BinaryExpression) [2]operands {
	return [2]operands{{e.Left, e.Right}, {e.Right, e.Left}}
}

func isText(n ast.Node) bool {
	switch n.(type) {
	case *ast.StringLiteral, *ast.TemplateLiteral:
		return true
	}
	return false
}

// constantIn returns the value of a number literal, or of a quotient of two literals such as 1000 / 60.
func constantIn(e ast.Expression) (value float64, ok bool) {
	quotient, ok := e.(*ast.BinaryExpression)
	if !ok || quotient.Operator != token.SLASH {
		return numberIn(e)
	}
	dividend, isNumber := numberIn(quotient.Left)
	divisor, isOtherNumber := numberIn(quotient.Right)
	return dividend / divisor, isNumber && isOtherNumber
}

func isOrdering(n ast.Node) bool {
	comparison, ok := n.(*ast.BinaryExpression)
	if !ok {
		return false
	}
	switch comparison.Operator {
	case token.LESS, token.LESS_OR_EQUAL, token.GREATER, token.GREATER_OR_EQUAL:
		return true
	}
	return false
}
