package window

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/progress"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// headless is the real widgets, with no display.
type headless struct {
	*app
	io *imgui.IO
}

func newContext(t testing.TB) *imgui.IO {
	context := imgui.CreateContext()
	t.Cleanup(func() { imgui.DestroyContextV(context) })
	giu.Context = giu.CreateContext(nil)
	io := imgui.CurrentIO()
	io.SetIniFilename("")
	io.SetDisplaySize(imgui.Vec2{X: 1280, Y: 800})
	io.SetDeltaTime(1.0 / 60)
	io.SetBackendFlags(imgui.BackendFlagsRendererHasTextures | imgui.BackendFlagsRendererHasVtxOffset)
	return io
}

func newHeadless(t testing.TB, o session.Options) headless {
	o.Games = lanes.Scenes()
	o.Past = loopcore.DefaultPast
	o.PresetDir = t.TempDir()
	o.Finder = testGames{}
	t.Setenv(remote.AddrVariable, "") // This puts it back after a test game has set it.
	s, err := session.New(o)
	must(t, err)
	must(t, s.Start())
	h := headless{newApp(s), newContext(t)}
	t.Cleanup(func() { must(t, h.Close()) })
	setUpImgui()
	ui.Spots = map[string][2]imgui.Vec2{}
	return h
}

func (h headless) frames(n int) {
	for range n {
		clear(ui.Spots)
		h.restyle()
		imgui.NewFrame()
		h.frame()
		imgui.Render()
	}
}

func (h headless) await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		h.frames(1)
		if time.Now().After(deadline) {
			t.Fatal("never happened: ", what)
		}
	}
}

func (h headless) point(name string, x, y float32) {
	lo, hi := ui.Spots[name][0], ui.Spots[name][1]
	h.io.AddMousePosEvent(lo.X+(hi.X-lo.X)*x, lo.Y+(hi.Y-lo.Y)*y)
	h.frames(1)
}

func (h headless) press(down bool) {
	h.io.AddMouseButtonEvent(0, down)
	h.frames(1)
}

func (h headless) click(t testing.TB, name string) {
	t.Helper()
	h.await(t, "the control "+name, func() bool { _, ok := ui.Spots[name]; return ok })
	h.point(name, 0.5, 0.5)
	h.press(true)
	h.press(false)
	h.frames(2)
}

func (h headless) key(key imgui.Key) {
	h.io.AddKeyEvent(key, true)
	h.frames(1)
	h.io.AddKeyEvent(key, false)
	h.frames(1)
}

func (h headless) drag(name string, from, to float32) {
	h.point(name, from, 0.6)
	h.press(true)
	h.point(name, to, 0.6)
	h.frames(1)
	h.press(false)
	h.frames(1)
}

// enter types into the box that has the keys, and presses Enter.
func (h headless) enter(text string) {
	h.frames(3)
	h.io.AddInputCharactersUTF8(text)
	h.frames(2)
	h.key(imgui.KeyEnter)
	h.frames(2)
}

func (h headless) state() state { return stateOf(h.session.Run, h.session.Files, h.session.Game) }

func spotsWith(prefix string) (names []string) {
	for name := range ui.Spots {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

func isOnView(name string) bool {
	_, ok := ui.Spots[name]
	return ok
}

func TestEveryPageFitsItsSlide(t *testing.T) {
	h := newHeadless(t, session.Options{})
	h.layout.screen.presenting = true
	for _, size := range []imgui.Vec2{{X: 1024, Y: 768}, {X: 1920, Y: 1080}} {
		h.io.SetDisplaySize(size)
		for _, lesson := range h.session.Game.Lessons() {
			h.session.Presets.Pick(lesson.Entry)
			for page := range h.session.Presets.Content().Pages {
				h.session.Presets.Turn(page)
				h.checkEachStateOfThePage(t, fmt.Sprintf("%s, page %d, at %v", lesson.Name, page+1, size))
			}
		}
	}
}

func (h headless) checkEachStateOfThePage(t *testing.T, name string) {
	lesson, page := h.session.Lesson, h.session.Presets.Page()
	check := func(state string) {
		h.frames(4)
		if panels := slices.Concat(spotsWith(ui.Clipped), spotsWith(ui.Scrolls)); len(panels) > 0 {
			t.Errorf("%s, %s: %v", name, state, panels)
		}
	}
	if page.Question != "" {
		check("asking")
		lesson.Predict(page.Answer%2 + 1)
		lesson.Answer()
	}
	if page.Task == nil {
		check("answered")
		return
	}
	h.await(t, "a verdict", func() bool { return lesson.Verdict().Known })
	h.layout.lesson.words.hinted = page.Task
	check("with its hint")
	must(t, h.session.Settings.Edit(page.Task.Solution))
	h.await(t, "a met task", func() bool { return lesson.Verdict().IsMet() })
	check("solved")
}

func TestAClickerRunsAnswersAndStepsBeforeItTurnsThePage(t *testing.T) {
	h := newHeadless(t, session.Options{})
	h.click(t, "Start: Learn")
	h.key(imgui.KeyF5)
	h.frames(2)
	if isOnView("File") || isOnView("Pause") {
		t.Error("a presentation has a toolbar")
	}
	lesson, page := h.session.Lesson, h.session.Presets.PageIndex
	h.key(imgui.KeyPageDown)
	// The loop has three lines, and the page steps through two frames.
	for click := range 6 {
		before := h.session.Run.Lane().Status.Phase
		h.key(imgui.KeyPageDown)
		if page() != 1 {
			t.Fatalf("click %d turned the page", click+1)
		}
		h.await(t, "the next line", func() bool { return h.session.Run.Lane().Status.Phase != before })
	}
	h.await(t, "the last line", func() bool { return !lesson.StepsCode() })
	h.key(imgui.KeyPageUp)
	h.await(t, "the line before it", func() bool {
		status := h.session.Run.Lane().Status
		return page() == 1 && status.Phase == loopcore.PhaseDraw && status.Frame.Index == 2
	})
	h.key(imgui.KeyPageDown)
	h.await(t, "the last line again", func() bool { return !lesson.StepsCode() })
	h.key(imgui.KeyPageDown)
	h.session.Run.SetSpeed(0) // The run must not bring the answer by itself.
	h.key(imgui.KeyPageDown)
	if page() != 2 || !lesson.Watching() {
		t.Fatalf("on page %d, the answer came with the run", page()+1)
	}
	h.key(imgui.KeyPageDown)
	if page() != 2 || lesson.Watching() {
		t.Errorf("on page %d, the click brought no answer", page()+1)
	}
}

func TestTheSolutionComesAfterATryAndIsRemembered(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress.json")
	h := newHeadless(t, session.Options{Preset: "lesson-02", ProgressPath: path})
	h.click(t, "Choice B")
	h.click(t, "Next page")
	h.click(t, "Show a hint")
	if isOnView("Show the solution") {
		t.Error("the solution is offered before a try")
	}
	must(t, h.session.Settings.Edit(loopcore.Patch{"step": "1/30"}))
	h.click(t, "Show the solution")
	h.await(t, "the saved progress", func() bool {
		book, _ := progress.Load(path)
		return maps.Equal(book["lesson-02"].Pages, map[int]progress.Page{1: {Prediction: progress.Wrong}, 2: {Task: progress.ByButton}})
	})
	h.await(t, "a met task", func() bool { return h.session.Lesson.Verdict().IsMet() })
	if state := h.session.Progress.Book()["lesson-02"].State(); state != "done, with help" {
		t.Errorf("the menu says %q", state)
	}
}

func TestATaskAndItsSceneShowTheSameCounts(t *testing.T) {
	h := newHeadless(t, session.Options{Preset: "lesson-06", Page: 2})
	h.frames(1) // This tells the run where to stop.
	h.session.Run.SetSpeed(100)
	lesson := h.session.Lesson
	for _, step := range []string{"1/60", "1/80"} {
		before := lesson.Verdict()
		must(t, h.session.Settings.Edit(loopcore.Patch{"step": step}))
		h.await(t, "the end of the run", func() bool { return !slices.Equal(lesson.Verdict().Unmet, before.Unmet) && lesson.HasStopped() })
		counts := regexp.MustCompile(`\d+ of \d+`).FindString(lesson.Verdict().Unmet[0])
		if !slices.ContainsFunc(h.session.Run.Lane().Canvas.Shapes, func(s loopcore.Shape) bool { return s.Text == counts+" went through" }) {
			t.Errorf("at %s, the scene does not say %q", step, counts)
		}
	}
}

func TestAnAuthorSeesAFalseClaimButTheClassDoesNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.toml")
	must(t, os.WriteFile(path, []byte("[[page]]\ntext = 'It is {59=fps}.'"), 0o644))
	h := newHeadless(t, session.Options{Preset: path})
	h.await(t, "the fault", func() bool { return isOnView("fault") })
	h.key(imgui.KeyF5)
	if isOnView("fault") {
		t.Error("the class sees it")
	}
	must(t, os.WriteFile(path, []byte("[[page]]\ntext = 'It is {60=fps}.'"), 0o644))
	h.await(t, "no fault", func() bool { return reflect.DeepEqual(h.session.Lesson.Faults(), [][]string{nil}) })
}

func TestTheTunerPanelSearchesAndACellIsTried(t *testing.T) {
	h := newHeadless(t, session.Options{Flags: loopcore.Patch{"clock": "modelled", "scene": "bullet", "update_cost": "1ms"}})
	h.click(t, "Tune")
	h.click(t, "Search")
	h.click(t, "Use it")
	if got := h.session.Settings.Spec().Settings.Step.String(); got != "1/120" {
		t.Errorf("the step is %s", got)
	}
	chosenBlend := h.session.Settings.Spec().Settings.Blend
	if h.tuner.blend != chosenBlend {
		t.Errorf("the heat map is of %s, and the choice is %s", h.tuner.blend, chosenBlend)
	}
	h.io.SetDisplaySize(imgui.Vec2{X: 1280, Y: 1200})
	h.frames(2)
	h.click(t, "blend none")
	h.click(t, "heat map")
	if s := h.session.Settings.Spec().Settings; s.Refresh == 0 || s.Blend != loopcore.BlendNone || h.session.Tuner.IsOutOfDate() {
		t.Errorf("%+v", s)
	}
	must(t, h.session.Settings.Edit(loopcore.Patch{"update_cost": "3ms"}))
	if !h.session.Tuner.IsOutOfDate() {
		t.Error("a result for another cost passes for current")
	}
}

func TestWithNoCostTheTunerOffersNoRate(t *testing.T) {
	h := newHeadless(t, session.Options{Flags: loopcore.Patch{"clock": "modelled"}, Paused: true})
	h.session.Tuner.Limits.Server = true // It has no displays to model, so the search is short.
	h.click(t, "Tune")
	h.click(t, "Search")
	h.await(t, "the remedy", func() bool { return isOnView("Search again") })
	if isOnView("Use it") || isOnView("Save it") {
		t.Error("a rate is offered")
	}
	h.session.Tuner.Limits.UpdateCostMS = 4
	h.click(t, "Search again")
	h.click(t, "Code to paste")
	h.click(t, "Copy the code")
	if code := imgui.ClipboardText(); !strings.Contains(code, "function run(") || !strings.Contains(code, "const ownStep = 1.0 / 120;") {
		t.Errorf("the clipboard has:\n%.600s", code)
	}
}

func TestADraggedHandleFollowsThePointerThroughTheQueue(t *testing.T) {
	h := newHeadless(t, session.Options{Preset: "latency"})
	h.click(t, "Latency")
	h.await(t, "the press", func() bool { return isOnView("press") })
	h.drag("screen", 0.5, 0.25)
	h.await(t, "the handle on the screen", func() bool {
		bands := h.session.Run.Lane().Bands
		return len(bands) == 1 && slices.ContainsFunc(bands[0].Canvas.Shapes, func(s loopcore.Shape) bool {
			return s.Kind == loopcore.ShapeCircle && math.Abs(float64(s.X)/bands[0].Canvas.Width-0.25) < 0.01
		})
	})
}

func TestABreakpointShowsItsOwnFrame(t *testing.T) {
	h := newHeadless(t, session.Options{Flags: loopcore.Patch{"clock": "modelled"}})
	h.await(t, "frames", func() bool { return h.session.Run.Lane().Status.Frame.Index > 5 })
	g := &h.views.selected().graph
	g.Show(1, 2)
	g.Selected, g.HasSelected = 2, true
	h.session.Run.SetBreakpoints(loopcore.Breakpoints{Slower: time.Millisecond})
	h.await(t, "the breakpoint", func() bool { return h.session.Run.Lane().Status.Reason != "" })
	h.frames(2)
	named := fmt.Sprintf("frame %d ", h.selectedFrame())
	if reason := h.session.Run.Lane().Status.Reason; g.Pinned || !strings.Contains(reason, named) {
		t.Errorf("%sis on view for %q; pinned: %v", named, reason, g.Pinned)
	}
	if s := h.state(); !strings.HasPrefix(s.text, "Stopped: frame") || s.color != ui.Fault {
		t.Errorf("the header says %+v", s)
	}
}

func TestABrokenPresetShowsAtABreakpoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	must(t, os.WriteFile(path, []byte("clock = 'modelled'"), 0o644))
	h := newHeadless(t, session.Options{Preset: path})
	h.session.Run.SetBreakpoints(loopcore.Breakpoints{Slower: time.Millisecond})
	h.await(t, "the breakpoint", func() bool { return h.session.Run.Lane().Status.AtBreakpoint })
	must(t, os.WriteFile(path, []byte("fps = fast"), 0o644))
	h.await(t, "the reload", func() bool { return h.session.Presets.Err() != nil })
	if text, _ := h.layout.status.message(); !strings.Contains(text, "p.toml:1") || !strings.Contains(text, "Breakpoint") {
		t.Errorf("the status line says %q", text)
	}
}

// BenchmarkWindowFrame builds the window with a million frames in view, and a thousand.
// The target is a ratio of at most 1.5.
func BenchmarkWindowFrame(b *testing.B) {
	h := newHeadless(b, session.Options{Paused: true})
	history, random := &h.session.Run.Lane().History, rand.New(rand.NewPCG(1, 1))
	for i := range int64(1_000_000) {
		history.Append(&loopcore.Report{Frame: loopcore.Frame{
			Index: i + 1, Interval: time.Duration(16e6 + random.IntN(2e6)), Update: 2e6, Render: 3e6, Updates: random.Int32N(3), Alpha: random.Float64(), Slow: 1,
		}})
	}
	h.views.sideTab = "Figures"
	var spent [2]time.Duration
	for b.Loop() {
		for i, span := range []float64{1000, 1e6} {
			h.views.selected().graph.Span = span
			began := time.Now()
			h.frames(1)
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "million/thousand")
	b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms/frame")
}
