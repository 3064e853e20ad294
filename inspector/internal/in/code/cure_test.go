package code

import (
	"strings"
	"testing"
)

var (
	seconds      = FrameTime{Source: "dt", Served: "dt", PerSecond: 1}
	milliseconds = FrameTime{Source: "ms", Served: "ms", PerSecond: 1000}
	frames       = FrameTime{Source: "n", Served: "n", PerSecond: 60}
)

// refused is what is expected where no edit is known.
const refused = "refused"

func applied(edits []Edit, ok bool) string {
	if !ok {
		return refused
	}
	file := edits[0].File
	return file.Edited(Span{0, len(file.Text)}, edits)
}

func cured(fault Fault, remedy Remedy, time FrameTime) string {
	change, ok := fault.Cure(remedy, []FrameTime{time})
	return applied(change.Source, ok)
}

type cureCase struct {
	role       Role
	time       FrameTime
	text, want string
}

func expectCures(t *testing.T, remedy Remedy, cases []cureCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.text, func(t *testing.T) {
			got := cured(Fault{Site: firstSite(t, sitesOf(t, "game.js", c.text), c.role), Role: c.role}, remedy, c.time)
			expect(t, got, c.want)
			if !parses(got) {
				t.Error("it cannot be parsed")
			}
		})
	}
}

func TestAnAmountIsMadeToFollowTheFrameTime(t *testing.T) {
	expectCures(t, ByFrameTime, []cureCase{
		{Add, seconds, "x += speed;", "x += speed * dt * 60;"},
		{Add, milliseconds, "x += speed;", "x += speed * ms / (1000 / 60);"},
		{Add, frames, "x += speed;", "x += speed * n;"},
		{Add, seconds, "t -= 1 / 60;", "t -= dt;"},
		{Add, milliseconds, "t -= 1000 / 60;", "t -= ms;"},
		{Add, seconds, "x += speed / 60;", "x += speed * dt;"},
		{Add, frames, "t += 1;", "t += n;"},
		{Add, frames, "x += a + b;", "x += (a + b) * n;"},
		{Add, frames, "x += left ? -2 : 2;", "x += (left ? -2 : 2) * n;"},
		{Add, frames, "v = Math.min(9, v + g);", "v = Math.min(9, v + g * n);"},
		{Add, frames, "class A { #x; m() { this.#x += 2 } }", "class A { #x; m() { this.#x += 2 * n } }"},
		{Add, frames, "/* caf\xe9 */ x += 2; f('\xa9');", "/* caf\xe9 */ x += 2 * n; f('\xa9');"},
		{Add, frames, "\ufeffé += 2;", "\ufeffé += 2 * n;"},

		{Add, seconds, "t++;", "t += dt * 60;"},
		{Add, frames, "a() // b,\n--t\nc()", "a() // b,\nt -= n\nc()"},
		{Add, frames, "if (++t > 9) a();", "if ((t += n) > 9) a();"},
		{Add, frames, "if (t++ > 9) a();", "if (((t += n) - 1) > 9) a();"},
		{Add, frames, "a =\n  t++;", "a =\n  ((t += n) - 1);"},
		{Add, frames, "if(a)b();else++t;", "if(a)b();else t += n;"},

		{Scale, seconds, "v *= 0.9;", "v *= Math.pow(0.9, dt * 60);"},
		{Scale, milliseconds, "v = v / drag;", "v = v / Math.pow(drag, ms / (1000 / 60));"},
		{Scale, frames, "v *= (a(), k);", "v *= (Math.pow((a(), k), n));"},
		{Scale, frames, "x = x * 0.9 + to * 0.1;", "x = x * Math.pow(0.9, n) + to * (1 - Math.pow(0.9, n));"},
		{Lerp, seconds, "x += (to - x) * 0.1;", "x += (to - x) * (1 - Math.pow(1 - 0.1, dt * 60));"},
		{Lerp, frames, "x = lerp(x, to, a + b);", "x = lerp(x, to, 1 - Math.pow(1 - (a + b), n));"},
		{Divisor, frames, "x += (to - x) / 8;", "x += (to - x) * (1 - Math.pow(1 - 1 / 8, n));"},
		{Chance, seconds, "if (Math.random() < 0.02) a();", "if (Math.random() < 0.02 * dt * 60) a();"},
		{Chance, frames, "if (randomInt(100) < 2) a();", refused},
		{OneIn, seconds, "if (Math.random() * odds < 1) a();", "if (Math.random() * odds / (dt * 60) < 1) a();"},
	})
}

func TestOneUseOfTheFrameTimeIsTakenOut(t *testing.T) {
	expectCures(t, OneLessFrameTime, []cureCase{
		{Add, seconds, "x += v * dt * dt;", "x += v * dt * (1 / 60);"},
		{Add, seconds, "x += v * dt * 60;", "x += v;"},
		{Add, seconds, "x += (a + b) * dt * 60;", "x += (a + b);"},
		{Add, seconds, "x += dt * 60;", "x += 1;"},
		{Add, seconds, "x += dt;", "x += 1 / 60;"},
		{Add, seconds, "x += dt * v;", "x += (1 / 60) * v;"},
		{Scale, seconds, "x = x / dt;", "x = x / (1 / 60);"},
		{Add, milliseconds, "x += v * ms;", "x += v * (1000 / 60);"},
		{Add, milliseconds, "x += v * (ms * 60 / 1000);", "x += v;"},
		{Add, milliseconds, "x += v * ms / 16.67;", "x += v;"},
		{Add, milliseconds, "x += v * ms / (1000 / 60);", "x += v;"},
		{Add, frames, "x += v * n;", "x += v;"},
		{Add, frames, "x += n * v;", "x += 1 * v;"},
		{Add, seconds, "x += v * other.dt;", refused},
	})
}

func TestRoundingIsTakenOut(t *testing.T) {
	expectCures(t, Unround, []cureCase{
		{Add, seconds, "x += Math.round(v * dt);", "x += v * dt;"},
		{Add, seconds, "x = Math.floor(x + v * dt);", "x = x + v * dt;"},
		{Add, seconds, "x = Math.floor(x + v * dt) % w;", "x = (x + v * dt) % w;"},
		{Add, seconds, "x += v * dt | 0;", "x += v * dt;"},
		{Add, seconds, "x += ~~(v * dt);", "x += v * dt;"},
		{Add, seconds, "x += v * dt;", refused},
	})
}

func TestRoundingIsKeptAsAt60(t *testing.T) {
	expectCures(t, RoundAt60, []cureCase{
		{Add, seconds, "x += Math.round(v * dt);", "x += Math.round(v * (1 / 60)) * dt * 60;"},
		{Add, milliseconds, "x += Math.ceil(v * ms);", "x += Math.ceil(v * (1000 / 60)) * ms / (1000 / 60);"},
		{Add, frames, "x += Math.round(v * n);", "x += Math.round(v) * n;"},
		{Add, seconds, "x = Math.round(x + v * dt);", refused},
		{Add, seconds, "x += v * dt | 0;", refused},
	})
}

func TestALikelyChanceHasItsOppositeScaled(t *testing.T) {
	site := firstSite(t, sitesOf(t, "game.js", "if (Math.random() > 0.98) a();"), Chance)
	expect(t, cured(Fault{Site: site, Role: Chance, IsLikely: true}, ByFrameTime, frames), "if (Math.random() > 1 - (1 - 0.98) * n) a();")
}

func TestAnArgumentIsCuredWhereItIsHandedIn(t *testing.T) {
	for _, c := range []struct {
		role       Role
		vector     Vector
		text, want string
	}{
		{Add, NoVector, "move(2)", "move(2 * n)"},
		{Scale, NoVector, "v.scale(0.9)", "v.scale(Math.pow(0.9, n))"},
		{Lerp, NoVector, "follow(0.1)", "follow(1 - Math.pow(1 - 0.1, n))"},
		{Add, ThreeVector, "p.add(v)", "p.addScaledVector(v, n)"},
		{Add, ThreeVector, "p.sub(v)", "p.sub(v.clone().multiplyScalar(n))"},
		{Add, ScaleVector, "p.add(v)", "p.add(v.clone().scale(n))"},
		{Add, P5Vector, "p.add(a || b)", "p.add((a || b).copy().mult(n))"},
		{Add, PlainVector, "move(v)", "move({ x: v.x * n, y: v.y * n })"},
		{Add, PlainVector, "move(wind())", refused},
	} {
		site := firstSite(t, sitesOf(t, "game.js", c.text), Call)
		expect(t, cured(Fault{Site: site, Role: c.role, Vector: c.vector}, ByFrameTime, frames), c.want)
	}
}

func TestACountInAPageIsCured(t *testing.T) {
	const page = "<p>It's `on</p><script>t++\n</script>"
	site := firstSite(t, sitesOf(t, "index.html", page), Add)
	expect(t, cured(Fault{Site: site, Role: Add}, ByFrameTime, frames), strings.Replace(page, "t++", "t += n", 1))
}
