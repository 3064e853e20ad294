package code

import (
	"fmt"
	"slices"

	"github.com/grafana/sobek/ast"
)

// findCall hooks a call, so that the probe can keep a stack of the game's own calls. The "enter" hook wraps the
// last argument, because that is evaluated just before the callee runs.
func (f *finder) findCall(call, callee ast.Expression, arguments []ast.Expression, closing int) {
	_, isSuper := callee.(*ast.SuperExpression)
	isImport := lastName(callee) == importStandIn
	hasParentheses := closing >= f.part.Start
	// eval is not hooked. The hook can add a spread argument, and eval may then lose access to the caller's
	// variables.
	isPlumbing := lastName(rootOf(callee)) == "Math" || lastName(callee) == "eval" || isSuper || isImport
	if f.scope.isLibrary || f.unwrapped[call] || !hasParentheses || isPlumbing || f.isLibraryAt(closing) {
		return
	}
	site := f.newSite(Call, f.span(call))
	f.calls = append(f.calls, site)
	site.Subject = f.span(callee)
	site.Property = lastName(callee)
	_, site.IsNew = call.(*ast.NewExpression)
	_, site.IsOnScratch = f.scope.valueOf(ownerOf(callee)).(*ast.ArrayLiteral)
	for _, argument := range arguments {
		each := Argument{Span: f.span(argument), Parameter: -1}
		if variable := f.scope.localOf(argument); variable != nil {
			each.Parameter = variable.parameter
		}
		if value := f.scope.valueOf(argument); roundedBy(value) != nil {
			each.Rounding = f.span(value)
		}
		site.Arguments = append(site.Arguments, each)
	}
	f.wrap(site.Whole, callHook, "leave", site.ID)
	if len(arguments) == 0 {
		f.insert(closing, fmt.Sprintf("...%s.enter([],%d)", hookName, site.ID))
	} else {
		f.wrap(site.Arguments[len(arguments)-1].Span, outerHook, "enter", site.ID)
	}
}

func (f *finder) markFeedback() {
	slices.SortFunc(f.calls, func(a, b *Site) int { return a.Whole.Start - b.Whole.Start })
	for _, span := range f.feedback {
		first, _ := slices.BinarySearchFunc(f.calls, span.Start, func(call *Site, start int) int { return call.Whole.Start - start })
		for i := first; i < len(f.calls) && span.Has(f.calls[i].Whole.Start); i++ {
			f.calls[i].FeedsBack = true
		}
	}
}
