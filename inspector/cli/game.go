package cli

import (
	"context"
	"runtime"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

// game is a page, a command, or with neither a game that connects by itself.
// The command line and the window both attach through it.
type game struct {
	page    *web.Page
	command process.Line

	browser             browserFlags
	seed                int64
	noProbe, noPictures bool
	headless            bool
	keepsOutput         bool // What the game prints is kept for the window.
}

func (g game) isProbed() bool { return len(g.command.Args) > 0 && !g.noProbe }

// target is the game as a session takes it.
func (g game) target() session.Target {
	target := session.Target{Connect: func(ctx context.Context, observer source.Observer) (source.Source, error) {
		return g.connect(ctx, observer)
	}}
	if g.page != nil {
		target.Text = g.page.Location()
		target.IsPage = true
	} else if len(g.command.Args) > 0 {
		target.Text = portableText(g.command)
	}
	if g.page != nil || g.isProbed() && runtime.GOOS == "linux" {
		target.Check = g.check
	}
	return target
}

// connect listens for the game, and starts it if that is ours to do.
func (g game) connect(ctx context.Context, observer source.Observer) (*source.Attached, error) {
	switch {
	case g.page != nil:
		return g.connectPage(ctx, observer)
	case g.isProbed():
		return native.Attach(native.LiveOptions{
			Command: g.command.Args, Dir: g.command.Dir, Library: native.FindLibrary,
			NoPictures: g.noPictures, KeepOutput: g.keepsOutput,
		}, observer)
	}
	return source.Attach(source.CommandLine(g.command, g.keepsOutput), observer)
}

func (g game) connectPage(ctx context.Context, observer source.Observer) (*source.Attached, error) {
	onlyServed := g.browser.program == noBrowser && g.page.IsFile()
	var live *web.Live
	attached, err := source.Attach(func(link source.Link) (_ source.Launcher, err error) {
		if onlyServed {
			live, err = web.Serve(*g.page, link, g.seed)
			return nil, err
		}
		options := g.browserOptions(g.headless, g.seed)
		options.KeepConsole = g.keepsOutput
		options.Reloads = !g.headless
		live, err = web.Open(ctx, *g.page, link, options)
		return live, err
	}, observer)
	if err != nil {
		return nil, err
	}
	attached.GiveCues(func(int) bool { return true })
	switch {
	case onlyServed:
		attached.AfterClose(live.Close)
		attached.Invite("Open this address in a browser:", live.Address)
	case g.page.IsFile():
		attached.Invite("Any browser can open it at:", live.Address)
	default:
		attached.Invite("", "")
	}
	return attached, nil
}

// browserOptions is for work that needs a browser of ours, even after --browser none.
func (g game) browserOptions(headless bool, seed int64) web.Options {
	options := g.browser.options(headless, seed)
	if options.Program == noBrowser {
		options.Program = ""
	}
	return options
}

// check plays the game as the check command does with no flags, but for those of the browser.
func (g game) check(ctx context.Context, progress func(done, total int, doing string)) (check.Result, error) {
	o := defaultCheckOptions()
	o.WantsPicture = true // The window can export the report.
	o.Width, o.Height = g.browser.size.width, g.browser.size.height
	o.Progress = progress
	if g.page == nil {
		library, err := native.FindLibrary()
		if err != nil {
			return check.Result{}, err
		}
		return checkCommandLine(ctx, g.command, library, defaultSeed, o)
	}
	browser, err := web.StartBrowser(ctx, g.browserOptions(true, defaultSeed))
	if err != nil {
		return check.Result{}, err
	}
	defer browser.Close()
	return checkPage(ctx, browser, g.page.Location(), o)
}
