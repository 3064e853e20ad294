package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, o Options) *Session {
	t.Helper()
	if o.Games.New == nil {
		o.Games = lanes.Scenes()
	}
	o.PresetDir, o.Past = t.TempDir(), loopcore.DefaultPast
	s, err := New(o)
	must(t, err)
	must(t, s.Start())
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func (s *Session) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(60 * time.Second); ; time.Sleep(2 * time.Millisecond) {
		if s.Poll(); done() {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s\nnotice %v, preset %v, status %+v", what, s.Notice, s.PresetErr, s.Lane().Status)
		}
	}
}

func (s *Session) running() loopcore.Settings { return s.Lane().Status.Settings }

func (s *Session) tick() int64 { return s.Lane().Status.Frame.Tick }

func TestReloadAppliesOnlyWhatChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	save := func(text string) { must(t, os.WriteFile(path, []byte(text), 0o644)) }
	save("fps = 30\nslow = 2\nblend = 'none'\nmax_updates = 9")
	s := start(t, Options{Preset: path, Flags: loopcore.Patch{"max_updates": "4"}})
	must(t, s.Edit(loopcore.Patch{"slow": "0.5"}))
	s.await(t, "some updates", func() bool { return s.tick() > 3 })
	run, tick := s.Runs, s.tick()

	save("fps = 90\nslow = 2\n[params]\nspeed = 7")
	s.await(t, "the reload", func() bool { return s.running().FPS == 90 })
	if got := s.running(); got.Slow != 0.5 || got.Blend != loopcore.Interpolate || got.MaxUpdates != 4 || *s.Lane().Status.Params[0].Value != 7 {
		t.Errorf("%+v", got)
	}
	if s.Runs != run || s.tick() < tick || !slices.Equal(s.Differences(), []string{"max_updates", "slow"}) {
		t.Errorf("run %d, tick %d, differences %v", s.Runs, s.tick(), s.Differences())
	}

	for want, spoil := range map[string]func(){
		"p.toml:2: step 16 has no unit": func() { save("fps = 5\nstep = 16") },
		"is empty":                      func() { save("") },
		"p.toml: ":                      func() { must(t, os.Remove(path)) },
	} {
		spoil()
		s.await(t, want, func() bool { return s.PresetErr != nil && strings.Contains(s.PresetErr.Error(), want) })
		if s.Spec().Settings.FPS != 90 {
			t.Errorf("%s: the last good settings are gone", want)
		}
		save("fps = 90\nslow = 2\n[params]\nspeed = 7")
		s.await(t, "the mending", func() bool { return s.PresetErr == nil })
	}
}

func TestReloadGoesOnAfterChangesByHand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	save := func(slow, wall, fps int, playback float64) {
		const text = "scene = 'bullet'\nslow = %d\nparams.wall = %d\n[[lane]]\nfps = %d\n[[lane]]\n[[page]]\nplayback = %g"
		must(t, os.WriteFile(path, fmt.Appendf(nil, text, slow, wall, fps, playback), 0o644))
	}
	save(1, 20, 30, 1)
	s := start(t, Options{Preset: path})
	must(t, s.AddLane(nil))
	must(t, s.Edit(loopcore.Patch{"scene": "jump"}))
	s.Selected = 0
	save(2, 30, 25, 0.25)
	s.await(t, "the reload", func() bool { return s.running().Slow == 2 && s.running().FPS == 25 })
	if s.running().Scene != "jump" || len(s.Source.Lanes()) != 3 || s.View().Speed != 0.25 {
		t.Errorf("%+v in %d lanes, at %v", s.running(), len(s.Source.Lanes()), s.View())
	}
}

func TestATaskThatIsMetStartsTheRunAgain(t *testing.T) {
	s := start(t, Options{Preset: "lesson-06", Page: 2})
	s.await(t, "a verdict", func() bool { return len(s.Verdict.Unmet) > 0 })
	runs := s.Runs
	s.Solve()
	if s.await(t, "done", func() bool { return len(s.Verdict.Unmet) == 0 }); s.Runs != runs+1 {
		t.Errorf("%d runs became %d", runs, s.Runs)
	}
}

func TestSavingSettingsNeverReplacesALesson(t *testing.T) {
	s := start(t, Options{Preset: "lesson-06"})
	must(t, s.EditCopy())
	before, _ := os.ReadFile(s.Entry.Path)
	err := s.SaveAs("lesson-06", true)
	if after, _ := os.ReadFile(s.Entry.Path); err == nil || len(before) == 0 || string(after) != string(before) {
		t.Errorf("%v, leaving %s", err, after)
	}
}

func TestEditAndSaveNeverReplaceUnasked(t *testing.T) {
	s := start(t, Options{Preset: "cap-25"})
	must(t, s.EditCopy())
	s.await(t, "the copy is listed", func() bool { return len(s.Entries) == 1 && s.Entries[0] == s.Entry })
	must(t, s.Edit(loopcore.Patch{"step": "50 Hz"}))
	if err := s.SaveAs("cap-25", false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over a file: %v", err)
	}
	if err := s.SaveAs("../out", false); err == nil {
		t.Error("saved outside the folder")
	}
	must(t, s.SaveAs("cap-25", true))
	p, err := s.Entry.Load(nil)
	if err != nil || p.Settings["step"] != "1/50" || p.Settings["fps"] != "25" || len(s.Differences()) > 0 {
		t.Errorf("%v, %v, differing in %v", err, p.Settings, s.Differences())
	}
}

func TestStepFollowsFPSWhileThereIsACap(t *testing.T) {
	s := start(t, Options{})
	s.FollowFPS(true)
	for _, c := range [][2]string{{"59.94", "59.94hz"}, {"25", "1/25"}, {"0", "1/25"}} {
		must(t, s.Edit(loopcore.Patch{"fps": c[0]}))
		if got := s.Spec().Settings.Step.String(); got != c[1] {
			t.Errorf("fps %s: step %s", c[0], got)
		}
	}
}

func TestLanesStepAndRewindTogether(t *testing.T) {
	s := start(t, Options{Preset: "uncontrolled", Paused: true})
	frames := func(want ...int64) func() bool {
		return func() bool {
			var got []int64
			for _, lane := range s.Source.Lanes() {
				got = append(got, lane.Status.Frame.Tick)
			}
			return slices.Equal(got, want)
		}
	}
	for range 5 {
		s.Send(loopcore.StepFrame)
	}
	s.await(t, "five frames at 30 Hz", frames(5, 10, 24))
	s.Send(loopcore.StepBack)
	s.await(t, "one back", frames(4, 8, 19))

	// An edit in the past waits, and applies from there on.
	must(t, s.Edit(loopcore.Patch{"refresh": "60"}))
	s.Send(loopcore.StepFrame) // the rest of frame 4
	s.Send(loopcore.StepFrame)
	s.await(t, "on at 60 Hz", frames(5, 9, 21))
	if _, end := s.Lane().History.Bounds(); end != 5 || s.Lane().History.Frame(4).Display != 150*time.Millisecond {
		t.Errorf("the history has %d frames", end)
	}
}

func TestAStepFromThePastLeavesTheFutureBehind(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "step": "1/240"}, Paused: true})
	for range 20 {
		s.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.tick() == 80 })
	s.Source.Visit(0, 4)
	s.Send(loopcore.StepUpdate)
	s.await(t, "one update into frame 6", func() bool { return s.tick() == 21 })
	if now, _ := s.Lane().Now(); now != 4 {
		t.Errorf("the last finished frame is at %d", now)
	}
}

// brittle is a scene that cannot draw.
type brittle struct {
	loopcore.Game
	loopcore.Snapshotter
}

func (brittle) Render(*loopcore.Canvas, float64) { panic("out of paint") }

func TestAPanicInARecordedGameLeavesItsFramesOnView(t *testing.T) {
	s := start(t, Options{Title: "game", Flags: loopcore.Patch{"clock": "modelled"}})
	s.await(t, "frames", func() bool { return s.tick() > 10 })
	path := filepath.Join(t.TempDir(), "run.lsr")
	must(t, s.SaveRecording(path, false))
	s.Options.Games.New = func(settings loopcore.Settings) (loopcore.Game, error) {
		game, err := lanes.Scenes().New(settings)
		return brittle{game, game.(loopcore.Snapshotter)}, err
	}
	must(t, s.Open(path))
	s.await(t, "the recording", func() bool { return s.Stored() != nil })
	if s.Source.Visit(0, 5); !strings.Contains(s.Lane().Panic, "out of paint") || s.Lane().Status.Frame.Index != 6 {
		t.Errorf("at frame %d: %q", s.Lane().Status.Frame.Index, s.Lane().Panic)
	}
}

func ownGame(update func(tick int)) lanes.Games {
	games := lanes.Idle()
	games.New = func(loopcore.Settings) (loopcore.Game, error) {
		tick := 0
		return loopcore.UpdateFunc(func(float64) { tick++; update(tick) }), nil
	}
	return games
}

func TestAPanicPausesWithItsStackAndTheHistory(t *testing.T) {
	s := start(t, Options{Title: "game", Games: ownGame(func(tick int) {
		if tick == 30 {
			panic("out of cheese")
		}
	})})
	s.await(t, "the panic", func() bool { return s.Lane().Status.Paused })
	_, frames := s.Lane().History.Bounds()
	if stack := s.Lane().Panic; !strings.Contains(stack, "out of cheese") || !strings.Contains(stack, "session_test.go") || s.tick() != 29 || frames == 0 {
		t.Errorf("at tick %d, after %d frames: %s", s.tick(), frames, stack)
	}
	if !strings.Contains(s.Source.Can().Rewind, "Save(") {
		t.Errorf("it does not say what to implement: %q", s.Source.Can().Rewind)
	}
}

// accelerating is a game that changes its own parameter.
type accelerating struct {
	loopcore.Probe
	speed float64
}

func (g *accelerating) Update(float64)                 { g.speed++; g.Watch("speed", g.speed) }
func (*accelerating) Render(*loopcore.Canvas, float64) {}
func (g *accelerating) Params() []loopcore.Param {
	return []loopcore.Param{{Name: "speed", Value: &g.speed}}
}

func TestAnEditLeavesTheGamesOwnChangesAlone(t *testing.T) {
	s := start(t, Options{Title: "game", Paused: true, Games: lanes.Games{
		New:    func(loopcore.Settings) (loopcore.Game, error) { return new(accelerating), nil },
		Params: func(loopcore.Settings) ([]loopcore.Param, error) { return new(accelerating).Params(), nil },
	}})
	for i, c := range []struct {
		edit  loopcore.Patch
		speed float64
	}{{nil, 1}, {loopcore.Patch{"seed": "2"}, 2}, {loopcore.Patch{"params.speed": "0"}, 1}} {
		must(t, s.Edit(c.edit))
		s.Send(loopcore.StepFrame)
		s.await(t, "a frame", func() bool { _, end := s.Lane().History.Bounds(); return end > int64(i) })
		if got := s.Lane().History.Report(int64(i)).Watches[0].Value; got != c.speed {
			t.Errorf("after %v the speed is %v", c.edit, got)
		}
	}
}

func TestAPanicWhileATaskIsJudgedIsItsVerdict(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lesson.toml")
	must(t, os.WriteFile(path, []byte("[[page]]\ntitle = 'a'\ntext = 'b'\n[page.task]\ntext = 'c'\ngoals = ['fps < 50']\nsolution = {fps = 30}"), 0o644))
	s := start(t, Options{Title: "game", Preset: path, Paused: true, Games: ownGame(func(int) { panic("out of cheese") })})
	s.await(t, "the verdict", func() bool { return strings.Contains(strings.Join(s.Verdict.Unmet, ""), "out of cheese") })
}

func TestAHangIsReportedAndResetGetsPastIt(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	var hung atomic.Bool
	s := start(t, Options{Title: "game", Games: ownGame(func(int) {
		if hung.CompareAndSwap(false, true) {
			<-release
		}
	})})
	s.await(t, "the report", func() bool { return s.Lane().Hung > 0 })
	s.Reset()
	s.await(t, "a new run", func() bool { return s.tick() > 2 && s.Lane().Hung == 0 })
}

func TestASavedRunOpensToScrubAndStep(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "fps": "30"}, Paused: true})
	for range 40 {
		s.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.tick() == 80 })
	s.Source.Visit(0, 19)
	s.await(t, "the past", func() bool { return s.tick() == 40 })
	logo := slices.Clone(s.Lane().Canvas.Shapes)

	path := filepath.Join(t.TempDir(), "run.lsr")
	must(t, s.SaveRecording(path, false))
	if err := s.SaveRecording(path, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over it: %v", err)
	}
	must(t, s.Open(path))
	s.await(t, "the recording", func() bool { return s.Stored() != nil })
	s.Source.Visit(0, 19)
	if shapes := s.Lane().Canvas.Shapes; shapes[len(shapes)-1] != logo[len(logo)-1] {
		t.Errorf("the logo is at %+v, and was at %+v", shapes[len(shapes)-1], logo[len(logo)-1])
	}
	for _, c := range []struct {
		op   loopcore.Op
		tick int64
	}{{loopcore.StepUpdate, 41}, {loopcore.StepFrame, 42}, {loopcore.StepFrame, 44}, {loopcore.StepBack, 43}, {loopcore.StepBack, 42}, {loopcore.StepBack, 41}} {
		if s.Send(c.op); s.tick() != c.tick || s.Lane().Status.Reason != "" {
			t.Fatalf("%s: tick %d, want %d; %s", c.op, s.tick(), c.tick, s.Lane().Status.Reason)
		}
	}
	s.Send(loopcore.Resume)
	s.await(t, "the end", func() bool { return s.tick() == 80 && s.Lane().Status.Paused })
}

func TestAFixIsFoundAndApplied(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"refresh": "60", "step": "1/50", "blend": "none"}})
	s.WantFindings = true
	s.await(t, "a beat", func() bool { return len(s.Findings) == 1 && s.Findings[0].Patch["blend"] == "interpolate" })
	s.ApplyFix(s.Findings[0], true)
	s.await(t, "a clean second lane", func() bool { return s.Selected == 1 && s.Judged > 20 && len(s.Findings) == 0 })
}
