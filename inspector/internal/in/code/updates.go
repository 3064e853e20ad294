package code

import (
	"regexp"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// An update is a statement that computes a variable from its old value. These are all updates:
//
//	x += speed;                           x++;
//	vy = Math.min(top, vy + gravity);     x += (target - x) * 0.1;
//	const next = this.x + speed;          this.x = next;
//	body.setVelocityX(body.velocity.x * 0.9);
//	return { ...state, x: state.x + 2 };  return new Vector(this.x + other.x, this.y + other.y);
//
// Its terms are the amounts that turn the old value into the new one. The source only shows where
// to look. The probe then measures whether the value carries over from frame to frame, and how
// each amount depends on the delta time.
type update struct {
	// stored is the expression for the new value.
	stored ast.Expression
	// olds are the expressions that read the old value. An update such as x += e has none, and has an operator
	// instead.
	olds     []ast.Expression
	operator token.Token
	operand  ast.Expression

	subject  ast.Expression
	variable *local // The subject, if it is a local variable.
	property string
	terms    []term
	// rounding is what rounds the new value or the amount. It may be nil.
	rounding   ast.Expression
	isReturned bool
}

type term struct {
	role          Role
	whole, amount ast.Expression
	follows       bool
}

var (
	roundingName = regexp.MustCompile(`^(floor|round|ceil|trunc)$`)
	setterName   = regexp.MustCompile(`^set($|[A-Z])`)
)

// roundedBy returns the x of Math.floor(x), x | 0, ~~x and the like. It returns nil if e does not round.
func roundedBy(e ast.Node) ast.Expression {
	switch e := e.(type) {
	case *ast.CallExpression:
		if len(e.ArgumentList) == 1 && roundingName.MatchString(lastName(e.Callee)) {
			return e.ArgumentList[0]
		}
	case *ast.BinaryExpression:
		if zero, ok := numberIn(e.Right); ok && zero == 0 && (e.Operator == token.OR || e.Operator == token.SHIFT_RIGHT) {
			return e.Left
		}
	case *ast.UnaryExpression:
		if inner, ok := e.Operand.(*ast.UnaryExpression); ok && e.Operator == token.BITWISE_NOT && inner.Operator == token.BITWISE_NOT {
			return inner.Operand
		}
	}
	return nil
}

func (f *finder) findAssignment(assignment *ast.AssignExpression) {
	if !isSafeToWrap(assignment.Right) || lastName(assignment.Left) == "" {
		return
	}
	t := f.tracerOf(assignment.Left)
	switch assignment.Operator {
	case token.ASSIGN:
		t.follow(assignment.Right)
		f.noteFeedback(assignment.Right, t.isOld)
		return
	case token.PLUS, token.MINUS:
		t.addSum(assignment, assignment.Right)
	case token.MULTIPLY, token.SLASH:
		t.terms = []term{{role: Scale, whole: assignment, amount: assignment.Right}}
	}
	t.stored = assignment
	t.operator = assignment.Operator
	t.operand = assignment.Right
	f.add(t.update)
}

// findSetter finds an update in a call such as thing.setX(thing.x + 2), or Body.setVelocity(body, { x:
// body.velocity.x * 0.9 }).
func (f *finder) findSetter(call *ast.CallExpression) {
	if f.scope.isLibrary || !setterName.MatchString(lastName(call.Callee)) {
		return
	}
	owner := ownerOf(call.Callee)
	for _, argument := range call.ArgumentList {
		t := &tracer{finder: f, isOld: func(e ast.Expression) bool {
			name := f.nameOf(e, 0)
			if owner == nil {
				// In React, setX updates x.
				return name != "" && strings.EqualFold("set"+lastName(e), lastName(call.Callee))
			}
			return f.nameOf(owner, 0) != "" && strings.HasPrefix(name, f.nameOf(owner, 0)+".")
		}}
		if _, isSpread := argument.(*ast.SpreadElement); !isSpread {
			t.follow(argument)
			f.noteFeedback(argument, t.isOld)
		}
	}
}

// findResults finds updates in a function's return value, or in the components of a vector or array that it
// returns.
func (f *finder) findResults(result ast.Expression) {
	if f.scope.isLibrary || result == nil {
		return
	}
	f.findChances(result, result)
	parts := []ast.Expression{result}
	switch result := result.(type) {
	case *ast.NewExpression:
		parts = result.ArgumentList
	case *ast.ArrayLiteral:
		parts = result.Value
	}
	for _, part := range parts {
		// Assume that the old value is the first parameter, or property of this, in the expression.
		var old string
		isOld := func(e ast.Expression) bool {
			_, isThis := rootOf(e).(*ast.ThisExpression)
			if old == "" && lastName(e) != "" && (isThis || f.scope.parameterOf(e) >= 0) {
				old = f.nameOf(e, 0)
			}
			return old != "" && f.nameOf(e, 0) == old
		}
		if _, isSpread := part.(*ast.SpreadElement); part != nil && !isSpread {
			(&tracer{finder: f, update: update{isReturned: true}, isOld: isOld}).follow(part)
		}
	}
}

// noteFeedback records a call whose result replaces the old value that it was given. markFeedback later sets
// FeedsBack on the calls inside it.
func (f *finder) noteFeedback(stored ast.Expression, isOld func(ast.Expression) bool) {
	stored = f.scope.valueOf(stored)
	_, isCall := stored.(*ast.CallExpression)
	hasOld := func(n ast.Node) bool {
		e, ok := n.(ast.Expression)
		return ok && lastName(e) != "" && isOld(e)
	}
	// Skip a very long call. It wraps a whole module, and would be slow to search.
	if span := f.span(stored); isCall && !f.scope.isLibrary && span.End-span.Start < longestLine*10 && contains(stored, hasOld) {
		f.feedback = append(f.feedback, span)
	}
}

// findCopy finds an update in an object literal, such as { ...state, x: state.x + 2 }.
func (f *finder) findCopy(property *ast.PropertyKeyed) {
	key, ok := property.Key.(*ast.StringLiteral)
	if _, isSum := property.Value.(*ast.BinaryExpression); ok && isSum && !f.scope.isLibrary {
		t := &tracer{finder: f, isOld: func(e ast.Expression) bool { return strings.HasSuffix(f.nameOf(e, 0), "."+key.Value.String()) }}
		t.follow(property.Value)
	}
}

func (f *finder) findCount(count *ast.UnaryExpression) {
	// Skip an engine's counters, which are not game state.
	if (count.Operator == token.INCREMENT || count.Operator == token.DECREMENT) && !f.scope.isLibrary && lastName(count.Operand) != "" {
		f.add(update{stored: count, subject: count.Operand, operator: count.Operator, terms: []term{{role: Add, whole: count}}})
	}
}
