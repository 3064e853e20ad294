package code

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// This file creates a site for each term of an update, and inserts the hooks.

func (f *finder) add(u update) {
	if len(u.terms) == 0 {
		return
	}
	u.property = cmp.Or(propertyIn(f.nameOf(u.subject, 0)), lastName(u.subject))
	u.variable = f.scope.localOf(u.subject)
	if u.variable != nil && !u.isReturned {
		f.scope.localUpdates = append(f.scope.localUpdates, u)
	} else {
		f.hook(u)
	}
}

// propertyIn returns the last name outside all brackets: "speeds" for "this.speeds[ball.id]".
func propertyIn(name string) (property string) {
	var depth int
	for _, token := range tokensFrom(name, 0) {
		depth += depthChange(token)
		if depth == 0 && isWordByte(token[0]) {
			property = token
		}
	}
	return property
}

// hook creates and hooks a site for each term. The probe identifies the update by the ID of its first site.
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
	site.IsReturned = u.isReturned
	if u.rounding != nil {
		site.Rounding = f.span(u.rounding)
	}
	if each.amount == nil {
		return site
	}
	site.Amount = f.span(each.amount)
	site.IsHandedIn = true
	walk(each.amount, func(n ast.Node) {
		if name := lastName(n); name != "" {
			site.Reads = append(site.Reads, name)
		}
		// Ignore the parameter that holds the updated object, as in move(thing). It does not pass in the amount.
		if variable := f.scope.localOf(n); variable != nil && variable.parameter != f.scope.parameterOf(u.subject) {
			site.Parameter = max(site.Parameter, variable.parameter)
		}
		switch root := n.(type) {
		case *ast.ThisExpression:
			site.IsHandedIn = false
		case *ast.Identifier:
			site.IsHandedIn = site.IsHandedIn && f.scope.parameterOf(root) >= 0
		}
	})
	return site
}

// hookCount hooks x++ or x--. These have no amount that the probe could exaggerate. So the hook adds a second
// addition, which runs only when the site is exaggerated.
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
	f.surround(site.Whole, storeHook, hookName+".count(", closing)
}
