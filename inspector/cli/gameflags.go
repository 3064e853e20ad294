package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/presets"
)

// gameFlags hold the game that attach or tune was given: a PAGE, or a COMMAND after "--".
type gameFlags struct {
	*settingFlags
	browser *browserFlags

	command []string
	page    *web.Page // This is nil unless the game is a page.
	play    game.Play // Its script comes from --input.
}

// takeGame stores the command or the page that args names, if any, and returns the other arguments.
func (f *gameFlags) takeGame(args []string) (rest []string, err error) {
	if dash := f.cmd.ArgsLenAtDash(); dash >= 0 {
		f.command = args[dash:]
		args = args[:dash]
	}
	return f.takePage(args)
}

// notConnectedError explains why a game that was started by a command sent no frame.
func (f *gameFlags) notConnectedError(progress source.Progress) error {
	const unconnected = "no game connected; it must call remote.Attach, with LOOPSCOPE_ADDR set"
	if !f.isProbed() {
		return errors.New(unconnected)
	}
	why := cmp.Or(progress.Process.Unseen, "it sees programs that draw with Vulkan, GLX, EGL, or SDL 2 or 3")
	return errors.New(unconnected + "\nThe probe saw no frame either: " + why)
}

// takePage stores the page that the last argument names, if any, and returns the other arguments. If a preset and a
// folder share that name, and the folder has no game in it, the argument means the preset.
func (f *gameFlags) takePage(args []string) (rest []string, err error) {
	if len(args) == 0 || len(f.command) > 0 {
		return args, nil
	}
	last := args[len(args)-1]
	// If a browser flag was given, the user meant a page. A mistyped path then gets an error about the page.
	if !web.LooksLikePage(last) && !slices.ContainsFunc(browserFlagNames, f.cmd.Flags().Changed) {
		return args, nil
	}
	page, err := web.FindPage(last)
	if err != nil {
		if entry, presetErr := presets.Find(last, f.dir); presetErr == nil && entry.Path != last {
			return args, nil
		}
		return nil, err
	}
	if f.browser.Browser == game.NoBrowser && !page.IsFile() {
		return nil, usagef("--browser none needs a folder or a file, as loopscope cannot add the probe to another server's page")
	}
	if page, err = page.Under(f.browser.Root); err != nil {
		return nil, err
	}
	f.page = &page
	return args[:len(args)-1], nil
}

func (f *gameFlags) isProbed() bool { return f.game().IsProbed() }

func (f *gameFlags) game() game.Game {
	g := game.Game{Page: f.page, Command: process.Line{Args: f.command}, Options: f.browser.Options, Play: f.play, Input: f.play.Script}
	// A check started from the window replays the recorded input. That recording already includes the --input script,
	// so clear the script here.
	g.Play.Script = nil
	g.Play.Refreshes = nil
	g.KeepsOutput = !g.Headless
	return g
}
