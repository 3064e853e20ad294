// Package window is the inspector's window. With widgets, it is all that touches
// giu and needs cgo.
package window

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
	"unsafe"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/loopcore"
)

// Options is how the window is shown.
type Options struct {
	// Duration is the real time after which it closes. With 0, it stays open.
	Duration time.Duration
	// Embedded is set inside a user's program, whose collector is its own affair.
	Embedded bool
}

// Show starts a session and shows it, until the user closes the window or the
// context ends. Call it from the main goroutine.
func Show(ctx context.Context, s *session.Session, o Options) error {
	return newApp(s).runWindow(ctx, o)
}

func noDisplay(cause any) error {
	return fmt.Errorf(`cannot open a window (%v); it needs a display with OpenGL 3. "loopscope run" works without one`, cause)
}

func openWindow(title string, p prefs.Prefs) (w *giu.MasterWindow, err error) {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, noDisplay("DISPLAY is not set")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = noDisplay(cause)
		}
	}()
	w = giu.NewMasterWindow(strings.TrimPrefix(readable.Line(title)+" - loopscope", " - "), p.Width, p.Height, 0)
	w.SetStyle(nil)
	// giu's own key handler panics on F13 and up. We read keys through imgui.
	giu.Context.Backend().SetKeyCallback(func(_, _, _, _ int) {})
	return w, nil
}

// setUpImgui makes the look the same on every machine, and gives each key one
// effect: with keyboard navigation, Space would also press a button.
func (a *app) setUpImgui() {
	io := imgui.CurrentIO()
	io.SetConfigFlags(io.ConfigFlags() &^ (imgui.ConfigFlagsViewportsEnable | imgui.ConfigFlagsNavEnableKeyboard | imgui.ConfigFlagsDockingEnable))
	giu.Context.FontAtlas = &giu.FontAtlas{}
	add := func(ttf []byte) *imgui.Font {
		config := imgui.NewFontConfig()
		defer config.Destroy()
		config.SetFontDataOwnedByAtlas(false) // the bytes are static, and not C's to free
		return io.Fonts().AddFontFromMemoryTTFV(uintptr(unsafe.Pointer(&ttf[0])), int32(len(ttf)), loopcore.TextHeight, config, nil)
	}
	io.SetFontDefault(add(goregular.TTF))
	a.mono = add(gomono.TTF)
}

func (a *app) runWindow(ctx context.Context, o Options) error {
	path := prefs.Path()
	a.prefs = prefs.Load(path)
	loaded := a.prefs
	w, err := openWindow(a.Settings.Games().Title, a.prefs)
	if err != nil {
		return err
	}
	a.setUpImgui()
	a.monitorScale = max(imgui.CurrentStyle().FontScaleDpi(), 1)
	if runtime.GOOS == "darwin" { // it scales the whole framebuffer itself
		a.monitorScale = 1
	}
	if a.monitorScale > 1 {
		w.SetSize(int(float32(a.prefs.Width)*a.monitorScale), int(float32(a.prefs.Height)*a.monitorScale))
	}
	if err := a.Start(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if !o.Embedded {
		go limitGarbage(ctx)
	}
	if o.Duration > 0 {
		ctx, cancel = context.WithTimeout(ctx, o.Duration)
		defer cancel()
	}

	// giu's own pacing bursts after a stall, so it is given a rate that it never
	// reaches, and throttle does the waiting.
	w.SetTargetFPS(2000)
	w.SetDropCallback(func(paths []string) { a.dropped = paths })
	var pace throttle
	giu.Context.Backend().SetAfterRenderHook(func() {
		a.restyle()
		a.picture.load()
		if a.idle() {
			a.doze()
		}
		pace.wait()
	})
	a.restyle()
	var crash error
	w.Run(func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash = fmt.Errorf("the window failed: %v\n%s", cause, debug.Stack())
				imgui.CurrentIO().SetConfigErrorRecoveryEnableAssert(false)
				w.Close()
			}
		}()
		if ctx.Err() != nil {
			w.Close()
		}
		a.frame()
		if a.afterFrame != nil {
			a.afterFrame()
		}
		size := imgui.CurrentIO().DisplaySize()
		a.prefs.Width, a.prefs.Height = int(size.X/a.monitorScale), int(size.Y/a.monitorScale)
	})
	if path != "" && a.prefs != loaded {
		if err := a.prefs.Save(path); err != nil {
			fmt.Fprintln(os.Stderr, "loopscope: the window's layout was not saved:", readable.Line(err.Error()))
		}
	}
	return errors.Join(crash, a.Close())
}

// doze waits between the frames of an idle window. Only a frame sees input, but
// a saved preset or a game's news ends the wait early.
func (a *app) doze() {
	const naps, nap = 4, 50 * time.Millisecond
	for range naps {
		time.Sleep(nap)
		a.Poll()
		if a.activity() != a.seen {
			return
		}
	}
}

// throttle holds the window to 60 frames a second, unless vsync paces it.
type throttle struct {
	last   time.Time
	probes []time.Duration
	floor  time.Duration
}

const vsyncProbes = 40

func (t *throttle) wait() {
	took, floor := time.Since(t.last), t.floor
	if len(t.probes) < vsyncProbes {
		t.probes = append(t.probes, took)
		if len(t.probes) == vsyncProbes {
			t.floor = floorAfter(t.probes[vsyncProbes/4:])
		}
	}
	if took >= floor {
		t.last = time.Now()
		return
	}
	time.Sleep(floor - took)
	t.last = t.last.Add(floor)
}

// floorAfter looks at unthrottled frames. If they keep to the rate of a monitor,
// vsync works, and needs no help.
func floorAfter(frames []time.Duration) time.Duration {
	for _, rate := range []time.Duration{60, 75, 90, 100, 120, 144, 165, 170, 180, 240, 360} {
		period, near := time.Second/rate, 0
		for _, took := range frames {
			if (took - period).Abs() < period/25 {
				near++
			}
		}
		if near > len(frames)*2/3 {
			return period / 2
		}
	}
	return time.Second / 60
}
