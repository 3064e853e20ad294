package code

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// Change is one cure, as edits of the author's source and of the served script. With no source map they are the same.
type Change struct{ Source, Served []Edit }

// Remedy is what is done to an amount.
type Remedy int

// The remedies. Each but Unround leaves the game as it was at 60 Hz.
const (
	// ByFrameTime makes an amount that was meant for a sixtieth of a second follow the frame's time.
	ByFrameTime Remedy = iota
	// OneLessFrameTime puts a sixtieth of a second in place of one use of the frame's time.
	OneLessFrameTime
	Unround
	// RoundAt60 keeps the rounded amount of a 60 Hz frame, and has that follow the frame's time.
	RoundAt60
)

// FrameTime is a variable that holds the frame's time.
type FrameTime struct {
	// Source and Served are its text in each file.
	Source, Served string
	// PerSecond is 1 for seconds, 1000 for milliseconds, and 60 for frames at 60 Hz.
	PerSecond int
}

// FrameTime takes a Clock that was measured to hold the frame's time.
func (s *Site) FrameTime(perSecond int) FrameTime {
	return FrameTime{Source: s.Script.NameAt(s.Whole) + s.Member, Served: s.Script.Text[s.Whole.Start:s.Whole.End] + s.Member, PerSecond: perSecond}
}

// Sees reports whether a Clock can be read at the site.
func (s *Site) Sees(clock *Site) bool {
	if clock.Script != s.Script {
		return clock.IsGlobal
	}
	// A bundle has all its modules in one scope, and their sources do not.
	return clock.Visible.Has(s.Whole.Start) && s.Script.PlaceAt(s.Whole.Start).File == s.Script.PlaceAt(clock.Whole.Start).File
}

// Vector is how a kind of vector is scaled. The probe knows these by their text.
type Vector string

// The kinds of argument. NoVector is a number.
const (
	NoVector    Vector = "number"
	ThreeVector Vector = "multiplyScalar"
	ScaleVector Vector = "scale"
	P5Vector    Vector = "mult"
	PlainVector Vector = "xy"
)

// Fault is an amount to cure: a term's own, or the argument that a call hands to a helper's term.
type Fault struct {
	Site *Site
	// These are for a call. Role is that of the helper's term.
	Argument int
	Role     Role
	Vector   Vector
	// IsLikely is set for a chance of over a half, whose opposite is the rare event.
	IsLikely bool
}

// Rounding is what rounds the amount. It is empty if nothing does in the site's own function.
func (f Fault) Rounding() Span {
	if f.Site.Role == Call {
		return f.Site.Arguments[f.Argument].Rounding
	}
	return f.Site.Rounding
}

// Cure returns false if it knows no edit. The first of the frame times is the one to bring in.
func (f Fault) Cure(remedy Remedy, times []FrameTime) (Change, bool) {
	site := f.Site
	whole, amount := site.Whole, site.Amount
	if site.Role == Call {
		amount = site.Arguments[f.Argument].Span
	}
	if remedy == Unround || remedy == RoundAt60 {
		whole = f.Rounding()
		amount = Span{}
	}
	served, ok := site.Script.servedOperation(whole, amount)
	if !ok || len(times) == 0 {
		return Change{}, false
	}
	var change Change
	change.Served = curer{served, f, times, func(t FrameTime) string { return t.Served }}.edits(remedy)
	change.Source = change.Served
	if site.Script.IsMapped() {
		source, ok := site.Script.authorsOperation(served)
		if !ok {
			return Change{}, false
		}
		change.Source = curer{source, f, times, func(t FrameTime) string { return t.Source }}.edits(remedy)
	}
	return change, len(change.Source) > 0 && len(change.Served) > 0
}

// curer writes the edits for one file.
type curer struct {
	operation
	fault  Fault
	times  []FrameTime
	nameOf func(FrameTime) string
}

// frames is the frame's length in sixtieths of a second. It can follow a "*".
func (c curer) frames() string {
	name := c.nameOf(c.times[0])
	switch c.times[0].PerSecond {
	case 1:
		return name + " * 60"
	case 1000:
		return name + " / (1000 / 60)"
	}
	return name
}

func (c curer) edits(remedy Remedy) []Edit {
	amount := c.amount()
	switch remedy {
	case OneLessFrameTime:
		return c.withOneLessFrameTime(amount)
	case Unround:
		if inner := roundedBy(amount); inner != nil {
			return []Edit{c.replace(amount, c.asFactor(inner))}
		}
		return nil
	case RoundAt60:
		edits := c.withOneLessFrameTime(amount)
		if _, isCall := amount.(*ast.CallExpression); !isCall || edits == nil || c.fault.Rounding().Has(c.fault.Site.Whole.Start) {
			return nil
		}
		return []Edit{c.replace(amount, c.file.Edited(c.span(amount), edits)+" * "+c.frames())}
	}
	return c.byFrameTime(amount)
}

func (c curer) byFrameTime(amount ast.Node) []Edit {
	text := c.source(amount)
	switch c.fault.Role {
	case Add:
		if count, ok := amount.(*ast.UnaryExpression); ok && len(c.path) == 1 {
			return c.counted(count)
		}
		if c.fault.Site.Role == Call && c.fault.Vector != NoVector {
			return c.scaledVector(amount)
		}
		return []Edit{c.replace(amount, c.scaled(amount))}
	case Scale:
		power := fmt.Sprintf("Math.pow(%s, %s)", text, c.frames())
		edits := []Edit{c.replace(amount, power)}
		if complement := c.complementIn(c.whole(), amount); complement != nil {
			edits = append(edits, c.replaceGrouped(complement, "1 - "+power))
		}
		return edits
	case Lerp:
		return []Edit{c.replaceGrouped(amount, fmt.Sprintf("1 - Math.pow(1 - %s, %s)", c.asFactor(amount), c.frames()))}
	case Divisor:
		quotient, ok := c.parent().(*ast.BinaryExpression)
		if !ok {
			return nil
		}
		_, operator := c.closersAfter(c.span(quotient.Left).End)
		share := fmt.Sprintf("* (1 - Math.pow(1 - 1 / %s, %s))", c.asOperand(amount), c.frames())
		return []Edit{{File: c.file, Span: Span{operator, c.span(quotient).End}, New: share}}
	case OneIn:
		return []Edit{c.replace(amount, fmt.Sprintf("%s / (%s)", c.asFactor(amount), c.frames()))}
	}
	return c.scaledChance(amount)
}

// scaledChance keeps the mean rate of the rare event. A whole random number cannot be compared with a share of one.
func (c curer) scaledChance(threshold ast.Node) []Edit {
	limit := c.fault.Site.Range
	switch {
	case limit == 0:
		return nil
	case c.fault.IsLikely:
		return []Edit{c.replace(threshold, fmt.Sprintf("%g - (%g - %s) * %s", limit, limit, c.asFactor(threshold), c.frames()))}
	}
	return []Edit{c.replace(threshold, c.scaled(threshold))}
}

// scaled is an amount times the frames, as a person would write it: "speed / 60" becomes "speed * dt".
func (c curer) scaled(amount ast.Node) string {
	time := c.times[0]
	if number, _ := numberIn(amount); number == 1 {
		return c.frames()
	}
	if quotient, ok := amount.(*ast.BinaryExpression); ok && quotient.Operator == token.SLASH && c.source(quotient.Right) == "60" {
		if number, _ := numberIn(quotient.Left); number == float64(time.PerSecond) {
			return c.nameOf(time)
		}
		if time.PerSecond == 1 {
			return c.asFactor(quotient.Left) + " * " + c.nameOf(time)
		}
	}
	return c.asFactor(amount) + " * " + c.frames()
}

var (
	beforeStatement = regexp.MustCompile(`(^|[;{})\n]|\belse)\s*$`)
	afterStatement  = regexp.MustCompile(`^[ \t]*($|[;}\r\n]|//)`)
)

func (c curer) counted(count *ast.UnaryExpression) []Edit {
	sign, undo := "+", "-"
	if count.Operator == token.DECREMENT {
		sign, undo = undo, sign
	}
	text := fmt.Sprintf("%s %s= %s", c.source(count.Operand), sign, c.frames())
	whole := c.span(count)
	switch {
	case beforeStatement.MatchString(c.text[max(whole.Start-longestLine, 0):whole.Start]) && afterStatement.MatchString(c.text[whole.End:]):
	case count.Postfix:
		text = fmt.Sprintf("((%s) %s 1)", text, undo)
	default:
		text = "(" + text + ")"
	}
	return []Edit{c.replace(count, text)}
}

func (c curer) scaledVector(vector ast.Node) []Edit {
	text := c.asOperand(vector)
	call, ok := c.parent().(*ast.CallExpression)
	if !ok {
		return nil
	}
	method, isMethod := call.Callee.(*ast.DotExpression)
	switch kind := c.fault.Vector; {
	case kind == ThreeVector && isMethod && lastName(method) == "add":
		return []Edit{c.replace(&method.Identifier, "addScaledVector"), c.replace(vector, text+", "+c.frames())}
	case kind == ThreeVector || kind == ScaleVector:
		return []Edit{c.replace(vector, fmt.Sprintf("%s.clone().%s(%s)", text, kind, c.frames()))}
	case kind == P5Vector:
		return []Edit{c.replace(vector, fmt.Sprintf("%s.copy().mult(%s)", text, c.frames()))}
	case kind == PlainVector && lastName(vector) != "":
		return []Edit{c.replace(vector, fmt.Sprintf("{ x: %[1]s.x * %[2]s, y: %[1]s.y * %[2]s }", text, c.frames()))}
	}
	return nil
}

// withOneLessFrameTime puts its value at 60 Hz in place of the last use of a frame time in an expression.
func (c curer) withOneLessFrameTime(e ast.Node) []Edit {
	var use ast.Node
	var time FrameTime
	contains(e, func(n ast.Node) bool {
		if i := slices.IndexFunc(c.times, func(t FrameTime) bool { return lastName(n) != "" && c.source(n) == c.nameOf(t) }); i >= 0 {
			use = n
			time = c.times[i]
		}
		return false
	})
	if use == nil {
		return nil
	}
	// The numbers that only turn it into frames go with it, as in "speed * (delta * 60 / 1000)" and "speed * dt * 60".
	path := c.pathTo(e, c.span(use).Start)
	first := slices.Index(path, use)
	value := float64(time.PerSecond) / 60
	var before ast.Expression
	for last := first - 1; last >= 0; last-- {
		product, ok := path[last].(*ast.BinaryExpression)
		if !ok || product.Operator != token.MULTIPLY && product.Operator != token.SLASH {
			break
		}
		number, isNumber := constantIn(product.Right)
		isLastFactor := product.Right == path[last+1] && product.Operator == token.MULTIPLY && before == nil
		if !isLastFactor && !isNumber {
			break
		}
		switch {
		case isLastFactor:
			before = product.Left
		case product.Operator == token.MULTIPLY:
			value *= number
		default:
			value /= number
		}
		if before != nil && math.Abs(value-1) < 1e-3 { // People write a sixtieth of a second as 16.67 ms.
			return []Edit{c.replace(product, c.asFactor(before))}
		}
		if before == nil && math.Abs(value-1) < 1e-3 && last == 0 {
			return []Edit{c.replace(product, "1")}
		}
	}
	sixtieth := map[int]string{1: "1 / 60", 60: "1", 1000: "1000 / 60"}[time.PerSecond]
	if use == e || time.PerSecond == 60 {
		return []Edit{c.replace(use, sixtieth)}
	}
	return []Edit{c.replaceGrouped(use, sixtieth)}
}

// constantIn takes a number, or a quotient of two.
func constantIn(e ast.Expression) (value float64, ok bool) {
	quotient, ok := e.(*ast.BinaryExpression)
	if !ok || quotient.Operator != token.SLASH {
		return numberIn(e)
	}
	dividend, isNumber := numberIn(quotient.Left)
	divisor, isOtherNumber := numberIn(quotient.Right)
	return dividend / divisor, isNumber && isOtherNumber
}

// asFactor is an expression's text, safe to put before a "*".
func (c curer) asFactor(e ast.Node) string {
	if product, ok := e.(*ast.BinaryExpression); ok && (product.Operator == token.MULTIPLY || product.Operator == token.SLASH) {
		return c.source(e)
	}
	return c.asOperand(e)
}

// asOperand is an expression's text, safe to put beside any operator of arithmetic.
func (c curer) asOperand(e ast.Node) string {
	switch e.(type) {
	case *ast.BinaryExpression, *ast.ConditionalExpression, *ast.AssignExpression, *ast.SequenceExpression, *ast.YieldExpression:
		return "(" + c.source(e) + ")"
	}
	return c.source(e)
}

// replaceGrouped puts a sum in place of a node, with parentheses unless the node has its own or is an argument.
func (c curer) replaceGrouped(n ast.Node, sum string) Edit {
	span := c.span(n)
	before := trimTrivia(c.text[:span.Start])
	if closers, _ := c.closersAfter(span.End); closers > 0 && strings.ContainsAny(before[len(before)-1:], "(,") {
		return c.replace(n, sum)
	}
	return c.replace(n, "("+sum+")")
}

// IsComparedExactly reports whether the script tests a term's subject with == or the like. A count that is no longer whole would fail such a test.
func (s *Site) IsComparedExactly() bool {
	name := regexp.QuoteMeta(s.Property)
	exact := regexp.MustCompile(`\b` + name + `(\+\+|--)?\)?\s*(%[^;&|?\n]{1,40}?)?[=!]==?\s*[\w-]|![\s(]*[\w.]*\b` + name + `\s*%`)
	// A minified name means many things, so the source is asked.
	return exact.MatchString(s.Script.PlaceAt(s.Whole.Start).File.Text)
}
