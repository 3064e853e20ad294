package native_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
)

func (b build) check(t *testing.T, input string, command ...string) check.Result {
	t.Helper()
	player, err := native.NewPlayer(process.Line{Args: command}, b.library(t), 1, probe.DefaultTimeout)
	must(t, err)
	script, err := probe.ParseScript(input)
	must(t, err)
	o := check.Options{Displays: []float64{144}, Duration: check.LeastDuration, Script: append(probe.Script{}, script...), PacesItself: true}
	r, err := check.Run(t.Context(), player, o)
	must(t, err)
	return r
}

// None of the games limits its dt, so each that keeps time leaps after a stall.
func TestVerdicts(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	for _, c := range []struct {
		game, input string
		verdict     check.Verdict
		fps, speed  float64
		findings    string
		where       string
	}{
		{"sdl2 surface frame", "", check.Differs, 144, 2.4, "frame-dependent", ""},
		{"sdl2 pixels dt", "", check.Same, 144, 1, "leap", ""},
		// With no vsync, a game that sleeps keeps its own pace on any display.
		{"sdl2 pixels frame 16", "", check.Same, 62.5, 1, "", ""},
		{"sdl2 renderer fixed", "", check.Same, 144, 1, "beat,leap", "sdl_game.c:"},
		{"sdl2 surface key", "0.1s down ArrowUp", check.Same, 144, 1, "leap", ""},
		{"sdl2 texture dt", "", check.Same, 144, 1, "leap", ""},
		{"sdl3 surface frame", "", check.Differs, 144, 2.4, "frame-dependent", ""},
		{"sdl3 renderer key", "0.1s down ArrowUp", check.Same, 144, 1, "leap", "sdl_game.c:"},
		{"sdl3 vsync dt", "", check.Same, 144, 1, "leap", "sdl_game.c:"},
		{"sdl3 vsync frame", "", check.Differs, 144, 2.4, "frame-dependent", "sdl_game.c:"},
		{"sdl3 texture dt", "", check.Same, 144, 1, "leap", ""},
		{"gl glx mapped frame", "", check.Differs, 144, 2.4, "frame-dependent", "gl_game.c:"},
		{"gl egl array dt", "", check.Same, 144, 1, "leap", "gl_game.c:"},
	} {
		t.Run(c.game, func(t *testing.T) {
			t.Parallel()
			inEachBuild(t, func(t *testing.T, b build) {
				r := b.check(t, c.input, b.command(t, c.game)...)
				if r.Verdict != c.verdict {
					t.Fatalf("the verdict is %s: %s", r.Verdict, r.Summary)
				}
				fast := r.Displays[1]
				if math.Abs(fast.FPS-c.fps) > 1 || math.Abs(float64(fast.Speed)-c.speed) > 0.02 || !strings.HasPrefix(fast.Groups[0].Where, c.where) {
					t.Errorf("at 144 Hz: %+v", fast)
				}
				var ids []string
				for _, f := range r.Findings {
					ids = append(ids, f.ID)
				}
				if got := strings.Join(ids, ","); got != c.findings {
					t.Errorf("the findings are %+v", r.Findings)
				}
				if leaps := !strings.Contains(c.game, "frame"); leaps != (r.Stall.Outcome == check.Leaps) {
					t.Errorf("%s", r.Stall.Text)
				}
			})
		})
	}
}

func TestWhyThereIsNoVerdict(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	static := plain.compile(t, "static", "plain_game.c", "testdata/empty_gl.c", "-static", "-w", "-lpthread")
	for reason, command := range map[string][]string{
		"was seen to move":                plain.command(t, "sdl2 surface key"),
		`exit status 7), and no frame`:    {"sh", "-c", "echo no level >&2; exit 7"},
		`Its output ends: "no level"`:     {"sh", "-c", "echo no level >&2; exit 7"},
		"is linked statically":            {static, "dt", "none", "quit", "0"},
		"is a Go program":                 {os.Args[0], "-test.run", "^$"},
		"only to a window that Xlib has":  slices.Concat([]string{"env", "SDL_VIDEODRIVER=dummy"}, plain.command(t, "sdl2 surface key")),
		"It ended (exit status 0) after ": plain.command(t, "clock_game 20"),
	} {
		t.Run(reason, func(t *testing.T) {
			input := "0.1s press Space"
			if strings.HasPrefix(reason, "It ended") {
				input = ""
			}
			if r := plain.check(t, input, command...); r.Verdict != check.Unknown || !strings.Contains(r.Reason, reason) {
				t.Errorf("%s: %s", r.Verdict, r.Summary)
			}
		})
	}
}

func TestAGameThatNeedsWaylandCanBeGivenIt(t *testing.T) {
	t.Setenv("DISPLAY", ":65000")
	t.Setenv("WAYLAND_DISPLAY", "wayland-7")
	// The game itself opens no display.
	game := launched(`[ "$WAYLAND_DISPLAY,$DISPLAY" = wayland-7, ] && exec "$@"`, plain.command(t, "plain_game dt"))
	_, err := plain.play(t, probe.DefaultTimeout, game...)
	wantUndecided(t, err, "set LOOPSCOPE_DISPLAY=wayland-7")

	t.Setenv(native.DisplayVariable, "wayland-7")
	player, err := native.NewPlayer(process.Line{Args: game}, plain.library(t), 1, probe.DefaultTimeout)
	must(t, err)
	done, _ := player.Hide(t.Context())
	defer done()
	_, err = player.Play(t.Context(), usualPlan)
	must(t, err)
}

func TestAKeyThatTheKeyboardLacksIsNotLostInSilence(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	player, err := native.NewPlayer(process.Line{Args: plain.command(t, "sdl2 surface dt")}, plain.library(t), 1, probe.DefaultTimeout)
	must(t, err)
	plan := usualPlan
	// X's usual layout has no key for F35.
	plan.Script = probe.Script{{At: 100 * time.Millisecond, Action: probe.KeyDown, Key: probe.Key{Code: "F35"}}}
	_, err = player.Play(t.Context(), plan)
	wantUndecided(t, err, "keyboard layout lacks")
}

func TestACheckLeavesSavedGamesAlone(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	saves := t.TempDir()
	t.Setenv("XDG_DATA_HOME", saves)
	// The launcher fails if it finds the last run's save.
	launcher := []string{"sh", "-c", `mkdir "$XDG_DATA_HOME/save" && sleep 0.01 && { "$@" & }`, "sh"}
	if r := plain.check(t, "", slices.Concat(launcher, plain.command(t, "sdl2 surface dt"))...); r.Verdict != check.Same {
		t.Errorf("%s: %s", r.Verdict, r.Summary)
	}
	if _, err := os.Stat(filepath.Join(saves, "save")); err == nil {
		t.Error("the game saved among the user's files")
	}
}
