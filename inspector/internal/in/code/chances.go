package code

import (
	"regexp"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

var (
	randomName      = regexp.MustCompile(`(?i)rand(om|int|float|$)|^rn[dg]$|between$|^frac$`)
	wholeRandomName = regexp.MustCompile(`(?i)int|^between$`)
	// canvasName matches canvas drawing calls. A random test that only changes how a frame is drawn, such as a
	// flicker, is no fault: it is true for the same share of the time on any display.
	canvasName = regexp.MustCompile(`^(fill|stroke|draw|arc$|rect$|lineTo$|globalAlpha$|shadow)`)
)

// randomNumber is an expression such as Math.floor(Math.random() * 60).
type randomNumber struct {
	// limit is the number's upper bound. It is nil for a number from 0 to 1.
	limit   ast.Expression
	isWhole bool
}

func randomNumberIn(e ast.Expression) (r randomNumber, ok bool) {
	if inner := roundedBy(e); inner != nil {
		r, ok = randomNumberIn(inner)
		r.isWhole = true
		return r, ok
	}
	switch e := e.(type) {
	case *ast.CallExpression:
		if count := len(e.ArgumentList); count > 0 {
			r = randomNumber{limit: e.ArgumentList[count-1], isWhole: wholeRandomName.MatchString(lastName(e.Callee))}
		}
		return r, randomName.MatchString(lastName(e.Callee))
	case *ast.BinaryExpression:
		for _, side := range bothOrders(e) {
			if factor, ok := randomNumberIn(side.first); ok && factor.limit == nil && e.Operator == token.MULTIPLY {
				return randomNumber{limit: side.second}, true
			}
		}
	}
	return r, false
}

// findChances searches an if's condition for a random number that is compared with a threshold.
func (f *finder) findChances(test ast.Expression, action ast.Node) {
	// Follow a variable only if it holds a simple comparison. A longer condition may contain the same variable
	// again, and the search would never end.
	if value := f.scope.valueOf(test); isOrdering(value) {
		test = value
	}
	if negation, ok := test.(*ast.UnaryExpression); ok && negation.Operator == token.NOT {
		f.findChances(negation.Operand, action)
	}
	comparison, ok := test.(*ast.BinaryExpression)
	if !ok || f.scope.isLibrary {
		return
	}
	for _, side := range bothOrders(comparison) {
		if !comparison.Comparison {
			f.findChances(side.first, action)
		} else if random, ok := randomNumberIn(f.scope.valueOf(side.first)); ok && !onlyDraws(action) {
			f.addChance(comparison, side, random)
			return
		}
	}
}

func (f *finder) addChance(comparison *ast.BinaryExpression, side operands, random randomNumber) {
	limit, hasFixedLimit := 1.0, true
	if random.limit != nil {
		limit, hasFixedLimit = numberIn(random.limit)
	}
	_, hasFixedThreshold := numberIn(side.second)
	role, amount := Chance, side.second
	switch {
	case hasFixedLimit && isOrdering(comparison):
	case hasFixedThreshold && random.limit != nil:
		role = OneIn
		amount = random.limit
	default:
		return
	}
	// Skip an amount that is outside the comparison, as when the random number was stored in a variable first. A
	// patch could not edit it.
	if f.taken[f.span(amount)] || !f.span(comparison).Has(f.span(amount).Start) {
		return
	}
	site := f.newSite(role, f.span(comparison))
	site.Subject = f.span(side.first)
	site.Amount = f.span(amount)
	f.taken[site.Amount] = true
	if variable := f.scope.localOf(amount); variable != nil {
		site.Parameter = variable.parameter
		site.IsHandedIn = variable.parameter >= 0
	}
	if !random.isWhole {
		site.Range = limit
	}
	f.wrap(site.Amount, amountHook, "chance", site.ID, role, limit)
}

func onlyDraws(action ast.Node) bool {
	draws := contains(action, func(n ast.Node) bool { return ownerOf(n) != nil && canvasName.MatchString(lastName(n)) })
	return draws && !contains(action, func(n ast.Node) bool { return lastName(n) == "push" })
}
