package native_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/loopcore"
)

var warnings = []string{"-Wall", "-Wextra", "-Werror"}

// folder holds what the tests build.
var folder string

func TestMain(m *testing.M) {
	if library := os.Getenv(inspectorVariable); library != "" {
		pauseForEver(library)
	}
	if library := os.Getenv(playerVariable); library != "" {
		_, err := playWith(context.Background(), library, probe.DefaultTimeout, os.Args[1:])
		panic(fmt.Sprint("the play was to be killed, and ended with ", err))
	}
	var err error
	if folder, err = os.MkdirTemp("", "a folder: "); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	// The test games never free anything.
	_ = os.Setenv("ASAN_OPTIONS", "detect_leaks=0")
	_ = os.Setenv("LP_NUM_THREADS", "1")
	// The live games mostly sleep, so more tests than processors can run at once. The flag can still say otherwise.
	_ = flag.Set("test.parallel", "4")
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// build is one way to compile the probe and the games.
type build struct {
	name  string
	flags []string
}

var (
	plain     = build{"plain", nil}
	sanitized = build{"sanitized", []string{"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}}
)

// inEachBuild runs a test as users have the probe, and under the sanitizers.
func inEachBuild(t *testing.T, test func(*testing.T, build)) {
	for _, b := range []build{plain, sanitized} {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

var built sync.Map

func once(t testing.TB, key string, create func() (string, error)) string {
	t.Helper()
	stored, _ := built.LoadOrStore(key, sync.OnceValues(create))
	path, err := stored.(func() (string, error))()
	must(t, err)
	return path
}

func (b build) library(t testing.TB) string {
	t.Helper()
	return once(t, b.name, func() (string, error) {
		return native.BuildLibrary(filepath.Join(folder, b.name), slices.Concat(warnings, b.flags)...)
	})
}

func (b build) compile(t testing.TB, name, file string, more ...string) string {
	t.Helper()
	path := filepath.Join(folder, b.name+"-"+name)
	return once(t, path, func() (string, error) {
		flags := slices.Concat([]string{"-g", "-O1", "-D_GNU_SOURCE", "-o", path, "testdata/" + file}, warnings, b.flags, more)
		if out, err := exec.Command("cc", flags...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, out)
		}
		return path, nil
	})
}

func emptyGL(t testing.TB) string {
	t.Helper()
	return plain.compile(t, "empty_gl.so", "empty_gl.c", "-shared", "-fPIC")
}

// command builds the game that a line starts with.
func (b build) command(t testing.TB, line string) []string {
	t.Helper()
	words := strings.Fields(line)
	switch name := words[0]; name {
	case "sdl2":
		words[0] = b.compile(t, name, "sdl_game.c", "-lSDL2")
	case "sdl3":
		flags, err := exec.Command("pkg-config", "--cflags", "--libs", "sdl3").Output()
		if err != nil {
			t.Skip("pkg-config finds no SDL 3")
		}
		words[0] = b.compile(t, name, "sdl_game.c", append(strings.Fields(string(flags)), "-DSDL3")...)
	case "gl":
		words[0] = b.compile(t, name, "gl_game.c", "-lGL", "-lEGL", "-lX11")
	case "vulkan":
		words[0] = b.compile(t, name, "vulkan_game.c", "-lvulkan", "-lX11", "-lpthread")
	default:
		words[0] = b.compile(t, name, name+".c", emptyGL(t), "-lpthread", "-ldl", "-lrt")
	}
	return words
}

// inspector hears a live game.
type inspector struct {
	*source.Attached
	t testing.TB

	mu      sync.Mutex
	runs    []string
	frames  []loopcore.Report
	notices []string
}

func (i *inspector) StartRun(game string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.runs = append(i.runs, game)
	i.frames = nil
}

func (i *inspector) Add(r *loopcore.Report) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.frames = append(i.frames, *r)
}

func (*inspector) CutOff() {}

func attach(t testing.TB, o native.LiveOptions) *inspector {
	t.Helper()
	i := &inspector{t: t}
	var err error
	i.Attached, err = native.Attach(o, i)
	must(t, err)
	t.Cleanup(i.Close)
	return i
}

func (b build) attach(t testing.TB, command ...string) *inspector {
	t.Helper()
	library := b.library(t)
	return attach(t, native.LiveOptions{Command: command, Library: func() (string, error) { return library, nil }})
}

// attachBriefly is for a game that is never seen, so that the reason is soon looked for.
func (b build) attachBriefly(t testing.TB, command ...string) *inspector {
	t.Helper()
	library := b.library(t)
	return attach(t, native.LiveOptions{Command: command, Timeout: shortTimeout, Library: func() (string, error) { return library, nil }})
}

// patience is far more than any wait takes, even on a busy machine.
const patience = time.Minute

// await asks its condition with the lock held.
func (i *inspector) await(what string, condition func() bool) {
	i.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		for _, notice := range i.Poll() {
			i.notices = append(i.notices, notice.Text)
		}
		i.mu.Lock()
		isMet := condition()
		i.mu.Unlock()
		if isMet {
			return
		}
		if state := i.Progress().Process; time.Now().After(deadline) || state.Failed {
			i.t.Fatalf("waiting for %s: %+v; notices: %q", what, state, i.notices)
		}
	}
}

func (i *inspector) awaitFrames(count int) {
	i.t.Helper()
	from := -1
	i.await(fmt.Sprint(count, " frames"), func() bool {
		if from < 0 {
			from = len(i.frames)
		}
		return i.Progress().Connected && len(i.frames) >= from+count
	})
}

func (i *inspector) send(op loopcore.Op) { i.Send(0, loopcore.Command{Op: op}) }

func (i *inspector) set(patch loopcore.Patch) {
	i.Configure(source.Change{Patches: []loopcore.Patch{patch}})
}

// last needs the lock held.
func (i *inspector) last() (r loopcore.Report) {
	if len(i.frames) > 0 {
		r = i.frames[len(i.frames)-1]
	}
	return r
}

func watchIn(r loopcore.Report, name string) float64 {
	if i := slices.IndexFunc(r.Watches, func(w loopcore.Watch) bool { return w.Name == name }); i >= 0 {
		return r.Watches[i].Value
	}
	return -1
}
