//go:build linux

package session

import (
	"bufio"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

func buildExample(t *testing.T, name string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), name)
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Dir, build.Env = "../../../cmd/examples/"+name, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

type unobserved struct{}

func (unobserved) StartRun(string)      {}
func (unobserved) Add(*loopcore.Report) {}
func (unobserved) CutOff()              {}

func attachTo(t *testing.T, command ...string) *Session {
	t.Helper()
	return start(t, Options{Connect: func(*writers.Files) (source.Source, error) {
		return source.Attach(source.Command(command), unobserved{})
	}})
}

func (s *Session) newest() (r loopcore.Report) {
	if at, ok := s.Run.Lane().Now(); ok {
		r = s.Run.Lane().History.Report(at)
	}
	return r
}

// hasZones looks at every frame, as no batch need ever end on one that has an update.
func (s *Session) hasZones() bool {
	history := &s.Run.Lane().History
	for at, end := history.Bounds(); at < end; at++ {
		if len(history.Report(at).Zones) > 0 {
			return true
		}
	}
	return false
}

func TestTheEbitengineExample(t *testing.T) {
	t.Parallel()
	game := buildExample(t, "ebitengine")
	s := attachTo(t, "env", "DISPLAY="+testdisplay.Start(t), game)
	s.await(t, "frames with zones", func() bool { return s.tick() > 5 && s.hasZones() })
	must(t, s.Settings.Edit(loopcore.Patch{"fps": "10", "step": "1/40", "slow": "2"}))
	s.await(t, "all three sliders", func() bool {
		f := s.newest()
		return f.Slow == 2 && f.Step == 0.025 && f.Updates == 2 && f.Interval > 80e6
	})
	s.Run.Send(loopcore.Pause)
	s.await(t, "a pause", func() bool { return s.Run.Lane().Status.Paused })
	tick := s.tick()
	s.Run.Send(loopcore.StepUpdate)
	s.await(t, "a step", func() bool { return s.tick() != tick })
	if s.tick() != tick+1 {
		t.Errorf("tick %d became %d", tick, s.tick())
	}
}

func pidIn(t *testing.T, s *Session, path string) (pid int) {
	s.await(t, "the game's ID", func() bool {
		text, _ := os.ReadFile(path)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func TestAGameThatFreezesOrDiesKeepsItsHistory(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	s := attachTo(t, "sh", "-c", `echo $$ >"$1"; exec "$0"`, buildExample(t, "server"), pidFile)
	s.await(t, "frames", func() bool { return s.tick() > 3 })
	pid := pidIn(t, s, pidFile)

	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	for i := range 2000 { // far more than a socket holds, and none may block
		must(t, s.Settings.Edit(loopcore.Patch{"params.players": strconv.Itoa(2 + i%50)}))
	}
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "3"}))
	must(t, syscall.Kill(pid, syscall.SIGCONT))
	s.await(t, "the thaw", func() bool { return s.newest().Slow == 3 })

	must(t, syscall.Kill(pid, syscall.SIGKILL))
	s.await(t, "the exit status", func() bool { return strings.Contains(s.Run.About().Clock, "signal: killed") })
	_, frames := s.Run.Lane().History.Bounds()
	if frames == 0 || s.Run.Can().Pause.OK() {
		t.Errorf("%d frames are left, and %+v", frames, s.Run.Can())
	}
	s.Settings.Reset()
	s.await(t, "the new game, with our settings", func() bool {
		_, end := s.Run.Lane().History.Bounds()
		return end > frames && s.newest().Slow == 3 && s.Run.About().Arrivals == 2
	})
}

func TestASliderWinsOverWhatTheGameSetItself(t *testing.T) {
	s := attachTo(t)
	name, addr, _ := strings.Cut(s.Run.About().Invitation, "=")
	t.Setenv(name, addr)
	loop, _ := loopcore.New(loopcore.UpdateFunc(func(float64) {}), loopcore.Defaults())
	defer remote.Attach(loop)()
	runsAt := func(fps float64) func() bool {
		return func() bool { loop.Frame(); return s.Run.Can().Settings.OK() && s.running().FPS == fps }
	}
	s.await(t, "the game", runsAt(60))
	loop.Send(loopcore.Command{Op: loopcore.Set, Patch: loopcore.Patch{"fps": "30"}})
	s.await(t, "its own change", runsAt(30))
	must(t, s.Settings.Edit(loopcore.Patch{"fps": "60"}))
	s.await(t, "ours", runsAt(60))
}

func TestClosingEndsTheGamesChildren(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	s := attachTo(t, "sh", "-c", `trap "" TERM; sleep 600 & echo $! >"$0"; wait`, pidFile)
	child := pidIn(t, s, pidFile)
	s.Run.Source().Close()
	s.await(t, "the child's end", func() bool {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(child) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestAHandWrittenLoopIsDiagnosedAndTakesOnlyTheSlowFactor(t *testing.T) {
	t.Parallel()
	s := attachTo(t, buildExample(t, "handwritten"))
	s.await(t, "its beat", func() bool { return findings.Has(s.Diagnosis.Findings().Findings, "beat") })
	for _, f := range s.Diagnosis.Findings().Findings {
		if f.Fix != nil || f.Advice == "" {
			t.Errorf("%+v", f)
		}
	}
	if game := s.Run.Source(); game.Takes("fps").OK() || game.Takes("step").OK() {
		t.Errorf("fps: %+v, step: %+v", game.Takes("fps"), game.Takes("step"))
	}
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "4"}))
	s.await(t, "the slow factor", func() bool { return s.newest().Slow == 4 })
}

func TestResetDoesNotWaitForAGameThatIgnoresTheSignal(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	s := attachTo(t, "sh", "-c", `trap "" TERM; echo $$ >"$0"; exec sleep 600`, pidFile)
	first := pidIn(t, s, pidFile)
	s.Settings.Reset()
	// The game has a second and a half before it is killed, and Reset is back already.
	if err := syscall.Kill(first, 0); err != nil {
		t.Errorf("Reset waited for the game to end: %v", err)
	}
	s.await(t, "the new game", func() bool { return pidIn(t, s, pidFile) != first })
}

func TestAGameGetsOnlyTheControlsThatItSaysItObeys(t *testing.T) {
	s := attachTo(t)
	address, err := url.Parse(strings.TrimPrefix(s.Run.About().Invitation, remote.AddrVariable+"="))
	must(t, err)
	conn, err := net.Dial("tcp", address.Host)
	must(t, err)
	defer func() { _ = conn.Close() }()
	fmt.Fprintf(conn, `{"type":"hello","version":1,"token":%q,"can":["set"],"status":{"settings":{"fps":60}}}`+"\n", address.Path[1:])
	s.await(t, "the game", func() bool { return s.Run.About().Arrivals == 1 })
	can, game := s.Run.Can(), s.Run.Source()
	if can.Pause.OK() || can.StepFrame.OK() || can.StepUpdate.OK() || can.Breakpoints.OK() {
		t.Errorf("%+v", can)
	}
	if !game.Takes("fps").OK() || game.Takes("step").OK() || s.Run.Lane().Knows("step") {
		t.Errorf("fps: %+v, step: %+v", game.Takes("fps"), game.Takes("step"))
	}

	// What it tells of later gets the value that the user chose before.
	must(t, s.Settings.Edit(loopcore.Patch{"slow": "5", "params.speed": "7", "params.typo": "1"}))
	fmt.Fprintln(conn, `{"type":"status","status":{"settings":{"fps":60,"slow":1},"params":[{"name":"Speed","value":1}]}}`)
	s.await(t, "the new settings", func() bool { return slices.Equal(s.Settings.Untaken(), []string{"params.typo"}) })
	commands := bufio.NewScanner(conn)
	for commands.Scan() && !strings.Contains(commands.Text(), "patch") {
		continue
	}
	if !strings.Contains(commands.Text(), `{"params.speed":"7","slow":"5"}`) {
		t.Errorf("the game heard %s", commands.Text())
	}
}
