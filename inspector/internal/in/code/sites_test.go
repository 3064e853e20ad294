package code

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const testPage = "http://game/"

// catalogOf serves some files, by their paths.
func catalogOf(files map[string]string) *Catalog {
	return NewCatalog(Options{Page: testPage, Index: "index.html", Fetch: func(address string) (string, error) {
		text, ok := files[strings.TrimPrefix(address, testPage)]
		if !ok {
			return "", fs.ErrNotExist
		}
		return text, nil
	}})
}

// sitesOf takes a text for a page if its name says so.
func sitesOf(t *testing.T, name, text string) []*Site {
	t.Helper()
	catalog := catalogOf(nil)
	if _, err := catalog.Script(testPage+name, text, strings.HasSuffix(name, ".html"), nil).Watched(); err != nil {
		t.Fatal(err)
	}
	return catalog.sites
}

func firstSite(t *testing.T, sites []*Site, role Role) *Site {
	t.Helper()
	for _, site := range sites {
		if site.Role == role {
			return site
		}
	}
	t.Fatalf("no site has the role %s", role)
	return nil
}

func textOf(site *Site, span Span) string { return site.Script.Text[span.Start:span.End] }

// describe has "role subject by amount" for each term, and "role text" for any other site.
func describe(sites []*Site, isWanted func(Role) bool) string {
	var all []string
	for _, site := range sites {
		switch {
		case !isWanted(site.Role):
		case !site.Role.IsTerm():
			all = append(all, fmt.Sprintf("%s %s", site.Role, textOf(site, site.Whole)))
		case site.Amount == Span{}:
			all = append(all, fmt.Sprintf("%s %s", site.Role, textOf(site, site.Subject)))
		default:
			all = append(all, fmt.Sprintf("%s %s by %s", site.Role, textOf(site, site.Subject), textOf(site, site.Amount)))
		}
	}
	return strings.Join(all, "; ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTermsAreFoundByTheirShape(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{"x += speed", "add x by speed"},
		{"this.cooldown -= 1 / 60", "add this.cooldown by 1 / 60"},
		{"timer++; --lives", "add timer; add lives"},
		{"v *= 0.9; w /= 1.1", "scale v by 0.9; scale w by 1.1"},
		{"x = speed + x", "add x by speed"},
		{"v = (v + gravity) * drag", "add v by gravity; scale v by drag"},
		{"vy = Math.min(top, vy + gravity)", "add vy by gravity"},
		{"x = isLeft ? x - a : x + b", "add x by a; add x by b"},
		{"x += (target - x) * 0.1", "lerp x by 0.1"},
		{"x += k * (target - x)", "lerp x by k"},
		{"x += (target - x) / 8", "divisor x by 8"},
		{"x = x * 0.9 + target * 0.1", "scale x by 0.9"},
		{"x = x * k + target * (1 - k)", "scale x by k"},
		{"x = MathUtils.lerp(x, target, 0.1)", "lerp x by 0.1"},
		{"x = moveTowards(x, target, 3)", "add x by 3"},
		{"const next = this.x + speed; this.x = next", "add this.x by speed"},
		{"let { y } = ball; y += 2; ball.y = y + wind", "add ball.y by wind; add y by 2"},
		{"body.setVelocityX(body.velocity.x * 0.9)", "scale body.velocity.x by 0.9"},
		{"setScore(score + 1)", "add score by 1"},
		{"return { ...state, x: state.x + 2 }", "add state.x by 2"},
		{"style.left = `${parseFloat(style.left) + 2}px`", "add style.left by 2"},
		{"x = (x + speed + width) % width", "add x by speed"},
		{"x += ( /* ( */ a + b // )\n) * c", "add x by ( /* ( */ a + b // )\n) * c"},
		{"if (Math.random() < 0.02) spawn()", "chance Math.random() by 0.02"},
		{"0.02 > Math.random() && spawn()", "chance Math.random() by 0.02"},
		{"const roll = Math.random(); if (roll < p) spawn()", "chance roll by p"},
		{"if (Math.floor(Math.random() * 60) === 0) spawn()", "one-in Math.floor(Math.random() * 60) by 60"},

		// None of these builds on state.
		{"x = y + 1", ""},
		{"x = 10 - x", ""},
		{"x = x < 3", ""},
		{"label += 'a' + n", ""},
		{"let sum = 0; sum += n; return sum", ""},
		{"for (i = 0; i < 3; i++) {}", ""},
		{"[x = x + 1] = list", ""},
		{"flags |= 4", ""},
		{"size = Math.random() < 0.5 ? 1 : 2", ""},
		{"if (Math.random() < 0.5) context.fillRect(0, 0, 1, 1)", ""},
	} {
		t.Run(c.body, func(t *testing.T) {
			expect(t, describe(sitesOf(t, "game.js", "function update() {"+c.body+"}"), Role.IsTerm), c.want)
		})
	}
}

func TestClocksGatesAndCallsAreFound(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"function update(time, delta) {}", "clock delta"},
		{"function update(ticker) {}", "clock ticker"},
		{"const dt = now - last", "clock dt"},
		{"elapsed = now - last", "clock elapsed"},
		{"y = speed * game.loop.delta", "clock game.loop.delta"},
		{"const dt = () => 1", ""},
		{"function loop() { if (a < b) return; requestAnimationFrame(loop) }", "gate a < b; call requestAnimationFrame(loop)"},
		{"function other() { if (a < b) return }", ""},
		{"(a || b).move(1); new Ball()", "call (a || b).move(1); call new Ball()"},
		{"a?.move(1); Math.abs(1); eval('1'); new Ball", ""},
		{"import('./level.js').then(start)", "call import('./level.js').then(start)"},
	} {
		t.Run(c.text, func(t *testing.T) {
			expect(t, describe(sitesOf(t, "game.js", c.text), func(r Role) bool { return !r.IsTerm() }), c.want)
		})
	}
}

func TestALibraryHasOnlyItsAmountsWatched(t *testing.T) {
	sites := sitesOf(t, "vendor/engine.js", "function step(dt) { this.x += v * dt; this.frame++; emit(); if (Math.random() < 0.1) a() }")
	expect(t, describe(sites, func(Role) bool { return true }), "add this.x by v * dt")
	if !sites[0].IsLibrary {
		t.Error("the site is not a library's")
	}
}

func TestAPropertyIsTheLastNameOutsideBrackets(t *testing.T) {
	for text, want := range map[string]string{
		"this.body.y += 1":          "y",
		"this.speeds[ball.id] += 1": "speeds",
		"balls[i].y += 1":           "y",
		"counts['a.\xe9']++":        "counts",
	} {
		site := firstSite(t, sitesOf(t, "game.js", text), Add)
		expect(t, site.Property, want)
		if site.IsComparedExactly() {
			t.Errorf("%q has no comparison", text)
		}
	}
}

func TestOnlyAPagesJavaScriptIsRead(t *testing.T) {
	const page = `<p>a += 1</p><script>b += 1</script><script type="x-shader">c += 1</script>
<script src="a.js">d += 1</script><!-- <script>e += 1</script> --><SCRIPT type=module>f += 1</SCRIPT><script><!--
g += 1 //--></script>`
	expect(t, describe(sitesOf(t, "index.html", page), Role.IsTerm), "add b by 1; add f by 1; add g by 1")
}
