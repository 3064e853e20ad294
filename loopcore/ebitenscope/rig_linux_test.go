package ebitenscope_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// patience is far more than any wait takes, even on a busy machine.
const patience = time.Minute

var gameBinary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "ebitenscope")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	gameBinary = filepath.Join(dir, "presses")
	build := exec.Command("go", "build", "-o", gameBinary, "./testdata/presses")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is the test's game on a display of its own, and all that it has said.
type rig struct {
	t       *testing.T
	display string
	server  *remote.Server
	exited  chan struct{}

	mu    sync.Mutex
	heard heard
}

type heard struct {
	status  loopcore.Status
	keys    []string
	last    loopcore.Report
	picture []byte
	output  string
	// zones has the name of every zone in any frame. A test cannot look for them
	// in the last frame: frames come in batches, whose beat can keep step with
	// the ticks, so that no batch ever ends on a frame that has an update.
	zones []string
}

func (h *heard) takeFrame(report *loopcore.Report) {
	h.last = *report
	for _, zone := range report.Zones {
		if !slices.Contains(h.zones, zone.Name) {
			h.zones = append(h.zones, zone.Name)
		}
	}
}

func (h heard) watch(name string) int {
	i := slices.IndexFunc(h.last.Watches, func(w loopcore.Watch) bool { return w.Name == name })
	if i < 0 {
		return 0
	}
	return int(h.last.Watches[i].Value)
}

func newRig(t *testing.T) *rig {
	// The flag -r turns off key repeat.
	xvfb := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset", "-r")
	out, err := xvfb.StdoutPipe()
	must(t, err)
	must(t, xvfb.Start())
	t.Cleanup(func() {
		_ = xvfb.Process.Signal(os.Interrupt)
		_ = xvfb.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return &rig{t: t, display: "DISPLAY=:" + strings.TrimSpace(number), exited: make(chan struct{})}
}

// attached starts the game with the rig as its inspector.
func attached(t *testing.T, args ...string) *rig {
	r := newRig(t)
	var err error
	r.server, err = remote.Listen(remote.Handler{
		Abilities: func(a remote.Abilities) { r.hear(func(h *heard) { h.keys = a.Keys }) },
		Status:    func(s loopcore.Status) { r.hear(func(h *heard) { h.status = s }) },
		Frame:     func(f *loopcore.Report) { r.hear(func(h *heard) { h.takeFrame(f) }) },
		Other: func(_ string, data []byte) error {
			var message struct{ Image []byte }
			err := json.Unmarshal(data, &message)
			r.hear(func(h *heard) { h.picture = message.Image })
			return err
		},
	})
	must(t, err)
	t.Cleanup(r.server.Close)
	r.start([]string{remote.AddrVariable + "=" + r.server.Addr()}, args...)
	r.await("a frame", func(h heard) bool { return h.last.Tick > 0 })
	return r
}

// start returns once the game's window has the keyboard.
func (r *rig) start(env []string, args ...string) {
	game := exec.Command(gameBinary, args...)
	game.Env = append(os.Environ(), r.display, remote.AddrVariable+"=", "LOOPSCOPE_RECORD=")
	game.Env = append(game.Env, env...)
	game.Stdout = r
	game.Stderr = r
	must(r.t, game.Start())
	go func() {
		_ = game.Wait()
		close(r.exited)
	}()
	r.t.Cleanup(func() {
		_ = game.Process.Kill()
		<-r.exited
	})
	r.awaitOutput("started")
	r.await("the window", func(heard) bool {
		return r.xdotool("search", "--onlyvisible", "--class", "Ebitengine", "windowfocus", "--sync") == nil
	})
}

// Write takes the game's output.
func (r *rig) Write(text []byte) (int, error) {
	r.hear(func(h *heard) { h.output += string(text) })
	return len(text), nil
}

func (r *rig) hear(note func(*heard)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	note(&r.heard)
}

func (r *rig) now() (latest heard) {
	r.hear(func(h *heard) { latest = *h })
	return latest
}

func (r *rig) await(what string, done func(heard) bool) heard {
	r.t.Helper()
	deadline := time.Now().Add(patience)
	for {
		h := r.now()
		if done(h) {
			return h
		}
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s\n%+v\n%+v\n%s", what, h.status, h.last, h.output)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (r *rig) awaitOutput(text string) {
	r.t.Helper()
	r.await(text, func(h heard) bool { return strings.Contains(h.output, text) })
}

func (r *rig) xdotool(args ...string) error {
	command := exec.Command("xdotool", args...)
	command.Env = append(os.Environ(), r.display)
	return command.Run()
}

func (r *rig) press(key string) {
	r.t.Helper()
	must(r.t, r.xdotool("key", key))
}

func (r *rig) send(op loopcore.Op) { r.server.Send(loopcore.Command{Op: op}) }

func (r *rig) set(patch loopcore.Patch) {
	r.server.Send(loopcore.Command{Op: loopcore.Set, Patch: patch})
}

func (r *rig) pause() heard {
	r.t.Helper()
	r.send(loopcore.Pause)
	return r.await("the pause", func(h heard) bool { return h.status.Paused })
}

// step returns when the frame that a step makes has arrived.
func (r *rig) step(op loopcore.Op) heard {
	r.t.Helper()
	before := r.now().last.Index
	r.send(op)
	return r.await("the step", func(h heard) bool { return h.last.Index > before })
}
