package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

// These tests play a page once, and look at its trace. The judge's own tests have the verdicts.

var sharedBrowser struct {
	once    sync.Once
	browser *Browser
	err     error
}

func TestMain(m *testing.M) {
	m.Run()
	if sharedBrowser.browser != nil {
		sharedBrowser.browser.Close()
	}
}

// atTwiceTheRate watches a second at 120 Hz.
var atTwiceTheRate = probe.Plan{Start: 500 * time.Millisecond, Watch: time.Second, Search: time.Second, Refresh: 120}

func playPage(t *testing.T, page Page, plan probe.Plan, timeout time.Duration) (probe.Trace, error) {
	t.Helper()
	player := playerOf(t, page, timeout)
	defer player.Close()
	return player.Play(t.Context(), plan)
}

func playerOf(t *testing.T, page Page, timeout time.Duration) *Player {
	t.Helper()
	testneeds.Browser(t)
	sharedBrowser.once.Do(func() { sharedBrowser.browser, sharedBrowser.err = StartBrowser(context.Background(), liveOptions) })
	if sharedBrowser.err != nil {
		t.Fatal(sharedBrowser.err)
	}
	player, err := NewPlayer(sharedBrowser.browser, page, liveOptions.Setup, timeout)
	if err != nil {
		t.Fatal(err)
	}
	return player
}

func mustFind(t *testing.T, argument string) Page {
	t.Helper()
	page, err := FindPage(argument)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// pageStart gives a script a pen, a loop, and a box that moves at 100 px a second once start is called.
const pageStart = `<!doctype html><canvas></canvas><script>
const pen = document.querySelector("canvas").getContext("2d");
const box = (x) => pen.fillRect(x, 0, 9, 9);
const eachFrame = (work) => requestAnimationFrame((now) => { work(now / 1000); eachFrame(work); });
const start = () => eachFrame((seconds) => box(100 * seconds));
</script>`

func pageWith(t *testing.T, script string) Page {
	t.Helper()
	return mustFind(t, folderWith(t, map[string]string{"index.html": pageStart + `<script src="game.js"></script>`, "game.js": script}))
}

// speedsIn has the mean speed of each series that is drawn all through the watch, in units a second. The least comes first.
func speedsIn(trace probe.Trace) (speeds []float64) {
	first, _ := slices.BinarySearch(trace.Times, 0)
	last := len(trace.Times) - 1
	for _, s := range trace.Series {
		if speed := (s.Values[last] - s.Values[first]) / trace.Times[last]; !math.IsNaN(speed) {
			speeds = append(speeds, speed)
		}
	}
	slices.Sort(speeds)
	return speeds
}

func hasSpeeds(trace probe.Trace, want ...float64) bool {
	// A timer's last step may fall just outside the watch.
	return slices.EqualFunc(speedsIn(trace), want, func(got, want float64) bool { return math.Abs(got-want) <= 0.03*want })
}

func TestEachWayToKeepTimeAndToDrawIsFollowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		speeds []float64
	}{
		"two bound callbacks": {`
			class Thing {
				constructor(place) { this.place = place; this.tick = this.tick.bind(this); this.tick(0); }
				tick(now) { box(this.place(now)); requestAnimationFrame(this.tick); }
			}
			let x = 0;
			new Thing(() => x++);
			new Thing((now) => now / 10);`, []float64{100, 120}},
		"two closures of one function": {`let x = 0; eachFrame(() => box(x++)); start();`, []float64{100, 120}},
		"a task that is posted with a delay": {`
			let x = 0;
			(function tick() { x++; scheduler.postTask(tick, { delay: 10 }); })();
			eachFrame(() => box(x));`, []float64{100}},
		"the clocks of its sound": {`
			const sound = new AudioContext();
			eachFrame(() => { box(100 * sound.currentTime); box(50 * sound.getOutputTimestamp().contextTime); });`, []float64{50, 100}},
		"it spins on the clock": {`
			eachFrame((seconds) => { for (const until = performance.now() + 1; performance.now() < until;); box(100 * seconds); });`, []float64{100}},
		"it moves only while it can read its pixels": {`
			let x = 0;
			eachFrame(() => { pen.clearRect(0, 0, 300, 150); box(x); x += pen.getImageData(x + 4, 4, 1, 1).data[3] / 255; });`, []float64{120}},
		"it needs shared memory": {`new SharedArrayBuffer(8); start();`, []float64{100}},
		"it is routed to / only": {`if (location.pathname === "/") start();`, []float64{100}},
		"a thing is no longer drawn": {`
			eachFrame((seconds) => { pen.clearRect(0, 0, 300, 150); box(100 * seconds); if (seconds < 1) pen.strokeRect(seconds, 0, 9, 9); });`, []float64{100}},
		"an element is made afresh in each frame": {`
			const stage = document.body.appendChild(document.createElement("div")).attachShadow({ mode: "closed" });
			eachFrame((seconds) => { stage.innerHTML = '<p style="left: ' + 100 * seconds + 'px"></p>'; });`, []float64{100}},
		"an element is made afresh more often than it is shown": {`
			const stage = document.body.appendChild(document.createElement("div"));
			setInterval(() => { stage.innerHTML = '<p style="left: ' + performance.now() / 10 + 'px"></p>'; }, 5);`, []float64{100}},
		"a thing is given a new element now and then": {`
			const stage = document.body.appendChild(document.createElement("div"));
			let frames = 0;
			eachFrame((seconds) => {
				if (frames++ % 20 === 0) stage.innerHTML = "<p></p>";
				stage.firstChild.style.left = 100 * seconds + "px";
			});`, []float64{100}},
		"it moves a shadow and a hole, and grows a font": {`
			eachFrame((seconds) => {
				pen.shadowOffsetX = 25 * seconds;
				pen.font = 50 * seconds + "px serif";
				pen.clearRect(100 * seconds, 0, 9, 9);
			});`, []float64{25, 50, 100}},
		"it moves a slider, and widens an image": {`
			const slider = Object.assign(document.createElement("input"), { type: "range" });
			const image = document.body.appendChild(new Image());
			eachFrame((seconds) => { slider.value = 50 * seconds; image.width = 100 * seconds; });`, []float64{50, 100}},
		"it scrolls, and changes a rule": {`
			const sheet = document.head.appendChild(document.createElement("style")).sheet;
			const style = sheet.cssRules[sheet.insertRule("p {}")].style;
			eachFrame((seconds) => { document.body.scrollLeft = 100 * seconds; style.left = 50 * seconds + "px"; });`, []float64{50, 100}},
	} {
		trace, err := playPage(t, pageWith(t, c.script), atTwiceTheRate, probe.DefaultTimeout)
		if err != nil || !hasSpeeds(trace, c.speeds...) || len(trace.Unseen) > 0 {
			t.Errorf("%s: got the speeds %v, with %v and %q; want %v", name, speedsIn(trace), err, trace.Unseen, c.speeds)
		}
	}
}

func TestAFunctionThatIsSometimesAskedForTwiceKeepsItsSeries(t *testing.T) {
	t.Parallel()
	page := pageWith(t, `
		let x = 0;
		const draw = () => { pen.clearRect(0, 0, 300, 150); box(x); };
		setInterval(() => { x++; requestAnimationFrame(draw); }, 8);`)
	trace, err := playPage(t, page, atTwiceTheRate, probe.DefaultTimeout)
	isAlwaysDrawn := func(s probe.Series) bool { return !slices.ContainsFunc(s.Values[len(s.Values)/2:], math.IsNaN) }
	if err != nil || !slices.ContainsFunc(trace.Series, isAlwaysDrawn) {
		t.Errorf("got %v, with %v", trace.Series, err)
	}
}

func TestASiteHasItsAddressLineColumnAndFunction(t *testing.T) {
	t.Parallel()
	page := mustFind(t, folderWith(t, map[string]string{"INDEX.HTM": pageStart + "<script>start()</script>"}))
	trace, err := playPage(t, page, atTwiceTheRate, probe.DefaultTimeout)
	if err != nil || len(trace.Series) != 1 {
		t.Fatalf("%v, %v", trace.Series, err)
	}
	if site := trace.Series[0].Site; site.String() != "INDEX.HTM:3" || site.Column != 24 || site.Function != "box" || !strings.HasPrefix(site.URL, "http://127.0.0.1:") {
		t.Errorf("%+v", site)
	}
}

func TestEachRunStartsAfreshAndHasTheSameKeys(t *testing.T) {
	t.Parallel()
	const drawIfFirst = `
		const image = new Image();
		image.src = URL.createObjectURL(new Blob(['<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>'], { type: "image/svg+xml" }));
		image.onload = async () => await isFirstVisit && eachFrame((seconds) => pen.drawImage(image, 100 * seconds, 0));`
	for name, c := range map[string]struct {
		script   string
		keepsTab bool
	}{
		"what can be cleared": {keepsTab: true, script: `
			document.body.style.height = "5000px";
			const isFirstVisit = !localStorage.seen && !sessionStorage.seen && !document.cookie && !window.name && scrollY === 0;
			const save = () => localStorage.seen = sessionStorage.seen = document.cookie = window.name = "seen=1";
			setTimeout(() => { save(); scrollTo(0, 300); }, 100);
			for (const type of ["pagehide", "beforeunload", "visibilitychange"]) addEventListener(type, save);`},
		"a database": {script: `
			const isFirstVisit = new Promise((resolve) => {
				const opening = indexedDB.open("saves");
				opening.onupgradeneeded = () => resolve(true);
				opening.onsuccess = () => resolve(false);
			});`},
		"a fragment": {script: `const isFirstVisit = !location.hash; setTimeout(() => location.hash = "level", 100);`},
	} {
		t.Run(name, func(t *testing.T) {
			player := playerOf(t, pageWith(t, c.script+drawIfFirst), probe.DefaultTimeout)
			defer player.Close()
			plan := atTwiceTheRate
			for range 2 {
				trace, err := player.Play(t.Context(), plan)
				if err != nil || !hasSpeeds(trace, 100) {
					t.Fatalf("got the speeds %v, with %v", speedsIn(trace), err)
				}
				plan.Follow = []probe.SeriesID{trace.Series[0].SeriesID}
			}
			if isKept := len(player.tabs.idle) > 0; isKept != c.keepsTab {
				t.Errorf("its tab is kept: %v", isKept)
			}
		})
	}
}

func TestAScriptThatMayBeCachedGetsEachRunsOwnHooks(t *testing.T) {
	t.Parallel()
	files := http.FileServer(http.Dir(filepath.Dir(pageWith(t, `let fuel = 0; eachFrame(() => { fuel += 1; });`).Path())))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	player := playerOf(t, mustFind(t, server.URL), probe.DefaultTimeout)
	defer player.Close()
	if _, err := player.Play(t.Context(), atTwiceTheRate); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if trace, err := player.Play(t.Context(), probe.Survey(nil, time.Second)); err != nil || len(trace.Activity.Lines) != 1 {
			t.Fatalf("got %+v, with %v", trace.Activity, err)
		}
	}
}

func TestAPageOffersWhatAPlayerCouldClickAndPress(t *testing.T) {
	t.Parallel()
	const body = `<button id="go">Go</button><button hidden>Hidden</button><button disabled>Off</button><input id="who"><input value="full">
		<a href="http://localhost:1/">Elsewhere</a><div style="position: fixed; left: 0; top: 130px; width: 100px; height: 20px; cursor: pointer">Hand</div>
		<button id="away" style="position: fixed; left: 160px; top: 100px" onclick="location = 'http://localhost:1/'">Away</button>`
	page := mustFind(t, folderWith(t, map[string]string{"index.html": pageStart + body + `<script src="game.js"></script>`, "game.js": `
		document.querySelector("canvas").style = "position: fixed; left: 0; top: 50px; width: 150px";
		pen.textAlign = "center";
		pen.textBaseline = "middle";
		pen.translate(100, 0);
		pen.fillText("III", 100, 60);
		let fuel = 0, lives = 0;
		eachFrame(() => { fuel += 1;
			lives += 0; });
		onkeydown = (e) => { if (e.keyCode === 81 || e.code === "KeyE" || e.key === "j") lives--; };`}))
	script, err := probe.ParseScript("0.5s click #away")
	if err != nil {
		t.Fatal(err)
	}
	plan := probe.Survey(script, time.Second)
	plan.State.WantsOffers = true
	trace, err := playPage(t, page, plan, probe.DefaultTimeout)
	if err != nil {
		t.Fatal(err)
	}
	offers := trace.Activity.Offers
	var got []string
	for _, target := range offers.Targets {
		// The middle of a text depends on its font by a pixel.
		got = append(got, string(target.Kind)+" "+strings.NewReplacer(",79", ",80", ",81", ",80").Replace(target.Where))
	}
	for _, key := range offers.Keys {
		got = append(got, key.Code)
	}
	if want := "text 100,80; button #go; field #who; button 50,140; button #away; KeyE; KeyQ; KeyJ"; strings.Join(got, "; ") != want {
		t.Errorf("it offers %q, want %q", got, want)
	}
	if !offers.Leaves || !offers.HearsKeys || offers.HearsMoves {
		t.Errorf("got %+v", offers)
	}
	ran := slices.DeleteFunc(trace.Activity.Parts, func(part probe.Part) bool { return part.Kind != probe.StateLine })
	if len(ran) != 1 || ran[0].Line != 8 || ran[0].Frames[1] != 15 || len(trace.Activity.Lines) != 3 {
		t.Errorf("%+v ran, of %+v", ran, trace.Activity.Lines)
	}
}

// slowServer has a page that runs a script. It sends any other path in pieces, with a pause before each.
func slowServer(t *testing.T, script string, pieces int, pause time.Duration) Page {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = fmt.Fprint(w, pageStart, script)
		case "/favicon.ico":
			http.NotFound(w, r)
		default:
			piece := strings.Repeat(" ", 4096)
			w.Header().Set("Content-Type", "text/javascript")
			w.Header().Set("Content-Length", fmt.Sprint(pieces*len(piece)))
			for range pieces {
				select {
				case <-time.After(pause):
				case <-r.Context().Done():
				}
				_, _ = fmt.Fprint(w, piece)
				_ = http.NewResponseController(w).Flush()
			}
		}
	}))
	t.Cleanup(server.Close)
	return mustFind(t, server.URL)
}

func TestTimeStandsStillWhileThePageLoads(t *testing.T) {
	t.Parallel()
	// The page moves only if each thing comes within two frames of its own time. The server takes far longer than those do.
	const script = `<script>
		const heard = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
		const loads = {
			image: () => heard(Object.assign(new Image(), { src: "image" }), "error"),
			sound() { const sound = document.createElement("audio"); sound.setAttribute("src", "sound"); return heard(sound, "error"); },
			module: () => import("./module.js"),
			async stream() { for await (const piece of (await fetch("level")).body); },
			async database() {
				const opening = indexedDB.open("saves");
				opening.onupgradeneeded = () => opening.result.createObjectStore("slots");
				await heard(opening, "success");
				await heard(opening.result.transaction("slots").objectStore("slots").getAllKeys(), "success");
			},
		};
		(async () => {
			for (const [name, load] of Object.entries(loads)) {
				await new Promise((resolve) => setTimeout(resolve, 1));
				const began = Date.now();
				await load();
				if (Date.now() - began > 35) throw new Error(name + " came late");
			}
			start();
		})();</script>`
	trace, err := playPage(t, slowServer(t, script, 2, 100*time.Millisecond), atTwiceTheRate, probe.DefaultTimeout)
	if err != nil || !hasSpeeds(trace, 100) {
		t.Errorf("got the speeds %v, with %v and %q", speedsIn(trace), err, trace.Unseen)
	}
}

func TestAPageIsWaitedForWhileMoreOfItComes(t *testing.T) {
	t.Parallel()
	const script, timeout = `<script src="large.js"></script><script>start()</script>`, 2 * time.Second
	trace, err := playPage(t, slowServer(t, script, 30, timeout/20), atTwiceTheRate, timeout)
	if err != nil || !hasSpeeds(trace, 100) {
		t.Errorf("got the speeds %v, with %v", speedsIn(trace), err)
	}
	_, err = playPage(t, slowServer(t, script, 1, time.Hour), atTwiceTheRate, timeout)
	if err == nil || !strings.Contains(err.Error(), "large.js came for 2s") || !strings.Contains(err.Error(), "--timeout") {
		t.Errorf("a file that never comes gives %v", err)
	}
}

func TestAPageThatPollsWithoutEndIsPlayedOn(t *testing.T) {
	t.Parallel()
	page := pageWith(t, `(async () => { for (;;) await new Blob(["a"]).text(); })(); start();`)
	trace, err := playPage(t, page, atTwiceTheRate, 2*time.Second)
	if err != nil || !hasSpeeds(trace, 100) || !strings.Contains(strings.Join(trace.Hints, " "), "requests that never end") {
		t.Errorf("got the speeds %v, with %v and %q", speedsIn(trace), err, trace.Hints)
	}
}

func TestTooManyNumbersAreToldOfOnlyWhileTheyAreWatched(t *testing.T) {
	t.Parallel()
	const upload = `const gl = document.createElement("canvas").getContext("webgl"), large = new Float32Array(1 << 20);
		gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
		const upload = () => { gl.bufferData(gl.ARRAY_BUFFER, large, gl.DYNAMIC_DRAW); gl.bufferSubData(gl.ARRAY_BUFFER, 0, new Float32Array(4)); };`
	for when, want := range map[string]bool{"upload();": false, "setInterval(upload, 400);": true} {
		trace, err := playPage(t, pageWith(t, upload+when+"start();"), atTwiceTheRate, probe.DefaultTimeout)
		if err != nil || strings.Contains(strings.Join(trace.Hints, " "), "over a million numbers") != want {
			t.Errorf("with %s it gives %v, and the hints %q", when, err, trace.Hints)
		}
	}
}

func TestOnlyTheTimeThatAPageHadCountsAsSilence(t *testing.T) {
	for used, want := range map[time.Duration]time.Duration{
		0:                      time.Second, // It waits for something else.
		250 * time.Millisecond: 250 * time.Millisecond,
		2 * time.Second:        time.Second,
		20 * time.Millisecond:  100 * time.Millisecond,
	} {
		if got := countedSilence(used, time.Second); got != want {
			t.Errorf("with %v of a processor in a second, %v counts; want %v", used, got, want)
		}
	}
}

// crashingScript asks for a longer array than the browser can make, which ends the page's process at once.
const crashingScript = `"x".repeat(2 ** 28).split("");`

func TestARunThatCannotEndSaysWhy(t *testing.T) {
	t.Parallel()
	missing := httptest.NewServer(http.NotFoundHandler())
	defer missing.Close()
	for reason, page := range map[string]Page{
		"it hangs: it gave no answer for 2s":                            pageWith(t, `eachFrame(() => { for (;;); });`),
		"the page crashed":                                              pageWith(t, "eachFrame(() => {"+crashingScript+"});"),
		"it throws ReferenceError: missing is not defined at game.js:1": pageWith(t, `eachFrame(() => missing());`),
		"it keeps loading another page":                                 pageWith(t, `setTimeout(() => location.reload(), 10);`),
		"its server answers 404 Not Found":                              mustFind(t, missing.URL),
	} {
		timeout := probe.DefaultTimeout
		if strings.Contains(reason, "hangs") {
			timeout = 2 * time.Second
		}
		_, err := playPage(t, page, atTwiceTheRate, timeout)
		if _, isUndecided := errors.AsType[probe.Undecided](err); !isUndecided || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v; want %q", err, reason)
		}
	}
}

func TestWhatIsNotSeenIsSaid(t *testing.T) {
	t.Parallel()
	files := http.NewServeMux()
	files.HandleFunc("/throws.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = fmt.Fprint(w, "missing();")
	})
	other := httptest.NewServer(files)
	defer other.Close()
	const addScript = `document.body.appendChild(document.createElement("script")).src = `
	for _, c := range []struct{ script, unseen, hint string }{
		{script: `missing();`, unseen: "It throws ReferenceError: missing is not defined at game.js:1."},
		{script: `(async () => { await 0; null.x; })();`, unseen: "It throws TypeError"},
		{script: `(async () => { await 0; pen.arc(0, 0, -1, 0, 1); })();`, unseen: "It throws IndexSizeError"},
		{script: addScript + fmt.Sprintf("%q", other.URL+"/throws.js"), hint: "A script from another site throws"},
		{script: "\n{", unseen: "It throws SyntaxError: Unexpected end of input at game.js:2."},
		{script: `import("./player.js").catch(() => {});`, unseen: "did not load: player.js (404 Not Found)."},
		{script: `const image = pen.createImageData(9, 9); eachFrame(() => { image.data[0]++; pen.putImageData(image, 0, 0); });`,
			unseen: "It writes its own pixels, at game.js:1,"},
		{script: addScript + fmt.Sprintf("%q", other.URL+"/ads.js"), hint: "Code from another site did not load"},
		{script: `new Image().src = "ship.png";`, hint: "It could not load ship.png (404 Not Found)."},
		{script: `Promise.reject(new DOMException("No sound", "NotAllowedError"));`, hint: "The browser refused it something"},
		{script: `navigator.gpu.requestAdapter();`, hint: "It asks for WebGPU, which is not watched"},
	} {
		trace, err := playPage(t, pageWith(t, c.script), atTwiceTheRate, probe.DefaultTimeout)
		unseen, hints := strings.Join(trace.Unseen, " "), strings.Join(trace.Hints, " ")
		if err != nil || !strings.Contains(unseen, c.unseen) || (unseen == "") != (c.unseen == "") || !strings.Contains(hints, c.hint) {
			t.Errorf("%s\ngot %v, with %q unseen, and the hints %q", c.script, err, unseen, hints)
		}
	}
}

func TestAWorkerThatKeepsTimeIsNamed(t *testing.T) {
	t.Parallel()
	page := pageWith(t, `new Worker(URL.createObjectURL(new Blob(["setInterval(() => postMessage(0), 16)"]))); start();`)
	if trace, err := playPage(t, page, atTwiceTheRate, probe.DefaultTimeout); err != nil || trace.Untimed == nil {
		t.Errorf("got %v and %v", err, trace.Untimed)
	}
}

func TestAScriptAboveTheServedFolderIsNamedWithItsCure(t *testing.T) {
	t.Parallel()
	root := folderWith(t, map[string]string{"demo/index.html": pageStart + `<script src="../src/player.js"></script>`, "src/player.js": "start();"})
	page := mustFind(t, filepath.Join(root, "demo"))
	trace, err := playPage(t, page, atTwiceTheRate, probe.DefaultTimeout)
	unseen := strings.Join(trace.Unseen, " ")
	if err != nil || !strings.Contains(unseen, "src/player.js (404 Not Found). Give --root ") || !strings.Contains(unseen, filepath.Base(root)) {
		t.Errorf("got %v, with %q unseen", err, unseen)
	}
	if page, err = page.Under(root); err != nil {
		t.Fatal(err)
	}
	if trace, err = playPage(t, page, atTwiceTheRate, probe.DefaultTimeout); err != nil || !hasSpeeds(trace, 100) || len(trace.Unseen) > 0 {
		t.Errorf("under its root, got the speeds %v, with %v and %q", speedsIn(trace), err, trace.Unseen)
	}
}

func TestAPictureShowsTheSceneThatIsJudged(t *testing.T) {
	t.Parallel()
	// Each canvas turns from black to a colour of its own, long after its first frames.
	page := pageWith(t, `
		document.body.style.margin = 0;
		const gl = document.body.appendChild(document.createElement("canvas")).getContext("webgl");
		document.querySelectorAll("canvas").forEach((canvas) => { canvas.style.cssText = "float: left; width: 50vw; height: 100vh"; });
		eachFrame((seconds) => {
			pen.fillStyle = seconds > 0.5 ? "red" : "black";
			pen.fillRect(0, 0, 300, 150);
			gl.clearColor(0, 0, Number(seconds > 0.5), 1);
			gl.clear(gl.COLOR_BUFFER_BIT);
		});`)
	plan := atTwiceTheRate
	plan.WantsPicture = true
	plan.Search = probe.Lead
	trace, err := playPage(t, page, plan, probe.DefaultTimeout)
	picture, decodeErr := jpeg.Decode(bytes.NewReader(trace.Picture))
	if err != nil || decodeErr != nil {
		t.Fatal(err, decodeErr)
	}
	size := picture.Bounds().Size()
	red, _, leftBlue, _ := picture.At(size.X/4, size.Y/2).RGBA()
	rightRed, _, blue, _ := picture.At(3*size.X/4, size.Y/2).RGBA()
	const half = 0x8000
	if red < half || blue < half || leftBlue > half || rightRed > half {
		t.Errorf("the left has %x of red and %x of blue, and the right %x and %x", red, leftBlue, rightRed, blue)
	}
}

func TestASnapshotHasTheNumbersThatAreNotFollowed(t *testing.T) {
	t.Parallel()
	plan := atTwiceTheRate
	plan.Follow = []probe.SeriesID{{Key: "nothing"}}
	plan.SnapshotsAt = []time.Duration{200 * time.Millisecond, 700 * time.Millisecond}
	trace, err := playPage(t, pageWith(t, `eachFrame((seconds) => { document.body.style.left = 100 * seconds + "px"; });`), plan, probe.DefaultTimeout)
	if err != nil || len(trace.Snapshots) != 2 {
		t.Fatal(err, trace.Snapshots)
	}
	if move := probe.ValueAt(trace.Snapshots[1]["body 1"], 0) - probe.ValueAt(trace.Snapshots[0]["body 1"], 0); !(math.Abs(move-50) < 1) {
		t.Errorf("it moves by %v between %v", move, trace.Snapshots)
	}
}
