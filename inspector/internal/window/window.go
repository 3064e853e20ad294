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

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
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

func windowTitle(subject string) string {
	return strings.TrimPrefix(readable.Line(subject)+" - loopscope", " - ")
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
	w = giu.NewMasterWindow(windowTitle(title), p.Width, p.Height, 0)
	w.SetStyle(nil)
	// giu's own key handler panics on F13 and up. We read keys through imgui.
	giu.Context.Backend().SetKeyCallback(func(_, _, _, _ int) {})
	return w, nil
}

// setUpImgui makes the look the same on every machine, and gives each key one
// effect: with keyboard navigation, Space would also press a button.
func setUpImgui() {
	io := imgui.CurrentIO()
	io.SetConfigFlags(io.ConfigFlags() &^ (imgui.ConfigFlagsViewportsEnable | imgui.ConfigFlagsNavEnableKeyboard | imgui.ConfigFlagsDockingEnable))
	giu.Context.FontAtlas = &giu.FontAtlas{}
	ui.LoadFonts()
}

func (a *app) runWindow(ctx context.Context, o Options) error {
	path := prefs.Path()
	a.prefs = prefs.Load(path)
	loaded := a.prefs
	w, err := openWindow(a.session.Settings.Games().Title, a.prefs)
	if err != nil {
		return err
	}
	restoreTimers := sharpenTimers()
	defer restoreTimers()
	setUpImgui()
	a.monitorScale = scaleOfMonitor()
	if a.monitorScale > 1 {
		w.SetSize(int(float32(a.prefs.Width)*a.monitorScale), int(float32(a.prefs.Height)*a.monitorScale))
	}
	if err := a.session.Start(); err != nil {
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
	place := placement{window: w}
	title := ""
	restyle := func() {
		a.restyle()
		giu.Context.Backend().SetBgColor(giu.ToVec4Color(ui.Backdrop()))
	}
	giu.Context.Backend().SetAfterRenderHook(func() {
		restyle()
		place.follow(a.session.Game.PageWidth(), a.monitorScale)
		a.game.picture.load()
		a.commands.pair.load()
		if now := windowTitle(a.session.Run.About().Title); now != title {
			title = now
			giu.Context.Backend().SetWindowTitle(title)
		}
		if a.isIdle() {
			a.doze()
		}
		pace.wait()
	})
	restyle()
	var crash error
	w.Run(func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash = fmt.Errorf("the window failed: %v\n%s", cause, debug.Stack())
				imgui.CurrentIO().SetConfigErrorRecoveryEnableAssert(false)
				w.Close()
			}
		}()
		if ctx.Err() != nil || a.commands.quitWanted {
			w.Close()
		}
		a.frame()
		if a.afterFrame != nil {
			a.afterFrame()
		}
		size := imgui.CurrentIO().DisplaySize()
		a.prefs.Width = int(float32(place.chosenWidth(int(size.X))) / a.monitorScale)
		a.prefs.Height = int(size.Y / a.monitorScale)
	})
	if path != "" && !a.prefs.Equal(loaded) {
		if err := a.prefs.Save(path); err != nil {
			fmt.Fprintln(os.Stderr, "loopscope: the window's layout was not saved:", readable.Line(err.Error()))
		}
	}
	return errors.Join(crash, a.Close())
}
