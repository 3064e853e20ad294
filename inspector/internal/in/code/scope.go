package code

import (
	"github.com/grafana/sobek/ast"
)

// local is a variable or a parameter of one function.
type local struct {
	// parameter is its place among the function's parameters, or -1.
	parameter int
	// initial is its first value. With a key, the variable is that property of it, as in "let {x} = thing".
	initial ast.Expression
	key     string
	// isStored is set once its value is seen to go back where it came from.
	isStored bool
}

// scope is what is known of the function that is being read. Its blocks are not told
// apart, so a name means its latest declaration.
type scope struct {
	outer    *scope
	function *Function
	locals   map[string]*local
	// keepsLocals is set where a variable outlasts a frame: at the top level, and in an async function or a generator.
	keepsLocals bool
	isLibrary   bool
	asksFrame   bool // It calls requestAnimationFrame.
	// localUpdates count only if their variable is stored again, which is known at the function's end.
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

// localOf returns nil unless an expression is a variable that starts afresh in each call.
func (s *scope) localOf(e ast.Node) *local {
	if name, ok := e.(*ast.Identifier); ok && !s.keepsLocals {
		return s.locals[name.Name.String()]
	}
	return nil
}

// parameterOf returns the place of the parameter that a chain of members starts from, or -1.
func (s *scope) parameterOf(e ast.Expression) int {
	if variable := s.localOf(rootOf(e)); variable != nil {
		return variable.parameter
	}
	return -1
}

// mostLocalsFollowed bounds a chain of variables that are each made from the last. It also ends a circle of them.
const mostLocalsFollowed = 3

// valueOf looks through a variable to the expression that it was given.
func (s *scope) valueOf(e ast.Expression) ast.Expression {
	if variable := s.localOf(e); variable != nil && variable.initial != nil && variable.key == "" {
		return variable.initial
	}
	return e
}

// nameOf is the same for two expressions that name one piece of state, as "y" and "thing.y" do
// after "let {y} = thing". It is empty for an expression that names none.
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
