package loopcore

import (
	"image/color"
	"math"
)

// TextHeight is the height of a line of text on a Canvas.
const TextHeight = 16

// maxShapes limits how many shapes the window must draw for one frame.
const maxShapes = 1 << 16

// Color is one of the theme's colours, or a fixed one from [RGB].
type Color uint64

// These are the theme's colours. They are readable on light and dark backgrounds, and colour-blind viewers
// can tell them apart.
const (
	Ink Color = (iota + 1) << 32
	Muted
	Faint
	Paper
	Blue
	Orange
	Green
	Red
	Purple
)

// RGB returns a colour that no theme changes.
func RGB(r, g, b uint8) Color { return Color(r)<<24 | Color(g)<<16 | Color(b)<<8 }

// Fade returns the colour with an opacity from 0 to 1.
func (c Color) Fade(opacity float64) Color {
	// The low byte holds the transparency, so that a new colour is opaque.
	transparency := Color(255 * (1 - min(max(opacity, 0), 1)))
	return c&^0xff | transparency&0xff
}

// In converts the colour to RGBA, using a theme. The theme lists the colours from Ink to Purple, in that order.
func (c Color) In(theme []color.NRGBA) color.NRGBA {
	out := color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8)}
	if role := int(c >> 32); role > 0 && role <= len(theme) {
		out = theme[role-1]
	}
	out.A = 255 - uint8(c)
	return out
}

// ShapeKind says how to read a Shape's numbers.
type ShapeKind uint8

// The kinds of Shape.
const (
	ShapeRect   ShapeKind = iota // from X, Y to X2, Y2
	ShapeLine                    // from X, Y to X2, Y2; Size is the width
	ShapeCircle                  // at X, Y; Size is the radius
	ShapeRing                    // the same, outlined; X2 is the line's width
	ShapeText                    // Y is the top; X2 is the alignment, as in AlignedText
	ShapeStrobe                  // a ring that stays on screen for some frames, and fades
)

// Shape is one item of a Canvas.
type Shape struct {
	Kind         ShapeKind
	X, Y, X2, Y2 float32
	Size         float32
	Color        Color
	Text         string
}

// Canvas is a list of shapes, with y growing downwards. Shapes that are not
// finite, and those past the 65,536th, are left out.
type Canvas struct {
	// Width and Height are the size of the drawing area, in pixels.
	Width, Height float64
	// Blend says whether the alpha passed to Render interpolates, extrapolates or does neither.
	Blend  Blend
	Shapes []Shape

	scale, left, top float64
}

// Clear empties the canvas, and undoes Fit.
func (c *Canvas) Clear() {
	c.Shapes = c.Shapes[:0]
	c.scale = 0
}

// Fit scales and centres the shapes that follow, so that a world of the given
// size fills the canvas. Text keeps its size.
func (c *Canvas) Fit(width, height float64) {
	c.scale = min(c.Width/width, c.Height/height)
	c.left, c.top = (c.Width-width*c.scale)/2, (c.Height-height*c.scale)/2
}

// Rect fills a rectangle from its top left corner.
func (c *Canvas) Rect(x, y, width, height float64, col Color) {
	x2, y2 := c.place(x+width, y+height)
	c.add(ShapeRect, x, y, x2, y2, 0, col, "")
}

// Line draws a line of the given width.
func (c *Canvas) Line(x, y, x2, y2, width float64, col Color) {
	x2, y2 = c.place(x2, y2)
	c.add(ShapeLine, x, y, x2, y2, width, col, "")
}

// Circle fills a circle.
func (c *Canvas) Circle(x, y, radius float64, col Color) {
	c.add(ShapeCircle, x, y, 0, 0, radius, col, "")
}

// Ring outlines a circle with a line of the given width.
func (c *Canvas) Ring(x, y, radius, width float64, col Color) {
	c.add(ShapeRing, x, y, width*c.zoom(), 0, radius, col, "")
}

// Strobe marks where something is drawn. The inspector keeps a fading ghost
// there for some frames, so that uneven motion shows in a still picture.
func (c *Canvas) Strobe(x, y, radius float64, col Color) {
	c.add(ShapeStrobe, x, y, 1, 0, radius, col, "")
}

// Text writes a line from its top left corner.
func (c *Canvas) Text(x, y float64, text string, col Color) { c.AlignedText(x, y, 0, text, col) }

// AlignedText writes a line that starts at x if align is 0, is centred on it
// if align is 0.5, and ends there if align is 1.
func (c *Canvas) AlignedText(x, y, align float64, text string, col Color) {
	c.add(ShapeText, x, y, align, 0, 0, col, text)
}

func (c *Canvas) zoom() float64 {
	if c.scale == 0 {
		return 1
	}
	return c.scale
}

func (c *Canvas) place(x, y float64) (float64, float64) {
	if c.scale == 0 {
		return x, y
	}
	return c.left + x*c.scale, c.top + y*c.scale
}

func (c *Canvas) add(kind ShapeKind, x, y, x2, y2, size float64, col Color, text string) {
	// Shapes beyond this many pixels are dropped. No screen is that large, and float32 is still exact to a pixel there.
	const far = 1e6
	x, y = c.place(x, y)
	size *= c.zoom()
	extent := math.Abs(x) + math.Abs(y) + math.Abs(x2) + math.Abs(y2) + math.Abs(size)
	if extent < far && len(c.Shapes) < maxShapes {
		c.Shapes = append(c.Shapes, Shape{
			Kind: kind, X: float32(x), Y: float32(y), X2: float32(x2), Y2: float32(y2),
			Size: float32(size), Color: col, Text: text,
		})
	}
}
