package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
	"github.com/loopscope/loopscope/presets"
)

// fakeGames finds games that run in this process. "broken" does not start, and "slow" starts only when it is cancelled.
type fakeGames struct {
	running atomic.Int64
	mayEnd  chan struct{} // If it is set, a game ends only once it is closed.
}

func (*fakeGames) LooksLikeGame(string) bool { return true }

func (g *fakeGames) Find(text string) (Target, error) {
	connect := func(ctx context.Context, observer source.Observer) (source.Source, error) {
		switch text {
		case "broken":
			return nil, errors.New("it is broken")
		case "slow":
			<-ctx.Done()
		}
		return source.Attach(g.launch, observer)
	}
	play := func(ctx context.Context, order CheckOrder) (summary.Check, error) {
		order.Progress(1, 4, "30 Hz")
		if text == "endless" {
			<-ctx.Done()
		}
		return summary.Check{Result: check.Result{Game: text}}, ctx.Err()
	}
	return Target{Text: text, Connect: connect, Check: play}, nil
}

// fakeGame runs a loop at 25 fps.
type fakeGame struct {
	games *fakeGames
	stop  context.CancelFunc
	done  chan struct{}
}

func (g *fakeGames) launch(link source.Link) (source.Launcher, error) {
	settings := loopcore.Defaults()
	settings.FPS = 25
	loop, err := loopcore.New(loopcore.UpdateFunc(func(float64) {}), settings)
	if err != nil {
		return nil, err
	}
	if err := os.Setenv(remote.AddrVariable, link.Address); err != nil {
		return nil, err
	}
	detach := remote.Attach(loop)
	ctx, stop := context.WithCancel(context.Background())
	game := &fakeGame{games: g, stop: stop, done: make(chan struct{})}
	g.running.Add(1)
	go func() {
		defer close(game.done)
		defer detach()
		loop.Run(ctx)
	}()
	return game, nil
}

func (*fakeGame) State() process.State { return process.State{} }
func (*fakeGame) Restart()             {}

func (g *fakeGame) Close() {
	if g.games.mayEnd != nil {
		<-g.games.mayEnd
	}
	g.stop()
	<-g.done
	g.games.running.Add(-1)
}

func newFakeGames(t *testing.T) *fakeGames {
	t.Setenv(remote.AddrVariable, "") // This puts the variable back afterwards.
	games := new(fakeGames)
	t.Cleanup(func() {
		if left := games.running.Load(); left != 0 {
			t.Errorf("%d games outlived the session", left)
		}
	})
	return games
}

func (s *Session) attachFake(t *testing.T, text string) {
	t.Helper()
	must(t, s.Game.Attach(text))
	s.await(t, text, func() bool { return !s.Game.Starting() && s.Run.About().State == source.Live && s.tick() > 5 })
}

func (s *Session) wantGameAsItCame(t *testing.T, text string) {
	t.Helper()
	_, hasPreset := s.Presets.Active()
	if s.Game.Text() != text || hasPreset || s.Settings.Games().Builtin || len(s.Lesson.Course()) > 0 || !s.Run.About().Attached {
		t.Errorf("%q, %+v", s.Game.Text(), s.Run.About())
	}
	if got := s.running(); got.FPS != 25 || got.Slow != 1 || len(s.Settings.Setup().Shared()) > 0 {
		t.Errorf("%+v", got)
	}
}

func (s *Session) wantDefaultScene(t *testing.T) {
	t.Helper()
	active, _ := s.Presets.Active()
	if active.Name != "default" || !s.Run.About().Builtin || len(s.Lesson.Course()) == 0 || s.Game.Text() != "" || s.Check.Can() {
		t.Errorf("%+v, %+v", active, s.Run.About())
	}
	if got := s.running(); got.FPS == 25 || got.Slow != 1 {
		t.Errorf("%+v", got)
	}
}

func TestNoSettingFollowsAMoveBetweenSources(t *testing.T) {
	s := start(t, Options{Finder: newFakeGames(t), Preset: "engines", Flags: loopcore.Patch{"slow": "2"}})
	s.Run.Select(1)
	s.attachFake(t, "first")
	s.wantGameAsItCame(t, "first")
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "3"}))
	s.attachFake(t, "second")
	s.wantGameAsItCame(t, "second")

	path := filepath.Join(t.TempDir(), "game.lsr")
	s.export(t, Recording, path)
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "3"}))
	must(t, s.Files.Open(path))
	s.await(t, "the file", func() bool { return s.Run.About().Complete })
	if !s.Settings.Games().Builtin || s.Game.Text() != "" {
		t.Errorf("the file has the game's setup: %+v", s.Settings.Setup())
	}
	s.Game.Leave()
	s.wantDefaultScene(t)

	s.attachFake(t, "third")
	lessons := s.Game.Lessons()
	if last := lessons[len(lessons)-1]; last.Name != "lecture" || last.Title == "" {
		t.Errorf("%+v", last)
	}
	s.Game.Learn(lessons[1].Entry)
	if active, _ := s.Presets.Active(); active != lessons[1].Entry || s.Presets.Page() == nil || !s.Run.About().Builtin {
		t.Errorf("%+v, %+v", active, s.Run.About())
	}
}

func TestLeavingWaitsForNoGameAndClosingWaitsForAll(t *testing.T) {
	games := newFakeGames(t)
	games.mayEnd = make(chan struct{})
	s := start(t, Options{Finder: games})
	defer close(games.mayEnd)
	s.attachFake(t, "first")
	must(t, s.Game.Attach("broken"))
	s.await(t, "the failure", func() bool { return s.Notices.Last().IsError })
	s.wantGameAsItCame(t, "first")
	must(t, s.Game.Attach("slow"))
	s.Game.Leave()
	s.wantDefaultScene(t)
	if s.Game.Starting() {
		t.Error("the launch goes on")
	}
}

func TestACheckBelongsToOneGame(t *testing.T) {
	s := start(t, Options{Finder: newFakeGames(t)})
	s.attachFake(t, "first")
	s.Check.Start()
	s.await(t, "the result", func() bool { return s.Check.Result() != nil })
	s.attachFake(t, "endless")
	s.Check.Start()
	s.await(t, "progress", func() bool {
		share, doing := s.Check.Progress()
		return share == 0.25 && doing == "30 Hz"
	})
	if s.Check.Result() != nil {
		t.Error("the last game's result stayed")
	}
	s.Game.Leave()
	if s.Check.Running() || s.Check.Play(30) == nil {
		t.Error("the check outlived its game")
	}
}

func TestTheOutputFilesHoldOnlyWhatTheSessionStartedWith(t *testing.T) {
	path := filepath.Join(t.TempDir(), "frames.csv")
	games := newFakeGames(t)
	s, err := New(Options{
		Games: AttachedGames(), Finder: games, Output: writers.Paths{CSV: path}, Past: loopcore.DefaultPast,
		Connect: func(*writers.Files) (source.Source, error) { return source.Attach(source.Command(nil), unrecorded{}) },
	})
	must(t, err)
	must(t, s.Start())
	if state := s.Run.About().State; state != source.Waiting {
		t.Errorf("the state is %v", state)
	}
	s.Game.Leave()
	s.await(t, "the scene", func() bool { return s.tick() > 5 })
	s.attachFake(t, "another")
	if !strings.Contains(s.Notices.Last().Text, "not recorded") {
		t.Errorf("%+v", s.Notices.Last())
	}
	must(t, s.Close())
	if data, _ := os.ReadFile(path); len(data) > 0 {
		t.Errorf("the file holds %.200s", data)
	}
}

func TestAnEmbeddingProgramGoesBackToItsOwnGame(t *testing.T) {
	games := lanes.Idle()
	games.Title = "mine"
	s := start(t, Options{Games: games, Own: loopcore.Patch{"fps": "40"}})
	s.Presets.Pick(presets.Entry{Name: "cap-10"})
	s.Game.Leave()
	if s.Game.CanAttach() || s.Game.Attach("") == nil || len(s.Game.Lessons()) > 0 || s.running().FPS != 40 || s.Run.About().Title != "mine" {
		t.Errorf("%+v, %+v", s.running(), s.Run.About())
	}
}

func TestHomeworkIsWrittenOnceAndThenOnlyOpened(t *testing.T) {
	s := start(t, Options{Finder: newFakeGames(t)})
	folder := filepath.Join(t.TempDir(), "homework")
	loop := filepath.Join(folder, "loop.js")
	must(t, s.Game.AttachHomework(folder))
	s.await(t, "the homework", func() bool { return s.Game.Text() == folder })
	must(t, os.WriteFile(loop, []byte("mine"), 0o644))
	must(t, s.Game.AttachHomework(folder))
	if kept, _ := os.ReadFile(loop); string(kept) != "mine" {
		t.Errorf("the student's loop is now %q", kept)
	}

	otherGame := t.TempDir()
	must(t, os.WriteFile(filepath.Join(otherGame, "index.html"), []byte("<canvas>"), 0o644))
	if err := s.Game.AttachHomework(otherGame); !errors.Is(err, os.ErrExist) {
		t.Errorf("in another game's folder: %v", err)
	}
}

func TestACheckOfAPausedGameKeepsItsFrames(t *testing.T) {
	s := start(t, Options{Finder: newFakeGames(t)})
	s.attachFake(t, "first")
	s.Run.Send(loopcore.Pause)
	s.await(t, "the pause", func() bool { return s.Run.Lane().Status.Paused })
	frames := s.Run.Lane().Totals().Figures().Frames
	s.Check.Start()
	s.await(t, "the result", func() bool { return s.Check.Result() != nil })
	if after := s.Run.Lane().Totals().Figures().Frames; after != frames {
		t.Errorf("the figures had %d frames, and now have %d", frames, after)
	}
	s.Run.Lane().ResetMeter()
	if r := s.Run.Lane().Reading(); r.FPS.Known() || r.Speed.Known() || r.JudderMS.Known() {
		t.Errorf("no frame gives the reading %+v", r)
	}
}

func TestLessonsFilesAndGamesTakeEachOthersPlace(t *testing.T) {
	capture := filepath.Join(t.TempDir(), "capture.csv")
	must(t, os.WriteFile(capture, []byte(strings.Repeat("16\n", 100)), 0o644))
	s := start(t, Options{Finder: newFakeGames(t)})
	s.attachFake(t, "first")
	must(t, s.Files.Open("cap-10"))
	if !s.Run.About().Attached {
		t.Error("a preset of settings ended the game")
	}
	must(t, s.Files.Open(capture))
	must(t, s.Files.Open("lesson-02"))
	if s.Run.About().Attached || !s.Lesson.IsOnView() || s.Files.Loading() {
		t.Errorf("the lesson did not replace the game and the file: %+v", s.Run.About())
	}
	must(t, s.Files.Open(capture))
	s.await(t, "the file", func() bool { return s.Files.Shown() != nil })
	s.Settings.PlayAsClock()
	if s.Lesson.IsOnView() || len(s.Run.Lanes()) != 1 {
		t.Error("the lesson came back on the file's frames")
	}
}
