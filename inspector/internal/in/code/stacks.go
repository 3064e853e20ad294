package code

import (
	"regexp"
	"slices"
	"strings"
)

// PlaceOfRewritten is like PlaceOf, for a run whose scripts had a patch or hooks. Those shift the columns, so the
// shift is undone before the source map is read.
func (c *Catalog) PlaceOfRewritten(address string, line, column int, patch []Edit, hasHooks bool) Place {
	o := c.fetched(address)
	if len(patch) == 0 && !hasHooks || o.sourceMap() == nil {
		return c.PlaceOf(address, line, column)
	}
	script := c.Script(address, o.served.Text, false, patch)
	played := script.Text
	if hasHooks {
		played, _ = script.Watched() // The page got this text, even with an error.
	}
	offset, ok := newFile("", played).offset(line, column-1)
	if !ok {
		return Place{File: o.served, Line: line, Column: column}
	}
	return script.PlaceAt(lengthWithoutHooks(played[:offset]))
}

// lengthWithoutHooks returns the length of a hooked text without its hooks. The text may end in the middle of a
// hook.
func lengthWithoutHooks(text string) (length int) {
	for text != "" {
		own, hookAndRest, _ := strings.Cut(text, openingMark)
		length += len(own)
		_, text, _ = strings.Cut(hookAndRest, closingMark)
	}
	return length
}

// IsSource reports whether a file was found through a source map.
func (c *Catalog) IsSource(file *File) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sources[servedKey{file.Path, file.Text}] == file
}

var (
	// calledName matches the start of a call, such as "scene.drawCloud(".
	calledName = regexp.MustCompile(`^(?:[\w$]+\.)*([\w$]+)\s*\(`)
	// passedName matches the start of a call's arguments, such as "this.step.bind(this)," or "function step(".
	passedName = regexp.MustCompile(`^\s*(?:(?:async\s+)?function\s+([\w$]+)|(?:[\w$]+\.)*?([\w$]+)(?:\.bind\(|\s*[,)]))`)
)

// definedName matches the start of a function: "function step(", "step = (dt) =>", "step: function" or a method's "step(dt) {".
var definedName = regexp.MustCompile(`\bfunction\s*\*?\s*([\w$]+)\s*[(<]|([\w$]+)\s*(?::[^=(),;]+)?[=:]\s*(?:async\s*)?(?:function\s*\(|(?:\([^()]*\)|[\w$]+)\s*(?::[^=]+)?=>)|` +
	`(?m:^)[ \t]*(?:(?:static|async|public|private|protected|override|get|set)\s+)*#?([\w$]+)\s*\([^()]*\)\s*(?::[^{;=]+)?\{`)

// FunctionHere is the name of the function whose definition starts on the place's line, or else empty.
func (p Place) FunctionHere() (name string) {
	if p.IsMinified() {
		return ""
	}
	line := p.File.lineAt(p.Offset)
	// Parameters may go on over a few more lines.
	text := p.File.Text[line.Start:min(line.End+2*longestLine, len(p.File.Text))]
	for _, match := range definedName.FindAllStringSubmatchIndex(text, -1) {
		if line.Start+match[0] <= p.Offset && p.Offset < line.Start+match[1] {
			name = string(definedName.ExpandString(nil, "$1$2$3", text, match))
		}
	}
	if slices.Contains([]string{"if", "for", "while", "switch", "catch", "function"}, name) {
		return ""
	}
	return name
}

// Callee is the name of the function that is called at the place, or else empty.
func (p Place) Callee() string {
	match := calledName.FindStringSubmatch(p.File.Text[p.Offset:])
	if match == nil {
		return ""
	}
	return match[1]
}

// FirstArgument is the name of the function that is passed to the call at the place, or else empty.
func (p Place) FirstArgument() string {
	text := p.File.Text[p.Offset:]
	call := calledName.FindString(text)
	match := passedName.FindStringSubmatch(text[len(call):])
	if call == "" || match == nil {
		return ""
	}
	return match[1] + match[2]
}
