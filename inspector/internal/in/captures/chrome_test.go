package captures

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// page writes the events of a page on a display of 100 Hz. Times are in ms.
type page struct {
	pid, now, mainFrames int
	events               []string
	// isOld leaves out what Chrome 85 does not write.
	isOld       bool
	isAnimating bool // The compositor presents at each vsync.
}

const pageRefresh = 10

func newPage(pid int, url string) *page {
	p := &page{pid: pid, now: 1000}
	p.add("TracingStartedInBrowser", 0, fmt.Sprintf(`{"data":{"frames":[{"processId":%d,"url":%q}]}}`, pid, url), "")
	return p
}

func (p *page) add(name string, at int, args, more string) {
	p.events = append(p.events, fmt.Sprintf(`{"args":%s,"name":%q,"pid":%d,"tid":1,"ts":%d%s}`, args, name, p.pid, at*1000, more))
}

func (p *page) addAtVsync(name string, at int) {
	if p.isOld {
		p.add(name, at, `{"layerTreeId":1}`, "")
	} else {
		p.add(name, at, fmt.Sprintf(`{"frameSeqId":%d,"layerTreeId":1}`, at/pageRefresh), "")
	}
}

func (p *page) present(at int, state string) {
	p.addAtVsync("DrawFrame", at)
	if p.isOld {
		return
	}
	vsync := at / pageRefresh
	id := fmt.Sprintf(`,"id2":{"local":"0x%d"}`, vsync%3)
	args := fmt.Sprintf(`{"frame_reporter":{"frame_sequence":%d,"layer_tree_host_id":1,"state":%q}}`, vsync, state)
	p.add("PipelineReporter", vsync*pageRefresh, args, id+`,"ph":"b"`)
	p.add("PipelineReporter", (vsync+2)*pageRefresh, "{}", id+`,"ph":"e"`)
}

// pass lets vsyncs go by with no new content.
func (p *page) pass(vsyncs int) *page {
	for range vsyncs {
		p.addAtVsync("BeginFrame", p.now)
		if p.isAnimating {
			p.present(p.now+1, "STATE_PRESENTED_PARTIAL")
		}
		p.now += pageRefresh
	}
	return p
}

func (p *page) beginMainFrame() {
	p.mainFrames++
	p.add("RequestMainThreadFrame", p.now, `{"layerTreeId":1}`, "")
	p.add("BeginMainThreadFrame", p.now+1, fmt.Sprintf(`{"data":{"frameId":%d},"layerTreeId":1}`, p.mainFrames), "")
}

// frame draws a frame that is late by some vsyncs.
func (p *page) frame(late int, state string) *page {
	p.beginMainFrame()
	p.pass(late)
	p.addAtVsync("BeginFrame", p.now)
	p.add("ActivateLayerTree", p.now+2, fmt.Sprintf(`{"frameId":%d,"layerTreeId":1}`, p.mainFrames), "")
	p.present(p.now+3, state)
	p.now += pageRefresh
	return p
}

func (p *page) stall(vsyncs int) *page { return p.frame(vsyncs, "STATE_PRESENTED_ALL") }

func (p *page) play(frames int) *page {
	for range frames {
		p.stall(0)
	}
	return p
}

// drawNothing runs callbacks that change nothing, and ask for the next frame.
func (p *page) drawNothing(vsyncs int) *page {
	for range vsyncs {
		p.beginMainFrame()
		p.add("RequestAnimationFrame", p.now+2, "{}", "")
		p.pass(1)
	}
	return p
}

func (p *page) sleep(vsyncs int) *page {
	p.add("NeedsBeginFrameChanged", p.now, `{"data":{"needsBeginFrame":0},"layerTreeId":1}`, "")
	p.now += vsyncs * pageRefresh
	p.add("NeedsBeginFrameChanged", p.now-1, `{"data":{"needsBeginFrame":1},"layerTreeId":1}`, "")
	return p
}

// task starts a task on the main thread, and lets no time pass.
func (p *page) task(ms int) *page {
	p.add("RunTask", p.now, "{}", fmt.Sprintf(`,"dur":%d`, ms*1000))
	return p
}

func (p *page) askForFrame() *page {
	p.add("RequestAnimationFrame", p.now-pageRefresh+2, "{}", "")
	return p
}

func (p *page) repeat(times int, play func(*page)) *page {
	for range times {
		play(p)
	}
	return p
}

// eventsOf shuffles the events of the pages.
func eventsOf(pages ...*page) string {
	var events []string
	for _, p := range pages {
		events = append(events, p.events...)
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	return strings.Join(events, ",\n")
}

func traceOf(pages ...*page) string { return `{"traceEvents":[` + eventsOf(pages...) + "]}" }

func game() *page { return newPage(7, "https://game.example/play?key=secret") }

func TestAChromeTraceTellsStallsFromPauses(t *testing.T) {
	limit := func(p *page) { p.drawNothing(2).play(1) }
	for name, test := range map[string]struct {
		play         func(*page)
		frames, note string
	}{
		"steady":                 {func(p *page) { p.play(6) }, "5×10", ""},
		"a stall":                {func(p *page) { p.play(3).stall(10).play(2) }, "2×10 110 2×10", ""},
		"a stall of a minute":    {func(p *page) { p.play(3).stall(6000) }, "2×10 60010", ""},
		"a wait for the GPU":     {func(p *page) { p.play(3).askForFrame().pass(20).play(2) }, "2×10 210 10", ""},
		"a stall in a timer":     {func(p *page) { p.play(3).task(199).sleep(20).play(2) }, "2×10 210 10", ""},
		"a pause":                {func(p *page) { p.play(3).sleep(100).play(3) }, "4×10", "1 pause in which no frame was wanted, 1.01 s in all, is left out."},
		"a short pause":          {func(p *page) { p.play(3).pass(2).play(3) }, "4×10", "1 pause"},
		"a menu that stays":      {func(p *page) { p.play(3).drawNothing(100).play(3) }, "4×10", "1 pause"},
		"a busy menu":            {func(p *page) { p.play(3).task(1000).drawNothing(100).play(3) }, "4×10", "busy for up to"},
		"a hidden tab":           {func(p *page) { p.play(3).askForFrame().sleep(100).play(3) }, "4×10", "1 pause"},
		"a stall after a pause":  {func(p *page) { p.play(3).sleep(100).stall(10).play(1) }, "2×10 103 10", "1.01 s in all"},
		"a task ends a pause":    {func(p *page) { p.play(3).sleep(100).task(95).pass(10).play(2) }, "2×10 103 10", "1 pause"},
		"a task within a pause":  {func(p *page) { p.play(3).pass(50).task(95).pass(50).play(2) }, "3×10", "busy for up to 95 ms"},
		"every second vsync":     {func(p *page) { p.play(1).repeat(5, func(p *page) { p.drawNothing(1).play(1) }) }, "5×20", ""},
		"a limiter":              {func(p *page) { p.play(1).repeat(5, limit) }, "5×30", "Before 5 frames the game waited by choice"},
		"a limiter with a stall": {func(p *page) { p.play(1).repeat(3, limit).drawNothing(2).stall(30) }, "3×30 330", "Before 4 frames"},
		"a blinking cursor":      {func(p *page) { p.play(4).repeat(5, func(p *page) { p.sleep(50).play(1) }) }, "3×10", "5 pauses"},
	} {
		for way, p := range map[string]*page{"new": game(), "old": game(), "with a CSS animation": game()} {
			t.Run(name+", "+way, func(t *testing.T) {
				p.isOld = way == "old"
				p.isAnimating = way == "with a CSS animation"
				test.play(p)
				expectFrames(t, traceOf(p), test.frames, test.note)
			})
		}
	}
}

func TestAChromeTraceTellsOfTheDisplay(t *testing.T) {
	text := traceOf(game().play(3).frame(0, "STATE_DROPPED").play(1).stall(4).sleep(50).stall(4).play(1))
	for _, text := range []string{text, strings.ReplaceAll(text, "frame_reporter", "chrome_frame_reporter")} {
		_, s := chosenStream(t, text)
		if shown := runsOf(t, s, ShownWatch); shown != "2×10 0 20 50 ? 10" || s.RefreshHz != 100 {
			t.Errorf("%s at %v Hz", shown, s.RefreshHz)
		}
	}
	old := game()
	old.isOld = true
	_, s := chosenStream(t, traceOf(old.play(9)))
	if shown := runsOf(t, s, ShownWatch); shown != "8×?" || s.RefreshHz != 0 {
		t.Errorf("%s at %v Hz", shown, s.RefreshHz)
	}
}

func TestAChromeTraceReadsAlikeHoweverItWasSaved(t *testing.T) {
	events := eventsOf(game().play(5))
	long := `"` + strings.Repeat(`a\\\"]}`, maxLine/3) + `\\"`
	for way, text := range map[string]string{
		"an array":          "[" + events + "]\n",
		"with no end":       "[" + events,
		"with a last comma": "[\n" + events + ",\n",
		"a comma, an end":   "[" + events + ",]",
		"gzip":              gzipped("[" + events + "]"),
		"metadata first":    `{ "metadata":{"sourceMaps":[` + long + `]},"traceEvents":[` + events + "]}",
		"a screenshot":      `{"traceEvents":[{"args":{"snapshot":` + long + `},"name":"Screenshot","id":null},` + events + `],"metadata":null}`,
	} {
		t.Run(way, func(t *testing.T) { expectFrames(t, text, "4×10", "") })
	}
	c, s := chosenStream(t, "["+events+`,{"name":"Dra`)
	if s.Len() != 4 || !strings.Contains(c.Warning(), "cut short") {
		t.Errorf("%v: %s", s, c.Warning())
	}
}

func TestAChromeTraceTellsOfTheSystem(t *testing.T) {
	metadata := `{"cpu-brand":" A CPU","os-name":"Linux","os-version":"6.1","physical-memory":8000,"product-version":"Chrome/140","cpuThrottling":4}`
	c, s := chosenStream(t, `{"metadata":`+metadata+`,"traceEvents":[`+eventsOf(game().play(5))+"]}")
	want := []Fact{{"cpu", "A CPU"}, {"os", "Linux 6.1"}, {"ram", "8000 MB"}, {"browser", "Chrome/140"}}
	if c.Format != "Chrome trace" || !slices.Equal(c.System, want) || !strings.Contains(fmt.Sprint(s.Notes), "4 times slower") {
		t.Errorf("%s, %v, %v", c.Format, c.System, s.Notes)
	}
}

func TestThePageIsChosenBeforeTheBrowsersOwnUI(t *testing.T) {
	browser := &page{pid: 1, now: 1000}
	browser.add("process_name", 0, `{"name":"Browser"}`, "")
	browser.play(50)
	devTools := newPage(2, "devtools://devtools/app.html").play(40)
	otherTab := (&page{pid: 3, now: 1000}).play(30)
	otherTab.add("CommitLoad", 0, `{"data":{"url":"https://news.example/"}}`, "")
	c, s := chosenStream(t, traceOf(browser, devTools, otherTab, game().play(5)))
	if s.String() != "https://game.example/play, process 7, 4 frames" || len(c.Streams) != 4 {
		t.Errorf("%v of %v", s, c.Streams)
	}
	if s, err := c.Choose("1"); err != nil || s.Application != browserUI {
		t.Errorf("%v, %v", s, err)
	}
	if _, s := chosenStream(t, traceOf(browser, otherTab)); s.Process != "3" {
		t.Errorf("with no page named: %v", s)
	}
	expectRefusal(t, traceOf(browser), "never drew")
	expectRefusal(t, traceOf(browser, otherTab, game().play(1)), "never drew")
}

func TestChromeRefusalsNameTheCause(t *testing.T) {
	worker := game()
	worker.add("thread_name", 0, `{"name":"DedicatedWorker thread"}`, "")
	for text, want := range map[string]string{
		"[]": "Performance panel",
		`{"traceEvents":[{"name":"DrawFrame","pid":"node","ts":1,"args":7}]}`:                                     "no frame events",
		`{"displayTimeUnit":"ms","traceEvents":[{"name":"thread_name","args":{"name":"updates and rendering"}}]}`: "loopscope exported",
		traceOf(game().pass(5)):                   "never drew",
		traceOf(worker.askForFrame()):             "in a worker",
		`{"metadata":{}}`:                         `no "traceEvents"`,
		`{"traceEvents":[{"name":"x"}`:            "cut short",
		`{"traceEvents":[{"name" "x"}]}`:          "at byte 24",
		`{"traceEvents":[{"args":[1}]}`:           "not a valid trace",
		`{"traceEvents":7}`:                       "not a valid trace",
		`{"traceEvents":[]}{"traceEvents":[]}`:    "goes on after its end",
		`[{"args":` + strings.Repeat("[", 20_000): "max depth",
	} {
		expectRefusal(t, text, want)
	}
}

func FuzzChromeTrace(f *testing.F) {
	f.Add(traceOf(game().play(3).drawNothing(1).task(30).sleep(5).stall(2)))
	f.Add("[" + eventsOf(game().play(2)))
	fuzz(f)
}

func BenchmarkChromeTrace(b *testing.B) {
	text := traceOf(game().play(20_000))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Read(strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
