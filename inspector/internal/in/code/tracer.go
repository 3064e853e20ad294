package code

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// tracer searches the right side of an assignment for the variable's old value, and collects the terms that are
// applied to it.
type tracer struct {
	*finder
	update
	isOld func(ast.Expression) bool
}

func (f *finder) tracerOf(subject ast.Expression) *tracer {
	name := f.nameOf(subject, 0)
	isOld := func(e ast.Expression) bool { return name != "" && f.nameOf(e, 0) == name }
	return &tracer{finder: f, update: update{subject: subject}, isOld: isOld}
}

// mostTerms is more terms than a real update has. A longer sum builds a string or a hash, and would take quadratic
// time to check.
const mostTerms = 32

// follow records an update, if the stored expression is computed from the old value.
func (t *tracer) follow(stored ast.Expression) {
	if !t.trace(stored, 0) || len(t.terms) > mostTerms {
		return
	}
	t.stored = stored
	if t.subject == nil {
		t.subject = t.olds[0]
	}
	for _, old := range t.olds {
		if variable := t.scope.localOf(old); variable != nil && variable != t.scope.localOf(t.subject) {
			variable.isStored = true
		}
	}
	all := slices.Clone(t.terms)
	t.terms = slices.DeleteFunc(t.terms, func(each term) bool { return !each.follows && t.isUndone(each, stored, all) })
	t.add(t.update)
}

// isUndone reports whether an amount is removed again, like width in (x + width) % width. The removal may be in
// another statement, as in "const gap = x - target; x = target + gap * k".
func (t *tracer) isUndone(each term, stored ast.Expression, all []term) bool {
	own, isBinary := each.whole.(*ast.BinaryExpression)
	amount := t.source(each.amount)
	undoes := func(n ast.Node) bool {
		other, ok := n.(*ast.BinaryExpression)
		return ok && other.Operator != own.Operator && !isOrdering(other) && (t.source(other.Right) == amount || t.source(other.Left) == amount)
	}
	undoesHere := func(n ast.Node) bool {
		return undoes(n) && (t.span(n).Has(t.span(own).Start) || t.span(own).Has(t.span(n).Start)) && !t.span(each.amount).Has(t.span(n).Start)
	}
	return isBinary && (contains(stored, undoesHere) || slices.ContainsFunc(all, func(other term) bool { return undoes(other.whole) }))
}

// trace reports whether an expression is computed from the old value, and collects the terms that it passes.
func (t *tracer) trace(e ast.Expression, locals int) bool {
	if t.isOld(e) {
		t.olds = append(t.olds, e)
		return true
	}
	if inner := roundedBy(e); inner != nil {
		found := t.trace(inner, locals)
		if found {
			t.rounding = e
		}
		return found
	}
	switch e := e.(type) {
	case *ast.Identifier:
		value := t.scope.valueOf(e)
		return value != e && locals < mostLocalsFollowed && t.trace(value, locals+1)
	case *ast.BinaryExpression:
		return t.traceOperation(e, locals)
	case *ast.ConditionalExpression:
		found := t.trace(e.Consequent, locals)
		return t.trace(e.Alternate, locals) || found
	case *ast.TemplateLiteral:
		return e.Tag == nil && len(e.Expressions) == 1 && t.trace(e.Expressions[0], locals)
	case *ast.CallExpression:
		first := slices.IndexFunc(e.ArgumentList, func(argument ast.Expression) bool { return t.trace(argument, locals) })
		if first == 0 && len(e.ArgumentList) == 3 {
			t.addCall(e)
		}
		return first >= 0
	}
	return false
}

var (
	lerpName     = regexp.MustCompile(`(?i)lerp\w*$|^linear$|^mix$`)
	approachName = regexp.MustCompile(`(?i)approach|moveTowards?$`)
)

func (t *tracer) addCall(call *ast.CallExpression) {
	// A minifier renames the function, and the source map knows its name.
	name := lastName(call.Callee)
	if _, isPlain := call.Callee.(*ast.Identifier); isPlain {
		name = t.script.WordAt(t.span(call.Callee).Start)
	}
	each := term{whole: call, amount: call.ArgumentList[2]}
	if _, isSpread := each.amount.(*ast.SpreadElement); isSpread {
		return
	}
	switch {
	case lerpName.MatchString(name):
		each.role = Lerp
	case approachName.MatchString(name):
		each.role = Add
	default:
		return
	}
	t.terms = append(t.terms, each)
}

func (t *tracer) traceOperation(e *ast.BinaryExpression, locals int) bool {
	commutes := e.Operator == token.PLUS || e.Operator == token.MULTIPLY
	for i, side := range bothOrders(e) {
		if e.Comparison || i > 0 && !commutes || !t.trace(side.first, locals) {
			continue
		}
		last := len(t.terms) - 1
		switch {
		case e.Operator == token.MULTIPLY || e.Operator == token.SLASH:
			t.terms = append(t.terms, term{role: Scale, whole: e, amount: side.second})
		case e.Operator != token.PLUS && e.Operator != token.MINUS:
		case last >= 0 && t.terms[last].whole == side.first && t.complementIn(e, t.terms[last].amount) != nil:
			t.terms[last] = term{role: Scale, whole: e, amount: t.terms[last].amount, follows: true}
		default:
			t.addSum(e, side.second)
		}
		return true
	}
	return false
}

// complementIn returns the 0.1 of "x * 0.9 + target * 0.1", when given the 0.9. It is nil if the weights do not add up to 1.
func (t *tree) complementIn(sum ast.Node, weight ast.Node) ast.Expression {
	both, ok := sum.(*ast.BinaryExpression)
	if !ok || both.Operator != token.PLUS {
		return nil
	}
	other := both.Right
	if t.span(other).Has(t.span(weight).Start) {
		other = both.Left
	}
	product, ok := other.(*ast.BinaryExpression)
	if !ok || product.Operator != token.MULTIPLY {
		return nil
	}
	compact := func(n ast.Node) string { return strings.ReplaceAll(t.source(n), " ", "") }
	for _, side := range bothOrders(product) {
		first, isNumber := numberIn(weight)
		second, isOtherNumber := numberIn(side.first)
		addsUp := isNumber && isOtherNumber && math.Abs(first+second-1) < 1e-9
		if addsUp || compact(weight) == "1-"+compact(side.first) || compact(side.first) == "1-"+compact(weight) {
			return side.first
		}
	}
	return nil
}

// addSum records an amount that is added. In x += (target - x) * k, the term is k, and not the whole amount.
func (t *tracer) addSum(whole, amount ast.Expression) {
	if contains(amount, isText) {
		return
	}
	each := term{role: Add, whole: whole, amount: amount}
	if product, ok := amount.(*ast.BinaryExpression); ok {
		switch {
		case product.Operator == token.SLASH && t.isDistanceToTarget(product.Left):
			each = term{role: Divisor, whole: whole, amount: product.Right}
		case product.Operator == token.MULTIPLY && t.isDistanceToTarget(product.Left):
			each = term{role: Lerp, whole: whole, amount: product.Right}
		case product.Operator == token.MULTIPLY && t.isDistanceToTarget(product.Right):
			each = term{role: Lerp, whole: whole, amount: product.Left}
		}
	}
	if value := t.scope.valueOf(amount); roundedBy(value) != nil {
		t.rounding = value
	}
	t.terms = append(t.terms, each)
}

// isDistanceToTarget reports whether an expression is the distance to a target: "target - x", or x alone, whose target
// is 0.
func (t *tracer) isDistanceToTarget(e ast.Expression) bool {
	if t.isOld(e) {
		return true
	}
	switch e := t.scope.valueOf(e).(type) {
	case *ast.UnaryExpression:
		return e.Operator == token.MINUS && t.isOld(e.Operand)
	case *ast.BinaryExpression:
		hasOld := func(side ast.Expression) bool {
			sum, isSum := side.(*ast.BinaryExpression)
			return t.isOld(side) || isSum && t.isDistanceToTarget(sum)
		}
		return (e.Operator == token.MINUS || e.Operator == token.PLUS) && (hasOld(e.Left) || hasOld(e.Right))
	}
	return false
}
