// Package chart turns frames into shapes on a loopcore.Canvas. It has no window
// and no cgo, so the same charts serve the inspector and picture export.
//
// Every chart fills the canvas that it is given.
package chart

import (
	"image/color"
	"math"
	"strconv"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"github.com/loopscope/loopscope/loopcore"
)

// Sizes, in px.
const (
	lineHeight      = loopcore.TextHeight
	labelGap        = 8 // between two labels on a line
	narrowestLetter = 3 // bounds how many letters can fit in a width
	dashLength      = 7
	dashPitch       = 12 // a dash and its gap
)

// Theme gives the colours from loopcore.Ink to loopcore.Purple.
type Theme [9]color.NRGBA

func theme(rgb ...uint32) (t Theme) {
	for i, c := range rgb {
		t[i] = color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 255}
	}
	return t
}

// Dark returns the theme for a dark background. Dark and Light take their hues from the Okabe-Ito palette, which stays distinct
// for colour-blind viewers. The shades are adjusted to a contrast of at least 4.5:1. Dark's red is redder than that palette's, so
// that nobody takes it for the orange.
func Dark() Theme {
	return theme(0xf4f6f8, 0xaab3bd, 0x39414b, 0x14171c, 0x56b4e9, 0xf0b030, 0x2cc79a, 0xff6259, 0xdf94c0)
}

// Light is Dark's counterpart for a white background.
func Light() Theme {
	return theme(0x0c0e11, 0x4d5661, 0xd3d8de, 0xffffff, 0x0068a8, 0x9a6500, 0x00775a, 0xb83a00, 0xa03c78)
}

// Resolve returns a colour as the theme shows it.
func (t *Theme) Resolve(c loopcore.Color) color.NRGBA { return c.In(t[:]) }

// advances returns the width of each ASCII character in the Go font, in px, at a line height of TextHeight.
var advances = sync.OnceValue(func() (widths [128]float64) {
	face, _ := sfnt.Parse(goregular.TTF) // embedded, so it parses
	const size = 1024 << 6               // 1024 px in 26.6 fixed point; so large that rounding does not matter
	metrics, _ := face.Metrics(nil, size, font.HintingNone)
	for r := range widths {
		glyph, _ := face.GlyphIndex(nil, rune(r))
		advance, _ := face.GlyphAdvance(nil, glyph, size, font.HintingNone)
		widths[r] = math.Round(float64(advance) * lineHeight / float64(metrics.Ascent+metrics.Descent))
	}
	return widths
})

func textWidth(text string) (width float64) {
	widths := advances()
	for _, r := range text {
		if r >= rune(len(widths)) {
			r = 'M' // a wide letter, so the text is likely to fit
		}
		width += widths[r]
	}
	return width
}

// shorten cuts text to a width, and returns "" if too little would be left.
func shorten(text string, width float64) string {
	if textWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	for n := min(len(runes), int(width/narrowestLetter)); n >= 2; n-- {
		if cut := string(runes[:n]) + ".."; textWidth(cut) <= width {
			return cut
		}
	}
	return ""
}

// roundUp rounds v up to a number from series, times a power of ten. With the series 1, 2, 5, it rounds 34 up to 50.
func roundUp(v float64, series ...float64) float64 {
	if !(v > 0) {
		return 1
	}
	decade := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, times := range series {
		if decade*times >= v {
			return decade * times
		}
	}
	return decade * 10
}

func axisTop(v float64) float64 { return roundUp(v, 1, 2, 3, 4, 5, 6, 8) }

// number writes a value briefly enough for an axis.
func number(v float64) string {
	size := math.Abs(v)
	tiny := size < 1e-3 && v != 0
	switch {
	case size >= 1e6 || tiny:
		return strconv.FormatFloat(v, 'e', 0, 64)
	case size >= 1000:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// labels writes along one line, and leaves out what would overlap or be cut off.
type labels struct {
	c            *loopcore.Canvas
	y            float64
	freeX, stopX float64 // the part of the line that is still empty
}

func (l *labels) write(x, align float64, text string, color loopcore.Color) bool {
	width := textWidth(text)
	left := min(x-width*align, l.stopX-width)
	if left < l.freeX {
		return false
	}
	l.c.Text(left, l.y, text, color)
	l.freeX = left + width + labelGap
	return true
}

// next writes after the last label, if there is room.
func (l *labels) next(text string, color loopcore.Color) bool {
	return l.write(l.freeX, 0, text, color)
}

// key writes one entry of a legend: a coloured square and its meaning.
func (l *labels) key(text string, swatch loopcore.Color) {
	const swatchSize = 9
	const indent = swatchSize + 4
	x := l.freeX + 4
	written := false
	if x+indent+textWidth(text) <= l.stopX {
		written = l.write(x+indent, 0, text, loopcore.Muted)
	}
	if !written {
		l.stopX = 0 // stop the legend here, so that no later, shorter entry appears after a missing one
		return
	}
	l.c.Rect(x, l.y+4, swatchSize, swatchSize, swatch)
}

func outline(c *loopcore.Canvas, left, top, right, bottom float64, color loopcore.Color) {
	c.Line(left, top, right, top, 1, color)
	c.Line(left, bottom, right, bottom, 1, color)
	c.Line(left, top, left, bottom, 1, color)
	c.Line(right, top, right, bottom, 1, color)
}

func dashed(c *loopcore.Canvas, x, y, x2, y2 float64, color loopcore.Color) {
	length := math.Hypot(x2-x, y2-y)
	for at := 0.0; at < length; at += dashPitch {
		a, b := at/length, min(at+dashLength, length)/length
		c.Line(x+(x2-x)*a, y+(y2-y)*a, x+(x2-x)*b, y+(y2-y)*b, 1, color)
	}
}
