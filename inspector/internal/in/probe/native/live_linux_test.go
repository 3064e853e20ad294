package native_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
	"github.com/loopscope/loopscope/loopcore"
)

// The game fails, and the test with it, if a clock goes back or a wait ends early.
func TestSteering(t *testing.T) {
	t.Parallel()
	inEachBuild(t, func(t *testing.T, b build) {
		i := b.attach(t, b.command(t, "clock_game")...)
		i.awaitFrames(20)
		i.await("work told from sleep", func() bool {
			f := i.last()
			return len(f.Zones) >= 2 && f.Zones[0].Name == "work" && f.Zones[1].Name == "sleep" &&
				f.Zones[1].Length >= 2*time.Millisecond && f.Render >= time.Millisecond/4 && f.Render < f.Zones[1].Length
		})

		i.set(loopcore.Patch{"refresh": "50", "slow": "2"})
		i.await("a modelled display in slow motion", func() bool {
			return i.last().Slow == 2 && (i.last().Interval-40*time.Millisecond).Abs() < time.Microsecond
		})
		i.set(loopcore.Patch{"refresh": "0", "slow": "1", "fps": "40"})
		i.await("the cap", func() bool {
			return i.last().Slow == 1 && (i.last().Interval-25*time.Millisecond).Abs() < time.Millisecond
		})
		i.set(loopcore.Patch{"fps": "0"})

		status := &i.Lanes()[0].Status
		i.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: loopcore.Breakpoints{Slower: time.Millisecond}})
		var stoppedAt int64
		i.await("the breakpoint", func() bool {
			_, _ = fmt.Sscanf(status.Reason, "Breakpoint: frame %d took", &stoppedAt)
			return status.Paused && i.last().Index == stoppedAt
		})
		i.Send(0, loopcore.Command{Op: loopcore.Break})
		const held = time.Second
		time.Sleep(held)
		for range 3 {
			i.send(loopcore.StepFrame)
		}
		i.await("three steps", func() bool { return i.last().Index == stoppedAt+3 && i.last().Flags&loopcore.Stepped != 0 })
		time.Sleep(50 * time.Millisecond)
		i.await("no fourth step", func() bool { return i.last().Index == stoppedAt+3 })

		i.send(loopcore.Resume)
		i.awaitFrames(120)
		i.await("the pause left out of the game's time", func() bool {
			return !slices.ContainsFunc(i.frames, func(f loopcore.Report) bool { return f.Index == stoppedAt+1 && f.Interval >= held })
		})
	})
}

func TestSlowMotionWithVsyncThatALibraryFakes(t *testing.T) {
	t.Parallel()
	i := plain.attach(t, plain.command(t, "plain_game dt fake-vsync")...)
	i.awaitFrames(1)
	i.set(loopcore.Patch{"slow": "2"})
	i.await("slow motion", func() bool { return i.last().Slow == 2 })
	i.awaitFrames(5)
}

func TestPicturesAndTheBeat(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	for _, game := range []string{
		"sdl2 pixels fixed 1", "sdl2 renderer fixed 1", "sdl3 surface fixed 1", "sdl3 renderer fixed 1",
		"gl glx transform fixed", "gl egl mapped fixed",
	} {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			inEachBuild(t, func(t *testing.T, b build) {
				i := b.attach(t, b.command(t, game)...)
				i.awaitFrames(1)
				i.set(loopcore.Patch{"refresh": "75"})
				i.await("50 new pictures a second", func() bool { return math.Abs(watchIn(i.last(), "new_pictures_per_s")-50) < 2 })
				i.await("a beat", func() bool {
					var analyzer findings.Analyzer
					for _, f := range i.frames {
						analyzer.Add(&f)
					}
					return slices.ContainsFunc(analyzer.Findings(), func(f findings.Finding) bool { return f.ID == findings.Beat })
				})
				i.awaitPicture(320, 120)
			})
		})
	}
	t.Run("a large window", func(t *testing.T) {
		t.Parallel()
		inEachBuild(t, func(t *testing.T, b build) {
			i := b.attach(t, b.command(t, "gl glx transform dt 6")...)
			i.awaitPicture(400, 150)
			i.awaitFrames(2)
		})
	})
}

// awaitPicture looks for the test games' orange square, in the top half of their blue.
func (i *inspector) awaitPicture(width, height int) {
	i.t.Helper()
	var data []byte
	i.await("a recorded picture", func() bool {
		for _, f := range i.frames {
			if len(f.Picture) > 0 {
				data = f.Picture
			}
		}
		return data != nil
	})
	picture, err := jpeg.Decode(bytes.NewReader(data))
	must(i.t, err)
	if size := picture.Bounds().Size(); size.X != width || size.Y != height {
		i.t.Fatalf("the picture is %v", size)
	}
	var orange, blue int
	for x := range width {
		red, _, blueness, _ := picture.At(x, height/6).RGBA()
		if red > 2*blueness {
			orange++
		} else if blueness > 2*red {
			blue++
		}
	}
	if square := width / 16; orange < square*3/4 || orange > square*5/4 || blue < width*3/4 {
		i.t.Errorf("a row has %d orange pixels and %d blue", orange, blue)
	}
}

func TestEachProcessThatDrawsIsARun(t *testing.T) {
	t.Parallel()
	game := plain.command(t, "clock_game")[0]
	// A game's name can be read only while it runs.
	mayEnd := filepath.Join(t.TempDir(), "may-end")
	i := plain.attach(t, "sh", "-c", `"$0" 5; "$0" 30 "$1" &`, game, mayEnd)
	i.await("the second game", func() bool { return len(i.runs) == 2 })
	if err := os.WriteFile(mayEnd, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	i.await("the second game to end", func() bool { return len(i.runs) == 2 && i.last().Index == 29 && !i.Progress().Connected })
	if len(i.frames) != 29 || i.runs[1] != "plain-clock_game" {
		t.Errorf("%s sent %d frames", i.runs[1], len(i.frames))
	}
	if len(i.notices) == 0 || !strings.Contains(i.notices[0], "Anti-cheat") {
		t.Errorf("the notices are %q", i.notices)
	}
}

func TestAGameThatConnectsByItselfIsLeftAlone(t *testing.T) {
	t.Parallel()
	// It draws all the while, and its launcher speaks for it.
	const launcher = `port=${LOOPSCOPE_ADDR##*:}; exec 3<>/dev/tcp/127.0.0.1/${port%/*}
echo "{\"type\":\"hello\",\"version\":1,\"name\":\"own\",\"can\":[],\"token\":\"${port#*/}\"}" >&3
read -r <&3; "$0" 200; echo '{"type":"frames","frames":[{}]}' >&3; echo '{"type":"bye"}' >&3`
	i := plain.attach(t, "bash", "-c", launcher, plain.command(t, "clock_game")[0])
	i.await("its end", func() bool { return i.Progress().Process.Exited && len(i.frames) > 0 })
	if !slices.Equal(i.runs, []string{"own"}) || len(i.frames) != 1 || len(i.notices) > 0 {
		t.Errorf("runs %q, %d frames, notices %q", i.runs, len(i.frames), i.notices)
	}
}

// inspectorVariable makes the test program an inspector, which pauses the game in its arguments.
const inspectorVariable = "NATIVE_TEST_LIBRARY"

func pauseForEver(library string) {
	i := &inspector{}
	i.Attached, _ = native.Attach(native.LiveOptions{Command: os.Args[1:], Library: func() (string, error) { return library, nil }}, i)
	time.AfterFunc(patience, func() { os.Exit(1) })
	for !i.Progress().Connected {
		i.Poll()
		time.Sleep(time.Millisecond)
	}
	i.set(loopcore.Patch{"slow": "100", "fps": "1"})
	i.send(loopcore.Pause)
	for !i.Lanes()[0].Status.Paused {
		i.Poll()
		time.Sleep(time.Millisecond)
	}
	fmt.Println("paused")
	select {}
}

func TestTheGameRunsOnIfWeDie(t *testing.T) {
	t.Parallel()
	inEachBuild(t, func(t *testing.T, b build) {
		log := filepath.Join(t.TempDir(), "frames")
		ours := exec.Command(os.Args[0], b.command(t, "clock_game")...)
		ours.Env = append(os.Environ(), inspectorVariable+"="+b.library(t), "CLOCK_GAME_LOG="+log)
		out, err := ours.StdoutPipe()
		must(t, err)
		must(t, ours.Start())
		_, err = fmt.Fscan(out, new(string))
		must(t, errors.Join(err, ours.Process.Kill()))
		_ = ours.Wait()
		id, err := os.ReadFile(log)
		must(t, err)
		var game int
		_, err = fmt.Sscan(string(id), &game)
		must(t, err)
		defer func() { _ = syscall.Kill(game, syscall.SIGKILL) }()

		frames := func() int64 {
			info, err := os.Stat(log)
			must(t, err)
			return info.Size()
		}
		// With either setting still in force, these would take minutes.
		wanted := frames() + 300
		for deadline := time.Now().Add(patience); frames() < wanted; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the game is %d frames short", wanted-frames())
			}
		}
	})
}

func TestWhatCannotBeSeenIsNamed(t *testing.T) {
	t.Parallel()
	guarded := filepath.Join(t.TempDir(), "game.sh")
	must(t, errors.Join(os.WriteFile(guarded, []byte(`sleep 100`), 0o600), os.Mkdir(filepath.Dir(guarded)+"/EasyAntiCheat", 0o700)))

	inspectors := map[string]*inspector{
		"has cleared LD_PRELOAD":           plain.attachBriefly(t, "env", "-u", "LD_PRELOAD", "sleep", "100"),
		"EasyAntiCheat is beside the game": plain.attachBriefly(t, "sh", guarded),
		"no compiler": attach(t, native.LiveOptions{
			Command: []string{"sleep", "100"}, Timeout: shortTimeout, Library: func() (string, error) { return "", errors.New("no compiler") },
		}),
	}
	for why, i := range inspectors {
		i.await("a notice", func() bool { return len(i.notices) > 0 })
		if !strings.Contains(i.notices[0], why) || !strings.Contains(i.About().Unseen, why) {
			t.Errorf("want %q in %q, and in %q", why, i.notices, i.About().Unseen)
		}
	}
}

// BenchmarkProbe runs a game with and without the probe. The game has a stub OpenGL, makes 100 draws in a frame,
// and sleeps for 4 ms between frames. Pictures are off, and sampling is on.
// The targets are a median of 20 µs added to a frame, and a clock read that takes at most twice as long.
func BenchmarkProbe(b *testing.B) {
	results := filepath.Join(b.TempDir(), "results")
	command := append(plain.command(b, "bench_game"), results)
	read := func() (frame, clock float64) {
		data, err := os.ReadFile(results)
		must(b, err)
		_, err = fmt.Sscan(string(data), &frame, &clock)
		must(b, err)
		return frame, clock
	}
	for b.Loop() {
		must(b, exec.Command(command[0], command[1:]...).Run())
		bareFrame, bareClock := read()
		for _, name := range []string{"untouched", "after-a-pause"} {
			library := plain.library(b)
			i := attach(b, native.LiveOptions{Command: command, NoPictures: true, Library: func() (string, error) { return library, nil }})
			i.awaitFrames(1)
			if name != "untouched" {
				i.send(loopcore.Pause)
				time.Sleep(50 * time.Millisecond)
				i.send(loopcore.Resume)
			}
			i.await("the end", func() bool { return i.Progress().Process.Exited })
			frame, clock := read()
			b.ReportMetric((frame-bareFrame)/1000, name+"-added-µs/frame")
			b.ReportMetric(clock/bareClock, name+"-clock-x-bare")
		}
	}
}
