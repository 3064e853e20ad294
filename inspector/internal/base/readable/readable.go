// Package readable makes text safe to show, and numbers easy to read.
package readable

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Line makes untrusted text safe to print on one line. Tabs and newlines become spaces. Other control
// characters, which could send commands to a terminal or reverse the text's direction, become U+FFFD.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Lines is like Line, but keeps newlines.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Line(lines[i])
	}
	return strings.Join(lines, "\n")
}

// Shortened cuts text to at most the given number of characters, and adds "…" if it cut any.
func Shortened(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}

// Number formats v with about four significant digits, and no trailing zeros.
func Number(v float64) string {
	size := math.Abs(v)
	// Beyond these sizes, a number is shorter with an exponent.
	huge := size >= 1e9
	tiny := size < 1e-4 && v != 0
	switch {
	case math.IsNaN(v) || huge || tiny:
		return strconv.FormatFloat(v, 'g', 3, 64)
	case size >= 1000:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// Rounded formats v with at most the given number of decimals, and no trailing zeros.
func Rounded(v float64, decimals int) string {
	scale := math.Pow10(decimals)
	v = math.Round(v*scale) / scale
	if v == 0 { // This avoids printing "-0".
		return "0"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// MS converts to milliseconds.
func MS(d time.Duration) float64 { return float64(d) / 1e6 }

// Time formats a duration in ms if it is under a second, and otherwise in seconds.
func Time(d time.Duration) string {
	if d.Abs() < time.Second {
		return Rounded(MS(d), 2) + " ms"
	}
	return Rounded(d.Seconds(), 2) + " s"
}

// Hertz writes a rate with its unit.
func Hertz(rate float64) string { return fmt.Sprintf("%.6g Hz", rate) }

// Count formats a count with its noun, such as "1 frame" or "2 frames".
func Count[N int | int32 | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// JSON escapes the control characters that encoding/json lets through.
func JSON(data []byte) []byte {
	var out []byte
	for _, r := range string(data) {
		if r > '~' && Line(string(r)) != string(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// RoundUp rounds a positive value up to the next number in the series 1, 2, 5, 10, 20, 50 and so on, at any scale.
func RoundUp(v float64) float64 {
	decade := math.Pow10(int(math.Floor(math.Log10(v))))
	for _, times := range []float64{1, 2, 5} {
		if decade*times >= v {
			return decade * times
		}
	}
	return 10 * decade
}

// Capital starts a text with a capital letter.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence capitalises text and ends it with a full stop. It adds no full stop to a question or an empty text.
func Sentence(text string) string {
	if text == "" || strings.HasSuffix(text, "?") {
		return Capital(text)
	}
	return Capital(strings.TrimSuffix(text, ".")) + "."
}

// List joins items as a sentence does: "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
