package code

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// clockName matches names that may hold the delta time. A match is only a candidate: the probe measures what the
// variable really holds.
var clockName = regexp.MustCompile(`(?i)^_?(dt\w{0,7}|\w*delta(time|t|ms|s|sec\w*)?|elapsed\w*|frame(s|time|scale|factor)|time(scale|step)|(milli)?seconds|secs|ms)$`)

// IsClockName reports whether a name suggests a delta time, such as "dt".
func IsClockName(name string) bool { return clockName.MatchString(name) }

var anyName = regexp.MustCompile(`[\w$]+`)

// NamesTimeIn reports whether a span of the site's script contains a name that suggests a delta time.
func (s *Site) NamesTimeIn(part Span) bool {
	return slices.ContainsFunc(anyName.FindAllStringIndex(s.Script.Text[part.Start:part.End], -1), func(name []int) bool {
		return IsClockName(s.Script.WordAt(part.Start + name[0]))
	})
}

func (f *finder) isClock(name Span) bool {
	return !f.isLibraryAt(name.Start) && IsClockName(f.script.WordAt(name.Start))
}

func (f *finder) findClockParameters(body ast.Node) {
	var reads []string
	for _, name := range f.scope.function.Parameters {
		if name == (Span{}) {
			continue
		}
		var member string
		if strings.EqualFold(f.script.WordAt(name.Start), "ticker") {
			member = ".deltaTime" // PixiJS hands its callbacks the ticker.
		} else if !f.isClock(name) {
			continue
		}
		site := f.newSite(Clock, name)
		site.Member = member
		site.Visible = f.scope.function.Whole
		read := f.text[name.Start:name.End] + strings.Replace(member, ".", "?.", 1)
		reads = append(reads, fmt.Sprintf("%s.clock(%s,%d)", hookName, read, site.ID))
	}
	if len(reads) == 0 {
		return
	}
	switch body := body.(type) {
	case *ast.BlockStatement:
		f.insert(f.afterDirectives(body.List, f.offset(body.LeftBrace)+1), ";"+strings.Join(reads, ";")+";")
	case *ast.ExpressionBody:
		f.surround(f.span(body.Expression), outerHook, "("+strings.Join(reads, ",")+",", ")")
	}
}

func (f *finder) findDeclaredClock(binding *ast.Binding) {
	name, ok := binding.Target.(*ast.Identifier)
	if !ok || !f.isClock(f.span(name)) || !isSafeToWrap(binding.Initializer) {
		return
	}
	value := f.span(binding.Initializer)
	site := f.newSite(Clock, f.span(name))
	site.Visible = Span{value.End, f.block.End}
	f.wrap(value, outerHook, "clock", site.ID)
}

// findClockMembers hooks a delta time that is a property and is used as a factor, as in "speed *
// this.game.loop.delta".
func (f *finder) findClockMembers(product *ast.BinaryExpression) {
	for _, side := range bothOrders(product) {
		member, ok := side.first.(*ast.DotExpression)
		if ok && product.Operator == token.MULTIPLY && IsClockName(lastName(member)) && !f.scope.isLibrary && f.nameOf(member, 0) != "" {
			site := f.newSite(Clock, f.span(member))
			site.Visible = f.block
			f.wrap(site.Whole, callHook, "clock", site.ID)
		}
	}
}

// findAssignedClock hooks "dt = ...", where dt is declared elsewhere.
func (f *finder) findAssignedClock(assignment *ast.AssignExpression) {
	name, ok := assignment.Left.(*ast.Identifier)
	if !ok || assignment.Operator != token.ASSIGN || !f.isClock(f.span(name)) || !isSafeToWrap(assignment.Right) {
		return
	}
	declaring := f.scope
	for declaring.outer != nil && declaring.locals[name.Name.String()] == nil {
		declaring = declaring.outer
	}
	site := f.newSite(Clock, f.span(name))
	site.Visible = declaring.function.Whole
	site.IsGlobal = declaring.outer == nil && len(f.program.ImportEntries)+len(f.program.ExportEntries) == 0
	f.wrap(f.span(assignment), outerHook, "clock", site.ID)
}

// isSafeToWrap is false for a function or a class. Those take their name from the variable that they are assigned
// to, and wrapping them in a hook would change that.
func isSafeToWrap(e ast.Expression) bool {
	switch e.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return false
	}
	return true
}
