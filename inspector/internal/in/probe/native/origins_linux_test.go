package native_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
)

// things are those of callers_game.c, which draws the first from x = 1000, the second from 2000, and so on.
var things = []string{"player", "enemy", "coin", "bullet", "leaf", "ghost"}

const (
	calledHelpers  = "-DHELPER=__attribute__((noinline))"
	inlinedHelpers = "-DHELPER=__attribute__((always_inline)) inline"
)

// markedLines gives the line of each thing that a file marks, as in "// This is the player.".
func markedLines(t *testing.T, file string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	must(t, err)
	mark := regexp.MustCompile(`// This is the (\w+)\.$`)
	lines := map[string][]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if found := mark.FindStringSubmatch(line); found != nil {
			lines[found[1]] = []string{fmt.Sprintf("%s:%d", file, i+1)}
		}
	}
	return lines
}

// describeThings plays a game, and gives each thing's distinct descriptions.
func (b build) describeThings(t *testing.T, describe func(probe.Series) string, command ...string) map[string][]string {
	t.Helper()
	trace, err := b.play(t, probe.DefaultTimeout, command...)
	must(t, err)
	found := map[string][]string{}
	for _, s := range trace.Series {
		x := s.Values[slices.IndexFunc(s.Values, func(x float64) bool { return !math.IsNaN(x) })]
		thing := things[int(x/1000)-1]
		if !slices.Contains(found[thing], describe(s)) {
			found[thing] = append(found[thing], describe(s))
		}
	}
	return found
}

func (b build) wantPlaces(t *testing.T, want map[string][]string, command ...string) {
	t.Helper()
	got := b.describeThings(t, func(s probe.Series) string { return s.Site.String() }, command...)
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func (b build) callersGame(t *testing.T, name string, flags ...string) string {
	t.Helper()
	return b.compile(t, "callers-"+name, "callers_game.c", append(flags, emptyGL(t))...)
}

func TestEachThingIsNamedByItsOwnCaller(t *testing.T) {
	t.Parallel()
	library := func(name string, flags ...string) string {
		return plain.compile(t, name, "helpers.c", append(flags, "-O2", "-shared", "-fPIC", calledHelpers, emptyGL(t))...)
	}
	noSource := "-fdebug-prefix-map=" + workingFolder(t) + "=/no/such/folder"
	for name, flags := range map[string][]string{
		"unoptimized":            {"-O0", calledHelpers},
		"no-frame-pointers":      {"-O2", "-fomit-frame-pointer", calledHelpers},
		"inlined":                {"-O2", inlinedHelpers},
		"inlined-dwarf-4":        {"-O2", "-gdwarf-4", inlinedHelpers},
		"fixed-address":          {"-O2", "-no-pie", calledHelpers},
		"built-elsewhere":        {"-O2", noSource, calledHelpers},
		"library":                {"-O2", library("helpers.so")},
		"stripped-library":       {"-O2", library("stripped-helpers.so", "-s")},
		"library-with-no-source": {"-O2", library("foreign-helpers.so", noSource)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain.wantPlaces(t, markedLines(t, "callers_game.c"), plain.callersGame(t, name, flags...))
		})
	}
}

func workingFolder(t *testing.T) string {
	t.Helper()
	folder, err := os.Getwd()
	must(t, err)
	return folder
}

func TestSDLsCallersAreNamedToo(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	inEachBuild(t, func(t *testing.T, b build) {
		game := b.compile(t, "callers-sdl", "callers_game.c", "-O2", "-DWITH_SDL", calledHelpers, "-lSDL2")
		b.wantPlaces(t, markedLines(t, "callers_game.c"), game)
	})
}

func TestASceneThatIsDrawnFromTwoLinesKeepsItsNames(t *testing.T) {
	t.Parallel()
	for _, scene := range []string{"two-passes", "two-loops"} {
		t.Run(scene, func(t *testing.T) {
			plain.wantPlaces(t, markedLines(t, "callers_game.c"), plain.callersGame(t, "unoptimized", "-O0", calledHelpers), scene)
		})
	}
}

func TestEachCallerHasOneBlockThoughItsLoopIsUnrolled(t *testing.T) {
	t.Parallel()
	game := plain.callersGame(t, "inlined", "-O2", inlinedHelpers)
	keys := plain.describeThings(t, func(s probe.Series) string { return s.Key }, game)
	var all []string
	for _, thing := range things {
		if len(keys[thing]) != 1 || slices.Contains(all, keys[thing][0]) {
			t.Errorf("the %s is in the blocks %q", thing, keys[thing])
		}
		all = append(all, keys[thing]...)
	}
}

func TestAnInlinedCallerHasItsOwnFunction(t *testing.T) {
	t.Parallel()
	game := plain.callersGame(t, "inlined", "-O2", inlinedHelpers)
	calls := plain.describeThings(t, func(s probe.Series) string { return s.Site.Function + " calls " + s.Site.Callee }, game)
	if !slices.Equal(calls["player"], []string{"draw_things calls draw_sprite"}) {
		t.Errorf("for the player, %q", calls["player"])
	}
}

func TestAStrippedProgramIsNamedByItsCallAndItsFile(t *testing.T) {
	t.Parallel()
	game := plain.callersGame(t, "stripped", "-O2", "-s", calledHelpers)
	trace, err := plain.play(t, probe.DefaultTimeout, game)
	if err != nil || len(trace.Series) == 0 {
		t.Fatalf("nothing moves, with the error %v", err)
	}
	for _, s := range trace.Series {
		if s.Site.String() != "a glUniform4f call in plain-callers-stripped" || s.Key != trace.Series[0].Key {
			t.Errorf("%q is drawn at %q", s.Key, s.Site)
		}
	}
}

func TestACoroutineIsNamedByItsDrawCallAndDoesNotCrash(t *testing.T) {
	t.Parallel()
	game := plain.callersGame(t, "unoptimized", "-O0", calledHelpers)
	helper := markedLines(t, "helpers.c")["helper"]
	plain.wantPlaces(t, map[string][]string{"player": helper, "enemy": helper, "coin": helper, "bullet": helper}, game, "coroutine")
}

func TestCallStacksLeaveRoomForACrowd(t *testing.T) {
	t.Parallel()
	trace, err := plain.play(t, probe.DefaultTimeout, plain.callersGame(t, "unoptimized", "-O0", calledHelpers), "crowd")
	if err != nil || len(trace.Series) == 0 || len(trace.Hints) > 0 {
		t.Errorf("it has %d series and the hints %q, with the error %v", len(trace.Series), trace.Hints, err)
	}
}
