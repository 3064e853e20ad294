package code

import (
	"cmp"
	"fmt"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// curer writes the edits that fix one Fault in one file.
type curer struct {
	operation
	fault  Fault
	times  []FrameTime
	nameOf func(FrameTime) string
}

// frames returns an expression for the frame's length in 60 Hz frames, such as "dt * 60". It is safe after a "*".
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
		return c.unrounded(amount)
	case RoundAt60:
		return c.roundedAt60(amount)
	}
	return c.byFrameTime(amount)
}

func (c curer) unrounded(rounding ast.Node) []Edit {
	inner := roundedBy(rounding)
	switch {
	case inner == nil:
		return nil
	case c.standsAlone(rounding):
		return []Edit{c.replace(rounding, c.asArgument(inner))}
	}
	return []Edit{c.replace(rounding, c.asFactor(inner))}
}

// roundedAt60 applies RoundAt60. It works only on a call that rounds the amount, such as Math.round(speed * dt). It
// returns nil if the sum is rounded instead.
func (c curer) roundedAt60(rounding ast.Node) []Edit {
	edits := c.withOneLessFrameTime(rounding)
	_, isCall := rounding.(*ast.CallExpression)
	roundsResult := c.fault.Rounding().Has(c.fault.Site.Whole.Start)
	if !isCall || edits == nil || roundsResult {
		return nil
	}
	at60 := c.file.Edited(c.span(rounding), edits)
	return []Edit{c.replace(rounding, at60+" * "+c.frames())}
}

func (c curer) byFrameTime(amount ast.Node) []Edit {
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
		power := fmt.Sprintf("Math.pow(%s, %s)", c.asArgument(amount), c.frames())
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

// scaledChance scales a probability so that the rare event happens equally often per second on every display. It
// returns nil for a random integer, which cannot be compared with a fractional threshold.
func (c curer) scaledChance(threshold ast.Node) []Edit {
	limit := cmp.Or(c.fault.Range, c.fault.Site.Range)
	switch {
	case limit == 0:
		return nil
	case c.fault.IsLikely:
		return []Edit{c.replace(threshold, fmt.Sprintf("%g - (%g - %s) * %s", limit, limit, c.asFactor(threshold), c.frames()))}
	}
	return []Edit{c.replace(threshold, c.scaled(threshold))}
}

// scaled returns the amount multiplied by the frame's length, as a person would write it: "speed / 60" becomes
// "speed * dt".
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

func (c curer) counted(count *ast.UnaryExpression) []Edit {
	sign, undo := "+", "-"
	if count.Operator == token.DECREMENT {
		sign, undo = undo, sign
	}
	text := fmt.Sprintf("%s %s= %s", c.source(count.Operand), sign, c.frames())
	switch {
	case c.isStatement(count):
	case count.Postfix:
		text = fmt.Sprintf("((%s) %s 1)", text, undo)
	default:
		text = "(" + text + ")"
	}
	return []Edit{c.replace(count, text)}
}

// scaledParts scales each component of a vector literal, such as "{ x: 2, y: 0 }" or "new Vector(2, 0)". It returns
// nil for any other expression.
func (c curer) scaledParts(vector ast.Node) (edits []Edit) {
	var parts []ast.Expression
	switch vector := vector.(type) {
	case *ast.NewExpression:
		parts = vector.ArgumentList
	case *ast.ObjectLiteral:
		for _, property := range vector.Value {
			keyed, ok := property.(*ast.PropertyKeyed)
			if !ok {
				return nil
			}
			parts = append(parts, keyed.Value)
		}
	}
	for _, part := range parts {
		if number, isNumber := numberIn(part); !isNumber || number != 0 {
			edits = append(edits, c.replace(part, c.scaled(part)))
		}
	}
	return edits
}

func (c curer) scaledVector(vector ast.Node) []Edit {
	text := c.asOperand(vector)
	call, ok := c.parent().(*ast.CallExpression)
	if !ok {
		return nil
	}
	if edits := c.scaledParts(vector); edits != nil {
		return edits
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
