package ui

import (
	"math"
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unsafe"

	"github.com/AllenDang/cimgui-go/imgui"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

type face int

const (
	regular face = iota
	bold
	mono
	faceCount
)

// Type is a font: a face and a size.
type Type struct {
	face face
	Size float64
}

// These are the fonts that the window uses.
var (
	Small      = Type{regular, 14}
	SmallCode  = Type{mono, 14}
	Body       = Type{regular, loopcore.TextHeight}
	Strong     = Type{bold, loopcore.TextHeight}
	Code       = Type{mono, loopcore.TextHeight}
	Heading    = Type{bold, 18}
	Prose      = Type{regular, 19}
	ProseBold  = Type{bold, 19}
	ProseCode  = Type{mono, 18}
	SlideTitle = Type{bold, 24}
	Figure     = Type{bold, 26}
)

// Sized returns the same face at another size, for text that must fill its room.
func (t Type) Sized(size float64) Type { return Type{t.face, size} }

// leading is a paragraph's line spacing, as a multiple of the font size.
const leading = 1.15

var (
	fonts        [faceCount]*imgui.Font
	fontsContext *imgui.Context // The fonts are valid only in this imgui context.
)

// LoadFonts makes text look the same on every machine. Without it, as in another
// program's window, every Type is in that window's font.
func LoadFonts() {
	io := imgui.CurrentIO()
	for i, ttf := range [faceCount][]byte{goregular.TTF, gobold.TTF, gomono.TTF} {
		config := imgui.NewFontConfig()
		config.SetFontDataOwnedByAtlas(false) // The bytes are static, and not C's to free.
		fonts[i] = io.Fonts().AddFontFromMemoryTTFV(uintptr(unsafe.Pointer(&ttf[0])), int32(len(ttf)), loopcore.TextHeight, config, nil)
		config.Destroy()
	}
	io.SetFontDefault(fonts[regular])
	fontsContext = imgui.CurrentContext()
	clear(widths)
	clear(wrapped)
}

// Font returns the type's font.
func (t Type) Font() *imgui.Font {
	if fontsContext == nil || fontsContext.CData != imgui.CurrentContext().CData {
		return imgui.CurrentFont()
	}
	return fonts[t.face]
}

func (t Type) pixels() float32 { return float32(math.Round(t.Size * scale())) }

// LineHeight is the distance between a paragraph's lines.
func (t Type) LineHeight() float64 { return math.Round(t.Size * leading) }

// printable turns newlines and tabs into spaces, and replaces other control characters. A NUL would end the string early in C.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// measured is the key for the caches of text widths and wrapped lines. They are cached because each call into
// imgui is a cgo call.
type measured struct {
	face   face
	pixels float32
	text   string
	width  float64
}

// mostRemembered is the size at which a cache is cleared. It is several times the number of texts in a full window.
const mostRemembered = 4096

var (
	widths  = map[measured]float32{}
	wrapped = map[measured][]string{}
)

func remember[T any](known map[measured]T, key measured, work func() T) T {
	value, found := known[key]
	if !found {
		if len(known) >= mostRemembered {
			clear(known)
		}
		value = work()
		known[key] = value
	}
	return value
}

// Width measures a line.
func (t Type) Width(text string) float64 {
	key := measured{face: t.face, pixels: t.pixels(), text: text}
	width := remember(widths, key, func() float32 { return t.Font().CalcTextSizeA(key.pixels, math.MaxFloat32, 0, printable(text)).X })
	return math.Ceil(float64(width) / scale())
}

// fitting returns how many of the first letters fit in a width, with ending added after them.
func (t Type) fitting(letters []rune, ending string, width float64) int {
	// Every letter is at least 1 px wide. This bound avoids measuring all of a huge text.
	most := min(len(letters), int(max(width, 0)))
	return sort.Search(most, func(n int) bool { return t.Width(string(letters[:n+1])+ending) > width })
}

// Shortened cuts text to a width.
func (t Type) Shortened(text string, width float64) string {
	if t.Width(text) <= width {
		return text
	}
	letters := []rune(text)
	return strings.TrimSpace(string(letters[:t.fitting(letters, "…", width)])) + "…"
}

// Write paints a line with its top left corner at x, y. It does not move imgui's cursor.
func (t Type) Write(x, y float64, text string, color loopcore.Color) {
	imgui.WindowDrawList().AddTextFontPtr(t.Font(), t.pixels(), onScreen(x, y), widgets.Packed(color), printable(text))
}

// The alignments of a line within a place.
const (
	Left   = 0
	Center = 0.5
	Right  = 1
)

// WriteIn paints a line, centred vertically in r. If the line has to be shortened, a tooltip shows all of it.
func (t Type) WriteIn(r Rect, align float64, text string, color loopcore.Color) {
	shown := t.Shortened(text, r.Width)
	if shown != text {
		HintOver(r, text)
	}
	if t.Width(shown) <= r.Width {
		t.Write(r.X+(r.Width-t.Width(shown))*align, r.Y+(r.Height-t.Size)/2, shown, color)
	}
}

// Line writes one line, which is cut to the panel's width.
func (t Type) Line(text string, color loopcore.Color) {
	t.WriteIn(Reserve(t.LineHeight()), Left, text, color)
}

// Wrap breaks text into lines that fit a width. The result is cached, so do not modify it.
func (t Type) Wrap(text string, width float64) []string {
	width = math.Floor(width)
	return remember(wrapped, measured{t.face, t.pixels(), text, width}, func() (lines []string) {
		for paragraph := range strings.SplitSeq(text, "\n") {
			lines = append(lines, t.wrapParagraph(paragraph, width)...)
		}
		return lines
	})
}

func (t Type) wrapParagraph(text string, width float64) (lines []string) {
	letters := []rune(text)
	for {
		count := max(t.fitting(letters, "", width), 1)
		if count >= len(letters) {
			return append(lines, string(letters))
		}
		// A word that is longer than the line, such as a path, is broken anywhere.
		end, next := count, count
		for i := count; i > 0; i-- {
			if letters[i] == ' ' && !isSpaceBeforeUnit(letters, i) {
				end, next = i, i+1
				break
			}
		}
		lines = append(lines, string(letters[:end]))
		letters = letters[next:]
	}
}

var unit = regexp.MustCompile(`^ (ms|s|Hz|px|fps)\b`)

func isSpaceBeforeUnit(letters []rune, space int) bool {
	const longestUnit = len(" fps.")
	return unicode.IsDigit(letters[space-1]) && unit.MatchString(string(letters[space:min(space+longestUnit, len(letters))]))
}

// Height returns the height of a paragraph that is wrapped to a width.
func (t Type) Height(text string, width float64) float64 {
	return float64(len(t.Wrap(text, width))) * t.LineHeight()
}

// Paragraph writes text that wraps at the edge of the panel. Empty text takes no room.
func (t Type) Paragraph(text string, color loopcore.Color) {
	if text == "" {
		return
	}
	lines := t.Wrap(text, Room().Width)
	r := Reserve(float64(len(lines)) * t.LineHeight())
	if !imgui.IsItemVisible() {
		return
	}
	for i, line := range lines {
		t.Write(r.X, r.Y+float64(i)*t.LineHeight(), line, color)
	}
}

// WriteWrapped paints a paragraph, centred vertically in r. If it does not fit, the last visible line is shortened.
func (t Type) WriteWrapped(r Rect, text string, color loopcore.Color) {
	lines := t.Wrap(text, r.Width)
	count := min(len(lines), max(int(r.Height/t.LineHeight()), 1))
	r = r.Centered(float64(count) * t.LineHeight())
	for _, line := range lines[:count-1] {
		t.WriteIn(r.CutTop(t.LineHeight()), Left, line, color)
	}
	t.WriteIn(r, Left, strings.Join(lines[count-1:], " "), color)
}
