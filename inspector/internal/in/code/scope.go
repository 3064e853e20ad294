package code

import (
	"github.com/grafana/sobek/ast"
)

// local is a variable or a parameter of one function.
type local struct {
	// parameter is its index among the function's parameters, or -1.
	parameter int
	// initial is its initialiser. If key is set, the variable is that property of the initialiser, as in "let {x} =
	// thing".
	initial ast.Expression
	key     string
	// isStored is set if its value is written back to the variable that it was copied from.
	isStored bool
}

// scope describes the function that is being walked. Block scopes are ignored, so a name refers to its most recent
// declaration.
type scope struct {
	outer    *scope
	function *Function
	locals   map[string]*local
	// keepsLocals is set where local variables live longer than a frame: at the top level, in an async function,
	// and in a generator.
	keepsLocals bool
	isLibrary   bool
	asksFrame   bool // It calls requestAnimationFrame.
	// localUpdates are updates of local variables. Each is hooked only if its variable isStored, which is known at
	// the function's end.
	localUpdates []update
}

// declare notes each name in a binding.
func (s *scope) declare(target ast.Node, variable local) {
	switch target := target.(type) {
	case *ast.Identifier:
		s.locals[target.Name.String()] = &variable
	case *ast.PropertyShort:
		variable.key = target.Name.Name.String()
		s.locals[variable.key] = &variable
	case *ast.PropertyKeyed:
		if key, ok := target.Key.(*ast.StringLiteral); ok {
			variable.key = key.Value.String()
		}
		s.declare(target.Value, variable)
	case *ast.AssignExpression:
		s.declare(target.Left, variable)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			s.declare(property, variable)
		}
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			s.declare(element, local{parameter: variable.parameter})
		}
	}
}

// localOf returns the local variable that an expression names. It returns nil if there is none, or if the scope
// keepsLocals.
func (s *scope) localOf(e ast.Node) *local {
	if name, ok := e.(*ast.Identifier); ok && !s.keepsLocals {
		return s.locals[name.Name.String()]
	}
	return nil
}

// parameterOf returns the index of the parameter that a member chain starts from, or -1.
func (s *scope) parameterOf(e ast.Expression) int {
	if variable := s.localOf(rootOf(e)); variable != nil {
		return variable.parameter
	}
	return -1
}

// mostLocalsFollowed limits how far a chain such as "a = b; b = c" is followed. It also stops cycles.
const mostLocalsFollowed = 3

// valueOf returns the initialiser of a local variable. It returns any other expression unchanged.
func (s *scope) valueOf(e ast.Expression) ast.Expression {
	if variable := s.localOf(e); variable != nil && variable.initial != nil && variable.key == "" {
		return variable.initial
	}
	return e
}

// nameOf returns a canonical name for a variable or a property. After "let {y} = thing", both y and thing.y give
// "thing.y". It returns "" for any other expression.
func (f *finder) nameOf(e ast.Expression, depth int) string {
	var member string
	switch e := e.(type) {
	case *ast.ThisExpression:
		return "this"
	case *ast.Identifier:
		variable := f.scope.localOf(e)
		if variable == nil || variable.initial == nil || depth == mostLocalsFollowed {
			return e.Name.String()
		}
		source := f.nameOf(variable.initial, depth+1)
		switch {
		case source == "":
			return e.Name.String()
		case variable.key != "":
			return source + "." + variable.key
		}
		return source
	case *ast.DotExpression, *ast.PrivateDotExpression:
		member = "." + lastName(e)
	case *ast.BracketExpression:
		member = "[" + f.source(e.Member) + "]"
	default:
		return ""
	}
	if owner := f.nameOf(ownerOf(e), depth); owner != "" {
		return owner + member
	}
	return ""
}
