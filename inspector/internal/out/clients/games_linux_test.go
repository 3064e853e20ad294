package clients_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/out/clients"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// patience is far longer than anything here takes on a busy machine.
const patience = time.Minute

// folder holds the header, and the games once they are built.
var folder string

func TestMain(m *testing.M) {
	var err error
	if folder, err = os.MkdirTemp("", "loopscope-clients"); err != nil {
		panic(err)
	}
	if err := writeClient("c", filepath.Join(folder, "loopscope.h")); err != nil {
		panic(err)
	}
	m.Run()
	if err := os.RemoveAll(folder); err != nil {
		panic(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeClient(name, path string) error {
	client, _ := clients.Find(name)
	return os.WriteFile(path, []byte(client.Source), 0o644)
}

func compile(compiler, source, program string) error {
	words := strings.Fields(compiler + " -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror")
	words = append(words, "-I", folder, "-o", program, source)
	if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, out)
	}
	return nil
}

// makeCommaLocale makes a locale that writes 2.5 as 2,5.
var makeCommaLocale = sync.OnceValue(func() error {
	// It complains, and exits 1, as the locale defines only how numbers are written.
	out, status := exec.Command("localedef", "-c", "-i", "testdata/comma.locale", filepath.Join(folder, "comma")).CombinedOutput()
	if _, err := os.Stat(filepath.Join(folder, "comma", "LC_NUMERIC")); err != nil {
		return fmt.Errorf("localedef, which needs the package locales, made no locale: %w\n%s", errors.Join(status, err), out)
	}
	return nil
})

// engine gives the command that runs the test game with one client.
type engine struct {
	name    string
	command func(t *testing.T) []string
}

func compiled(name, compiler string) engine {
	build := sync.OnceValue(func() error {
		return errors.Join(makeCommaLocale(), compile(compiler, "testdata/game.c", filepath.Join(folder, name)))
	})
	return engine{name, func(t *testing.T) []string {
		must(t, build())
		return []string{filepath.Join(folder, name)}
	}}
}

// godotProject returns a copy of the test project, with the autoload in it.
func godotProject(t *testing.T) string {
	project := t.TempDir()
	must(t, os.CopyFS(project, os.DirFS("testdata/godot3")))
	must(t, writeClient("godot3", filepath.Join(project, "loopscope.gd")))
	return project
}

var (
	sanitizedC = compiled("c", "gcc -std=c99 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all")
	fastCPP    = compiled("cpp", "g++ -x c++ -std=c++11 -O2 -ffast-math")
	godot3     = engine{"godot3", func(t *testing.T) []string { return []string{"godot3-server", "--path", godotProject(t)} }}
	engines    = []engine{sanitizedC, fastCPP, godot3}
)

func withEachEngine(t *testing.T, test func(*testing.T, engine)) {
	t.Parallel()
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

// transcript is text that one goroutine writes and another reads.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// game is a running test game.
type game struct {
	t      *testing.T
	output transcript
	ended  chan struct{}
	status error
}

func startGame(t *testing.T, command []string, address string) *game {
	g := &game{t: t, ended: make(chan struct{})}
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	// The C library itself leaks its copy of LOCPATH.
	leaks := filepath.Join(t.TempDir(), "leaks")
	must(t, os.WriteFile(leaks, []byte("leak:argz_add_sep\n"), 0o644))
	cmd.Env = []string{"HOME=" + t.TempDir(), "LANG=en_US.UTF-8", "LOCPATH=" + folder, "LSAN_OPTIONS=suppressions=" + leaks}
	if address != "" {
		cmd.Env = append(cmd.Env, remote.AddrVariable+"="+address)
	}
	cmd.Stdout = &g.output
	cmd.Stderr = &g.output
	must(t, cmd.Start())
	go func() {
		g.status = cmd.Wait()
		close(g.ended)
	}()
	t.Cleanup(func() {
		<-g.ended
		if output := g.output.String(); strings.Contains(output, "ERROR") {
			t.Errorf("the game reported an error:\n%.2000s", output[strings.Index(output, "ERROR"):])
		}
	})
	return g
}

func (g *game) await(what string, isMet func() bool) {
	g.t.Helper()
	for deadline := time.Now().Add(patience); !isMet(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			output := g.output.String()
			g.t.Fatalf("gave up waiting for %s; the game last printed:\n%s", what, output[max(len(output)-2000, 0):])
		}
	}
}

// awaitMore waits until the game has printed a text so many more times.
func (g *game) awaitMore(text string, times int) {
	g.t.Helper()
	before := strings.Count(g.output.String(), text)
	g.await(text, func() bool { return strings.Count(g.output.String(), text) >= before+times })
}

// heard is all that the inspector has been told.
type heard struct {
	name         string
	status       loopcore.Status
	keys         []string
	frames       []loopcore.Report
	isCutOff     bool
	disconnected bool
}

func (h heard) last() loopcore.Report { return h.frames[len(h.frames)-1] }

// hasFrame finds what only some frames have. Frames come in batches, whose beat
// can keep step with the game's, so such a frame may never be the last.
func (h heard) hasFrame(isWanted func(loopcore.Report) bool) bool {
	return slices.ContainsFunc(h.frames, isWanted)
}

// inspected is a game with the inspector's own server listening to it.
type inspected struct {
	*game
	server *remote.Server
	// stuck stops the server reading for as long as it is held.
	stuck sync.Mutex

	mu    sync.Mutex
	heard heard
}

func inspect(t *testing.T, command []string) *inspected {
	in := new(inspected)
	note := func(change func(*heard)) {
		in.mu.Lock()
		defer in.mu.Unlock()
		change(&in.heard)
	}
	var err error
	in.server, err = remote.Listen(remote.Handler{
		Connected:    func(name string, _ loopcore.Status) { note(func(h *heard) { h.name = name }) },
		Abilities:    func(a remote.Abilities) { note(func(h *heard) { h.keys = a.Keys }) },
		Status:       func(s loopcore.Status) { note(func(h *heard) { h.status = s }) },
		CutOff:       func() { note(func(h *heard) { h.isCutOff = true }) },
		Disconnected: func() { note(func(h *heard) { h.disconnected = true }) },
		Refused:      func(reason string) { t.Errorf("the game was refused: %s", reason) },
		Frame: func(r *loopcore.Report) {
			in.stuck.Lock()
			defer in.stuck.Unlock()
			note(func(h *heard) { h.frames = append(h.frames, *r) })
		},
	})
	must(t, err)
	t.Cleanup(in.server.Close)
	in.game = startGame(t, command, in.server.Addr())
	return in
}

// inspectTestGame returns once the game has told of all its parameters.
func inspectTestGame(t *testing.T, e engine) *inspected {
	in := inspect(t, e.command(t))
	in.until("the parameters", func(h heard) bool { return hasParam(h, "poison") && hasParam(h, "quit") })
	return in
}

func hasParam(h heard, name string) bool {
	return slices.ContainsFunc(h.status.Params, func(p loopcore.Param) bool { return p.Name == name })
}

func (in *inspected) until(what string, isMet func(heard) bool) (h heard) {
	in.t.Helper()
	in.await(what, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		h = in.heard
		return len(h.frames) > 0 && isMet(h)
	})
	return h
}

func (in *inspected) send(op loopcore.Op) { in.server.Send(loopcore.Command{Op: op}) }

func (in *inspected) set(patch loopcore.Patch) {
	in.server.Send(loopcore.Command{Op: loopcore.Set, Patch: patch})
}

func (in *inspected) pause() heard {
	in.t.Helper()
	in.send(loopcore.Pause)
	return in.until("the pause", func(h heard) bool { return h.status.Paused })
}

// stopAt sets breakpoints and resumes, and waits until the game stands at one of them.
func (in *inspected) stopAt(points loopcore.Breakpoints, reason string) heard {
	in.t.Helper()
	in.server.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: points})
	in.send(loopcore.Resume)
	return in.until(reason, func(h heard) bool {
		return h.status.Paused && h.status.AtBreakpoint && strings.Contains(h.status.Reason, reason)
	})
}

// awaitEnd checks that the game ends well.
func (in *inspected) awaitEnd() heard {
	in.t.Helper()
	h := in.until("the end", func(h heard) bool { return h.disconnected })
	<-in.ended
	if in.status != nil {
		in.t.Errorf("%v\n%s", in.status, in.output.String())
	}
	return h
}

func watched(r loopcore.Report, name string) float64 {
	for _, w := range r.Watches {
		if w.Name == name {
			return w.Value
		}
	}
	return 0
}
