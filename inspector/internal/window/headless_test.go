package window

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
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
	s, err := session.New(o)
	must(t, err)
	must(t, s.Start())
	h := headless{newApp(s), newContext(t)}
	t.Cleanup(func() { must(t, h.Close()) })
	h.setUpImgui()
	h.spots = map[string][2]imgui.Vec2{}
	return h
}

func (h headless) frames(n int) {
	for range n {
		clear(h.spots)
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
	lo, hi := h.spots[name][0], h.spots[name][1]
	h.io.AddMousePosEvent(lo.X+(hi.X-lo.X)*x, lo.Y+(hi.Y-lo.Y)*y)
	h.frames(1)
}

func (h headless) press(down bool) {
	h.io.AddMouseButtonEvent(0, down)
	h.frames(1)
}

func (h headless) click(t testing.TB, name string) {
	t.Helper()
	h.await(t, "the control "+name, func() bool { _, ok := h.spots[name]; return ok })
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

func TestEveryPageFitsItsSlide(t *testing.T) {
	h := newHeadless(t, session.Options{})
	h.presenting = true
	for _, size := range []imgui.Vec2{{X: 1024, Y: 768}, {X: 1920, Y: 1080}} {
		h.io.SetDisplaySize(size)
		for _, lesson := range h.Lesson.Course() {
			h.Presets.Pick(lesson)
			for page := range h.Presets.Content().Pages {
				h.Presets.Turn(page)
				for _, state := range []string{"asking", "answered"} {
					if h.Presets.Page().Task != nil {
						h.await(t, "a verdict", func() bool { return h.Lesson.Verdict().Known })
					}
					h.frames(4)
					if _, overflows := h.spots["overflow"]; overflows {
						t.Errorf("%s, page %d, %s: needs scrolling at %v", lesson.Name, page+1, state, size)
					}
					if h.Lesson.Asking() {
						h.Lesson.Predict(h.Presets.Page().Answer%2 + 1)
					}
				}
			}
		}
	}
}

func TestAStudentPredictsAndSolvesWithTheClicker(t *testing.T) {
	h := newHeadless(t, session.Options{})
	h.click(t, "New to game loops? Start lesson one")
	for range 5 { // two pages, a question and its page, and a question
		h.key(imgui.KeyPageDown)
	}
	if active, _ := h.Presets.Active(); active.Name != "lesson-02" || h.Presets.PageIndex() != 0 || h.Lesson.Asking() {
		t.Fatalf("on %s, page %d", active.Name, h.Presets.PageIndex()+1)
	}
	h.key(imgui.KeyPageDown)
	h.await(t, "an unmet task", func() bool { return len(h.Lesson.Verdict().Unmet) == 1 })
	h.click(t, "Solve")
	h.await(t, "a met task", func() bool { return len(h.Lesson.Verdict().Unmet) == 0 })
}

func TestTheTunerPanelSearchesAndACellIsTried(t *testing.T) {
	h := newHeadless(t, session.Options{Flags: loopcore.Patch{"clock": "modelled", "scene": "bullet", "update_cost": "1ms"}})
	h.click(t, "Tune")
	h.click(t, "Search")
	h.click(t, "Use it")
	if got := h.Settings.Spec().Settings.Step.String(); got != "1/120" {
		t.Errorf("the step is %s", got)
	}
	h.click(t, "heat map")
	if s := h.Settings.Spec().Settings; s.Refresh == 0 || s.Blend != loopcore.BlendNone || h.tuner.premise != h.tunerPremise() {
		t.Errorf("%+v", s)
	}
	must(t, h.Settings.Edit(loopcore.Patch{"update_cost": "3ms"}))
	if h.tuner.premise == h.tunerPremise() {
		t.Error("a result for another cost passes for current")
	}
}

func TestABreakpointShowsItsOwnFrame(t *testing.T) {
	h := newHeadless(t, session.Options{Flags: loopcore.Patch{"clock": "modelled"}})
	h.await(t, "frames", func() bool { return h.Run.Lane().Status.Frame.Index > 5 })
	g := &h.view().graph
	g.Show(1, 2)
	g.Selected, g.HasSelected = 2, true
	h.Run.SetBreakpoints(loopcore.Breakpoints{Slower: time.Millisecond})
	h.await(t, "the breakpoint", func() bool { return h.Run.Lane().Status.Reason != "" })
	h.frames(2)
	if g.HasSelected || g.Pinned {
		t.Errorf("%+v", g.Timeline)
	}
}

func TestABrokenPresetShowsAtABreakpoint(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	must(t, os.WriteFile(path, []byte("clock = 'modelled'"), 0o644))
	h := newHeadless(t, session.Options{Preset: path})
	h.Run.SetBreakpoints(loopcore.Breakpoints{Slower: time.Millisecond})
	h.await(t, "the breakpoint", func() bool { return h.Run.Lane().Status.AtBreakpoint })
	must(t, os.WriteFile(path, []byte("fps = fast"), 0o644))
	h.await(t, "the reload", func() bool { return h.Presets.Err() != nil })
	if text, _ := h.status(); !strings.Contains(text, "p.toml:1") || !strings.Contains(text, "Breakpoint") {
		t.Errorf("the status line says %q", text)
	}
}

const awkward = "%s%n ##x ### <b> =1 \x1b[2J \x00 物理 \u202e"

// monkey does what no user would.
type monkey struct {
	headless
	*rand.Rand
	preset string
	files  []string
}

func pick[T any](m monkey, of ...T) T { return of[m.IntN(len(of))] }

func (m monkey) act(t *testing.T) {
	spots := slices.Sorted(maps.Keys(m.spots))
	size := m.io.DisplaySize()
	switch n := m.IntN(100); {
	case n < 58 && len(spots) > 0:
		spot := pick(m, spots...)
		m.point(spot, m.Float32(), m.Float32())
		m.press(true)
		if n < 12 {
			m.point(spot, 3*m.Float32()-1, m.Float32())
		}
		m.press(false)
	case n < 68: // wherever, and so into lists that are open
		m.io.AddMousePosEvent(m.io.MousePos().X+float32(m.IntN(40)-20), min(m.io.MousePos().Y+float32(m.IntN(200)), size.Y))
		m.frames(1)
		m.press(true)
		m.press(false)
	case n < 72:
		m.io.AddMouseWheelEvent(0, float32(m.IntN(41)-20))
	case n < 84:
		m.key(pick(m, append(m.shortcuts(), shortcut{key: imgui.KeyUpArrow}, shortcut{key: imgui.KeyEscape})...).key)
	case n < 88:
		m.io.AddInputCharactersUTF8(pick(m, "0", "1e999", "-1", "nan", "3", "1ms", "1/7", awkward))
		m.key(imgui.KeyEnter)
	case n < 92:
		m.io.SetDisplaySize(pick(m, imgui.Vec2{}, imgui.Vec2{X: 1, Y: 1}, imgui.Vec2{X: 90, Y: 700}, imgui.Vec2{X: 900, Y: 60}))
		m.frames(2)
		m.io.SetDisplaySize(pick(m, imgui.Vec2{X: 640, Y: 400}, imgui.Vec2{X: 1280, Y: 800}, imgui.Vec2{X: 1920, Y: 1080}))
	case n < 95:
		m.Presets.Pick(pick(m, append(presets.Builtin(), presets.Entry{Name: awkward, Path: m.preset})...))
	case n < 97:
		m.dropped = []string{pick(m, m.files...)}
	default:
		title := fmt.Sprintf("title = %q\n", strings.NewReplacer("\x1b", "", "\x00", "").Replace(awkward))
		must(t, os.WriteFile(m.preset, []byte(pick(m, "", "fps = ", title+"scene = 'spring'\nstep = '1/9'", "[[lane]]\n"+title+"[[lane]]", "[[page]]\n"+title)), 0o644))
	}
	m.frames(1)
}

func TestMonkey(t *testing.T) {
	t.Chdir(t.TempDir()) // it saves recordings
	before := runtime.NumGoroutine()
	must(t, os.WriteFile("capture.csv", []byte("Application,MsBetweenPresents\n"+strings.Repeat("%s##a,16.6\n=b,90\n", 50)), 0o644))
	recording, err := os.ReadFile(filepath.Join(packageDir, "../../../loopcore/recording/testdata/version1-swarm.lsr"))
	must(t, err)
	must(t, os.WriteFile("run.lsr", recording, 0o644))
	for seed := range uint64(*monkeys) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := monkey{newHeadless(t, session.Options{}), rand.New(rand.NewPCG(seed, 0)), "p.toml", []string{"capture.csv", "run.lsr", "p.toml", "missing", "."}}
			for range 1500 {
				m.act(t)
			}
		})
	}
	for deadline := time.Now().Add(2 * time.Minute); runtime.NumGoroutine() > before; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
			t.Fatal("goroutines are left")
		}
	}
}

// BenchmarkWindowFrame builds the window with a million frames in view, and a thousand.
func BenchmarkWindowFrame(b *testing.B) {
	h := newHeadless(b, session.Options{Paused: true})
	history, random := &h.Run.Lane().History, rand.New(rand.NewPCG(1, 1))
	for i := range int64(1_000_000) {
		history.Append(&loopcore.Report{Frame: loopcore.Frame{
			Index: i + 1, Interval: time.Duration(16e6 + random.IntN(2e6)), Update: 2e6, Render: 3e6, Updates: random.Int32N(3), Alpha: random.Float64(), Slow: 1,
		}})
	}
	h.sideTab = "Figures"
	var spent [2]time.Duration
	for b.Loop() {
		for i, span := range []float64{1000, 1e6} {
			h.view().graph.Span = span
			began := time.Now()
			h.frames(1)
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "million/thousand")
	b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms/frame")
}
