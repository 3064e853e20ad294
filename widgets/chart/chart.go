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

const line = loopcore.TextHeight

// Theme gives the colours from loopcore.Ink to loopcore.Purple.
type Theme [9]color.NRGBA

func theme(rgb ...uint32) (t Theme) {
	for i, c := range rgb {
		t[i] = color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 255}
	}
	return t
}

// Dark and Light take their hues from the Okabe-Ito palette, which stays
// distinct for colour-blind viewers, shaded to a contrast of at least 4.5:1.
func Dark() Theme {
	return theme(0xf4f6f8, 0xaab3bd, 0x39414b, 0x14171c, 0x56b4e9, 0xf0b030, 0x2cc79a, 0xff7a45, 0xdf94c0)
}

// Light is Dark's counterpart for a white background.
func Light() Theme {
	return theme(0x0c0e11, 0x4d5661, 0xd3d8de, 0xffffff, 0x0068a8, 0x9a6500, 0x00775a, 0xb83a00, 0xa03c78)
}

// Resolve returns a colour as the theme shows it.
func (t *Theme) Resolve(c loopcore.Color) color.NRGBA { return c.In(t[:]) }

// advances holds the widths of ASCII in the Go font, a line being TextHeight high.
var advances = sync.OnceValue(func() (widths [128]float64) {
	face, _ := sfnt.Parse(goregular.TTF) // embedded, so it parses
	const size = 1024 << 6
	metrics, _ := face.Metrics(nil, size, font.HintingNone)
	for r := range widths {
		glyph, _ := face.GlyphIndex(nil, rune(r))
		advance, _ := face.GlyphAdvance(nil, glyph, size, font.HintingNone)
		widths[r] = math.Round(float64(advance) * line / float64(metrics.Ascent+metrics.Descent))
	}
	return widths
})

func textWidth(text string) (width float64) {
	widths := advances()
	for _, r := range text {
		if r >= rune(len(widths)) {
			r = 'M'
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
	for n := min(len(runes), int(width/3)); n >= 2; n-- {
		if cut := string(runes[:n]) + ".."; textWidth(cut) <= width {
			return cut
		}
	}
	return ""
}

// roundUp returns the least of a series of round numbers that is not below v.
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

func number(v float64) string {
	if size := math.Abs(v); size >= 1000 && size < 1e6 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	} else if size >= 1e6 || size < 1e-3 && v != 0 {
		return strconv.FormatFloat(v, 'e', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// labels writes along one line, and leaves out what would overlap or be cut off.
type labels struct {
	c          *loopcore.Canvas
	y          float64
	free, stop float64
}

func (l *labels) write(x, align float64, text string, color loopcore.Color) bool {
	width := textWidth(text)
	left := min(x-width*align, l.stop-width)
	if left < l.free {
		return false
	}
	l.c.Text(left, l.y, text, color)
	l.free = left + width + 8
	return true
}

// next writes after the last label, if there is room.
func (l *labels) next(text string, color loopcore.Color) bool { return l.write(l.free, 0, text, color) }

// key writes a swatch and its meaning.
func (l *labels) key(text string, swatch loopcore.Color) {
	if x := l.free + 4; x+13+textWidth(text) <= l.stop && l.write(x+13, 0, text, loopcore.Muted) {
		l.c.Rect(x, l.y+4, 9, 9, swatch)
	} else {
		l.stop = 0 // half a legend is better than one with holes
	}
}

func dashed(c *loopcore.Canvas, x, y, x2, y2 float64, color loopcore.Color) {
	length := math.Hypot(x2-x, y2-y)
	for at := 0.0; at < length; at += 12 {
		a, b := at/length, min(at+7, length)/length
		c.Line(x+(x2-x)*a, y+(y2-y)*a, x+(x2-x)*b, y+(y2-y)*b, 1, color)
	}
}
