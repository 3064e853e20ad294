package native_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// usualPlan watches from frame 30 to frame 150. By frame 90, there is enough to judge.
var usualPlan = probe.Plan{Refresh: probe.ReferenceRate, Start: 500 * time.Millisecond, Watch: 2 * time.Second, Search: 2 * time.Second}

// shortTimeout is for a test that must sit through it. The games with no window start in a hundredth of it.
const shortTimeout = time.Second

func playWith(ctx context.Context, library string, timeout time.Duration, command []string) (probe.Trace, error) {
	player, err := native.NewPlayer(process.Line{Args: command}, library, 1, timeout)
	if err != nil {
		return probe.Trace{}, err
	}
	return player.Play(ctx, usualPlan)
}

func (b build) play(t *testing.T, timeout time.Duration, command ...string) (probe.Trace, error) {
	t.Helper()
	return playWith(t.Context(), b.library(t), timeout, command)
}

func wantUndecided(t *testing.T, err error, reason string) {
	t.Helper()
	if undecided, ok := errors.AsType[probe.Undecided](err); !ok || !strings.Contains(undecided.Reason, reason) {
		t.Errorf("got %v, want no verdict, as %q", err, reason)
	}
}

// launched runs a game from a shell script, in which it is "$@".
func launched(script string, game []string) []string {
	return slices.Concat([]string{"sh", "-c", script, "sh"}, game)
}

func TestAGameThatGoesWrongIsNoPass(t *testing.T) {
	t.Parallel()
	const (
		direct = `exec "$@"`
		hiding = `"$@" || true`
	)
	for _, c := range []struct{ launcher, act, reason string }{
		{direct, "segfault", "it crashed (signal 11: segmentation fault) after 1.5 s of play"},
		{direct, "abort", `(signal 6: aborted) after 1.5 s of play. Its output ends: "out of lives"`},
		{direct, "kill", "signal 9: killed"},
		{direct, "fail", "it ended (exit status 3) after 1.5 s"},
		{direct, "exec", "(exec) after 1.5 s"},
		{direct, "exec-true", "(exec) after 1.5 s"},
		{direct, "sleep", "it hangs: it drew nothing for 100.0 s of its own time"},
		{hiding, "segfault", "signal 11: segmentation fault"},
		{hiding, "fail", "exit status 3"},
		{hiding, "kill", "it may have crashed or been killed"},
		{`"$@"; exit 5`, "quit", "its launcher ended (exit status 5)"},
		{`"$@"; sleep 100`, "segfault", "signal 11"},
		{`"$@"; "$1" dt`, "segfault", "signal 11"},
		{`"$@"; "$1" dt`, "kill", "it may have crashed or been killed"},
	} {
		t.Run(c.launcher+" "+c.act, func(t *testing.T) {
			_, err := plain.play(t, probe.DefaultTimeout, launched(c.launcher, plain.command(t, "plain_game dt none "+c.act+" 90"))...)
			wantUndecided(t, err, c.reason)
		})
	}
	t.Run("with no parent left", func(t *testing.T) {
		_, err := plain.play(t, probe.DefaultTimeout, plain.command(t, "plain_game dt setsid kill 90")...)
		wantUndecided(t, err, "signal 9: killed")
	})
}

func TestAGameThatQuitsGivesAShorterTrace(t *testing.T) {
	t.Parallel()
	for _, launcher := range []string{`exec "$@"`, `"$@"; true`, `"$@" &`} {
		trace, err := plain.play(t, probe.DefaultTimeout, launched(launcher, plain.command(t, "plain_game dt none quit 90"))...)
		must(t, err)
		last := trace.Times[len(trace.Times)-1]
		// The line is known only if the process was looked up before it ended.
		if math.Abs(last-1) > 0.02 || len(trace.Series) != 1 || !strings.HasPrefix(trace.Series[0].Site.String(), "plain_game.c:") || len(trace.Hints) > 0 {
			t.Errorf("%s: it ends at %v s, with %+v and the hints %q", launcher, last, trace.Series, trace.Hints)
		}
	}
}

func TestALauncherMayExecBeforeTheWatch(t *testing.T) {
	t.Parallel()
	trace, err := plain.play(t, probe.DefaultTimeout, plain.command(t, "plain_game frame none exec 10")...)
	if err != nil || len(trace.Series) != 1 || len(trace.Hints) > 0 {
		t.Errorf("got %+v, %v", trace, err)
	}
}

func TestTimeLimits(t *testing.T) {
	t.Parallel()
	t.Run("a hang", func(t *testing.T) {
		t.Parallel()
		_, err := plain.play(t, shortTimeout, plain.command(t, "plain_game dt none hang 90")...)
		wantUndecided(t, err, "it hangs: it drew nothing for 1 s after 1.5 s of play; if it only needs longer, give a longer --timeout")
	})
	t.Run("no frame", func(t *testing.T) {
		t.Parallel()
		_, err := plain.play(t, shortTimeout/10, "sleep", "100")
		wantUndecided(t, err, "--timeout")
	})
	t.Run("a run that takes longer than the timeout", func(t *testing.T) {
		t.Parallel()
		_, err := plain.play(t, shortTimeout, plain.command(t, "plain_game dt slow")...)
		must(t, err)
	})
}

func TestEveryWaitMovesTheModelledClock(t *testing.T) {
	t.Parallel()
	inEachBuild(t, func(t *testing.T, b build) {
		_, err := b.play(t, probe.DefaultTimeout, b.command(t, "waits_game")...)
		must(t, err)
	})
}

// The library's own 60 Hz must not pace the game, or one that is tied to frames would pass.
func TestVsyncThatALibraryFakes(t *testing.T) {
	t.Parallel()
	inEachBuild(t, func(t *testing.T, b build) {
		for loop, want := range map[string]check.Verdict{"dt": check.Same, "frame": check.Differs} {
			r := b.check(t, "", b.command(t, "plain_game "+loop+" fake-vsync")...)
			if r.Verdict != want || math.Abs(r.Displays[1].FPS-144) > 1 {
				t.Errorf("%s: %s: %s", loop, r.Verdict, r.Summary)
			}
		}
	})
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	t.Parallel()
	for habit, hint := range map[string]string{
		"none large-upload 60":  "more numbers than the probe keeps",
		"long-array":            "only the first 64 numbers",
		"short-vertices":        "vertices could not be read",
		"wide-vertices":         "vertices could not be read",
		"none second-thread 60": "more than one thread",
		"timer":                 "system timer",
		"none quit 40":          "only the last to start",
	} {
		t.Run(habit, func(t *testing.T) {
			// The second game starts only if the first one quits.
			trace, err := plain.play(t, probe.DefaultTimeout, launched(`"$@" && "$1" dt`, plain.command(t, "plain_game dt "+habit))...)
			if err != nil || len(trace.Hints) != 1 || !strings.Contains(trace.Hints[0], hint) {
				t.Errorf("the hints are %q, with the error %v", trace.Hints, err)
			}
		})
	}
}

func TestAPictureThatCannotBeReadIsSaid(t *testing.T) {
	t.Parallel()
	trace, err := plain.play(t, probe.DefaultTimeout, plain.command(t, "plain_game still")...)
	if err != nil || len(trace.Hints) != 1 || !strings.Contains(trace.Hints[0], "picture could not be read") {
		t.Errorf("the hints are %q, with the error %v", trace.Hints, err)
	}
}

// playerVariable makes the test program play the game in its arguments, with the library that it names.
const playerVariable = "NATIVE_TEST_PLAYER"

func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

// awaitLoggedGame returns once a plain_game has done its act.
func awaitLoggedGame(t *testing.T, log string) (isRunning func() bool) {
	t.Helper()
	var id int
	await(t, "the game's ID", func() bool {
		data, _ := os.ReadFile(log) // It is not there at first.
		_, err := fmt.Sscanf(string(data), "%d\n", &id)
		return err == nil
	})
	isRunning = func() bool {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", id)) // One that has ended has none.
		return strings.HasPrefix(program, folder)
	}
	t.Cleanup(func() {
		if isRunning() {
			_ = syscall.Kill(id, syscall.SIGKILL)
		}
	})
	return isRunning
}

func TestNothingOutlivesACheckThatIsKilled(t *testing.T) {
	t.Parallel()
	for _, habit := range []string{"none", "setsid"} {
		t.Run(habit, func(t *testing.T) {
			log, temporary := filepath.Join(t.TempDir(), "id"), t.TempDir()
			ours := exec.Command(os.Args[0], plain.command(t, "plain_game dt "+habit+" hang 10")...)
			ours.Env = append(os.Environ(), playerVariable+"="+plain.library(t), "GAME_LOG="+log, "TMPDIR="+temporary)
			must(t, ours.Start())
			isRunning := awaitLoggedGame(t, log)
			countFolders := func() int {
				entries, err := os.ReadDir(temporary)
				must(t, err)
				return len(entries)
			}
			if !isRunning() || countFolders() != 1 {
				t.Errorf("before the kill, running is %v, with %d folders", isRunning(), countFolders())
			}
			must(t, ours.Process.Kill())
			_ = ours.Wait()
			await(t, "the game and its folder go", func() bool { return !isRunning() && countFolders() == 0 })
		})
	}
}

func TestAGameThatCallsSetsidIsPlayedAndEnded(t *testing.T) {
	t.Parallel()
	command := func(log, habits string) []string {
		return slices.Concat([]string{"env", "GAME_LOG=" + log}, plain.command(t, "plain_game dt setsid "+habits))
	}
	t.Run("check", func(t *testing.T) {
		log := filepath.Join(t.TempDir(), "id")
		trace, err := plain.play(t, probe.DefaultTimeout, command(log, "log 0")...)
		if isRunning := awaitLoggedGame(t, log); err != nil || len(trace.Series) != 1 || isRunning() {
			t.Errorf("%d series, the error %v, and running is %v", len(trace.Series), err, isRunning())
		}
	})
	t.Run("attach", func(t *testing.T) {
		log := filepath.Join(t.TempDir(), "id")
		library := plain.library(t)
		i := &inspector{t: t}
		var err error
		i.Attached, err = native.Attach(native.LiveOptions{Command: command(log, "hang 20"), Library: func() (string, error) { return library, nil }}, i)
		must(t, err)
		isRunning := awaitLoggedGame(t, log)
		i.await("the game", func() bool { return i.Progress().Connected })
		i.Close()
		await(t, "the game end", func() bool { return !isRunning() })
	})
}

func TestASetgidProgramIsNamed(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(plain.command(t, "plain_game")[0])
	must(t, err)
	game := filepath.Join(t.TempDir(), "scores")
	// A process that forks while this one has the file open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	err = os.WriteFile(game, data, 0o700)
	syscall.ForkLock.RUnlock()
	must(t, err)
	if err := os.Chown(game, -1, os.Getgid()+1); err != nil {
		t.Skip("only root can give a file to any group")
	}
	must(t, os.Chmod(game, 0o755|os.ModeSetgid))
	native.SkipIfPrivilegesAreOff(t, game)

	const why = "scores is setgid"
	for _, launcher := range []string{`exec "$@"`, `"$@"; true`} {
		command := launched(launcher, []string{game, "dt", "none", "hang", "0"})
		_, err = plain.play(t, 2*shortTimeout, command...)
		wantUndecided(t, err, why)
		i := plain.attachBriefly(t, command...)
		i.await("a notice", func() bool { return len(i.notices) > 0 })
		if !strings.Contains(i.notices[0], why) {
			t.Errorf("the notices are %q", i.notices)
		}
	}
}
