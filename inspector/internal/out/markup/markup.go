// Package markup parses the formatting that a lesson's text may have. A blank line starts a paragraph, and "- " or
// "1. " starts a list item. Text can be **bold** or `code`. Lines between two lines of three backticks are a code
// block.
//
// It is not Markdown. Indentation, single stars and HTML tags have no meaning, so plain text is shown as it was
// written.
package markup

import (
	"regexp"
	"slices"
	"strings"
)

// Block is a paragraph, an item of a list, or some lines of code.
type Block struct {
	Bullet string // For a list item: "•", or a number such as "1.".
	Spans  []Span
	Code   []string // The lines of a code block.
}

// Span is some text in one style.
type Span struct {
	Text       string
	Bold, Code bool
}

const fence = "```"

var (
	item   = regexp.MustCompile(`^(?:[-*•]|(\d{1,2})[.)])\s+`)
	styled = regexp.MustCompile("`([^`]+)`" + `|\*\*([^*\s](?:[^*]*[^*\s])?)\*\*`)
)

// Parse splits a text into blocks. It joins the lines of each paragraph, because line breaks in the file are only
// wrapping.
func Parse(text string) (blocks []Block) {
	var bullet string
	var words []string
	endBlock := func() {
		if len(words) > 0 {
			blocks = append(blocks, Block{Bullet: bullet, Spans: spansOf(strings.Join(words, " "))})
		}
		bullet, words = "", nil
	}
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if code, ok := codeAt(lines[i:]); ok {
			endBlock()
			blocks = append(blocks, Block{Code: code})
			i += len(code) + 1
			continue
		}
		// In a wrapped paragraph, a line may happen to start with a number and a full stop. So only "1." can start
		// a list in the middle of a paragraph.
		mark := item.FindStringSubmatch(line)
		isItem := mark != nil && (mark[1] == "" || mark[1] == "1" || bullet != "" || len(words) == 0)
		if line == "" || isItem {
			endBlock()
		}
		if isItem {
			bullet, line = "•", line[len(mark[0]):]
			if mark[1] != "" {
				bullet = mark[1] + "."
			}
		}
		words = append(words, strings.Fields(line)...)
	}
	endBlock()
	return blocks
}

// codeAt returns the lines between a fence on the first line and the next one.
func codeAt(lines []string) (code []string, ok bool) {
	if !strings.HasPrefix(strings.TrimSpace(lines[0]), fence) {
		return nil, false
	}
	end := slices.IndexFunc(lines[1:], func(line string) bool { return strings.TrimSpace(line) == fence })
	if end < 1 {
		return nil, false
	}
	indent, _, _ := strings.Cut(lines[0], fence)
	for _, line := range lines[1 : end+1] {
		code = append(code, strings.ReplaceAll(strings.TrimPrefix(line, indent), "\t", "  "))
	}
	return code, true
}

func spansOf(text string) (spans []Span) {
	for text != "" {
		found := styled.FindStringSubmatchIndex(text)
		if found == nil {
			return append(spans, Span{Text: text})
		}
		if found[0] > 0 {
			spans = append(spans, Span{Text: text[:found[0]]})
		}
		if isCode := found[2] >= 0; isCode {
			spans = append(spans, Span{Text: text[found[2]:found[3]], Code: true})
		} else {
			spans = append(spans, Span{Text: text[found[4]:found[5]], Bold: true})
		}
		text = text[found[1]:]
	}
	return spans
}

// Plain returns a text on one line, without its marks.
func Plain(text string) string {
	var parts []string
	for _, block := range Parse(text) {
		var words string
		for _, span := range block.Spans {
			words += span.Text
		}
		parts = append(parts, words+strings.Join(block.Code, " "))
	}
	return strings.Join(parts, " ")
}
