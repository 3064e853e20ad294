package code

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
)

// operation is a site's expression in one file: the served script, or the author's source.
type operation struct {
	*tree
	file *File
	// codeStart is the offset where the enclosing script starts. It is not 0 for a script inside an HTML page.
	codeStart int
	// path leads from the whole expression down to the amount.
	path []ast.Node
}

func (o operation) whole() ast.Node  { return o.path[0] }
func (o operation) amount() ast.Node { return o.path[len(o.path)-1] }

// parent returns the node that has the amount as an operand or an argument.
func (o operation) parent() ast.Node { return o.path[max(len(o.path)-2, 0)] }

// typeSyntax matches TypeScript's "x!" and "x as number", which our parser cannot read. Expressions rarely have any
// other TypeScript syntax.
var typeSyntax = []*regexp.Regexp{regexp.MustCompile(`[\w)\]](!)(?:[^=]|$)`), regexp.MustCompile(`(\sas\s+[\w.]+(?:\[\])?)`)}

func parseExpression(text string, part Span) (t *tree, e ast.Node, ok bool) {
	source := text[part.Start:part.End]
	for _, pattern := range typeSyntax {
		source = blanked(source, pattern)
	}
	t, err := parse(text[:part.Start]+source, part)
	if err != nil || len(t.program.Body) != 1 {
		return nil, nil, false
	}
	statement, ok := t.program.Body[0].(*ast.ExpressionStatement)
	if !ok {
		return nil, nil, false
	}
	t.text = text
	return t, statement.Expression, true
}

// pathTo lists the nodes that hold an offset, from the outermost.
func (t *tree) pathTo(n ast.Node, offset int) (path []ast.Node) {
	for candidates := []ast.Node{n}; ; {
		i := slices.IndexFunc(candidates, func(each ast.Node) bool { return t.span(each).Has(offset) })
		if i < 0 {
			return path
		}
		path = append(path, candidates[i])
		candidates = childrenOf(candidates[i])
	}
}

// servedOperation parses a site's expression again, from the unpatched script. An empty amount means the whole
// expression.
func (s *Script) servedOperation(whole, amount Span) (operation, bool) {
	before := func(span Span) Span { return Span{offsetBefore(span.Start, s.patch), offsetBefore(span.End, s.patch)} }
	t, e, ok := parseExpression(s.Served.Text, before(whole))
	found := operation{tree: t, file: s.Served, codeStart: before(s.partAt(whole.Start)).Start, path: []ast.Node{e}}
	if !ok || amount == (Span{}) {
		return found, ok
	}
	amount = before(amount)
	// The path to the amount's first byte can go deeper than the amount, unless that byte is a parenthesis. So find
	// the amount on the path by its whole span.
	path := t.pathTo(e, amount.Start)
	last := slices.IndexFunc(path, func(n ast.Node) bool { return t.span(n) == amount })
	found.path = path[:last+1]
	return found, last > 0
}

// authorsOperation finds a served expression in the author's source. A source map gives only where tokens start,
// and a minifier reorders operands and inlines constants. So this parses the source from the mapped position, and
// matches the expression by its structure.
func (s *Script) authorsOperation(served operation) (operation, bool) {
	placeOf := func(n ast.Node) Place { return s.origins.placeAt(served.offset(n.Idx0())) }
	anchor := served.whole()
	if children := childrenOf(anchor); len(children) > 0 {
		anchor = children[max(slices.IndexFunc(children, func(n ast.Node) bool { return !slices.Contains(served.path, n) }), 0)]
	}
	start, anchored := placeOf(served.whole()), placeOf(anchor)
	amount := placeOf(served.amount())
	file := anchored.File
	// Some maps have only where each statement starts.
	if amount.File != file || amount.Offset == anchored.Offset {
		amount.Offset = -1
	}
	starts := []int{anchored.Offset}
	if start.File == file && start.Line == anchored.Line {
		starts = append(starts, start.Offset)
	}
	if amount.Offset >= 0 && amount.Line == anchored.Line {
		starts = append(starts, amount.Offset)
	}
	for from := slices.Min(starts); ; {
		if t, e, ok := parseExpression(file.Text, Span{from, endOfExpression(file.Text, from)}); ok {
			found := operation{tree: t, file: file, codeStart: file.lineStarts[0]}
			if found.match(served, t.pathTo(e, anchored.Offset), amount.Offset) {
				return found, true
			}
		}
		// The expression may start further left, as "(a - b) * k" and "++x" do.
		from = len(strings.TrimRightFunc(file.Text[:from], isSpace)) - 1
		if from < 0 || strings.IndexByte("(+-~", file.Text[from]) < 0 {
			return operation{}, false
		}
	}
}

// match sets o.path. It picks the innermost ancestor of the same kind as the served expression, and descends from
// it to the same depth as the served amount.
func (o *operation) match(served operation, ancestors []ast.Node, amountOffset int) bool {
	for _, candidate := range slices.Backward(ancestors) {
		isAmountElsewhere := o.part.Has(amountOffset) && !o.span(candidate).Has(amountOffset)
		if !isSameKind(candidate, served.whole()) || isAmountElsewhere && len(served.path) > 1 {
			continue
		}
		o.path = []ast.Node{candidate}
		for depth, step := range served.path[1:] {
			children := childrenOf(o.amount())
			place := slices.IndexFunc(children, func(n ast.Node) bool { return o.span(n).Has(amountOffset) })
			if place < 0 {
				place = slices.Index(childrenOf(served.path[depth]), step)
			}
			if place >= len(children) {
				return false
			}
			o.path = append(o.path, children[place])
		}
		return true
	}
	return false
}

func isSameKind(a, b ast.Node) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a := a.(type) {
	case *ast.BinaryExpression:
		other := b.(*ast.BinaryExpression)
		return a.Operator == other.Operator || a.Comparison && other.Comparison
	case *ast.AssignExpression:
		return a.Operator == b.(*ast.AssignExpression).Operator
	case *ast.UnaryExpression:
		return a.Operator == b.(*ast.UnaryExpression).Operator
	}
	return true
}
