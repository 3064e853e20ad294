package code

import (
	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// findGuards treats "test && action" as an if statement, because minifiers write it that way.
func (f *finder) findGuards(statement ast.Expression) {
	for _, part := range partsOf(statement) {
		if guard, ok := part.(*ast.BinaryExpression); ok && (guard.Operator == token.LOGICAL_AND || guard.Operator == token.LOGICAL_OR) {
			f.findGate(guard.Left)
			f.findChances(guard.Left, guard.Right)
			f.findGuards(guard.Right)
		}
	}
}

// findGate hooks a condition that may be a frame rate cap.
func (f *finder) findGate(test ast.Expression) {
	if f.scope.asksFrame && contains(test, isOrdering) {
		site := f.newSite(Gate, f.span(test))
		f.wrap(site.Whole, outerHook, "gate", site.ID)
	}
}
