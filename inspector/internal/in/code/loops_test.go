package code

import (
	"regexp"
	"strings"
	"testing"
)

var (
	stepCode  = regexp.MustCompile(`(?s)// The game was tuned.*?return updates;?\s*\}`)
	clockCode = regexp.MustCompile(`(?s)// This frame's length.*?\(measureFrame\);?\s*\}\)`)
)

// shortened has STEP, CLOCK and LOOP in place of the code that an edit brings in.
func shortened(text string) string {
	text = stepCode.ReplaceAllString(text, "STEP")
	text = clockCode.ReplaceAllString(text, "CLOCK")
	return strings.ReplaceAll(text, "updates = updatesDue(); updates > 0; updates--", "LOOP")
}

func nameFor(text string) string {
	if strings.HasPrefix(text, "<") {
		return "index.html"
	}
	return "game.js"
}

// expectEdited also checks that the result can be parsed.
func expectEdited(t *testing.T, change Change, ok bool, want string) {
	t.Helper()
	got := applied(change.Source, ok)
	expect(t, shortened(got), want)
	sitesOf(t, nameFor(got), got)
}

func TestAFixedStepIsWrittenInTheFilesOwnStyle(t *testing.T) {
	for _, c := range []struct {
		name       string
		last       int
		text, want string
	}{
		{
			"spaces", 1,
			"let x;\nfunction f() {\n    x++;\n\n    y++; // up\n    draw();\n}\n",
			"STEP\n\nlet x;\nfunction f() {\n    for (let LOOP) {\n        x++;\n\n        y++; // up\n    }\n    draw();\n}\n",
		},
		{
			"tabs, CRLF, var and a byte order mark", 0,
			"\ufefffunction f() {\r\n\tx++;\r\n\tdraw();\r\n}\r\n",
			"\ufeffSTEP\r\n\r\nfunction f() {\r\n\tfor (var LOOP) {\r\n\t\tx++;\r\n\t}\r\n\tdraw();\r\n}\r\n",
		},
		{
			"one line", 0,
			"function f() { x++; draw(); }\n",
			"STEP\n\nfunction f() { for (var LOOP) { x++; } draw(); }\n",
		},
		{
			"a page", 0,
			"<p>let it be</p>\n<script>\n  function f() {\n    x++;\n  }\n</script>",
			"<p>let it be</p>\n<script>\n  STEP\n\n  function f() {\n    for (var LOOP) {\n      x++;\n    }\n  }\n</script>",
		},
		{
			"a template and a string of several lines", 2,
			"function f() {\n  x++;\n  a = `1\n2${x}\n`;\n  b = '1\\\n2';\n}\n",
			"STEP\n\nfunction f() {\n  for (var LOOP) {\n    x++;\n    a = `1\n2${x}\n`;\n    b = '1\\\n2';\n  }\n}\n",
		},
		{
			"a comment that goes on past the last line", 0,
			"function f() {\n  x++; /* a\n  b */\n  draw();\n}\n",
			"STEP\n\nfunction f() {\n  for (var LOOP) { x++; } /* a\n  b */\n  draw();\n}\n",
		},
		{
			"a comment after no semicolon", 0,
			"function f() {\n  x++ // a\n  draw()\n}\n",
			"STEP\n\nfunction f() {\n  for (var LOOP) {\n    x++ // a\n  }\n  draw()\n}\n",
		},
		{"statements that a comma joins", 0, "function f(){x++,draw()}", refused},
		{"a minified line", 0, "function f(){x++;" + strings.Repeat("draw();", 300) + "}", refused},
	} {
		t.Run(c.name, func(t *testing.T) {
			change, ok := firstSite(t, sitesOf(t, nameFor(c.text), c.text), Add).Function.FixedStep(0, c.last, 0)
			expectEdited(t, change, ok, c.want)
		})
	}
}

func TestOurCodeTakesTheFilesStyle(t *testing.T) {
	for text, want := range map[string]string{
		"function f() {\n\tlet a\n\tx++\n}\n":        "function updatesDue2() {\n\tconst now = performance.now()\n",
		"function f() {\n  let a\n  x++\n}\n":        "function updatesDue2() {\n  const now = performance.now()\n",
		"function f() {\r\n    x++;\r\n}\r\n":        "function updatesDue2() {\r\n    var now = performance.now();\r\n",
		"const a = 1;\nfunction f() { x++; a(); }\n": "function updatesDue2() {\n  const now = performance.now();\n",
	} {
		change, ok := firstSite(t, sitesOf(t, "game.js", text), Add).Function.FixedStep(0, 0, 1)
		if got := applied(change.Source, ok); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestAFrameClockGoesBelowWhatMustStayFirst(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"x++;\n", "CLOCK;\n\nx++;\n"},
		{"'use strict';\nx++;\n", "'use strict';\n\nCLOCK;\nx++;\n"},
		{"// Licence\n\n// About x\nx++;\n", "// Licence\n\nCLOCK;\n\n// About x\nx++;\n"},
		{"#!/bin/node\nx++;\n", "#!/bin/node\nCLOCK;\n\nx++;\n"},
		{"/// <reference path='a' />\nx++;\n", "/// <reference path='a' />\nCLOCK;\n\nx++;\n"},
		{"import {\n  a,\n} from 'a';\nimport 'b'; // c\n\nx++;\n", "import {\n  a,\n} from 'a';\nimport 'b'; // c\n\nCLOCK;\n\nx++;\n"},
		{"import a from 'a' with { type: 'json' };\nx++;\n", "import a from 'a' with { type: 'json' };\n\nCLOCK;\nx++;\n"},
		{"const a = require('a');\nconst b = require('b').c;\nx++;\n", "const a = require('a');\n\nCLOCK;\nconst b = require('b').c;\nx++;\n"},
		{"var a = require('a'),\n  b = 1;\nx++;\n", "CLOCK;\n\nvar a = require('a'),\n  b = 1;\nx++;\n"},
		{"if (a) {\n  x++\n}\n", "CLOCK\n\nif (a) {\n  x++\n}\n"},
		{"(() => {\n  x++\n})()\n", "CLOCK;\n\n(() => {\n  x++\n})()\n"},
		{"<script>a()</script><script>x++</script>", "<script>a()</script><script>CLOCK;\n\nx++</script>"},
	} {
		t.Run(c.text, func(t *testing.T) {
			expectEdited(t, firstSite(t, sitesOf(t, nameFor(c.text), c.text), Add).FrameClock(), true, c.want)
		})
	}
}

func TestAnAccumulatorTakesThePlaceOfACap(t *testing.T) {
	const opening = "function f() {\n\trequestAnimationFrame(f);\n"
	for _, c := range []struct{ body, want string }{
		{"\tif (now - last > 16) {\n\t\tx++;\n\t}\n", "\tfor (var LOOP) {\n\t\tx++;\n\t}\n"},
		{"\tif (now - last < 16) return;\n\tx++;\n\tdraw();\n", "\tfor (var LOOP) {\n\t\tx++;\n\t\tdraw();\n\t}\n"},
		{"\tif (now - last > 16 && /[)']/.test(a)) x++;\n", "\tfor (var LOOP) x++;\n"},
		{"\tif (now - last > 16) {\n\t\tx++;\n\t} else {\n\t\ty++;\n\t}\n", refused},
		{"\tif (now - last < 16) return;\n", refused},
		{"\twhile (a) if (now - last > 16) x++;\n", refused},
	} {
		t.Run(c.body, func(t *testing.T) {
			change, ok := firstSite(t, sitesOf(t, "game.js", opening+c.body+"}\n"), Gate).ReplaceCap()
			want := c.want
			if want != refused {
				want = "STEP\n\n" + opening + want + "}\n"
			}
			expectEdited(t, change, ok, want)
		})
	}
}
