// Package window draws the inspector's window, on top of a session.Session. This package, window/ui and widgets are the
// only code that needs giu and cgo. Each panel is a type with its own state. app.go creates the panels, and layout.go
// places them.
//
// # How a frame reaches the graph
//
//  1. Loop.runPhase, in package loopcore, runs the game one phase at a time. After the drawing, it passes a Report to the
//     loop's observers.
//  2. One observer copies the report into a loopcore.Queue. For an attached game, the report is sent over the protocol
//     first. A full queue drops frames and counts them, so a live loop never waits for the window. The CSV and the
//     recording have a separate queue.
//  3. In each frame of the window, Session.Poll calls Source.Poll, which moves the queued reports into the lane's History.
//  4. timelinePanel asks widgets/chart to turn that history into shapes, and widgets.Surface paints them with imgui.
//
// Package session describes how a slider's value reaches the loop, and how the window moves to another game.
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
	// Duration is the real time after which the window closes. With 0, it stays open.
	Duration time.Duration
	// Embedded is set when the window runs inside a user's program. We then leave the garbage collector's settings alone.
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

// setUpImgui loads our fonts, so that the window looks the same on every machine. It also turns off imgui's keyboard navigation,
// with which Space would press a button as well as pause the game.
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
	restoreTimers := raiseTimerResolution()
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

	// giu's frame limiter runs a burst of frames after a stall. So give it a rate that it never reaches, and let
	// throttle do the waiting.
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
			a.waitWhileIdle()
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
