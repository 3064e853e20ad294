package code

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

// anchor marks a place that a source map has. The nth of a script leads to the nth of its source.
const anchor = "§"

func withoutAnchors(text string) string { return strings.ReplaceAll(text, anchor, "") }

type linePosition struct{ line, column int }

func anchorsIn(text string) (positions []linePosition) {
	for line, each := range strings.Split(text, "\n") {
		var column int
		pieces := strings.Split(each, anchor)
		for _, piece := range pieces[:len(pieces)-1] {
			column += len(utf16.Encode([]rune(piece)))
			positions = append(positions, linePosition{line, column})
		}
	}
	return positions
}

// segment writes numbers as a source map does, in base 64 with five bits to a digit.
func segment(numbers ...int) (text string) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for _, number := range numbers {
		bits := number << 1
		if number < 0 {
			bits = -number<<1 | 1
		}
		for ; bits >= 32; bits >>= 5 {
			text += string(digits[bits&31|32])
		}
		text += string(digits[bits])
	}
	return text
}

func mapBetween(script, source string) string {
	var mappings string
	var lastBuilt, lastWritten linePosition
	written := anchorsIn(source)
	for i, built := range anchorsIn(script) {
		if built.line > lastBuilt.line {
			mappings += strings.Repeat(";", built.line-lastBuilt.line)
			lastBuilt.column = 0
		} else if i > 0 {
			mappings += ","
		}
		mappings += segment(built.column-lastBuilt.column, 0, written[i].line-lastWritten.line, written[i].column-lastWritten.column)
		lastBuilt = built
		lastWritten = written[i]
	}
	return mapOf("../src/Gun.ts", withoutAnchors(source), mappings)
}

func mapOf(name, text, mappings string) string {
	data, _ := json.Marshal(map[string]any{"version": 3, "sources": []string{name}, "sourcesContent": []string{text}, "mappings": mappings})
	return string(data)
}

const mapLink = "\n//# sourceMappingURL=game.js.map\n"

func mappedSites(t *testing.T, script, sourceMap string) []*Site {
	t.Helper()
	catalog := catalogOf(map[string]string{"assets/game.js.map": sourceMap})
	if _, err := catalog.Script(testPage+"assets/game.js", withoutAnchors(script)+mapLink, false, nil).Watched(); err != nil {
		t.Fatal(err)
	}
	return catalog.sites
}

func where(p Place) string { return fmt.Sprintf("%s:%d:%d", p.File.Path, p.Line, p.Column) }

func TestACureIsLedToTheAuthorsSource(t *testing.T) {
	time := FrameTime{Source: "dt", Served: "e", PerSecond: 1}
	for _, c := range []struct {
		name                   string
		role                   Role
		source, script         string
		wantSource, wantScript string
	}{
		{
			"a constant that was folded", Add,
			"§this.cooldown -= §1 / 60;", "§this.cooldown-=§.0166",
			"this.cooldown -= dt;", "this.cooldown-=.0166 * e * 60",
		},
		{
			"types in the expression", Add,
			"§this.body!.x += §(speed as number) * SCALE;", "§this.body.x+=§t*3",
			"this.body!.x += (speed as number) * SCALE * dt * 60;", "this.body.x+=t*3 * e * 60",
		},
		{
			"a lerp of several lines", Lerp,
			"§camera.x +=\n  (§target - §camera.x) *\n  §EASE\nnext()", "§c.x+=(§t-§c.x)*§.1",
			"camera.x +=\n  (target - camera.x) *\n  (1 - Math.pow(1 - EASE, dt * 60))\nnext()", "c.x+=(t-c.x)*(1 - Math.pow(1 - .1, e * 60))",
		},
		{
			"a map that has only statements", Scale,
			"§speed *= DRAG;", "§s*=.9",
			"speed *= Math.pow(DRAG, dt * 60);", "s*=Math.pow(.9, e * 60)",
		},
		{
			"a count", Add,
			"if (a) {\n  §this.timer++;\n}", "a&&§this.timer++",
			"if (a) {\n  this.timer += dt * 60;\n}", "a&&((this.timer += e * 60) - 1)",
		},
		{
			"characters of several bytes", Add,
			"§say('é😀'); §höhe += §SPEED;", "§s('日本😀'),§h+=§2",
			"say('é😀'); höhe += SPEED * dt * 60;", "s('日本😀'),h+=2 * e * 60",
		},
		{"a source that is another operation", Add, "§move(§2);", "§x+=§2", refused, refused},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := firstSite(t, mappedSites(t, c.script, mapBetween(c.script, c.source)), c.role)
			change, ok := Fault{Site: site, Role: c.role}.Cure(ByFrameTime, []FrameTime{time})
			expect(t, applied(change.Source, ok), c.wantSource)
			expect(t, strings.TrimSuffix(applied(change.Served, ok), mapLink), c.wantScript)
		})
	}
}

func TestAFixedStepIsLedToTheAuthorsSource(t *testing.T) {
	const (
		script = "function f(){§a(),§x++,§d()§}"
		source = "import { a } from './a';\n\nfunction frame(): void {\n  §a(/[{']/, `${`}`}`);\n  §x++;\n  §draw();\n§}\n"
		top    = "import { a } from './a';\n\nSTEP\n\nfunction frame(): void {\n"
	)
	for _, c := range []struct {
		name                   string
		first, last            int
		source                 string
		wantSource, wantScript string
	}{
		{
			"the middle", 1, 1, source,
			top + "  a(/[{']/, `${`}`}`);\n  for (let LOOP) {\n    x++;\n  }\n  draw();\n}\n",
			"STEP\n\nfunction f(){a(),0;for (let LOOP) {x++}0,d()}",
		},
		{
			"all", 0, 2, source,
			top + "  for (let LOOP) {\n    a(/[{']/, `${`}`}`);\n    x++;\n    draw();\n  }\n}\n",
			"STEP\n\nfunction f(){for (let LOOP) {a(),x++,d()}}",
		},
		{"a method of one line", 0, 2, "class A {\n  frame() { §a(); §x++; §draw(); §}\n}\n", refused, refused},
		{"two statements on a line", 0, 1, "function f() {\n  §a();\n  §x++; §draw();\n§}\n", refused, refused},
		{"an end within a block", 0, 1, "function f() {\n  §a();\n  if (b) {\n    §x++;\n    §draw();\n  }\n§}\n", refused, refused},
	} {
		t.Run(c.name, func(t *testing.T) {
			change, ok := firstSite(t, mappedSites(t, script, mapBetween(script, c.source)), Add).Function.FixedStep(c.first, c.last, 0)
			expect(t, shortened(applied(change.Source, ok)), c.wantSource)
			expect(t, shortened(strings.TrimSuffix(applied(change.Served, ok), mapLink)), c.wantScript)
		})
	}
}

func TestAMinifiedNameIsReadFromTheSource(t *testing.T) {
	const (
		script = "class t{u(§e){§this.c-=§e}}"
		source = "class Gun {\n  update(§dt: number) {\n    §this.cooldown -= §dt;\n  }\n}"
	)
	sites := mappedSites(t, script, mapBetween(script, source))
	site := firstSite(t, sites, Add)
	expect(t, where(site.Place()), "src/Gun.ts:3:5")
	expect(t, site.Script.TitleAt(site.Subject), "Gun.cooldown")
	expect(t, firstSite(t, sites, Clock).FrameTime(1).Source, "dt")
}

func TestAMapMayBeInline(t *testing.T) {
	link := "\n//# sourceMappingURL=data:application/json;base64," + base64.StdEncoding.EncodeToString([]byte(mapBetween("§x++", "\n§x++")))
	expect(t, where(firstSite(t, sitesOf(t, "assets/game.js", "x++"+link), Add).Place()), "src/Gun.ts:2:1")
}

func TestColumnsCountAsInABrowser(t *testing.T) {
	for _, c := range []struct {
		before string
		want   int
	}{{"", 1}, {"\ufeff", 1}, {"'é';", 5}, {"'😀日';", 7}, {"'\xa9\xe9\xb0';", 7}, {"'é'\r\n ", 2}} {
		if got := firstSite(t, sitesOf(t, "game.js", c.before+"x++"), Add).Place().Column; got != c.want {
			t.Errorf("after %q the column is %d, want %d", c.before, got, c.want)
		}
	}
}

func TestEachPositionLeadsBackToItsOffset(t *testing.T) {
	for _, text := range []string{"aé日😀b\néé日本語😀😀c", "a\xa9\xb0\xb0\xe9b"} {
		file := newFile("", text)
		for want := range text {
			if got, _ := file.offset(file.position(want)); got != want {
				t.Errorf("in %q, offset %d came back as %d", text, want, got)
			}
		}
	}
}

func TestABadMapDoesNoHarm(t *testing.T) {
	const served = "assets/game.js:1:14"
	for name, c := range map[string]struct{ sourceMap, want string }{
		"empty":                    {"", served},
		"a page":                   {"<html>", served},
		"another version":          {`{"version":2}`, served},
		"a section with no map":    {`{"version":3,"sections":[{}]}`, served},
		"a number that is cut off": {mapOf("a.ts", "x++", "g"), served},
		"an unlisted source":       {mapOf("a.ts", "x++", segment(0, 7, 0, 0)), served},
		"a negative line":          {mapOf("a.ts", "x++", segment(0, 0, -5, 0)), served},
		"a negative column":        {mapOf("a.ts", "x++", segment(0, 0, 0, -50)), served},
		"a line past the end":      {mapOf("a.ts", "\ufeff  x++", segment(0, 0, 50, 0)), "assets/a.ts:51:1"},
		"a column past the end":    {mapOf("a.ts", "x++", segment(0, 0, 0, 50)), "assets/a.ts:1:51"},
		"a source with no text":    {mapOf("a.ts", "", segment(0, 0, 3, 3)), "assets/a.ts:4:4"},
		"a source above the top":   {mapOf("../../../a.ts", "x++", segment(0, 0, 0, 0)), "a.ts:1:1"},
	} {
		t.Run(name, func(t *testing.T) {
			site := firstSite(t, mappedSites(t, "function f(){x++;a()}", c.sourceMap), Add)
			expect(t, where(site.Place()), c.want)
			tryEveryEdit(site)
		})
	}
}

func TestOnlyThePagesOwnServerIsAsked(t *testing.T) {
	catalog := NewCatalog(Options{Page: testPage, Fetch: func(address string) (string, error) {
		if address != testPage+"game.js.map" {
			t.Errorf("%s was fetched", address)
		}
		return mapOf("http://other.invalid/a.ts", "", "AAAA"), nil
	}})
	catalog.Script(testPage+"game.js", "x++"+mapLink, false, nil).PlaceAt(0)
	catalog.Script(testPage+"b.js", "x++\n//# sourceMappingURL=http://other.invalid/b.map", false, nil).PlaceAt(0)
}

func TestASourceIsReadOnlyWithinItsProject(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"outside.ts", "game/package.json", "game/src/a.ts", "game/dist/b.ts", "loose/c.ts"} {
		file := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// Windows may refuse to make a link, and then there is none to follow.
	_ = os.Symlink(filepath.Join(top, "outside.ts"), filepath.Join(top, "game/link.ts"))
	for _, c := range []struct{ folder, source, want string }{
		{"game/dist", "../src/a.ts", "game/src/a.ts"},
		{"game/dist", "b.ts", "game/dist/b.ts"},
		{"loose", "c.ts", "loose/c.ts"},
		{"game/dist", "../../outside.ts", ""},
		{"game/dist", filepath.ToSlash(filepath.Join(top, "outside.ts")), ""},
		{"game/dist", "link.ts", ""},
		{"game/dist", "package.json", ""},
		{"loose", "outside.ts", ""},
	} {
		catalog := NewCatalog(Options{Page: testPage, Folder: filepath.Join(top, c.folder), Fetch: func(address string) (string, error) {
			if address != testPage+"game.js.map" {
				return "", fs.ErrNotExist
			}
			return mapOf(c.source, "", "AAAA"), nil
		}})
		if got := catalog.Script(testPage+"game.js", "x++"+mapLink, false, nil).PlaceAt(0).File.Text; got != c.want {
			t.Errorf("from %s, %s has the text %q, want %q", c.folder, c.source, got, c.want)
		}
	}
}
