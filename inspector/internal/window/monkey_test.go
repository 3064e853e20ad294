package window

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/presets"
)

const awkward = "%s%n ##x ### <b> =1 \x1b[2J \x00 物理 \u202e"

// monkey does what no user would.
type monkey struct {
	headless
	*rand.Rand
	folder string
	preset string
	files  []string
}

func pick[T any](m monkey, of ...T) T { return of[m.IntN(len(of))] }

func (m monkey) act(t *testing.T) {
	// It must stay in its own folder, as it saves files.
	leavesFolder := func(name string) bool { return name == "Up" || name == "Home" }
	spots := slices.DeleteFunc(slices.Sorted(maps.Keys(ui.Spots)), leavesFolder)
	if d := m.commands.files; m.dialogs.isOpen() && !strings.HasPrefix(d.browser.folder, m.folder) && d.browser.folder != "" {
		m.key(imgui.KeyEscape)
		d.browser.folder = ""
		return
	}
	size := m.io.DisplaySize()
	switch n := m.IntN(100); {
	case n < 58 && len(spots) > 0:
		spot := pick(m, spots...)
		m.point(spot, m.Float32(), m.Float32())
		m.press(true)
		if n < 12 {
			m.point(spot, 3*m.Float32()-1, m.Float32())
		}
		m.press(false)
	case n < 68: // wherever, and so into lists that are open
		m.io.AddMousePosEvent(m.io.MousePos().X+float32(m.IntN(40)-20), min(m.io.MousePos().Y+float32(m.IntN(200)), size.Y))
		m.frames(1)
		m.press(true)
		m.press(false)
	case n < 72:
		m.io.AddMouseWheelEvent(0, float32(m.IntN(41)-20))
	case n < 84:
		k := pick(m, append(m.commands.withKeys(), command{key: gameKeys[0]}, command{key: key{code: imgui.KeyEscape}})...).key
		m.io.AddKeyEvent(imgui.ModCtrl, k.withCtrl)
		m.key(k.code)
		m.io.AddKeyEvent(imgui.ModCtrl, false)
	case n < 88:
		m.io.AddInputCharactersUTF8(pick(m, "0", "1e999", "-1", "nan", "3", "1ms", "1/7", awkward))
		m.key(imgui.KeyEnter)
	case n < 92:
		m.io.SetDisplaySize(pick(m, imgui.Vec2{}, imgui.Vec2{X: 1, Y: 1}, imgui.Vec2{X: 90, Y: 700}, imgui.Vec2{X: 900, Y: 60}))
		m.frames(2)
		m.io.SetDisplaySize(pick(m, imgui.Vec2{X: 640, Y: 400}, imgui.Vec2{X: 1280, Y: 800}, imgui.Vec2{X: 1920, Y: 1080}))
	case n < 95:
		m.session.Presets.Pick(pick(m, append(presets.Builtin(), presets.Entry{Name: awkward, Path: m.preset})...))
	case n < 97:
		m.dropped = []string{pick(m, m.files...), pick(m, m.files...)}[:1+m.IntN(2)]
	default:
		title := fmt.Sprintf("title = %q\n", strings.NewReplacer("\x1b", "", "\x00", "").Replace(awkward))
		must(t, os.WriteFile(m.preset, []byte(pick(m, "", "fps = ", title+"scene = 'spring'\nstep = '1/9'", "[[lane]]\n"+title+"[[lane]]", "[[page]]\n"+title)), 0o644))
	}
	m.frames(1)
}

func TestMonkey(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	writeStallingRun(t, "stalls.lsr", true)
	before := runtime.NumGoroutine()
	must(t, os.WriteFile("capture.csv", []byte("Application,MsBetweenPresents\n"+strings.Repeat("%s##a,16.6\n=b,90\n", 50)), 0o644))
	recording, err := os.ReadFile(filepath.Join(packageDir, "../../../loopcore/recording/testdata/version1-swarm.lsr"))
	must(t, err)
	must(t, os.WriteFile("run.lsr", recording, 0o644))
	files := []string{"capture.csv", "run.lsr", "stalls.lsr", "p.toml", "missing", ".", "game", "crash"}
	for seed := range uint64(*monkeys) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := monkey{newHeadless(t, session.Options{}), rand.New(rand.NewPCG(seed, 0)), folder, "p.toml", files}
			for range 1500 {
				m.act(t)
			}
		})
	}
	for deadline := time.Now().Add(2 * time.Minute); runtime.NumGoroutine() > before; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
			t.Fatal("goroutines are left")
		}
	}
}
