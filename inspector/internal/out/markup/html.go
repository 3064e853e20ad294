package markup

import (
	"html"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

func escaped(text string) string { return html.EscapeString(readable.Lines(text)) }

func spansAsHTML(block Block) string {
	var out strings.Builder
	for _, span := range block.Spans {
		switch {
		case span.Code:
			out.WriteString("<code>" + escaped(span.Text) + "</code>")
		case span.Bold:
			out.WriteString("<b>" + escaped(span.Text) + "</b>")
		default:
			out.WriteString(escaped(span.Text))
		}
	}
	return out.String()
}

// InlineHTML turns a short text into HTML with bold and code, but with no paragraphs or lists.
func InlineHTML(text string) string {
	var parts []string
	for _, block := range Parse(text) {
		parts = append(parts, spansAsHTML(block)+escaped(strings.Join(block.Code, " ")))
	}
	return strings.Join(parts, " ")
}

func listTagOf(block Block) string {
	switch block.Bullet {
	case "":
		return ""
	case "•":
		return "ul"
	}
	return "ol"
}

// HTML turns a page's text into HTML. All of the author's own text is escaped.
func HTML(text string) string {
	var out strings.Builder
	openList := ""
	turnTo := func(list string) {
		if openList != "" && openList != list {
			out.WriteString("</" + openList + ">")
		}
		if list != "" && openList != list {
			out.WriteString("<" + list + ">")
		}
		openList = list
	}
	for _, block := range Parse(text) {
		turnTo(listTagOf(block))
		switch {
		case block.Code != nil:
			out.WriteString("<pre>" + escaped(strings.Join(block.Code, "\n")) + "</pre>")
		case openList == "ol":
			out.WriteString(`<li value="` + strings.TrimSuffix(block.Bullet, ".") + `">` + spansAsHTML(block) + "</li>")
		case openList == "ul":
			out.WriteString("<li>" + spansAsHTML(block) + "</li>")
		default:
			out.WriteString("<p>" + spansAsHTML(block) + "</p>")
		}
	}
	turnTo("")
	return out.String()
}
