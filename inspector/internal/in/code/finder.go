package code

import (
	"regexp"
	"strings"

	"github.com/grafana/sobek/ast"
)

// finder walks the syntax tree of one part of a script. It finds the sites, and inserts their hooks.
type finder struct {
	*tree
	script *Script
	scope  *scope
	// block is the innermost block around the node being visited.
	block Span
	// taken has the amounts that already belong to a term. It prevents hooking a sum twice when the sum is stored
	// in two places.
	taken map[Span]bool
	// unwrapped has the nodes that must not be wrapped in a hook, because that would change their meaning: the
	// links of a?.b(), and the operand of new.
	unwrapped map[ast.Node]bool
	// feedback has the expressions whose result is stored back into their own input. markFeedback marks the calls
	// inside them after the walk, because a value may be stored long after it is computed.
	calls    []*Site
	feedback []Span
}

func (f *finder) findAll() {
	f.taken = map[Span]bool{}
	f.unwrapped = map[ast.Node]bool{}
	f.block = f.part
	f.scope = &scope{function: &Function{Script: f.script, Whole: f.part}, locals: map[string]*local{}, keepsLocals: true}
	if len(f.program.Body) == 0 {
		return
	}
	f.insert(f.afterDirectives(f.program.Body, afterShebang(f.text, f.part.Start)), workerHooks)
	for _, statement := range f.program.Body {
		f.visit(statement)
	}
	f.markFeedback()
}

// afterShebang skips a first line such as "#!/usr/bin/env node".
func afterShebang(text string, start int) int {
	if !strings.HasPrefix(text[start:], "#!") {
		return start
	}
	_, rest, _ := strings.Cut(text[start:], "\n")
	return len(text) - len(rest)
}

// afterDirectives returns the first offset where we may insert a statement. Directives such as "use strict" must
// stay first.
func (f *finder) afterDirectives(body []ast.Statement, start int) int {
	for _, statement := range body {
		expression, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			break
		}
		directive, ok := expression.Expression.(*ast.StringLiteral)
		if !ok {
			break
		}
		_, start = f.closersAfter(f.span(directive).End)
	}
	return min(start, f.part.End)
}

func (f *finder) newSite(role Role, whole Span) *Site {
	site := &Site{Role: role, Script: f.script, Function: f.scope.function, Whole: whole, Parameter: -1, IsLibrary: f.isLibraryAt(whole.Start)}
	f.script.catalog.register(site)
	if role.IsTerm() && !site.IsLibrary {
		f.script.ownTerms = append(f.script.ownTerms, site)
	}
	return site
}

func (f *finder) isLibraryAt(offset int) bool {
	return f.scope.isLibrary || f.scope.outer == nil && f.script.isLibraryAt(offset)
}

func (f *finder) visit(n ast.Node) {
	f.keepStatementEnd(n)
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		f.visitFunction(n, n.ParameterList, n.Body, n.Async || n.Generator)
		return
	case *ast.ArrowFunctionLiteral:
		f.visitFunction(n, n.ParameterList, n.Body, n.Async)
		return
	case *ast.BlockStatement:
		defer func(outer Span) { f.block = outer }(f.block)
		f.block = f.span(n)
	case *ast.ForStatement:
		// A for loop's counter is not game state, so its test and increment are not hooked.
		f.declareAll(n.Initializer)
		f.visit(n.Body)
		return
	case *ast.ObjectPattern, *ast.ArrayPattern:
		return // An "=" inside a destructuring pattern is a default value, not an assignment.
	case *ast.ForDeclaration:
		f.scope.declare(n.Target, local{parameter: -1})
	case *ast.Binding:
		f.visitBinding(n)
		return
	case *ast.IfStatement:
		f.findGate(n.Test)
		f.findChances(n.Test, n.Consequent)
	case *ast.ExpressionStatement:
		f.findGuards(n.Expression)
	case *ast.ReturnStatement:
		f.findResults(n.Argument)
	case *ast.ExpressionBody:
		f.findGuards(n.Expression)
		f.findResults(n.Expression)
	case *ast.OptionalChain:
		f.keepUnwrapped(n.Expression)
	case *ast.NewExpression:
		f.keepUnwrapped(n.Callee)
		f.findCall(n, n.Callee, n.ArgumentList, f.offset(n.RightParenthesis))
	case *ast.CallExpression:
		f.findCall(n, n.Callee, n.ArgumentList, f.offset(n.RightParenthesis))
		f.findSetter(n)
	case *ast.AssignExpression:
		f.findAssignedClock(n)
		f.findAssignment(n)
	case *ast.UnaryExpression:
		f.findCount(n)
	case *ast.BinaryExpression:
		f.findClockMembers(n)
	case *ast.PropertyKeyed:
		f.findCopy(n)
	}
	eachChild(n, f.visit)
}

// keepStatementEnd inserts a semicolon where the source relies on automatic insertion. After "x++", a line that
// starts with "(" is a new statement. After a hook's closing parenthesis, it would be a call.
func (f *finder) keepStatementEnd(n ast.Node) {
	var marks string
	switch n := n.(type) {
	case *ast.UnaryExpression:
		if n.Postfix {
			marks = "([`"
		}
	case *ast.ArrowFunctionLiteral:
		marks = continuingMarks
	case *ast.YieldExpression:
		marks = continuingMarks
	}
	if marks != "" && nextIsOneOf(f.text[:f.part.End], f.span(n).End, marks) {
		f.insert(f.span(n).End, ";")
	}
}

func (f *finder) declareAll(initializer ast.ForLoopInitializer) {
	var bindings []*ast.Binding
	switch initializer := initializer.(type) {
	case *ast.ForLoopInitializerVarDeclList:
		bindings = initializer.List
	case *ast.ForLoopInitializerLexicalDecl:
		bindings = initializer.LexicalDeclaration.List
	}
	// A minifier moves the declarations before a loop into its header.
	for _, binding := range bindings {
		f.visitBinding(binding)
	}
}

func (f *finder) visitBinding(binding *ast.Binding) {
	if binding.Initializer != nil {
		f.findDeclaredClock(binding)
		f.visit(binding.Initializer)
	}
	f.scope.declare(binding.Target, local{parameter: -1, initial: binding.Initializer})
}

// keepUnwrapped adds each link of a chain such as a.b().c to f.unwrapped.
func (f *finder) keepUnwrapped(e ast.Expression) {
	for e != nil && !f.unwrapped[e] {
		f.unwrapped[e] = true
		switch link := e.(type) {
		case *ast.CallExpression:
			e = link.Callee
		case *ast.Optional:
			e = link.Expression
		case *ast.TemplateLiteral:
			e = link.Tag
		default:
			e = ownerOf(e)
		}
	}
}

var frameRequest = regexp.MustCompile(`(?i)requestAnim\w*Frame`)

// longestLoop, in bytes, is longer than any game loop function. A longer function wraps a whole program.
const longestLoop = 20_000

func (f *finder) visitFunction(n ast.Node, parameters *ast.ParameterList, body ast.Node, keepsLocals bool) {
	whole := f.span(n)
	outer := f.block
	f.block = whole
	f.scope = &scope{
		outer: f.scope, function: &Function{Script: f.script, Whole: whole}, locals: map[string]*local{}, keepsLocals: keepsLocals,
		// Ask at the body's first token. At the function's own start, the source map may still point to the
		// previous file.
		isLibrary: f.script.isLibraryAt(f.firstCodeIn(body)),
	}
	f.scope.asksFrame = !f.scope.isLibrary && whole.End-whole.Start < longestLoop && frameRequest.MatchString(f.text[whole.Start:whole.End])
	for i, parameter := range parameters.List {
		f.scope.declare(parameter.Target, local{parameter: i})
		var name Span
		if identifier, ok := parameter.Target.(*ast.Identifier); ok {
			name = f.span(identifier)
		}
		f.scope.function.Parameters = append(f.scope.function.Parameters, name)
	}
	if !f.scope.isLibrary {
		f.noteStatements(body)
		f.findClockParameters(body)
	}
	f.visit(body)
	for _, u := range f.scope.localUpdates {
		if u.variable.isStored {
			f.hook(u)
		}
	}
	f.scope = f.scope.outer
	f.block = outer
}

// firstCodeIn is the offset of a body's first token, which a source map is sure to have.
func (f *finder) firstCodeIn(body ast.Node) int {
	if block, ok := body.(*ast.BlockStatement); ok {
		return skipTrivia(f.text, f.offset(block.LeftBrace)+1)
	}
	return f.offset(body.Idx0())
}

func (f *finder) noteStatements(body ast.Node) {
	block, ok := body.(*ast.BlockStatement)
	if !ok {
		return
	}
	// In an async function, the game loop is a while loop that awaits each frame. Use that loop's statements.
	for _, statement := range block.List {
		if loop, ok := statement.(*ast.WhileStatement); ok && f.scope.keepsLocals {
			f.noteStatements(loop.Body)
			return
		}
	}
	function := f.scope.function
	function.End = f.offset(block.RightBrace)
	for _, statement := range block.List {
		expression, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			function.Statements = append(function.Statements, f.offset(statement.Idx0()))
			continue
		}
		parts := partsOf(expression.Expression)
		if closers, _ := f.closersAfter(f.span(expression.Expression).End); closers > 0 {
			// Nothing can be put between the parts of "(a(), b())".
			parts = []ast.Expression{expression.Expression}
		}
		for _, part := range parts {
			function.Statements = append(function.Statements, f.startOfFirst(f.span(part)))
		}
	}
}

func partsOf(e ast.Expression) []ast.Expression {
	if sequence, ok := e.(*ast.SequenceExpression); ok {
		return sequence.Sequence
	}
	return []ast.Expression{e}
}
