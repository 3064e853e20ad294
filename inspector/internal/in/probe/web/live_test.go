package web

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
)

var liveOptions = Options{Headless: true, Offline: true, CanGoBack: true, Samples: true, Setup: Setup{Width: 320, Height: 200}}

// livePage is the inspector without its window, attached to a test page.
type livePage struct {
	*session.Session
	t        testing.TB
	tab      context.Context
	attached *source.Attached
	// closeInspector may be called more than once.
	closeInspector func() error
}

type unobservedPage struct{}

func (unobservedPage) StartRun(string)      {}
func (unobservedPage) Add(*loopcore.Report) {}
func (unobservedPage) CutOff()              {}

func (p *livePage) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *livePage) find(name string) Page {
	page, err := FindPage(filepath.Join("testdata", "attach", name))
	p.must(err)
	return page
}

func (p *livePage) start(o session.Options, launch source.Launch) {
	o.PresetDir = p.t.TempDir()
	o.Connect = func(*writers.Files) (source.Source, error) {
		game, err := source.Attach(launch, unobservedPage{})
		if err == nil {
			game.GiveCues()
			p.attached = game
		}
		return game, err
	}
	var err error
	p.Session, err = session.New(o)
	p.must(err)
	p.must(p.Start())
	p.closeInspector = sync.OnceValue(p.Close)
	p.t.Cleanup(func() { p.must(p.closeInspector()) })
}

// openLivePage opens a page in the inspector's own browser.
func openLivePage(t testing.TB, name string, o session.Options) *livePage {
	testneeds.Browser(t)
	p := &livePage{t: t}
	p.start(o, func(link source.Link) (source.Launcher, error) {
		live, err := Open(t.Context(), p.find(name), link, liveOptions)
		if err == nil {
			p.tab = live.browser.ctx
		}
		return live, err
	})
	p.await("the page", func() bool { return p.Run.About().Arrivals == 1 })
	return p
}

// serveLivePage only serves a page, and opens its address in a browser that the inspector does not know.
func serveLivePage(t testing.TB, name string, o session.Options) *livePage {
	p := &livePage{t: t}
	var served *Live
	p.start(o, func(link source.Link) (_ source.Launcher, err error) {
		served, err = Serve(p.find(name), link, 1)
		return nil, err
	})
	t.Cleanup(served.Close)
	p.browse(served.Address)
	p.await("the page", func() bool { return p.Run.About().Arrivals == 1 })
	return p
}

func (p *livePage) browse(address string) {
	testneeds.Browser(p.t)
	b, err := StartBrowser(p.t.Context(), liveOptions)
	p.must(err)
	p.t.Cleanup(b.Close)
	p.tab = b.ctx
	size := emulation.SetDeviceMetricsOverrideParams{Width: int64(liveOptions.Width), Height: int64(liveOptions.Height), DeviceScaleFactor: 1}
	p.must(call(p.tab, emulation.SetDeviceMetricsOverride, size))
	p.must(navigate(p.tab, address))
}

func (p *livePage) await(what string, done func() bool) {
	p.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for {
		p.Poll()
		if done() {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("never happened: %s\nstatus %+v", what, p.Run.Lane().Status)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// number evaluates an expression in the page. It gives NaN for what is no number.
func (p *livePage) number(expression string) float64 {
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[float64](expression))
	if err != nil {
		return math.NaN()
	}
	return value
}

func (p *livePage) run(statement string) {
	_, err := chromedp.Run(p.tab, chromedp.Evaluate[chromedp.Void](statement))
	p.must(err)
}

func (p *livePage) newest() (r loopcore.Report) {
	if at, ok := p.Run.Lane().Now(); ok {
		r = p.Run.Lane().History.Report(at)
	}
	return r
}

func (p *livePage) eachFrame(look func(*loopcore.Report)) {
	history := &p.Run.Lane().History
	first, end := history.Bounds()
	for at := first; at < end; at++ {
		look(new(history.Report(at)))
	}
}

// watch gives NaN if the newest frame has no such watch.
func (p *livePage) watch(name string) float64 {
	for _, w := range p.newest().Watches {
		if w.Name == name {
			return w.Value
		}
	}
	return math.NaN()
}

func (p *livePage) awaitFrames(count int64) {
	p.t.Helper()
	last := p.newest().Index + count
	p.await("more frames", func() bool { return p.newest().Index >= last })
}

// awaitPause returns once all frames up to the pause have come.
func (p *livePage) awaitPause() {
	p.t.Helper()
	p.await("a pause", func() bool {
		status := p.Run.Lane().Status
		return status.Paused && p.newest().Index == status.Frame.Index
	})
}

func (p *livePage) step(op loopcore.Op) {
	p.t.Helper()
	before := p.newest().Index
	p.Run.Send(op)
	p.await("the step", func() bool { return p.newest().Index > before })
}

// colorInPicture names the colour at a share of the newest picture's width, such as "f00".
func (p *livePage) colorInPicture(share float64) string {
	at, _ := p.Run.Lane().Now()
	picture, err := jpeg.Decode(bytes.NewReader(p.Run.Lane().PictureAt(at)))
	if err != nil {
		return ""
	}
	size := picture.Bounds().Size()
	r, g, b, _ := picture.At(int(share*float64(size.X)), size.Y/2).RGBA()
	const half = 1 << 15
	return fmt.Sprintf("%x%x%x", r/half*15, g/half*15, b/half*15)
}

// stepThroughPictures needs marked.html, paused.
func (p *livePage) stepThroughPictures() {
	p.t.Helper()
	colors := []string{"f00", "0f0", "fff"}
	for range 6 {
		before := p.number("game.frames")
		p.step(loopcore.StepFrame)
		if frames := p.watch("frames"); frames != before+1 || p.newest().Flags&loopcore.Stepped == 0 {
			p.t.Fatalf("a step from drawing %v gave %v, with flags %b", before, frames, p.newest().Flags)
		}
		want := colors[int(before+1)%len(colors)]
		p.await("the step's picture", func() bool { return p.colorInPicture(0.25) == want })
	}
	if behind := p.colorInPicture(0.75); behind != "00f" {
		p.t.Errorf("the picture has %q where the page shows through the canvas", behind)
	}
}

func TestALivePageStartsPausedAndHasAPictureAtEachStep(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{Paused: true})
	p.awaitPause()
	p.await("the game's script", func() bool { return p.number("game.frames") >= 0 })
	if ran := p.number("game.frames + game.timerRuns"); ran != 0 {
		t.Errorf("%v callbacks ran before the pause", ran)
	}
	p.stepThroughPictures()
}

func TestALivePageStepsByOneUpdateAndStopsAtBreakpoints(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.await("updates", func() bool { return p.newest().Tick > 0 && p.Run.Can().StepUpdate.OK() })
	p.Run.Send(loopcore.Pause)
	p.awaitPause()
	tick := p.newest().Tick
	x := p.watch("x")
	p.step(loopcore.StepUpdate)
	if moved := p.watch("x") - x; p.newest().Tick != tick+1 || math.Abs(moved-0.5) > 1e-6 {
		t.Errorf("tick %d became %d, and the box moved by %v", tick, p.newest().Tick, moved)
	}
	var zones []string
	for _, z := range p.newest().Zones {
		zones = append(zones, z.Name)
	}
	if !slices.Contains(zones, "update") || !slices.Contains(zones, "draw") {
		t.Errorf("the zones are %q", zones)
	}

	stopsAt := func(b loopcore.Breakpoints, reason string) {
		t.Helper()
		p.Run.SetBreakpoints(b)
		p.Run.Send(loopcore.Resume)
		p.await(reason, func() bool { return strings.Contains(p.Run.Lane().Status.Reason, reason) })
		p.awaitPause()
	}
	stopsAt(loopcore.Breakpoints{Tick: tick + 20}, "reached tick")
	if p.newest().Tick != tick+20 {
		t.Errorf("it stopped at tick %d, want %d", p.newest().Tick, tick+20)
	}
	level := p.watch("x") + 10.25
	stopsAt(loopcore.Breakpoints{Watch: "x", Level: level}, "x crossed")
	if past := p.watch("x") - level; math.Abs(past-0.25) > 1e-6 {
		t.Errorf("it stopped %v past the level, and an update moves it by 0.5", past)
	}
	stopsAt(loopcore.Breakpoints{Slower: time.Millisecond / 2}, "took")

	p.Run.SetBreakpoints(loopcore.Breakpoints{})
	p.run("game.onMenu = true")
	p.Run.Send(loopcore.StepUpdate)
	p.await("the step to give up", func() bool { return strings.Contains(p.Run.Lane().Status.Reason, "ran no update") })
}

func TestALivePageFollowsItsPresetAndAReloadIsANewRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	save := func(speed int, step string) {
		if err := os.WriteFile(path, fmt.Appendf(nil, "step = %q\nparams.speed = %d", step, speed), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	save(300, "1/100")
	p := openLivePage(t, "marked.html", session.Options{Preset: path})
	runsWith := func(speed, step float64) func() bool {
		return func() bool { return p.newest().Step == step && p.number(`loopscope.param("Speed", 100)`) == speed }
	}
	p.await("the preset", runsWith(300, 0.01))
	save(50, "20ms")
	p.await("the saved preset", runsWith(50, 0.02))

	p.Settings.Reset()
	p.await("the second run", func() bool {
		var starts int
		p.eachFrame(func(r *loopcore.Report) {
			if r.Flags&loopcore.Restarted != 0 {
				starts++
			}
		})
		return starts == 2 && p.Run.About().Arrivals == 2
	})
	p.await("the preset in the second run", runsWith(50, 0.02))
}

func TestSavingAFileThatThePageLoadedReloadsIt(t *testing.T) {
	testneeds.Browser(t)
	folder := folderWith(t, map[string]string{"index.html": `<script src="loop.js"></script>`, "loop.js": "var edition = 1;"})
	p := &livePage{t: t}
	var live *Live
	p.start(session.Options{}, func(link source.Link) (_ source.Launcher, err error) {
		page, _ := FindPage(folder)
		options := liveOptions
		options.Reloads = true
		live, err = Open(t.Context(), page, link, options)
		return live, err
	})
	p.tab = live.browser.ctx
	p.await("the page", func() bool { return p.Run.About().Arrivals == 1 && p.number("globalThis.edition") == 1 })

	p.must(os.WriteFile(filepath.Join(folder, "run.lsr"), []byte("not the page's"), 0o644))
	if changed := live.server.changedFiles(); len(changed) > 0 {
		t.Errorf("these count as saved: %v", changed)
	}
	// As editors save: a new file, renamed over the old.
	p.must(os.WriteFile(filepath.Join(folder, "loop.js~"), []byte("var edition = 22;"), 0o644))
	p.must(os.Rename(filepath.Join(folder, "loop.js~"), filepath.Join(folder, "loop.js")))
	p.await("the reload", func() bool { return p.Run.About().Arrivals == 2 && p.number("globalThis.edition") == 22 })
	if notice := p.Notices.Last().Text; !strings.Contains(notice, "loop.js was saved") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestALivePagesFramesGiveAScriptOfItsInput(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.await("the load", func() bool { return p.number(`Number(document.readyState === "complete")`) == 1 })
	key, err := probe.LookupKey("Space")
	p.must(err)
	p.awaitFrames(2)
	var recorded probe.Recorded
	for i, action := range []probe.Action{probe.KeyDown, probe.KeyUp} {
		p.must(call(p.tab, input.DispatchKeyEvent, keyEvent(probe.Input{Action: action, Key: key})))
		p.await("that half of the press", func() bool {
			recorded = probe.Recorded{}
			p.eachFrame(recorded.Add)
			return len(recorded.Script) == i+1
		})
	}
	down, up := recorded.Script[0], recorded.Script[1]
	if down.Action != probe.KeyDown || up.Action != probe.KeyUp || down.Key != key || up.At <= down.At || recorded.Width != liveOptions.Width {
		t.Errorf("%+v", recorded)
	}
}

func TestAServedPageSendsPicturesAndRunsOnWithoutTheInspector(t *testing.T) {
	// Slowed so much, the page would not draw enough frames in the time that await allows.
	p := serveLivePage(t, "marked.html", session.Options{Paused: true, Flags: loopcore.Patch{"slow": "100", "refresh": "10"}})
	p.awaitPause()
	p.await("the game's script", func() bool { return p.number("game.frames") >= 0 })
	p.stepThroughPictures()

	p.must(p.closeInspector())
	frames := p.number("game.frames")
	timerRuns := p.number("game.timerRuns")
	p.await("frames and timers in real time", func() bool {
		return p.number("game.frames") > frames+20 && p.number("game.timerRuns") > timerRuns+20
	})
}

func (p *livePage) setWindow(state browser.WindowState) {
	window, err := chromedp.Call(p.tab, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	p.must(err)
	p.must(call(p.tab, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state}}))
}

func TestAHiddenLivePageIsMarkedAndLeavesNoLongFrame(t *testing.T) {
	const hiddenFor = time.Second
	p := serveLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(5)
	p.setWindow(browser.WindowStateMinimized)
	p.await("the mark", func() bool { return strings.Contains(p.Run.Lane().Status.Reason, "hidden") })
	since := time.Now()
	p.await("some hidden time", func() bool { return time.Since(since) > hiddenFor })
	p.setWindow(browser.WindowStateNormal)
	p.await("frames again", func() bool { return p.watch("hidden_s") >= hiddenFor.Seconds() && !p.Run.Lane().Status.Paused })

	var first *loopcore.Report
	p.eachFrame(func(r *loopcore.Report) {
		if first == nil && slices.ContainsFunc(r.Watches, func(w loopcore.Watch) bool { return w.Name == "hidden_s" }) {
			first = r
		}
	})
	if first.Interval >= hiddenFor {
		t.Errorf("the first frame after it took %v", first.Interval)
	}
}

func TestALivePageIsNotToldThatItLostTheFocus(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(5) // A page connects before it has a body.
	// The focus goes to a box and then to an iframe, which takes it from the window as another program would.
	heard := p.number(`(() => {
		let heard = 0;
		const box = document.body.appendChild(document.createElement("input"));
		const other = document.body.appendChild(document.createElement("iframe"));
		box.addEventListener("blur", () => { heard += 1; });
		window.addEventListener("blur", () => { heard += 10; });
		box.focus();
		other.contentWindow.focus();
		return heard;
	})()`)
	if heard != 1 {
		t.Errorf("got %v, want only the box's own blur", heard)
	}
}

func TestAKeyIsLetGoWhenALivePageLosesTheFocus(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(5) // A page connects before it has a body.
	p.number(`(() => {
		globalThis.heldKey = 0;
		document.addEventListener("keydown", (event) => { heldKey += event.keyCode; });
		document.addEventListener("keyup", (event) => { heldKey -= event.keyCode; });
		return 0;
	})()`)
	key, err := probe.LookupKey("ArrowRight")
	p.must(err)
	p.must(call(p.tab, input.DispatchKeyEvent, keyEvent(probe.Input{Action: probe.KeyDown, Key: key})))
	p.await("the press", func() bool { return p.number("heldKey") == 39 })
	p.number(`(document.body.appendChild(document.createElement("iframe")).contentWindow.focus(), 0)`)
	p.await("the release", func() bool { return p.number("heldKey") == 0 })
}

func TestAQuickRecursiveCallKeepsTheZonesAfterItNested(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(5) // A page connects before it has a body.
	p.number(`(() => {
		const work = () => { for (const end = performance.now() + 1; performance.now() < end;); };
		const sprites = window.loopscope.zone("sprites", work);
		const children = window.loopscope.zone("children", () => { work(); node(false); work(); sprites(); work(); });
		const node = window.loopscope.zone("node", (hasChildren) => { if (hasChildren) { work(); children(); work(); } });
		requestAnimationFrame(function again() {
			node(true);
			requestAnimationFrame(again);
		});
		return 0;
	})()`)
	// A call is quick only if the clock does not tick in it, so many frames are looked at.
	p.await("many frames with the zones", func() bool {
		var frames int
		p.eachFrame(func(r *loopcore.Report) {
			depths := map[string]int{}
			for _, z := range r.Zones {
				depths[z.Name] = z.Depth
			}
			if _, hasSprites := depths["sprites"]; !hasSprites {
				return
			}
			frames++
			if depths["sprites"] != depths["children"]+1 {
				t.Fatalf("the zones are %+v", r.Zones)
			}
		})
		return frames >= 20
	})
}

func TestShortCallsInARowAreNotNestedInEachOther(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(5) // A page connects before it has a body.
	p.number(`(() => {
		const short = window.loopscope.zone("short", () => {});
		requestAnimationFrame(function again() {
			for (let i = 0; i < 20; i++) short();
			requestAnimationFrame(again);
		});
		return 0;
	})()`)
	depths := map[int]int{}
	p.await("the zones", func() bool {
		p.eachFrame(func(r *loopcore.Report) {
			for _, z := range r.Zones {
				if z.Name == "short" {
					depths[z.Depth]++
				}
			}
		})
		return len(depths) > 0
	})
	// A callback that ends as this one starts can add one level, which the clock cannot rule out.
	if deepest := slices.Max(slices.Collect(maps.Keys(depths))); deepest > 3 {
		t.Errorf("the calls at each depth are %v", depths)
	}
}

// pageWork is how long a page's thread has worked, and how many frames crowd.html has drawn.
type pageWork struct{ ms, frames float64 }

func (p *livePage) work() pageWork {
	result, err := chromedp.Call(p.tab, performance.GetMetrics, cdp.Empty{})
	p.must(err)
	w := pageWork{frames: p.number("framesDrawn")}
	for _, m := range result.Metrics {
		if m.Name == "ThreadTime" {
			w.ms = 1000 * m.Value
		}
	}
	return w
}

func (w pageWork) msPerFrameSince(before pageWork) float64 {
	return (w.ms - before.ms) / (w.frames - before.frames)
}

// BenchmarkAttachedPage gives what the probe adds to a frame of 1,000 draws, which
// should be under 1 ms. It counts all CPU time of the page's thread, so sampling,
// sending and garbage collection are in it. The page plays with and without the
// probe at the same time, so that a busy machine slows both alike.
// The browser takes the pictures on other threads, so they are not counted.
func BenchmarkAttachedPage(b *testing.B) {
	// A round is long enough to hold many sends and a garbage collection.
	const rounds, roundLength = 9, time.Second

	bare := &livePage{t: b}
	address, server, err := bare.find("crowd.html").open("")
	bare.must(err)
	defer server.close()
	bare.browse(address)
	probed := openLivePage(b, "crowd.html", session.Options{})
	for _, p := range []*livePage{bare, probed} {
		p.must(call(p.tab, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks}))
	}
	probed.awaitFrames(60) // The compiler warms up meanwhile.

	var addedMS, bareMS []float64
	for b.Loop() {
		for range rounds {
			bareBefore, probedBefore := bare.work(), probed.work()
			began := time.Now()
			probed.await("a round", func() bool { return time.Since(began) > roundLength })
			without := bare.work().msPerFrameSince(bareBefore)
			bareMS = append(bareMS, without)
			addedMS = append(addedMS, probed.work().msPerFrameSince(probedBefore)-without)
		}
	}
	if !probed.Run.Lane().Reading().JudderMS.Known() {
		b.Error("no motion was measured, which costs less than measuring it")
	}
	b.ReportMetric(quantile.Median(addedMS), "ms-added/frame")
	b.ReportMetric(quantile.Median(bareMS), "ms-without-probe/frame")
	b.ReportMetric(0, "ns/op")
}

func TestALivePagesEventLoopIsTheBrowsers(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(2)
	const script = `{
		globalThis.seen = { order: [] };
		const first = (name) => async () => {
			for (let turn = 0; turn < 30; turn++) await 0;
			seen.order.push(name);
		};
		setTimeout(first("timer"), 20);
		setTimeout(() => {
			seen.order.push("next timer");
			requestAnimationFrame(first("frame"));
			requestAnimationFrame(() => seen.order.push("next frame"));
		}, 20);

		const before = performance.now(), event = new Event("made"), after = performance.now();
		const frame = document.body.appendChild(document.createElement("iframe"));
		frame.srcdoc = "<script>setInterval(() => parent.seen.calls++, 5); (function f() { parent.seen.calls++; requestAnimationFrame(f); })()</" + "script>";
		frame.onload = () => setTimeout(() => {
			frame.remove();
			seen.calls = 0;
			setTimeout(() => { seen.stampError = Math.max(before - event.timeStamp, event.timeStamp - after, 0); }, 100);
		}, 100);
	}`
	for _, slow := range []string{"1", "1.5"} {
		p.must(p.Settings.Edit(loopcore.Patch{"slow": slow}))
		p.await("the setting", func() bool { return fmt.Sprint(p.newest().Slow) == slow })
		p.run(script)
		p.await("its end", func() bool { return p.number("Number('stampError' in seen && seen.order.length === 4)") == 1 })
		order, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("seen.order.join()"))
		p.must(err)
		// A browser's clocks are rounded to a tenth of a ms at most.
		if calls, late := p.number("seen.calls"), p.number("seen.stampError"); order != "timer,next timer,frame,next frame" || calls != 0 || late > 1 {
			t.Errorf("slowed %s times: the order is %s, a removed iframe ran %v times, and a time stamp is %v ms off", slow, order, calls, late)
		}
	}
}

func TestAPageHasNoFrameRateUntilItDraws(t *testing.T) {
	t.Parallel()
	p := openLivePage(t, "late.html", session.Options{})
	p.await("some refreshes", func() bool {
		_, end := p.Run.Lane().History.Bounds()
		return end > 30
	})
	if lane := p.Run.Lane(); lane.Figures().Frames > 0 || lane.Reading().FPS.Known() {
		t.Errorf("it has %d frames, at %v fps", lane.Figures().Frames, lane.Reading().FPS)
	}
	p.number("start()")
	p.await("a frame rate", func() bool { return p.Run.Lane().Figures().Frames > 5 && p.Run.Lane().Reading().FPS > 0 })
}
