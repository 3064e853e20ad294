package ui

import (
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/out/markup"
	"github.com/loopscope/loopscope/loopcore"
)

// Styles holds the three fonts for text with markup: plain, bold and code.
type Styles struct{ Plain, Bold, Code Type }

// The styles of a lesson's words, and of its smaller remarks.
var (
	ProseStyles = Styles{Prose, ProseBold, ProseCode}
	BodyStyles  = Styles{Body, Strong, SmallCode}
)

// listIndent has room for a list number such as "1.".
const listIndent = 20

// piece is a run of text in one font. x is its distance from the start of its line.
type piece struct {
	text string
	Type
	x float64
}

func (s Styles) of(span markup.Span) Type {
	switch {
	case span.Code:
		return s.Code
	case span.Bold:
		return s.Bold
	}
	return s.Plain
}

// words splits spans at the spaces where a line may break. One word can have several fonts, as in "**bold**,".
func (s Styles) words(spans []markup.Span) [][]piece {
	words := [][]piece{nil}
	for _, span := range spans {
		letters := []rune(span.Text)
		start := 0
		for i, letter := range letters {
			endsWord := letter == ' ' && !span.Code && (i == 0 || !isSpaceBeforeUnit(letters, i))
			if endsWord || i == len(letters)-1 {
				last := &words[len(words)-1]
				*last = append(*last, piece{text: string(letters[start : i+1]), Type: s.of(span)})
				start = i + 1
			}
			if endsWord {
				words = append(words, nil)
			}
		}
	}
	return words
}

func (s Styles) lines(spans []markup.Span, width float64) [][]piece {
	lines := [][]piece{nil}
	x := 0.0
	newLine := func() {
		lines = append(lines, nil)
		x = 0
	}
	for _, word := range s.words(spans) {
		wordWidth := 0.0
		for _, p := range word {
			wordWidth += p.Width(strings.TrimRight(p.text, " "))
		}
		if x > 0 && x+wordWidth > width {
			newLine()
		}
		for _, p := range word {
			parts := []string{p.text}
			if p.Width(strings.TrimRight(p.text, " ")) > width {
				parts = p.Wrap(p.text, width)
			}
			for i, part := range parts {
				if i > 0 {
					newLine()
				}
				lines[len(lines)-1] = append(lines[len(lines)-1], piece{part, p.Type, x})
				x += p.Width(part)
			}
		}
	}
	return lines
}

// Height returns the height of one paragraph with markup, wrapped to a width.
func (s Styles) Height(spans []markup.Span, width float64) float64 {
	return float64(len(s.lines(spans, width))) * s.Plain.LineHeight()
}

// WriteIn paints one paragraph with markup in r. It does not move imgui's cursor.
func (s Styles) WriteIn(r Rect, spans []markup.Span, color loopcore.Color) {
	for _, line := range s.lines(spans, r.Width) {
		for _, p := range line {
			// Move a smaller font down, onto the same baseline.
			const baselineShare = 0.8
			p.Write(r.X+p.x, r.Y+(s.Plain.Size-p.Size)*baselineShare, p.text, color)
		}
		r.Y += s.Plain.LineHeight()
	}
}

// Text writes paragraphs, lists and code.
func (s Styles) Text(text string, color loopcore.Color) {
	for i, block := range markup.Parse(text) {
		if i > 0 && block.Bullet == "" {
			Space(Tight + 2)
		}
		if block.Code != nil {
			writeCode(block.Code)
			continue
		}
		indent := 0.0
		if block.Bullet != "" {
			indent = max(listIndent, s.Plain.Width(block.Bullet)+Tight)
		}
		r := Reserve(s.Height(block.Spans, Room().Width-indent))
		s.Plain.Write(r.X, r.Y, block.Bullet, Muted)
		r.CutLeft(indent)
		s.WriteIn(r, block.Spans, color)
	}
}

func writeCode(lines []string) {
	text, width := strings.Join(lines, "\n"), Room().Width-2*Gap
	code := Code
	if len(code.Wrap(text, width)) > len(lines) {
		code = SmallCode
	}
	r := Reserve(code.Height(text, width) + 2*Tight)
	Fill(r, Well(), ControlRadius)
	code.WriteWrapped(r.Inset(Gap, Tight-1), text, Ink)
}
