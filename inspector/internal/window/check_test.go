package window

import (
	"bytes"
	"context"
	"image"
	"image/gif"
	"image/jpeg"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
)

const testDiff = "--- a/src/Gun.ts\n+++ b/src/Gun.ts\n"

func testStill() []byte {
	var still bytes.Buffer
	_ = jpeg.Encode(&still, image.NewGray(image.Rect(0, 0, 32, 18)), nil)
	return still.Bytes()
}

func filmTestGame(_ context.Context, shot film.Shot) (*film.Pair, error) {
	side := film.Side{JPEG: testStill(), Marks: []film.Mark{{Box: image.Rect(2, 2, 9, 9), IsThing: true}}}
	moments := slices.Repeat([]film.Moment{{Reference: side, Other: side}}, 6)
	return &film.Pair{Rate: shot.Rate, Start: shot.Played.Start, Moments: moments, WasCompared: true}, nil
}

// faultyCheck is of a play of 20 s, with one line that acts from 1 s and one from 12 s.
func faultyCheck(order session.CheckOrder) summary.Check {
	display := func(rate float64) check.Display {
		return check.Display{Refresh: rate, FPS: rate, Speed: stats.Measure(rate / 60), Groups: []check.Group{{Speed: rate / 60}, {Speed: 1}}}
	}
	line := func(file string, atS float64) lines.Line {
		return lines.Line{Diagnostic: lines.Diagnostic{File: file, Line: 9, Column: 5, Code: awkward, Text: awkward}, Kind: lines.Add, Replacement: awkward, AtS: atS}
	}
	r := check.Result{
		Game: "game", Verdict: check.Partly, Summary: awkward, Stall: &check.Stall{}, Displays: []check.Display{display(30), display(60), display(144)},
		Lines:     []lines.Line{line("src/Gun.ts", 1), line("src/Boss.ts", 12)},
		Outcomes:  []lines.Outcome{{Label: awkward, Text: awkward, ByDisplay: map[string]float64{"60": 162, "144": 342}}},
		Findings:  []findings.Finding{{ID: "frame-dependent", Title: "The game depends on the frame rate", Evidence: awkward}},
		Covered:   &check.Covered{Text: awkward, LengthS: 20},
		Stretches: []check.Stretch{{StartS: 1, DurationS: 8, Verdict: check.Partly}, {StartS: 9, DurationS: 11, Verdict: check.Same}},
		Played:    probe.Plan{Start: time.Second},
		Picture:   testStill(),
	}
	order.BeforePatch(summary.Check{Result: r, Camera: filmTestGame})
	r.Patch = &check.Patch{Verdict: check.Same, SameAt60: true, Text: awkward, Diff: testDiff}
	return summary.Check{Result: r, Camera: filmTestGame}
}

// withCheck starts a window that shows a whole check.
func withCheck(t *testing.T) headless {
	h := withFiles(t)
	h.drop(t, "game")
	h.click(t, "Check every display")
	h.await(t, "the patch", func() bool { return isOnView("Save the patch") })
	return h
}

func (h headless) awaitFilm(t *testing.T, start time.Duration, rate float64) {
	t.Helper()
	h.await(t, "the film", func() bool { return h.commands.pair.pair != nil && !h.session.Check.Films().Running() })
	if pair := h.commands.pair.pair; pair.Start != start || pair.Rate != rate {
		t.Fatalf("the film is from %v at %g Hz, and not from %v at %g Hz", pair.Start, pair.Rate, start, rate)
	}
}

func TestThePairFollowsTheLineTheDisplayAndTheScrubber(t *testing.T) {
	h := withCheck(t)
	h.awaitFilm(t, time.Second, 144)
	h.click(t, "line src/Boss.ts:9:5")
	h.awaitFilm(t, 12*time.Second, 144)
	h.click(t, "Copy src/Boss.ts:9:5")
	if got := imgui.ClipboardText(); got != "src/Boss.ts:9:5" {
		t.Errorf("the clipboard has %q", got)
	}
	h.click(t, "Show 30 Hz")
	h.awaitFilm(t, 12*time.Second, 30)
	h.click(t, "the play") // Its middle is 10 s, in the stretch from 9 s.
	h.awaitFilm(t, 9*time.Second, 30)
}

func TestKeysMoveThePairAndLeaveTheLiveGameAlone(t *testing.T) {
	h := withCheck(t)
	pair := h.commands.pair
	first := pair.now().moment
	h.key(imgui.KeyComma)
	h.key(imgui.KeyComma)
	h.click(t, "Frame on")
	if got := pair.now().moment; got != first-1 {
		t.Errorf("it went from moment %d to %d", first, got)
	}
	h.key(imgui.KeySpace)
	h.await(t, "the next round", func() bool { return pair.now().moment == 0 })
	if h.session.Run.Lane().Status.Paused {
		t.Error("the live game was paused")
	}
	h.key(imgui.KeyEscape)
	h.click(t, "Show the check")
	if !isOnView("Save the patch") {
		t.Error("the check did not stay")
	}
}

func TestThePatchAndTheGIFAreSaved(t *testing.T) {
	h := withCheck(t)
	saved := func(name string) []byte {
		h.enter(strings.Split(name, ".")[0])
		h.await(t, name, func() bool { return strings.HasPrefix(h.session.Notices.Last().Text, "Saved") })
		data, err := os.ReadFile(name)
		must(t, err)
		return data
	}
	h.click(t, "Save the patch")
	if got := saved("cure.patch"); string(got) != testDiff {
		t.Errorf("the patch is %q", got)
	}
	h.click(t, "Save the check")
	h.click(t, "Save a GIF...")
	h.session.Notices.Tell("")
	animation, err := gif.DecodeAll(bytes.NewReader(saved("pair.gif")))
	must(t, err)
	if len(animation.Image) != 6 {
		t.Errorf("the GIF has %d pictures", len(animation.Image))
	}
}

func TestEachKindOfResultFitsAnyWindow(t *testing.T) {
	h := withCheck(t)
	result := h.session.Check.Result()
	whole := *result
	for name, change := range map[string]func(){
		"lines":     func() { result.Lines[1].Accepted = awkward },
		"a loop":    func() { result.Loop = &lines.Diagnostic{File: "main.js", Line: 3, Code: awkward, Text: awkward} },
		"a program": func() { result.Lines, result.Patch = nil, nil },
		"a title":   func() { result.Result = check.Result{Verdict: check.Same, Covered: &check.Covered{MayMissPlay: true}} },
		"homework": func() {
			*result = summary.Check{Marks: homework.Marks{Stages: homework.Stages{{Name: "cap", Why: awkward}}}}
		},
	} {
		*result = whole
		change()
		// A window with no room must not trip one of imgui's assertions.
		for _, size := range []imgui.Vec2{{}, {X: 90, Y: 700}, {X: 900, Y: 60}} {
			h.io.SetDisplaySize(size)
			h.frames(2)
		}
		for _, size := range []imgui.Vec2{{X: 1280, Y: 800}, {X: 1024, Y: 600}, {X: 640, Y: 400}} {
			h.io.SetDisplaySize(size)
			for _, tab := range []string{"Pictures", "The line", "Why", "On each display"} {
				h.layout.check.tab = tab
				h.frames(4)
				if clipped := spotsWith(ui.Clipped); len(clipped) > 0 || !isOnView("Back to the game") {
					t.Errorf("%s, in %v, on %s: %v", name, size, tab, clipped)
				}
			}
		}
	}
}

func TestTheLinesAreFoldedUnderTheirLoop(t *testing.T) {
	h := withCheck(t)
	h.session.Check.Result().Loop = &lines.Diagnostic{File: "main.js", Line: 3, Column: 1}
	h.frames(2)
	if !isOnView("Copy main.js:3:1") || isOnView("line src/Gun.ts:9:5") {
		t.Errorf("with a loop, these are on view: %v", spotsWith("line"))
	}
	h.click(t, "2 lines that this loop runs")
	h.click(t, "line src/Gun.ts:9:5")
}

func TestAPassThatMayHaveMissedThePlayDoesNotLookClean(t *testing.T) {
	same := &summary.Check{Result: check.Result{Verdict: check.Same, Covered: &check.Covered{}}}
	_, clean := toneOf(same, session.MyPlay{})
	_, doubted := toneOf(same, session.MyPlay{Doubts: []string{"It had saved data."}})
	same.Covered.MayMissPlay = true
	if _, title := toneOf(same, session.MyPlay{}); clean != ui.Accent || doubted != ui.Notice || title != ui.Notice || strings.Contains(same.Headline(), "same") {
		t.Errorf("the colours are %v, %v and %v, and it says %q", clean, doubted, title, same.Headline())
	}
}

func TestALineIsShownAmongItsNeighbours(t *testing.T) {
	source := "\ufefffunction f() {\r\n\tif (a) {\r\n\t\tb();\r\n\r\n\t\t\tx += 1;\r\n\t}\r\n"
	got := excerptAt(lines.Diagnostic{Line: 5, Code: "x += 1;", Source: source})
	if !slices.Equal(got.before, []string{"  b();", ""}) || got.indent != "    " || !slices.Equal(got.after, []string{"}"}) {
		t.Errorf("%q", got)
	}
	if part := excerptAt(lines.Diagnostic{Line: 5, Code: "x", Source: source}); part.before != nil {
		t.Errorf("a part of a line has the neighbours %q", part)
	}
}
