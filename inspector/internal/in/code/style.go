package code

import (
	"regexp"
	"strings"
)

// style is a file's code style, which the code that we add copies.
type style struct {
	indent, newline string
	// Without hasLet, we write var. A file with no let, const or import may be meant for old browsers.
	hasSemicolons, hasLet bool
}

var (
	firstIndent = regexp.MustCompile(`(?m)^([ \t]*)[^\s*/].*\{[ \t]*\r?\n+([ \t]+)[^\s*]`)
	letKeyword  = regexp.MustCompile(`\b(let|const)\s+[\w{\[]`)
	semicolon   = regexp.MustCompile(`(?m);[ \t]*(//.*)?\r?$`)
)

func styleOf(text string) style {
	s := style{indent: "  ", newline: "\n", hasLet: letKeyword.MatchString(text) || moduleKeyword.MatchString(text)}
	if strings.Contains(text, "\r\n") {
		s.newline = "\r\n"
	}
	for _, match := range firstIndent.FindAllStringSubmatch(text, -1) {
		if step, ok := strings.CutPrefix(match[2], match[1]); ok && step != "" {
			s.indent = step
			break
		}
	}
	// In a file that uses semicolons, about half of the lines end in one. A file with no indents is minified, and
	// gets semicolons too.
	const fewestShare = 0.1
	isIndented := strings.Contains(text, "\n ") || strings.Contains(text, "\n\t")
	s.hasSemicolons = float64(len(semicolon.FindAllStringIndex(text, -1))) >= fewestShare*float64(strings.Count(text, "\n")) || !isIndented
	return s
}

func (s style) applyTo(code, margin string) string {
	if !s.hasSemicolons {
		code = strings.ReplaceAll(code, ";\n", "\n")
	}
	if !s.hasLet {
		code = strings.NewReplacer("let ", "var ", "const ", "var ").Replace(code)
	}
	code = indented(strings.ReplaceAll(code, "\t", s.indent), margin)
	return strings.ReplaceAll(code, "\n", s.newline)
}

// indented puts a margin before each line that is not empty.
func indented(text, margin string) string {
	var all strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			all.WriteString(margin)
		}
		all.WriteString(line)
	}
	return all.String()
}

func (f *File) indentAt(offset int) string {
	line := f.lineAt(offset)
	text := f.Text[line.Start:line.End]
	return text[:len(text)-len(strings.TrimLeft(text, " \t"))]
}

// indentOfBlock returns one level of indent at an offset: the line's indent, minus that of the nearest earlier line
// with less.
func (f *File) indentOfBlock(offset int, usual string) string {
	own := f.indentAt(offset)
	for line, _ := f.position(offset); line > 0; line-- {
		start := f.lineStarts[line-1]
		if step, ok := strings.CutPrefix(own, f.indentAt(start)); ok && step != "" && f.lineAt(start).End > start+len(own) {
			return step
		}
	}
	return usual
}
