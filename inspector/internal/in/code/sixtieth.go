package code

import (
	"math"
	"slices"

	"github.com/grafana/sobek/ast"
	"github.com/grafana/sobek/token"
)

// sixtieths has the text for 1/60 s in each unit of delta time. The key is FrameTime.PerSecond.
var sixtieths = map[int]string{1: "1 / 60", 60: "1", 1000: "1000 / 60"}

// withOneLessFrameTime replaces the last use of a delta time in an expression with its value at 60 Hz.
func (c curer) withOneLessFrameTime(e ast.Node) []Edit {
	use, time := c.lastFrameTimeIn(e)
	if use == nil {
		return nil
	}
	if edit, ok := c.cancelled(e, use, time); ok {
		return []Edit{edit}
	}
	if time.PerSecond == 60 {
		return []Edit{c.replace(use, sixtieths[60])}
	}
	return []Edit{c.replaceGrouped(use, sixtieths[time.PerSecond])}
}

// lastFrameTimeIn returns a nil node if the expression uses none.
func (c curer) lastFrameTimeIn(e ast.Node) (use ast.Node, time FrameTime) {
	walk(e, func(n ast.Node) {
		place := slices.IndexFunc(c.times, func(t FrameTime) bool { return c.source(n) == c.nameOf(t) })
		if place >= 0 && lastName(n) != "" {
			use = n
			time = c.times[place]
		}
	})
	return use, time
}

// cancelled removes a delta time together with the constants that convert it to frames. So "speed * dt * 60" and
// "speed * (delta * 60 / 1000)" both become "speed". It works outwards from the delta time, one product at a time,
// until the factors so far equal 1 at 60 Hz.
func (c curer) cancelled(e, use ast.Node, time FrameTime) (Edit, bool) {
	path := c.pathTo(e, c.span(use).Start)
	valueAt60 := float64(time.PerSecond) / 60
	var kept ast.Expression // The factor that remains, such as "speed".
	for depth := slices.Index(path, use) - 1; depth >= 0; depth-- {
		product, ok := path[depth].(*ast.BinaryExpression)
		if !ok {
			break
		}
		factor, isConstant := constantFactorOf(product)
		switch {
		case isConstant:
			valueAt60 *= factor
		case kept == nil && product.Operator == token.MULTIPLY && product.Right == path[depth+1]:
			kept = product.Left
		default:
			return Edit{}, false
		}
		switch {
		case !isAboutOne(valueAt60):
		case kept != nil:
			return c.replace(product, c.asFactor(kept)), true
		case product == e:
			return c.replace(product, "1"), true
		}
	}
	return Edit{}, false
}

// constantFactorOf is 60 for "x * 60", and a thousandth for "x / 1000".
func constantFactorOf(product *ast.BinaryExpression) (factor float64, ok bool) {
	number, ok := constantIn(product.Right)
	if product.Operator == token.SLASH {
		return 1 / number, ok
	}
	return number, ok && product.Operator == token.MULTIPLY
}

// isAboutOne allows a thousandth, as people write a sixtieth of a second as 16.67 ms.
func isAboutOne(value float64) bool { return math.Abs(value-1) < 1e-3 }
