package code

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The fixes in this file add helper code to the game. That code is valid as both JavaScript and TypeScript.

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

// OwnFrameTime is the delta time variable that FrameClock adds.
var OwnFrameTime = FrameTime{Source: "frameScale", Served: "frameScale", PerSecond: 60}

// FrameClock adds a delta time variable to the site's file, for code that has none. A patch applies identical edits
// only once, so several sites can share it.
func (s *Site) FrameClock() Change {
	change := s.Script.withCode(s.Whole.Start, frameClockCode)
	change.ClockFor = s
	return change
}

// SharesScope reports whether the site's script is a classic script, whose top-level names are visible to the
// page's other scripts.
func (s *Site) SharesScope() bool {
	return !s.Script.IsMapped() && !moduleKeyword.MatchString(s.Script.Text)
}

// StatementAt returns the index in f.Statements of the statement that contains an offset, or -1.
func (f *Function) StatementAt(offset int) int {
	place, isStart := slices.BinarySearch(f.Statements, offset)
	if isStart {
		return place
	}
	return place - 1
}

// statement returns the span from a statement's start to the next statement's start.
func (f *Function) statement(place int) Span {
	if place+1 < len(f.Statements) {
		return Span{f.Statements[place], f.Statements[place+1]}
	}
	return Span{f.Statements[place], f.End}
}

var fixedStepName = regexp.MustCompile(`UPDATE_MS|updateAccumulator|lastUpdateTime|updatesDue`)

// FixedStep wraps the statements from first to last in an accumulator loop, which runs them 60 times a second. Give
// each loop in a game a different serial number, from 0, so that their variable names differ.
func (f *Function) FixedStep(first, last, serial int) (Change, bool) {
	named := func(code string) string {
		if serial == 0 {
			return code
		}
		return fixedStepName.ReplaceAllString(code, "${0}"+strconv.Itoa(serial+1))
	}
	opening := named(fixedStepLoop)
	script := f.Script
	body := Span{f.statement(first).Start, f.statement(last).End}
	change := script.withCode(body.Start, named(fixedStepCode))
	if !script.IsMapped() {
		isJoinedBefore, isJoinedAfter := f.commaJoins(body)
		if script.PlaceAt(body.Start).IsMinified() || isJoinedBefore || isJoinedAfter {
			return Change{}, false
		}
		change.Source = append(change.Source, script.Served.inLoop(body, opening, script.partAt(body.Start))...)
		change.Served = change.Source
		return change, true
	}
	source, lines, ok := f.sourceLines(body)
	if !ok {
		return Change{}, false
	}
	change.Source = append(change.Source, source.inLoop(lines, opening, Span{0, len(source.Text)})...)
	change.Served = append(change.Served, f.inMinifiedLoop(body, opening)...)
	return change, true
}

// CountInFixedStep fixes a counter that must stay an integer. It puts all statements from the first to the last
// that mention the counter into a fixed step.
func (s *Site) CountInFixedStep(serial int) (Change, bool) {
	f := s.Function
	first := f.StatementAt(s.Whole.Start)
	if first < 0 {
		return Change{}, false
	}
	name := s.Script.Text[s.Subject.Start:s.Subject.End]
	last := first
	for place := range f.Statements {
		statement := f.statement(place)
		text := s.Script.Text[statement.Start:statement.End]
		mentions := slices.ContainsFunc(anyName.FindAllString(text, -1), func(word string) bool { return word == name })
		if mentions || strings.Contains(name, ".") && strings.Contains(text, name) {
			first = min(first, place)
			last = max(last, place)
		}
	}
	return f.FixedStep(first, last, serial)
}

// sourceLines finds some statements of the served script in the author's source. It returns whole lines, because a
// source map may point at a declaration's name instead of its start. ok is false unless the lines are whole
// statements of one block.
func (f *Function) sourceLines(body Span) (source *File, lines Span, ok bool) {
	start := f.Script.PlaceAt(body.Start)
	source = start.File
	if source.Text == "" || !startsLine(start) {
		return nil, Span{}, false
	}
	lines.Start = skipTrivia(source.Text, source.lineAt(start.Offset).Start)
	lines.End = endOfBlock(source.Text, lines.Start)
	ok = nextIsOneOf(source.Text, lines.End, "}")
	if body.End != f.End {
		next := f.Script.PlaceAt(body.End)
		lines.End = source.lineAt(next.Offset).Start
		ok = ok && next.File == source && startsLine(next)
	}
	return source, lines, ok && lines.End > lines.Start && isBalanced(source.Text, lines)
}

// startsLine reports whether a place is in the first statement of its line.
func startsLine(p Place) bool {
	start := min(p.File.lineAt(p.Offset).Start, p.Offset)
	before := p.File.Text[start:p.Offset]
	return !strings.ContainsAny(before, "{};") && !strings.Contains(before, "=>")
}

// inLoop returns the edits that wrap body in a loop. body ends where the next statement starts, and part is the
// script that contains it. The edits only insert text, so every location inside the loop can still be mapped back.
func (f *File) inLoop(body Span, opening string, part Span) []Edit {
	body.End = lastTokenIn(f.Text, body).End
	s := styleOf(f.Text[part.Start:part.End])
	opening = s.applyTo(opening, "")
	firstLine, lastLine := f.lineAt(body.Start), f.lineAt(body.End)
	margin := f.indentAt(body.Start)
	if firstLine.Start+len(margin) != body.Start || !restOfLine.MatchString(f.Text[body.End:]) {
		return []Edit{f.insertion(body.Start, opening+" "), f.insertion(body.End, " }")}
	}
	edits := []Edit{f.insertion(firstLine.Start, margin+opening+s.newline)}
	indent := f.indentOfBlock(body.Start, s.indent)
	for _, at := range f.linesToIndent(Span{firstLine.Start, lastLine.End}) {
		edits = append(edits, f.insertion(at, indent))
	}
	return append(edits, f.insertion(lastLine.End, s.newline+margin+"}"))
}

// linesToIndent returns the start of each line, except empty lines and lines that start inside a string or a
// template.
func (f *File) linesToIndent(lines Span) (starts []int) {
	var literals []Span
	for at, token := range tokensFrom(f.Text[:lines.End], lines.Start) {
		if strings.Contains(token, "\n") {
			literals = append(literals, Span{at + 1, at + len(token)})
		}
	}
	at := lines.Start
	for line := range strings.Lines(f.Text[lines.Start:lines.End]) {
		isInLiteral := slices.ContainsFunc(literals, func(literal Span) bool { return literal.Has(at) })
		if strings.TrimSpace(line) != "" && !isInLiteral {
			starts = append(starts, at)
		}
		at += len(line)
	}
	return starts
}

// commaJoins reports whether a comma joins body to the statement before it, and to the statement after it.
func (f *Function) commaJoins(body Span) (isJoinedBefore, isJoinedAfter bool) {
	text := f.Script.Text
	endsInComma := func(end int) bool {
		last := lastTokenIn(text, Span{f.Statements[0], end})
		return text[last.Start:last.End] == ","
	}
	return endsInComma(body.Start), endsInComma(body.End)
}

// inMinifiedLoop wraps statements in a loop, in minified code. If a comma joins them to a neighbour, a 0 is put in
// their place, so "a,b,c" becomes "a,0;for(...){b}0,c".
func (f *Function) inMinifiedLoop(body Span, opening string) []Edit {
	insertion := func(at int, text string) Edit {
		return f.Script.Served.insertion(offsetBefore(at, f.Script.patch), text)
	}
	isJoinedBefore, isJoinedAfter := f.commaJoins(body)
	if isJoinedBefore {
		opening = "0;" + opening
	}
	last := lastTokenIn(f.Script.Text, body)
	if isJoinedAfter {
		return []Edit{insertion(body.Start, opening), insertion(last.Start, "}0")}
	}
	return []Edit{insertion(body.Start, opening), insertion(last.End, "}")}
}
