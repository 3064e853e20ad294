package code

import (
	"regexp"
	"strings"
	"testing"
)

var hookText = regexp.MustCompile(regexp.QuoteMeta(openingMark) + ".*?" + regexp.QuoteMeta(closingMark))

// awkwardScripts are all good JavaScript.
var awkwardScripts = []string{
	"",
	"#!/usr/bin/env node",
	"#!/usr/bin/env node\nx++",
	"\ufeff'use strict'\nx++ // end",
	"import('./a.js').then(start); f(import /* a */ ('./b.json', { with: { type: 'json' } }))",
	"import a from './a.json' with { type: 'json' }\nexport default f(import.meta.url)",
	"function f() { (a(), b()); }",
	"y += x++\n(f)()",
	"y += a ? 1 : () => {}\n[1].map(f)",
	"function* g() { y += yield\n(f)() }",
	"x += (/* a /* b */ a + b) * c",
	"x += ( // a\n /* b */ // c\n a + b) * c",
	"s = ';//'; x += (\n a + b) * c",
	"x += 1 // a\u2028f()",
	"x += (\u2003a\u2003) * c",
	`x += \u0061; f(a.\u{62})`,
	"// caf\xe9\nx += f('\xa9')",
	"f(\u2003a) // \xc3",
	"new new A()`a`()",
	"class A extends f() { #x = 1; m(dt) { this.#x += dt; super.y++ } }",
	"if (a) /[(']/.test(b); x += ( a ) / 2",
}

func parses(text string) bool {
	start := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	_, err := parse(text, Span{start, len(text)})
	return err == nil
}

func TestAwkwardScriptsAreWatched(t *testing.T) {
	for _, text := range awkwardScripts {
		watched, err := catalogOf(nil).Script(testPage+"game.js", text, false, nil).Watched()
		if err != nil || !parses(watched) {
			t.Errorf("%q became %q, with the error %v", text, watched, err)
		}
	}
}

func TestAScriptThatCannotBeParsedIsLeftAsItIs(t *testing.T) {
	const text = "x++\ny += )"
	watched, err := catalogOf(nil).Script(testPage+"game.js", text, false, nil).Watched()
	expect(t, watched, text)
	if err == nil || !strings.HasPrefix(err.Error(), "line 2:") {
		t.Errorf("the error is %v, and should name line 2", err)
	}
}

func FuzzWatched(f *testing.F) {
	for _, text := range awkwardScripts {
		f.Add(text, false)
		f.Add("<p>é<script>"+text+"</script>", true)
	}
	f.Add("function f(dt){if(a<b)return;v=(v+g)*.9,x+=(t-x)/8,Math.random()<.1&&g(v);y=~~(y+v*dt);requestAnimationFrame(f)}", false)
	f.Fuzz(func(t *testing.T, text string, isPage bool) {
		if strings.Contains(text, "<ls*/") || strings.Contains(text, "/*ls>") {
			t.Skip("The marks cannot be told from our own.")
		}
		catalog := catalogOf(nil)
		watched, err := catalog.Script(testPage+"game.js", text, isPage, nil).Watched()
		expect(t, hookText.ReplaceAllString(watched, ""), text)
		if err != nil {
			return
		}
		if !isPage && !parses(watched) {
			t.Errorf("%q cannot be parsed", watched)
		}
		for _, site := range catalog.sites {
			tryEveryEdit(site)
		}
	})
}

// tryEveryEdit only looks for a panic.
func tryEveryEdit(site *Site) {
	site.Place().Excerpt()
	site.Script.TitleAt(site.Subject)
	site.FrameClock()
	if count := len(site.Function.Statements); count > 0 {
		site.Function.FixedStep(0, 0, 0)
		site.Function.FixedStep(count-1, count-1, 0)
	}
	if site.Role == Gate {
		site.ReplaceCap()
	}
	if site.Role.IsTerm() {
		for _, remedy := range []Remedy{ByFrameTime, OneLessFrameTime, Unround, RoundAt60} {
			Fault{Site: site, Role: site.Role}.Cure(remedy, []FrameTime{seconds})
		}
	}
}

// Each of these should take a time in proportion to its length.
func BenchmarkWatched(b *testing.B) {
	const count = 20_000
	for name, text := range map[string]string{
		"one minified line": strings.Repeat("x+=(a+b)*c;", count),
		"a chain of calls":  "a" + strings.Repeat(".b(1)", count),
		"a long sum":        "x=x" + strings.Repeat("+a", count),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := catalogOf(nil).Script(testPage+"game.js", text, false, nil).Watched(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
