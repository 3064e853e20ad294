package code

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// An update stores a value that is made from the last one, as all of these do:
//
//	x += speed;                           x++;
//	vy = Math.min(top, vy + gravity);     x += (target - x) * 0.1;
//	const next = this.x + speed;          this.x = next;
//	body.setVelocityX(body.velocity.x * 0.9);
//	return { ...state, x: state.x + 2 };
//
// Its terms are the amounts on the way from the old value to the new. The text only says where to
// look. The probe measures whether a value is carried from frame to frame, and how each amount
// follows the frame time.
type update struct {
	// stored gives the new value.
	stored ast.Expression
	// olds are where the old value is read. An update such as x += e has none, but has an operator.
	olds     []ast.Expression
	operator token.Token
	operand  ast.Expression

	subject  ast.Expression
	variable *local // This is the subject, if that is a local variable.
	property string
	terms    []term
	// rounding is what rounds the new value or the amount. It may be nil.
	rounding ast.Expression
}

type term struct {
	role          Role
	whole, amount ast.Expression
	follows       bool
}

type operands struct{ first, second ast.Expression }

func bothOrders(e *ast.BinaryExpression) [2]operands {
	return [2]operands{{e.Left, e.Right}, {e.Right, e.Left}}
}

var (
	lerpName     = regexp.MustCompile(`(?i)lerp\w*$|^linear$|^mix$`)
	approachName = regexp.MustCompile(`(?i)approach|moveTowards?$`)
	roundingName = regexp.MustCompile(`^(floor|round|ceil|trunc)$`)
	setterName   = regexp.MustCompile(`^set($|[A-Z])`)
)

// roundedBy returns what an expression rounds, or nil if it rounds nothing.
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

// tracer follows a stored expression down to the old value.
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

func (f *finder) findAssignment(assignment *ast.AssignExpression) {
	if !mayBeNumber(assignment.Right) || lastName(assignment.Left) == "" {
		return
	}
	t := f.tracerOf(assignment.Left)
	switch assignment.Operator {
	case token.ASSIGN:
		t.follow(assignment.Right)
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

// findSetter takes a call such as thing.setX(thing.x + 2), or Body.setVelocity(body, { x: body.velocity.x * 0.9 }).
func (f *finder) findSetter(call *ast.CallExpression) {
	if f.scope.isLibrary || !setterName.MatchString(lastName(call.Callee)) {
		return
	}
	owner := ownerOf(call.Callee)
	for _, argument := range call.ArgumentList {
		t := &tracer{finder: f, isOld: func(e ast.Expression) bool {
			name := f.nameOf(e, 0)
			if owner == nil {
				// React's setX goes with x.
				return name != "" && strings.EqualFold("set"+lastName(e), lastName(call.Callee))
			}
			return f.nameOf(owner, 0) != "" && strings.HasPrefix(name, f.nameOf(owner, 0)+".")
		}}
		if _, isSpread := argument.(*ast.SpreadElement); !isSpread {
			t.follow(argument)
		}
	}
}

// findCopy takes a property of a new object that is made from the same property of another.
func (f *finder) findCopy(property *ast.PropertyKeyed) {
	key, ok := property.Key.(*ast.StringLiteral)
	if _, isSum := property.Value.(*ast.BinaryExpression); ok && isSum && !f.scope.isLibrary {
		t := &tracer{finder: f, isOld: func(e ast.Expression) bool { return strings.HasSuffix(f.nameOf(e, 0), "."+key.Value.String()) }}
		t.follow(property.Value)
	}
}

// follow adds the update, if the stored expression is made from the old value.
func (t *tracer) follow(stored ast.Expression) {
	if !t.trace(stored, 0) {
		return
	}
	t.stored = stored
	if t.subject == nil {
		t.subject = t.olds[0]
	}
	for _, old := range t.olds {
		if variable := t.scope.localOf(old); variable != nil && variable != t.scope.localOf(t.update.subject) {
			variable.isStored = true
		}
	}
	t.terms = slices.DeleteFunc(t.terms, func(each term) bool { return t.isUndone(each, stored) })
	t.add(t.update)
}

// isUndone finds an amount that is taken out again, as the width is in (x + width) % width.
func (t *tracer) isUndone(each term, stored ast.Expression) bool {
	amount := t.source(each.amount)
	return contains(stored, func(n ast.Node) bool {
		other, ok := n.(*ast.BinaryExpression)
		own, isBinary := each.whole.(*ast.BinaryExpression)
		if !ok || !isBinary || other.Operator == own.Operator || t.source(other.Right) != amount && t.source(other.Left) != amount {
			return false
		}
		isNested := t.span(other).Has(t.span(own).Start) || t.span(own).Has(t.span(other).Start)
		return isNested && !t.span(each.amount).Has(t.span(other).Start) && !isOrdering(other)
	})
}

// trace reports whether an expression is made from the old value, and notes the terms on the way.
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

// addSum notes an amount that is added. If that is a share of the way to a target, the share is the term.
func (t *tracer) addSum(whole, amount ast.Expression) {
	if contains(amount, isText) {
		return
	}
	each := term{role: Add, whole: whole, amount: amount}
	if product, ok := amount.(*ast.BinaryExpression); ok {
		switch {
		case product.Operator == token.SLASH && t.isWayToTarget(product.Left):
			each = term{role: Divisor, whole: whole, amount: product.Right}
		case product.Operator == token.MULTIPLY && t.isWayToTarget(product.Left):
			each = term{role: Lerp, whole: whole, amount: product.Right}
		case product.Operator == token.MULTIPLY && t.isWayToTarget(product.Right):
			each = term{role: Lerp, whole: whole, amount: product.Left}
		}
	}
	if value := t.scope.valueOf(amount); roundedBy(value) != nil {
		t.rounding = value
	}
	t.terms = append(t.terms, each)
}

func isText(n ast.Node) bool {
	switch n.(type) {
	case *ast.StringLiteral, *ast.TemplateLiteral:
		return true
	}
	return false
}

// isWayToTarget takes "target - x", and x alone, whose target is 0.
func (t *tracer) isWayToTarget(e ast.Expression) bool {
	if t.isOld(e) {
		return true
	}
	switch e := t.scope.valueOf(e).(type) {
	case *ast.UnaryExpression:
		return e.Operator == token.MINUS && t.isOld(e.Operand)
	case *ast.BinaryExpression:
		hasOld := func(side ast.Expression) bool {
			sum, isSum := side.(*ast.BinaryExpression)
			return t.isOld(side) || isSum && t.isWayToTarget(sum)
		}
		return (e.Operator == token.MINUS || e.Operator == token.PLUS) && (hasOld(e.Left) || hasOld(e.Right))
	}
	return false
}

func (f *finder) findCount(count *ast.UnaryExpression) {
	// An engine's counters are its own bookkeeping.
	if (count.Operator == token.INCREMENT || count.Operator == token.DECREMENT) && !f.scope.isLibrary && lastName(count.Operand) != "" {
		f.add(update{stored: count, subject: count.Operand, operator: count.Operator, terms: []term{{role: Add, whole: count}}})
	}
}

func (f *finder) add(u update) {
	if len(u.terms) == 0 {
		return
	}
	name := f.nameOf(u.subject, 0)
	u.property = cmp.Or(strings.TrimRight(name[strings.LastIndexByte(name, '.')+1:], "]"), lastName(u.subject))
	u.property, _, _ = strings.Cut(u.property, "[")
	u.variable = f.scope.localOf(u.subject)
	if u.variable != nil {
		f.scope.localUpdates = append(f.scope.localUpdates, u)
	} else {
		f.hook(u)
	}
}

// hook makes a site of each term. An update is known to the probe by its first site.
func (f *finder) hook(u update) {
	var first *Site
	for _, each := range u.terms {
		if each.amount != nil && f.taken[f.span(each.amount)] {
			continue
		}
		site := f.termSite(u, each)
		first = cmp.Or(first, site)
		if each.amount != nil {
			f.taken[site.Amount] = true
			f.wrap(site.Amount, amountHook, "by", site.ID, site.Role, first.ID)
		}
	}
	if first == nil {
		return
	}
	if count, ok := u.stored.(*ast.UnaryExpression); ok && len(u.olds) == 0 {
		f.hookCount(count, first)
		return
	}
	for _, old := range u.olds {
		f.wrap(f.span(old), valueHook, "from", first.ID)
	}
	var operator string
	if u.operand != nil {
		operator = u.operator.String()
	}
	if u.operand != nil && u.operand != u.terms[0].amount {
		f.wrap(f.span(u.operand), valueHook, "operand", first.ID)
	}
	f.wrap(f.span(u.stored), storeHook, "to", first.ID, u.property, operator, u.rounding != nil && len(u.terms) == 1 && first.Role == Add)
}

func (f *finder) termSite(u update, each term) *Site {
	site := f.newSite(each.role, f.span(each.whole))
	site.Subject = f.span(u.subject)
	site.Property = u.property
	site.Follows = each.follows
	if u.rounding != nil {
		site.Rounding = f.span(u.rounding)
	}
	if each.amount == nil {
		return site
	}
	site.Amount = f.span(each.amount)
	site.IsHandedIn = true
	contains(each.amount, func(n ast.Node) bool {
		if name := lastName(n); name != "" {
			site.Reads = append(site.Reads, name)
		}
		// A parameter that holds the thing itself, as in move(thing), hands over no amount.
		if variable := f.scope.localOf(n); variable != nil && variable.parameter != f.scope.parameterOf(u.subject) {
			site.Parameter = max(site.Parameter, variable.parameter)
		}
		switch root := n.(type) {
		case *ast.ThisExpression:
			site.IsHandedIn = false
		case *ast.Identifier:
			site.IsHandedIn = site.IsHandedIn && f.scope.parameterOf(root) >= 0
		}
		return false
	})
	return site
}

// hookCount has x++ stay as it is. It has no amount to exaggerate, so a second addition is ready for that.
func (f *finder) hookCount(count *ast.UnaryExpression, site *Site) {
	step, sign := 1, "+"
	if count.Operator == token.DECREMENT {
		step, sign = -1, "-"
	}
	var more string
	if subject := f.source(count.Operand); !strings.ContainsAny(subject, "\n\r/") {
		more = fmt.Sprintf(",%[1]s.extra(%[2]d)&&(%[3]s%[4]s=%[1]s.extra(%[2]d))", hookName, site.ID, subject, sign)
	}
	closing := fmt.Sprintf(",%d,%q,%d,%t%s)", site.ID, site.Property, step, count.Postfix, more)
	// With no semicolon, a line that starts so would go on from our parenthesis, as it could not from x++.
	if next := skipTrivia(f.text, site.Whole.End); count.Postfix && next < f.part.End && strings.ContainsRune("([`", rune(f.text[next])) {
		closing += ";"
	}
	f.surround(site.Whole, storeHook, hookName+".count(", closing)
}
