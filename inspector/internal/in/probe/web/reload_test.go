package web

import (
	"bytes"
	"flag"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
)

// openScripted opens a page as the window does, and plays a script in it.
func openScripted(t testing.TB, name, script string, o Options) *livePage {
	testneeds.Browser(t)
	p := &livePage{t: t}
	found, err := FindPage(name)
	p.must(err)
	o.Script, err = probe.ParseScript(script)
	p.must(err)
	o.Reloads = true
	p.start(session.Options{}, func(link source.Link) (source.Launcher, error) {
		live, err := Open(t.Context(), found, link, o)
		if err == nil {
			p.tab = live.browser.ctx
		}
		return live, err
	})
	p.await("the page", func() bool { return p.Run.About().Arrivals == 1 })
	return p
}

// copyOfGame is for a test that saves its files.
func copyOfGame(t *testing.T) string {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/attach/again")); err != nil {
		t.Fatal(err)
	}
	return folder
}

func (p *livePage) readFile(path string) string {
	data, err := os.ReadFile(path)
	p.must(err)
	return string(data)
}

func (p *livePage) editFile(path, old, replacement string) {
	p.must(os.WriteFile(path, []byte(strings.Replace(p.readFile(path), old, replacement, 1)), 0o600))
}

func (p *livePage) gameState() string {
	state, err := chromedp.Run(p.tab, chromedp.Evaluate[string]("JSON.stringify(game)"))
	p.must(err)
	return state
}

// pauseAndGoOn returns the position of a frame at which the page stood, with what look found there.
func pauseAndGoOn[T any](p *livePage, look func() T) (position int64, found T) {
	p.Run.Send(loopcore.Pause)
	p.awaitPause()
	p.step(loopcore.StepFrame)
	p.awaitPause()
	position, _ = p.Run.Lane().Now()
	found = look()
	p.Run.Send(loopcore.Resume)
	p.awaitFrames(10)
	return position, found
}

// awaitReplay starts one, and waits for its end.
func (p *livePage) awaitReplay(start func()) source.Replay {
	p.t.Helper()
	arrivals := p.Run.About().Arrivals
	start()
	p.await("the replay", func() bool { return p.Run.About().Arrivals > arrivals && p.Run.About().Replay.IsDone })
	return p.Run.About().Replay
}

func (p *livePage) goBack(position int64) source.Replay {
	p.t.Helper()
	return p.awaitReplay(func() { p.must(p.Game.GoBack(position)) })
}

func TestAPageGoesBackToAFrameAndGoesOnFromThere(t *testing.T) {
	folder := copyOfGame(t)
	p := openScripted(t, folder, "0s click #name; 0.1s type Ad; 0.3s click #start; 0.4s move 30,0; 0.5s down ArrowRight", liveOptions)
	p.await("the script", func() bool { return p.attached.Progress().InputHasEnded && p.number("+game.isStarted") == 1 })
	p.must(p.attached.Progress().InputErr)
	early, earlyState := pauseAndGoOn(p, p.gameState)
	if !strings.Contains(earlyState, `"isHeld":true,"name":"Ad"`) {
		t.Fatalf("the script left the game at %s", earlyState)
	}
	p.must(p.Settings.Edit(loopcore.Patch{"refresh": "30"}))
	p.awaitFrames(5)
	late, lateState := pauseAndGoOn(p, p.gameState)

	// The later frames stay until the page goes on, so it can go forwards too.
	for _, want := range []struct {
		position int64
		state    string
	}{{early, earlyState}, {late, lateState}, {early, earlyState}} {
		replay := p.goBack(want.position)
		if now, _ := p.Run.Lane().Now(); !replay.IsSame() || p.gameState() != want.state || now != want.position {
			t.Fatalf("%s\nIt stands at %d with %s,\nand was at %d with %s", replay.Outcome(), now, p.gameState(), want.position, want.state)
		}
	}

	replay := p.awaitReplay(func() { p.editFile(filepath.Join(folder, "game.js"), "size: 20", "size: 30") })
	if want := strings.Replace(earlyState, `"size":20`, `"size":30`, 1); p.gameState() != want || !strings.Contains(replay.Outcome(), "with the new code") {
		t.Errorf("%s\nAfter a save it has %s, and not %s", replay.Outcome(), p.gameState(), want)
	}

	history := &p.Run.Lane().History
	before := *history.Frame(early)
	p.step(loopcore.StepFrame)
	if _, end := history.Bounds(); end != early+2 || p.newest().Index != before.Index+1 || p.newest().Time != before.Time+p.newest().Interval {
		t.Errorf("a step from %+v at %d gave %+v, and the history ends at %d", before, early, p.newest().Frame, end)
	}
	if p.number("+game.isHeld") != 1 {
		t.Error("a step let go of the key that was held")
	}
	p.Run.Send(loopcore.Resume)
	p.awaitFrames(3)
	var recorded probe.Recorded
	p.eachFrame(recorded.Add)
	var keys []string
	for _, input := range recorded.Script {
		if input.Key.Code != "" {
			keys = append(keys, fmt.Sprint(input.Key.Code, input.Action))
		}
	}
	wantKeys := []string{"KeyA0", "KeyA1", "KeyD0", "KeyD1", "ArrowRight0", "ArrowRight1"}
	if !slices.Equal(keys, wantKeys) || int64(len(recorded.Refreshes)) != p.newest().Index || p.number("+game.isHeld") != 0 {
		t.Errorf("the history has the keys %v, and %d times for %d frames", keys, len(recorded.Refreshes), p.newest().Index)
	}
}

func TestAPageThatGoesAnotherWaySaysAtWhichFrame(t *testing.T) {
	p := openScripted(t, "testdata/attach/again", "", liveOptions)
	p.awaitFrames(5)
	// The debugger's own changes are not played again.
	changed, _ := pauseAndGoOn(p, func() bool {
		p.run(`game.drift = 1; new Worker("data:,")`)
		return true
	})
	last, _ := p.Run.Lane().Now()
	history := &p.Run.Lane().History
	want := fmt.Sprintf("Frame %d is not as you saw it: the page went another way at frame %d. One cause may be what it uses that is not played again: a worker.",
		history.Frame(last).Index, history.Frame(changed).Index+1)
	if replay := p.goBack(last); replay.IsSame() || p.Run.Lane().Status.Reason != want {
		t.Errorf("the status is %q, and not %q", p.Run.Lane().Status.Reason, want)
	}

	p.Settings.Reset()
	p.await("a new run", func() bool { return !p.Run.Lane().IsInPresentRun(last) })
	if err := p.Game.GoBack(last); err == nil || !strings.Contains(err.Error(), "before the page last loaded") {
		t.Errorf("going back to an earlier run gave %v", err)
	}
}

// patchOfSizes edits a script, and a script in the page.
func (p *livePage) patchOfSizes(folder string) []code.Edit {
	edit := func(name, old, replacement string) code.Edit {
		text := p.readFile(filepath.Join(folder, name))
		file := code.NewCatalog(code.Options{}).Script("http://host/"+name, text, false, nil).Served
		start := strings.Index(text, old)
		return code.Edit{File: file, Span: code.Span{Start: start, End: start + len(old)}, New: replacement}
	}
	return []code.Edit{edit("game.js", "size: 20", "size: 21"), edit("index.html", "inlineSize = 10", "inlineSize = 100")}
}

func (p *livePage) awaitSizes(sum float64, isPatched bool, notice string) {
	p.t.Helper()
	p.await(notice, func() bool {
		return p.number("game.size + inlineSize") == sum && p.Game.IsPatched() == isPatched && strings.Contains(p.Notices.Last().Text, notice)
	})
}

func TestAPageOfAnotherServerTakesAPatchAndGoesBackWithIt(t *testing.T) {
	const folder = "testdata/attach/again"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=3600")
		http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p := openScripted(t, server.URL, "", liveOptions)
	p.must(p.Game.PlayPatched(p.patchOfSizes(folder)))
	p.awaitSizes(121, true, "with the patch")
	p.await("its frames", func() bool {
		return p.number("game.frames") > 2 && p.number("game.frames") >= float64(p.newest().Index)
	})
	position, state := pauseAndGoOn(p, p.gameState)
	if replay := p.goBack(position); !replay.IsSame() || p.gameState() != state {
		t.Errorf("%s\nIt has %s, and had %s", replay.Outcome(), p.gameState(), state)
	}
	p.Game.PlayUnpatched()
	p.awaitSizes(30, false, "without the patch")
}

func TestAPatchIsPlayedUntilItsFileChanges(t *testing.T) {
	folder := copyOfGame(t)
	p := openScripted(t, folder, "", liveOptions)
	patch := p.patchOfSizes(folder)
	p.must(p.Game.PlayPatched(patch))
	p.awaitSizes(121, true, "with the patch")
	p.Game.PlayUnpatched()
	p.awaitSizes(30, false, "without the patch")
	p.must(p.Game.PlayPatched(patch))
	p.awaitSizes(121, true, "with the patch")
	p.editFile(filepath.Join(folder, "game.js"), "size: 20", "size: 25")
	p.awaitSizes(35, false, "game.js has changed since the check")

	// A new build gives its bundle another name, so the page never asks for the old one.
	bundle := code.NewCatalog(code.Options{}).Script("http://host/index-1a2b.js", "old", false, nil).Served
	p.must(p.Game.PlayPatched([]code.Edit{{File: bundle, New: "new"}}))
	p.awaitSizes(35, false, "index-1a2b.js has changed since the check")
}

var (
	goBackPage   = flag.String("go-back-page", "../../../../../cmd/examples/browser", "the page that BenchmarkGoBack plays")
	goBackInput  = flag.String("go-back-input", "", "the script that BenchmarkGoBack plays")
	goBackLength = flag.Duration("go-back-length", 30*time.Second, "how much play BenchmarkGoBack has played again")
)

func (p *livePage) screenshot() []byte {
	shot, err := chromedp.Call(p.tab, page.CaptureScreenshot, page.CaptureScreenshotParams{})
	p.must(err)
	return shot.Data
}

// differentPixels compares two PNG files of one size.
func (p *livePage) differentPixels(first, second []byte) (count float64) {
	a, err := png.Decode(bytes.NewReader(first))
	p.must(err)
	b, err := png.Decode(bytes.NewReader(second))
	p.must(err)
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if a.At(x, y) != b.At(x, y) {
				count++
			}
		}
	}
	return count
}

// BenchmarkGoBack times the way back to a frame, and compares a screenshot with one from the first time.
// The target is 5 s for the frame at 30 s. -go-back-page and -go-back-input name another game.
// The manual's eight public games include Phaser, PixiJS and DOM games, and three that are played with the mouse.
// All eight drew the same in every frame on the way back.
func BenchmarkGoBack(b *testing.B) {
	p := openScripted(b, *goBackPage, *goBackInput, Options{Headless: true, Offline: true, CanGoBack: true, Setup: Setup{Width: 1280, Height: 720, Seed: 1}})
	p.await("the play", func() bool { return p.newest().Time >= *goBackLength })
	p.must(p.attached.Progress().InputErr)
	position, before := pauseAndGoOn(p, p.screenshot)
	var replay source.Replay
	for b.Loop() {
		replay = p.goBack(position)
	}
	after := p.screenshot()
	b.ReportMetric(p.differentPixels(before, after), "different-px")
	b.Log(replay.Outcome())
}
