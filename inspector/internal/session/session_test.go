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

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, o Options) *Session {
	t.Helper()
	if o.Games.New == nil && o.Connect == nil {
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
		s.Poll()
		if done() {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s\nnotice %v, preset %v, status %+v", what, s.Notices.Last(), s.Presets.Err(), s.Run.Lane().Status)
		}
	}
}

func (s *Session) running() loopcore.Settings { return s.Run.Lane().Status.Settings }

func (s *Session) path() string {
	path, _ := s.Presets.Path()
	return path
}

func (s *Session) tick() int64 { return s.Run.Lane().Status.Frame.Tick }

func TestReloadAppliesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "p.toml")
	save := func(text string) { must(t, os.WriteFile(path, []byte(text), 0o644)) }
	save("fps = 30\nslow = 2\nblend = 'none'\nmax_updates = 9")
	s := start(t, Options{Preset: path, Flags: loopcore.Patch{"max_updates": "4"}})
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "0.5"}))
	s.await(t, "some updates", func() bool { return s.tick() > 3 })
	run, tick := s.Run.Number(), s.tick()

	save("fps = 90\nslow = 2\n[params]\nspeed = 7")
	s.await(t, "the reload", func() bool { return s.running().FPS == 90 })
	if got := s.running(); got.Slow != 0.5 || got.Blend != loopcore.Interpolate || got.MaxUpdates != 4 || *s.Run.Lane().Status.Params[0].Value != 7 {
		t.Errorf("%+v", got)
	}
	if s.Run.Number() != run || s.tick() < tick || !slices.Equal(s.Presets.Differences(), []string{"max_updates", "slow"}) {
		t.Errorf("run %d, tick %d, differences %v", s.Run.Number(), s.tick(), s.Presets.Differences())
	}

	for want, spoil := range map[string]func(){
		"p.toml:2: step 16 has no unit": func() { save("fps = 5\nstep = 16") },
		"is empty":                      func() { save("") },
		"p.toml: ":                      func() { must(t, os.Remove(path)) },
	} {
		spoil()
		s.await(t, want, func() bool { return s.Presets.Err() != nil && strings.Contains(s.Presets.Err().Error(), want) })
		if s.Settings.Spec().Settings.FPS != 90 {
			t.Errorf("%s: the last good settings are gone", want)
		}
		save("fps = 90\nslow = 2\n[params]\nspeed = 7")
		s.await(t, "the mending", func() bool { return s.Presets.Err() == nil })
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
	must(t, s.Settings.AddLane(nil))
	must(t, s.Settings.Edit(loopcore.Patch{"scene": "jump"}))
	s.Run.Select(0)
	save(2, 30, 25, 0.25)
	s.await(t, "the reload", func() bool { return s.running().Slow == 2 && s.running().FPS == 25 })
	if s.running().Scene != "jump" || len(s.Run.Lanes()) != 3 || s.Run.View().Speed != 0.25 {
		t.Errorf("%+v in %d lanes, at %v", s.running(), len(s.Run.Lanes()), s.Run.View())
	}
}

func TestATaskThatIsMetStartsTheRunAgain(t *testing.T) {
	s := start(t, Options{Preset: "lesson-06", Page: 2})
	s.await(t, "a verdict", func() bool { return len(s.Lesson.Verdict().Unmet) > 0 })
	first := s.Lesson.Verdict().Unmet
	must(t, s.Settings.Edit(loopcore.Patch{"step": "1/70"}))
	s.await(t, "the verdict on a try", func() bool { return !slices.Equal(s.Lesson.Verdict().Unmet, first) })
	runs := s.Run.Number()
	s.Lesson.Solve()
	s.await(t, "done", func() bool { return len(s.Lesson.Verdict().Unmet) == 0 })
	if s.Run.Number() != runs+1 {
		t.Errorf("%d runs became %d", runs, s.Run.Number())
	}
}

func TestSavingSettingsNeverReplacesALesson(t *testing.T) {
	s := start(t, Options{Preset: "lesson-06"})
	must(t, s.Presets.EditCopy())
	before, _ := os.ReadFile(s.path())
	err := s.Presets.SaveAs("lesson-06", true)
	if after, _ := os.ReadFile(s.path()); err == nil || len(before) == 0 || string(after) != string(before) {
		t.Errorf("%v, leaving %s", err, after)
	}
}

func TestEditAndSaveNeverReplaceUnasked(t *testing.T) {
	s := start(t, Options{Preset: "cap-25"})
	must(t, s.Presets.EditCopy())
	s.await(t, "the copy is listed", func() bool { return len(s.Presets.Own()) == 1 && s.Presets.Own()[0].Path == s.path() })
	must(t, s.Settings.Edit(loopcore.Patch{"step": "50 Hz"}))
	if err := s.Presets.SaveAs("cap-25", false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over a file: %v", err)
	}
	if err := s.Presets.SaveAs("../out", false); err == nil {
		t.Error("saved outside the folder")
	}
	must(t, s.Presets.SaveAs("cap-25", true))
	p, err := presets.Load(s.path(), nil)
	if err != nil || p.Settings["step"] != "1/50" || p.Settings["fps"] != "25" || len(s.Presets.Differences()) > 0 {
		t.Errorf("%v, %v, differing in %v", err, p.Settings, s.Presets.Differences())
	}
}

func TestStepFollowsFPSWhileThereIsACap(t *testing.T) {
	s := start(t, Options{})
	s.Settings.FollowFPS(true)
	for _, c := range [][2]string{{"59.94", "59.94hz"}, {"25", "1/25"}, {"0", "1/25"}} {
		must(t, s.Settings.Edit(loopcore.Patch{"fps": c[0]}))
		if got := s.Settings.Spec().Settings.Step.String(); got != c[1] {
			t.Errorf("fps %s: step %s", c[0], got)
		}
	}
}

func TestLanesStepAndRewindTogether(t *testing.T) {
	s := start(t, Options{Preset: "uncontrolled", Paused: true})
	frames := func(want ...int64) func() bool {
		return func() bool {
			var got []int64
			for _, lane := range s.Run.Lanes() {
				got = append(got, lane.Status.Frame.Tick)
			}
			return slices.Equal(got, want)
		}
	}
	for range 5 {
		s.Run.Send(loopcore.StepFrame)
	}
	s.await(t, "five frames at 30 Hz", frames(5, 10, 24))
	s.Run.Send(loopcore.StepBack)
	s.await(t, "one back", frames(4, 8, 19))

	// An edit in the past waits, and applies from there on.
	must(t, s.Settings.Edit(loopcore.Patch{"refresh": "60"}))
	s.Run.Send(loopcore.StepFrame) // the rest of frame 4
	s.Run.Send(loopcore.StepFrame)
	s.await(t, "on at 60 Hz", frames(5, 9, 21))
	if _, end := s.Run.Lane().History.Bounds(); end != 5 || s.Run.Lane().History.Frame(4).Display != 150*time.Millisecond {
		t.Errorf("the history has %d frames", end)
	}
}

func TestAStepFromThePastLeavesTheFutureBehind(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "step": "1/240"}, Paused: true})
	for range 20 {
		s.Run.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.tick() == 80 })
	s.Run.Source().Visit(0, 4)
	s.Run.Send(loopcore.StepUpdate)
	s.await(t, "one update into frame 6", func() bool { return s.tick() == 21 })
	if now, _ := s.Run.Lane().Now(); now != 4 {
		t.Errorf("the last finished frame is at %d", now)
	}
}

// brittle is a scene that cannot draw.
type brittle struct {
	loopcore.Game
	loopcore.Snapshotter
}

func (brittle) Render(*loopcore.Canvas, float64) { panic("out of paint") }

// openRecordingOf records a game, and opens that with another in its place.
func openRecordingOf(t *testing.T, replayed func(loopcore.Game) loopcore.Game) *Session {
	var recorded atomic.Bool
	games := lanes.Games{Title: "game", New: func(settings loopcore.Settings) (loopcore.Game, error) {
		game, err := lanes.Scenes().New(settings)
		if recorded.Load() {
			game = replayed(game)
		}
		return game, err
	}}
	s := start(t, Options{Games: games, Flags: loopcore.Patch{"clock": "modelled"}})
	s.await(t, "frames", func() bool { return s.tick() > 10 })
	path := filepath.Join(t.TempDir(), "run.lsr")
	s.export(t, Recording, path)
	recorded.Store(true)
	must(t, s.Files.Open(path))
	s.await(t, "the recording", func() bool { return s.Run.About().Complete })
	return s
}

func TestAPanicInARecordedGameLeavesItsFramesOnView(t *testing.T) {
	s := openRecordingOf(t, func(game loopcore.Game) loopcore.Game { return brittle{game, game.(loopcore.Snapshotter)} })
	s.Run.Source().Visit(0, 5)
	s.await(t, "the panic", func() bool { return strings.Contains(s.Run.Lane().Panic, "out of paint") })
	if index := s.Run.Lane().Status.Frame.Index; index != 6 {
		t.Errorf("at frame %d", index)
	}
}

// stuck is a scene whose updates wait.
type stuck struct {
	loopcore.Game
	loopcore.Snapshotter
	release <-chan struct{}
}

func (g stuck) Update(float64) { <-g.release }

func TestAHangInARecordedGameIsReportedAndResetGetsPastIt(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	var hung atomic.Bool
	s := openRecordingOf(t, func(game loopcore.Game) loopcore.Game {
		if hung.CompareAndSwap(false, true) {
			return stuck{game, game.(loopcore.Snapshotter), release}
		}
		return game
	})
	s.Run.Source().Visit(0, 5)
	s.await(t, "the report", func() bool { return s.Run.Lane().Hang.Stuck && s.Run.Lane().Status.Frame.Index == 6 })
	s.Settings.Reset()
	s.await(t, "a picture", func() bool { return !s.Run.Lane().Hang.Stuck && s.Run.Lane().Canvas != nil })
}

func TestFramesThatARewindReplacedAreInNoFigure(t *testing.T) {
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled"}, Paused: true})
	for range 20 {
		s.Run.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.Run.Lane().Totals().Figures().Frames == 20 })
	s.Run.Source().Visit(0, 4)
	s.Run.Send(loopcore.StepFrame)
	s.await(t, "a new frame 6", func() bool { return s.Run.Lane().Totals().Figures().Frames == 6 })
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
	t.Parallel()
	s := start(t, Options{Games: ownGame(func(tick int) {
		if tick == 30 {
			panic("out of cheese")
		}
	})})
	s.await(t, "the panic", func() bool { return s.Run.Lane().Status.Paused })
	_, frames := s.Run.Lane().History.Bounds()
	if stack := s.Run.Lane().Panic; !strings.Contains(stack, "out of cheese") || !strings.Contains(stack, "session_test.go") || s.tick() != 29 || frames == 0 {
		t.Errorf("at tick %d, after %d frames: %s", s.tick(), frames, stack)
	}
	if !strings.Contains(s.Run.Can().Rewind.WhyNot(), "Save(") {
		t.Errorf("it does not say what to implement: %q", s.Run.Can().Rewind.WhyNot())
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
	s := start(t, Options{Paused: true, Games: lanes.Games{
		New:    func(loopcore.Settings) (loopcore.Game, error) { return new(accelerating), nil },
		Params: func(loopcore.Settings) ([]loopcore.Param, error) { return new(accelerating).Params(), nil },
	}})
	for i, c := range []struct {
		edit  loopcore.Patch
		speed float64
	}{{nil, 1}, {loopcore.Patch{"seed": "2"}, 2}, {loopcore.Patch{"params.speed": "0"}, 1}} {
		must(t, s.Settings.Edit(c.edit))
		s.Run.Send(loopcore.StepFrame)
		s.await(t, "a frame", func() bool { _, end := s.Run.Lane().History.Bounds(); return end > int64(i) })
		if got := s.Run.Lane().History.Report(int64(i)).Watches[0].Value; got != c.speed {
			t.Errorf("after %v the speed is %v", c.edit, got)
		}
	}
}

func TestAPanicWhileATaskIsJudgedIsItsVerdict(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lesson.toml")
	must(t, os.WriteFile(path, []byte("[[page]]\ntitle = 'a'\ntext = 'b'\n[page.task]\ntext = 'c'\ngoals = ['fps < 50']\nsolution = {fps = 30}"), 0o644))
	s := start(t, Options{Preset: path, Paused: true, Games: ownGame(func(int) { panic("out of cheese") })})
	s.await(t, "the verdict", func() bool { return strings.Contains(strings.Join(s.Lesson.Verdict().Unmet, ""), "out of cheese") })
}

func TestAHangIsReportedAndResetGetsPastIt(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	var hung atomic.Bool
	s := start(t, Options{Games: ownGame(func(int) {
		if hung.CompareAndSwap(false, true) {
			<-release
		}
	})})
	s.await(t, "the report", func() bool { return s.Run.Lane().Hang.Stuck })
	s.Settings.Reset()
	s.await(t, "a new run", func() bool { return s.tick() > 2 && !s.Run.Lane().Hang.Stuck })
}

func TestASavedRunOpensToScrubAndStep(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled", "fps": "30"}, Paused: true})
	for range 40 {
		s.Run.Send(loopcore.StepFrame)
	}
	s.await(t, "the frames", func() bool { return s.tick() == 80 })
	s.Run.Source().Visit(0, 19)
	s.await(t, "the past", func() bool { return s.tick() == 40 })
	logo := slices.Clone(s.Run.Lane().Canvas.Shapes)

	path := filepath.Join(t.TempDir(), "run.lsr")
	s.export(t, Recording, path)
	if err := s.Exports.Write(Recording, path, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("saving over it: %v", err)
	}
	must(t, s.Files.Open(path))
	s.await(t, "the recording", func() bool { return s.Run.About().Complete })
	s.Run.Source().Visit(0, 19)
	source.Settle(t.Context(), s.Run.Source())
	if shapes := s.Run.Lane().Canvas.Shapes; shapes[len(shapes)-1] != logo[len(logo)-1] {
		t.Errorf("the logo is at %+v, and was at %+v", shapes[len(shapes)-1], logo[len(logo)-1])
	}
	for _, c := range []struct {
		op   loopcore.Op
		tick int64
	}{{loopcore.StepUpdate, 41}, {loopcore.StepFrame, 42}, {loopcore.StepFrame, 44}, {loopcore.StepBack, 43}, {loopcore.StepBack, 42}, {loopcore.StepBack, 41}} {
		s.Run.Send(c.op)
		source.Settle(t.Context(), s.Run.Source())
		if s.tick() != c.tick || s.Run.Lane().Status.Reason != "" {
			t.Fatalf("%s: tick %d, want %d; %s", c.op, s.tick(), c.tick, s.Run.Lane().Status.Reason)
		}
	}
	s.Run.Send(loopcore.Resume)
	s.await(t, "the end", func() bool { return s.tick() == 80 && s.Run.Lane().Status.Paused })
}

func TestAFixIsFoundAndApplied(t *testing.T) {
	t.Parallel()
	s := start(t, Options{Flags: loopcore.Patch{"refresh": "60", "step": "1/50", "blend": "none"}})
	var found Judgement
	s.await(t, "a beat", func() bool {
		found = s.Diagnosis.Findings()
		return len(found.Findings) == 1 && found.Findings[0].Patch["blend"] == "interpolate"
	})
	must(t, s.Settings.AddLane(found.Findings[0].Patch))
	s.await(t, "a clean second lane", func() bool {
		found = s.Diagnosis.Findings()
		return s.Run.Selected() == 1 && found.Frames > 20 && len(found.Findings) == 0
	})
}
