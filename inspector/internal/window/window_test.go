package window

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

// The test binary is its own subject: with this set to a preset, it opens the
// real window, and prints what it shows after each frame.
const subjectVariable = "LOOPSCOPE_TEST_WINDOW"

var (
	monkeys        = flag.Int("monkeys", 3, "how many seeds TestMonkey tries")
	packageDir, _  = os.Getwd()
	testProgram, _ = os.Executable()
)

type sighting struct {
	Count    int // of window frames
	Spots    map[string][2]imgui.Vec2
	Paused   bool
	Typing   bool
	Last     loopcore.Frame // the newest that the loop reported
	Tick     int64
	Status   string
	State    string
	Selected int64 // It is the selected frame's number, or 0.
	At       time.Time
}

func TestMain(m *testing.M) {
	if preset := os.Getenv(subjectVariable); preset != "" {
		if err := beSubject(preset); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

func beSubject(preset string) error {
	s, err := session.New(session.Options{Games: lanes.Scenes(), Preset: preset, Past: loopcore.DefaultPast, Finder: testGames{}})
	if err != nil {
		return err
	}
	a, count := newApp(s), 0
	ui.Spots = map[string][2]imgui.Vec2{}
	a.afterFrame = func() {
		count++
		now := sighting{Count: count, Spots: ui.Spots, Paused: a.session.Run.Lane().Status.Paused, Typing: imgui.CurrentIO().WantTextInput(), Tick: a.session.Run.Lane().Status.Frame.Tick}
		now.Status, _ = a.layout.status.message()
		if at, ok := a.session.Run.Lane().Now(); ok {
			now.Last = *a.session.Run.Lane().History.Frame(at)
		}
		now.State = stateOf(s.Run, s.Files, s.Game).text
		now.At = time.Now()
		if v := a.views.selected(); v.graph.HasSelected {
			now.Selected = v.History.Frame(v.graph.Selected).Index
		}
		_ = json.NewEncoder(os.Stdout).Encode(now)
		clear(ui.Spots)
	}
	// The end of its input closes it, as a signal would not reach it under Wine.
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	return a.runWindow(ctx, Options{})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startXvfb gives the test a display of its own, and a folder for settings.
func startXvfb(t testing.TB) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	t.Setenv("WAYLAND_DISPLAY", "none")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
}

type subject struct {
	testing.TB
	sightings <-chan sighting
	now       sighting
}

func openSubject(t testing.TB, preset string) *subject {
	return openSubjectWith(t, exec.Command(testProgram), preset)
}

func openSubjectWith(t testing.TB, cmd *exec.Cmd, preset string) *subject {
	cmd.Env, cmd.Stderr = append(os.Environ(), subjectVariable+"="+preset), os.Stderr
	out, _ := cmd.StdoutPipe()
	in, _ := cmd.StdinPipe()
	must(t, cmd.Start())
	sightings := make(chan sighting, 1<<14)
	go func() {
		defer close(sightings)
		for decoder := json.NewDecoder(out); ; {
			var s sighting
			if decoder.Decode(&s) != nil {
				return
			}
			sightings <- s
		}
	}()
	t.Cleanup(func() {
		_ = in.Close()
		for range sightings {
			continue
		}
		if err := cmd.Wait(); err != nil {
			t.Errorf("after closing: %v", err)
		}
	})
	s := &subject{TB: t, sightings: sightings}
	s.await("the first frames", func() bool { return s.now.Last.Index > 2 })
	s.xdotool("search", "--sync", "--name", "loopscope", "windowmove", "0", "0", "windowfocus", "--sync")
	return s
}

func (s *subject) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.After(time.Minute); ; {
		select {
		case now, open := <-s.sightings:
			if !open {
				s.Fatalf("the window closed before %s", what)
			}
			s.now = now
			if len(s.sightings) == 0 && done() {
				return
			}
		case <-deadline:
			s.now.Spots = nil
			s.Fatalf("never saw %s; last %+v", what, s.now)
		}
	}
}

// xdotool acts, and waits for the window to have taken it in.
func (s *subject) xdotool(args ...any) {
	s.Helper()
	var words []string
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	if out, err := exec.Command("xdotool", words...).CombinedOutput(); err != nil {
		s.Fatalf("xdotool %v: %v\n%s", words, err, out)
	}
	s.await("a frame", func() bool { return true })
	count := s.now.Count
	s.await("more frames", func() bool { return s.now.Count > count+3 })
}

// point moves the mouse to a share of a control's width and height.
func (s *subject) point(name string, x, y float32) {
	s.Helper()
	s.await("the control "+name, func() bool { _, ok := s.now.Spots[name]; return ok })
	lo, hi := s.now.Spots[name][0], s.now.Spots[name][1]
	s.xdotool("mousemove", int(lo.X+(hi.X-lo.X)*x), int(lo.Y+(hi.Y-lo.Y)*y))
}

func (s *subject) click(name string, x, y float32) {
	s.Helper()
	s.point(name, x, y)
	s.xdotool("click", 1)
}

func (s *subject) drag(slider string, from, to float32) {
	s.Helper()
	s.point(slider, from, 0.6)
	s.xdotool("mousedown", 1)
	s.point(slider, to, 0.6)
	s.xdotool("mouseup", 1)
}

func TestTheRealWindow(t *testing.T) {
	startXvfb(t)
	preset := filepath.Join(t.TempDir(), "mine.toml")
	must(t, os.WriteFile(preset, []byte("loop = 'fixed'\n"), 0o644))
	s := openSubject(t, preset)
	s.dragStepAndReload(preset)
}

// dragStepAndReload works the window as a user would. It was opened on a preset that holds only "loop = 'fixed'".
func (s *subject) dragStepAndReload(preset string) {
	t := s.TB
	last := &s.now.Last

	s.drag("fps", 0.56, 0.32)
	s.await("about 10 frames a second, of about 6 updates", func() bool {
		return last.FPS > 8 && last.FPS < 13 && last.Interval > 70*time.Millisecond && last.Updates >= 4
	})
	s.drag("step", 0.45, 0.72)
	s.await("a step of under 2 ms, so 35 updates in a frame", func() bool { return last.Step < 0.002 && last.Updates > 35 })
	s.drag("slow", 0.33, 0.85)
	s.await("slow motion, so few updates", func() bool { return last.Slow > 20 && last.Updates < 5 })

	// Typing sets an exact value, and its keys are no shortcuts.
	s.click("slow", 0.85, 0.15)
	s.await("the box takes keys", func() bool { return s.now.Typing })
	s.xdotool("type", "1.0 ")
	s.xdotool("key", "Return")
	s.await("the typed value", func() bool { return last.Slow == 1 && !s.now.Paused && !s.now.Typing })

	s.click("Pause", 0.5, 0.5)
	s.await("a pause", func() bool { return s.now.Paused })
	tick := s.now.Tick
	s.xdotool("key", "period", "F13")
	s.await("one update", func() bool { return s.now.Tick == tick+1 })
	s.click("Step update", 0.5, 0.5)
	s.await("another", func() bool { return s.now.Tick == tick+2 })
	s.xdotool("key", "comma")
	s.await("a step back", func() bool { return s.now.Tick == tick+1 })
	s.click("Step frame", 0.5, 0.5)
	s.await("the rest of the frame", func() bool { return last.Flags&loopcore.Stepped != 0 && last.Tick == s.now.Tick })
	before := *last
	s.xdotool("key", "n")
	s.await("a frame of one interval", func() bool {
		return last.Index == before.Index+1 && (last.Interval-time.Duration(1e9/last.FPS)).Abs() <= 1
	})

	// As editors save: a new file, renamed over the old.
	must(t, os.WriteFile(preset+"~", []byte("loop = 'fixed'\nfps = 77\n"), 0o644))
	must(t, os.Rename(preset+"~", preset))
	s.await("the reload", func() bool { return strings.Contains(s.now.Status, "reloaded") })
	s.xdotool("key", "space")
	s.await("77 fps, with the run and the dragged step kept", func() bool {
		return !s.now.Paused && last.FPS == 77 && last.Step == before.Step && last.Tick > before.Tick
	})

	must(t, os.WriteFile(preset, []byte("\nfps = fast\n"), 0o644))
	s.await("the error", func() bool { return strings.Contains(s.now.Status, "mine.toml:2") && last.FPS == 77 })

	// On a slow machine, the frames from before the reload have scrolled out of view.
	s.xdotool("key", "Home")
	s.click("frame times", 0.1, 0.7)
	s.await("the past, from a click on the graph", func() bool { return s.now.Paused && last.FPS != 77 })
	s.xdotool("key", "r")
	s.await("a reset", func() bool { return s.now.Tick == 0 })
}

func TestTheRealWindowGoesFromAFileToTwoAndToAGame(t *testing.T) {
	startXvfb(t)
	t.Chdir(t.TempDir())
	writeStallingRun(t, "before.lsr", true)
	writeStallingRun(t, "after.lsr", false)
	s := openSubject(t, "default")
	click := func(name string) { s.click(name, 0.5, 0.5) }
	awaitState := func(state string) { s.await(state, func() bool { return s.now.State == state }) }

	s.xdotool("key", "ctrl+o")
	click("file: before.lsr")
	click("Confirm")
	click("Next stall")
	s.await("the first stall", func() bool { return s.now.Selected == stallEvery })
	s.xdotool("key", "j")
	s.await("the second", func() bool { return s.now.Selected == 2*stallEvery })

	click("File")
	click("Compare two files...")
	click("file: after.lsr")
	click("Confirm")
	awaitState("Two files, compared")

	s.xdotool("key", "ctrl+g")
	s.await("the box takes keys", func() bool { return s.now.Typing })
	s.xdotool("type", "game")
	s.xdotool("key", "Return")
	awaitState("Running live")
	click("Check every display")
	s.point("displays: 144 Hz", 0.5, 0.5)
	s.point("picture", 0.5, 0.5)
	click("Back to the game")

	click("File")
	click("Leave the game")
	s.point("Step back", 0.5, 0.5)
}
