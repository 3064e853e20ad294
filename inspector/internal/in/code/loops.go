package code

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// These cures bring code of their own into a file. It is JavaScript that is also good TypeScript.

const fixedStepCode = `// The game was tuned at 60 updates a second, so it gets that many on every display.
const UPDATE_MS = 1000 / 60;
let updateAccumulator = UPDATE_MS / 2;
let lastUpdateTime = -Infinity;

function updatesDue() {
	const now = performance.now();
	// After a pause or a hidden tab, the game goes on from where it was.
	updateAccumulator += now - lastUpdateTime < 250 ? now - lastUpdateTime : UPDATE_MS;
	lastUpdateTime = now;
	const updates = Math.floor(updateAccumulator / UPDATE_MS);
	updateAccumulator -= updates * UPDATE_MS;
	return updates;
}
`

const fixedStepLoop = "for (let updates = updatesDue(); updates > 0; updates--) {"

const frameClockCode = `// This frame's length in sixtieths of a second. It is 1 at 60 Hz.
let frameScale = 1;
let frameScaleTime = 0;
requestAnimationFrame(function measureFrame(now) {
	// The limit of 0.1 s keeps things from leaping after a hidden tab.
	frameScale = frameScaleTime ? Math.min(now - frameScaleTime, 100) / (1000 / 60) : 1;
	frameScaleTime = now;
	requestAnimationFrame(measureFrame);
});
`

// OwnFrameTime is what FrameClock brings in.
var OwnFrameTime = FrameTime{Source: "frameScale", Served: "frameScale", PerSecond: 60}

// FrameClock gives a site's file a frame time, for code that is handed none. Equal edits count once in a patch.
func (s *Site) FrameClock() Change { return s.Script.withCode(s.Whole.Start, frameClockCode) }

// SharesScope reports whether what one site's script declares is seen by every other plain script of the page.
func (s *Site) SharesScope() bool {
	return !s.Script.IsMapped() && !moduleKeyword.MatchString(s.Script.Text)
}

// withCode puts code at the top of the file that holds an offset.
func (s *Script) withCode(offset int, code string) Change {
	part := Span{0, len(s.Text)}
	for _, each := range s.parts() {
		if each.Has(offset) {
			part = each
		}
	}
	served := []Edit{insertAtTop(s.Served, part, code)}
	if !s.IsMapped() {
		return Change{Source: served, Served: served}
	}
	source := s.PlaceAt(offset).File
	return Change{Source: []Edit{insertAtTop(source, Span{source.lineStarts[0], len(source.Text)}, code)}, Served: served}
}

var (
	preamble = regexp.MustCompile(`^(import\b[^;'"()]*['"][^'"\n]+['"]|['"]use \w+['"]|(const|var|let)\s[^;=]+=\s*require\([^()]+\));?`)
	// header is a comment at the very top that has an empty line after it.
	header = regexp.MustCompile(`^(?s:\s*/\*.*?\*/|(?:\s*//[^\n]*)+?)[ \t]*\r?\n[ \t]*\r?\n`)
)

func insertAtTop(file *File, part Span, code string) Edit {
	text := file.Text[:part.End]
	at := part.Start
	for next := skipTrivia(text, at); preamble.MatchString(text[next:]); next = skipTrivia(text, at) {
		at = next + len(preamble.FindString(text[next:]))
	}
	first := skipTrivia(text, part.Start)
	s := styleOf(text[part.Start:])
	code = s.applyTo(code, file.indentAt(first))
	if at > part.Start {
		// The code takes over the ending of the line that it follows.
		return Edit{File: file, Span: Span{at, at}, New: s.newline + s.newline + strings.TrimSuffix(code, s.newline), isOurCode: true}
	}
	at += len(header.FindString(text[at:first]))
	if line := file.lineAt(at); at != line.Start && at == line.End {
		at += len(s.newline) // A page's script starts at the end of its tag's line.
	}
	return Edit{File: file, Span: Span{at, at}, New: code + s.newline, isOurCode: true}
}

// style is how a file is written.
type style struct {
	indent, newline string
	// A file with no let or const may be built for old browsers.
	hasSemicolons, hasLet bool
}

var (
	firstIndent = regexp.MustCompile(`(?m)^([ \t]*)[^\s*/].*\{[ \t]*\r?\n+([ \t]+)[^\s*]`)
	letKeyword  = regexp.MustCompile(`\b(let|const)\s+[\w{\[]`)
	semicolon   = regexp.MustCompile(`(?m);[ \t]*(//.*)?\r?$`)
)

func styleOf(text string) style {
	s := style{indent: "  ", newline: "\n", hasLet: letKeyword.MatchString(text)}
	if strings.Contains(text, "\r\n") {
		s.newline = "\r\n"
	}
	for _, match := range firstIndent.FindAllStringSubmatch(text, -1) {
		if step, ok := strings.CutPrefix(match[2], match[1]); ok && step != "" {
			s.indent = step
			break
		}
	}
	// Where semicolons are used, about half of all lines end in one. A minified script is one line.
	const fewestShare = 0.1
	s.hasSemicolons = float64(len(semicolon.FindAllStringIndex(text, -1))) >= fewestShare*float64(strings.Count(text, "\n")) || !strings.Contains(text, "\n ")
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

// indented leaves empty lines empty.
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

// indentOfBlock is how much further in a line is than the last one before it that is less so.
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

// StatementAt returns the place among the function's statements of the one that holds an offset.
func (f *Function) StatementAt(offset int) int {
	place, isStart := slices.BinarySearch(f.Statements, offset)
	if isStart {
		return place
	}
	return place - 1
}

var fixedStepName = regexp.MustCompile(`UPDATE_MS|updateAccumulator|lastUpdateTime|updatesDue`)

// FixedStep runs some of a function's statements 60 times a second, from an accumulator. Each loop
// of one game has another serial number, from 0, so that their accumulators have other names.
func (f *Function) FixedStep(first, last, serial int) (Change, bool) {
	named := func(code string) string {
		if serial == 0 {
			return code
		}
		return fixedStepName.ReplaceAllString(code, "${0}"+strconv.Itoa(serial+1))
	}
	opening := named(fixedStepLoop)
	script := f.Script
	body := Span{f.Statements[first], f.End}
	if last+1 < len(f.Statements) {
		body.End = f.Statements[last+1]
	}
	change := script.withCode(body.Start, named(fixedStepCode))
	if !script.IsMapped() && !script.PlaceAt(body.Start).IsMinified() {
		change.Source = append(change.Source, script.Served.inLoop(body, opening)...)
		change.Served = change.Source
		return change, true
	}
	start, end := script.PlaceAt(body.Start), script.PlaceAt(body.End)
	source := start.File
	// A declaration's place may be that of its name, so whole lines are taken.
	lines := Span{source.lineAt(start.Offset).Start, source.lineAt(end.Offset).Start}
	if body.End == f.End {
		lines.End = endOfBlock(source.Text, lines.Start)
	}
	if !script.IsMapped() || source.Text == "" || lines.End <= lines.Start || endOfBlock(source.Text, lines.Start) < lines.End {
		return Change{}, false
	}
	lines.Start = skipTrivia(source.Text, lines.Start)
	change.Source = append(change.Source, source.inLoop(lines, opening)...)
	change.Served = append(change.Served, script.Served.inMinifiedLoop(body, opening)...)
	return change, true
}

// inLoop takes a span that ends where the next statement starts. It only adds text, so that each place in the loop can still be found.
func (f *File) inLoop(body Span, opening string) []Edit {
	body.End = len(trimTrivia(f.Text[:body.End]))
	s := styleOf(f.Text)
	opening = s.applyTo(opening, "")
	firstLine, lastLine := f.lineAt(body.Start), f.lineAt(body.End)
	margin := f.indentAt(body.Start)
	if firstLine.Start+len(margin) != body.Start || skipTrivia(f.Text, body.End) < lastLine.End {
		return []Edit{f.insertion(body.Start, opening+" "), f.insertion(body.End, " }")}
	}
	edits := []Edit{f.insertion(firstLine.Start, margin+opening+s.newline)}
	indent := f.indentOfBlock(body.Start, s.indent)
	at := firstLine.Start
	for line := range strings.Lines(f.Text[firstLine.Start:lastLine.End]) {
		if strings.TrimSpace(line) != "" {
			edits = append(edits, f.insertion(at, indent))
		}
		at += len(line)
	}
	return append(edits, f.insertion(lastLine.End, s.newline+margin+"}"))
}

// inMinifiedLoop takes statements that may be joined to their neighbours by commas. A 0 stands in for them there.
func (f *File) inMinifiedLoop(body Span, opening string) []Edit {
	before := trimTrivia(f.Text[:body.Start])
	if strings.HasSuffix(before, ",") {
		opening = "0;" + opening
	}
	statements, isJoined := strings.CutSuffix(trimTrivia(f.Text[:body.End]), ",")
	closing := "}"
	if isJoined {
		closing = "}0"
	}
	return []Edit{f.insertion(body.Start, opening), f.insertion(len(statements), closing)}
}

var (
	ifOpening   = regexp.MustCompile(`^if\s*\(`)
	earlyReturn = regexp.MustCompile(`^\s*(return\b;?|\{\s*return\b;?\s*\})`)
)

// ReplaceCap puts an accumulator in place of a Gate that is one of its function's own statements.
func (s *Site) ReplaceCap() (Change, bool) {
	f, file := s.Function, s.Script.Served
	place := f.StatementAt(s.Whole.Start)
	if place < 0 || s.Script.IsMapped() || s.Place().IsMinified() {
		return Change{}, false
	}
	start := f.Statements[place]
	opening := ifOpening.FindString(file.Text[start:])
	test := Span{start, endOfBlock(file.Text, start+len(opening)) + 1}
	if opening == "" || !test.Has(s.Whole.Start) || test.End > len(file.Text) {
		return Change{}, false
	}
	edits := s.Script.withCode(start, fixedStepCode).Source
	skips := earlyReturn.MatchString(file.Text[test.End:])
	switch {
	case !skips:
		edits = append(edits, Edit{File: file, Span: test, New: strings.TrimSuffix(styleOf(file.Text).applyTo(fixedStepLoop, ""), " {")})
	case place+1 < len(f.Statements):
		rest := file.inLoop(Span{f.Statements[place+1], f.End}, fixedStepLoop)
		removal := Edit{File: file, Span: Span{start, rest[0].Start}}
		if line := file.lineAt(rest[0].Start); rest[0].Start == line.Start {
			removal.Start = file.lineAt(start).Start
		}
		edits = slices.Concat(edits, []Edit{removal}, rest)
	}
	return Change{Source: edits, Served: edits}, len(edits) > 1
}
