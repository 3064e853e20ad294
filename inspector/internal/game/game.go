// Package game finds, launches and checks the user's game, for both the command line and the window. It may import
// base, lanes, in, judge and out.
package game

import (
	"context"
	"debug/buildinfo"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
)

// NoBrowser is the value of Options.Browser that opens no browser for attach. The user opens the page instead.
const NoBrowser = "none"

// Options is how games are started. It holds for every game of one command or window.
type Options struct {
	Browser          string // If this is empty, the usual places are searched.
	Offline, Isolate bool
	// Root is the folder that is served, if that is above the page's own.
	Root string

	// These are for an attached game.
	NoProbe, NoPictures, NoSampling bool
	Headless                        bool
	KeepsOutput                     bool // What the game prints is kept for the window.
}

// Game is a page or a command. If it has neither, it is a game that connects to the inspector by itself.
type Game struct {
	Page    *web.Page
	Command process.Line
	Options
	// Play is what a check plays. Its seed and size also apply to an attached page.
	Play Play
	// Input is played in the attached game, each time loopscope starts or restarts it.
	Input probe.Script
}

// IsProbed reports whether it is a command that gets the preloaded probe.
func (g Game) IsProbed() bool { return len(g.Command.Args) > 0 && !g.NoProbe }

// CanCheck reports whether a copy of it can be played on modelled displays.
func (g Game) CanCheck() bool { return g.Page != nil || g.IsProbed() && runtime.GOOS == "linux" }

// Text returns the text that Find turns back into this game, from any working folder.
func (g Game) Text() string {
	switch {
	case g.Page != nil:
		return g.Page.Location()
	case len(g.Command.Args) > 0:
		return portableText(g.Command)
	}
	return ""
}

// WrittenIn returns the game's likely language or engine, by its name in "loopscope code". It returns "" if that is not
// known.
func (g Game) WrittenIn() string {
	switch {
	case g.Page != nil:
		return "js"
	case len(g.Command.Args) == 0:
		return ""
	}
	isEbitengine := func(m *debug.Module) bool { return strings.HasPrefix(m.Path, "github.com/hajimehoshi/ebiten") }
	if info, err := buildinfo.ReadFile(g.Command.Args[0]); err == nil && slices.ContainsFunc(info.Deps, isEbitengine) {
		return "ebitengine"
	}
	target, _ := loopcode.ForCommand(g.Command.Args)
	return target.Name
}

// Attach listens for the game, and starts it if it is a page or a command. The context applies only to the launch.
func (g Game) Attach(ctx context.Context, observer source.Observer) (*source.Attached, error) {
	switch {
	case g.Page != nil:
		return g.attachPage(ctx, observer)
	case g.IsProbed():
		return native.Attach(native.LiveOptions{
			Command: g.Command.Args, Dir: g.Command.Dir, Library: native.FindLibrary,
			NoPictures: g.NoPictures, NoSampling: g.NoSampling, KeepOutput: g.KeepsOutput, Script: g.Input,
		}, observer)
	}
	return source.Attach(source.CommandLine(g.Command, g.KeepsOutput), observer)
}

func (g Game) attachPage(ctx context.Context, observer source.Observer) (*source.Attached, error) {
	onlyServed := g.Browser == NoBrowser && g.Page.IsFile()
	var live *web.Live
	attached, err := source.Attach(func(link source.Link) (_ source.Launcher, err error) {
		if onlyServed {
			live, err = web.Serve(*g.Page, link, g.Play.Seed)
			return nil, err
		}
		options := g.browserOptions()
		options.Setup = g.Play.pageSetup()
		options.Headless = g.Headless
		options.KeepConsole = g.KeepsOutput
		options.Reloads = !g.Headless
		options.CanGoBack = !g.Headless
		options.Samples = !g.NoSampling
		options.Script = g.Input
		live, err = web.Open(ctx, *g.Page, link, options)
		return live, err
	}, observer)
	if err != nil {
		return nil, err
	}
	attached.GiveCues()
	switch {
	case onlyServed:
		attached.AfterClose(live.Close)
		attached.Invite("Open this address in a browser:", live.Address)
	case g.Page.IsFile():
		attached.Invite("Any browser can open it at:", live.Address)
	default:
		attached.Invite("", "")
	}
	return attached, nil
}

// browserOptions returns the options for a headless browser. It ignores NoBrowser, because a check cannot work without
// a browser.
func (o Options) browserOptions() web.Options {
	options := web.Options{Program: o.Browser, Headless: true, Offline: o.Offline, Isolate: o.Isolate}
	if options.Program == NoBrowser {
		options.Program = ""
	}
	return options
}
