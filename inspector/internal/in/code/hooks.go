package code

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A hook is a call to the probe that returns its first argument, so the code computes the same values as before.
// Hooks only add text. They add no lines, and each piece sits between openingMark and closingMark. The probe's
// script/hooks.js defines the hooks, and removes the marked text when a page asks for a function's source.
const (
	hookName    = "$loopscope"
	openingMark = " /*<ls*/"
	closingMark = "/*ls>*/"
	// workerHooks defines hooks that do nothing. A script needs them if a worker loads it, because a worker has no
	// probe.
	workerHooks = ";globalThis." + hookName + "??=new Proxy({},{get:(_,name)=>name==='extra'?()=>0:value=>value});"
)

// layer orders two hooks around the same text. The lower layer is the inner hook.
type layer int

const (
	callHook layer = iota
	storeHook
	amountHook
	valueHook
	outerHook
)

// insertion is one half of a hook, or text that stands alone.
type insertion struct {
	at   int
	text string
	// order sorts insertions at the same offset. Closing halves come before opening halves, and the hook around the
	// shorter text is the inner one.
	order [4]int
}

func (f *finder) insert(at int, text string) {
	f.script.insertions = append(f.script.insertions, insertion{at: at, text: text, order: [4]int{1}})
}

func (f *finder) surround(s Span, l layer, opening, closing string) {
	length, serial := s.End-s.Start, len(f.script.insertions)
	f.script.insertions = append(f.script.insertions,
		insertion{at: s.Start, text: opening, order: [4]int{2, -length, -int(l), -serial}},
		insertion{at: s.End, text: closing, order: [4]int{0, length, int(l), serial}},
	)
}

// wrap wraps an expression in a hook. The extra parentheses keep "a, b" as one argument.
func (f *finder) wrap(s Span, l layer, hook string, arguments ...any) {
	encoded, _ := json.Marshal(arguments) // They are plain data.
	f.surround(s, l, hookName+"."+hook+"((", "),"+string(encoded[1:len(encoded)-1])+")")
}

func withInsertions(text string, insertions []insertion) string {
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(a.at-b.at, slices.Compare(a.order[:], b.order[:])) })
	var watched strings.Builder
	var copied int
	for _, each := range insertions {
		watched.WriteString(text[copied:each.at])
		watched.WriteString(openingMark + each.text + closingMark)
		copied = each.at
	}
	watched.WriteString(text[copied:])
	return watched.String()
}
