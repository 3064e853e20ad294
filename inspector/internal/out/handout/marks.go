package handout

import (
	"html/template"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/out/markup"
)

func escaped(text string) string { return template.HTMLEscapeString(readable.Lines(text)) }

func spansOf(block markup.Block) string {
	var html strings.Builder
	for _, span := range block.Spans {
		switch {
		case span.Code:
			html.WriteString("<code>" + escaped(span.Text) + "</code>")
		case span.Bold:
			html.WriteString("<b>" + escaped(span.Text) + "</b>")
		default:
			html.WriteString(escaped(span.Text))
		}
	}
	return html.String()
}

// inline gives a short text with its bold and its code, and no block.
func inline(text string) string {
	var parts []string
	for _, block := range markup.Parse(lessons.Plain(text)) {
		parts = append(parts, spansOf(block)+escaped(strings.Join(block.Code, " ")))
	}
	return strings.Join(parts, " ")
}

func listTagOf(block markup.Block) string {
	switch block.Bullet {
	case "":
		return ""
	case "•":
		return "ul"
	}
	return "ol"
}

// marked turns a page's text into HTML. All of the author's own text is escaped.
func marked(text string) template.HTML {
	var html strings.Builder
	openList := ""
	turnTo := func(list string) {
		if openList != "" && openList != list {
			html.WriteString("</" + openList + ">")
		}
		if list != "" && openList != list {
			html.WriteString("<" + list + ">")
		}
		openList = list
	}
	for _, block := range markup.Parse(lessons.Plain(text)) {
		turnTo(listTagOf(block))
		switch {
		case block.Code != nil:
			html.WriteString("<pre>" + escaped(strings.Join(block.Code, "\n")) + "</pre>")
		case openList == "ol":
			html.WriteString(`<li value="` + strings.TrimSuffix(block.Bullet, ".") + `">` + spansOf(block) + "</li>")
		case openList == "ul":
			html.WriteString("<li>" + spansOf(block) + "</li>")
		default:
			html.WriteString("<p>" + spansOf(block) + "</p>")
		}
	}
	turnTo("")
	return template.HTML(html.String())
}
