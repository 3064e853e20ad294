package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

type attachFlags struct {
	gameFlags
	paths   *writers.Paths
	printer *printer

	paused bool
	length duration
}

func attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [PRESET] [PAGE] [-- COMMAND...]",
		Short: "Inspect a browser game, a Linux program, or a game that connects",
		Long: `Inspect a browser game, a Linux program, or a game that connects.

A PAGE is a folder with an index.html, an HTML file, or an http address. It is
opened unchanged in Chrome, Chromium or Edge, with a fresh profile. With
--browser none, loopscope only prints an address to open in any browser.

With a command, loopscope starts the game, and stops it on exit. On Linux it
preloads a probe, so an OpenGL, Vulkan or SDL game needs no change.
` + native.AntiCheatWarning + `

A game may also connect by itself, with remote.Attach or a client; the probe
then does nothing. With no command, loopscope prints the address to put in
LOOPSCOPE_ADDR. Settings and a preset, if given, are sent to the game.
Otherwise it keeps its own settings, and the defaults below do not apply.`,
		Example: `  loopscope attach ./mygame --refresh 144
  loopscope attach http://localhost:5173
  loopscope attach -- love .
  loopscope attach -- go run ./mygame
  loopscope attach --headless --duration 30s --fail-on any -- ./server
  loopscope attach ./mygame --headless --duration 30s --fail-on hitch --input "1s click #start"`,
	}
	f := &attachFlags{gameFlags: gameFlags{settingFlags: addSettingFlags(cmd)}, paths: addOutputFlags(cmd), printer: addPrinter(cmd)}
	for _, name := range notForAttachedGames() {
		cmd.Flags().Lookup(name).Hidden = !slices.Contains(pageKeys, name)
	}
	f.browser = addBrowserFlags(cmd)
	cmd.Flags().BoolVar(&f.browser.Headless, "headless", false, "Open no window; print the figures when the game ends")
	addInputFlag(cmd)
	cmd.Flags().BoolVar(&f.paused, "paused", false, "Pause the game when it connects")
	cmd.Flags().Var(&f.length, "duration", "End after this much real time")
	cmd.Flags().BoolVar(&f.browser.NoProbe, "no-probe", false, "Do not preload the probe; the game must connect by itself")
	cmd.Flags().BoolVar(&f.browser.NoPictures, "no-pictures", false, "Do not take pictures of a Linux program")
	cmd.Flags().BoolVar(&f.browser.NoSampling, "no-sampling", false, "Do not sample stack traces, which name the function behind a stall")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := f.options(args)
		if err != nil {
			return err
		}
		if f.browser.Headless {
			return f.runHeadless(o)
		}
		g := f.game()
		o.Target = targetOf(g)
		o.Finder = finder{options: g.Options, play: g.Play}
		o.Connect = func(files *writers.Files) (source.Source, error) { return f.connect(toFiles{files}) }
		return openWindow(cmd.Context(), o, time.Duration(f.length))
	}
	return cmd
}

// notForAttachedGames lists the flags that apply only to loopscope's built-in scenes.
func notForAttachedGames() []string {
	names := []string{"live", "frames", "process", "page"}
	for _, key := range loopcore.Keys() {
		if !key.AppliesTo(loopcore.InAttachedGame) {
			names = append(names, flagName(key.Name))
		}
	}
	return names
}

func (f *attachFlags) options(args []string) (o session.Options, err error) {
	if args, err = f.takeGame(args); err != nil {
		return o, err
	}
	if len(args) > 1 {
		return o, usagef("put -- before the game's command, as in: loopscope attach -- go run ./mygame")
	}
	if !f.browser.Headless && (f.printer.json || len(f.printer.failOn) > 0) {
		return o, usagef("--json and --fail-on need --headless")
	}
	err = errors.Join(
		f.printer.yieldToCSV(f.paths),
		checkOverlap([]string{f.paths.CSV, f.paths.Record}, args...),
		f.refuseUnused(),
	)
	if err != nil {
		return o, err
	}
	o = session.Options{Games: session.AttachedGames(), PresetDir: f.dir, Paused: f.paused, Output: *f.paths}
	o.Output.NamedLater = true
	if len(args) == 1 {
		o.Preset = args[0]
	}
	if o.Flags, err = f.patch(); err != nil {
		return o, err
	}
	// A page gets its seed once, when it loads. So the seed goes into the play, and is not sent as a setting.
	settings, _ := loopcore.Defaults().Apply(o.Flags)
	delete(o.Flags, "seed")
	return o, f.readInput(f.browser.play(settings.Seed))
}

func (f *attachFlags) readInput(play game.Play) (err error) {
	if f.play, err = withInputFlag(f.cmd, play); err != nil {
		return err
	}
	if f.isProbed() {
		if err := native.CheckScript(f.play.Script); err != nil {
			return usagef("--input: %w", err)
		}
	}
	return nil
}

// pageKeys are the settings that apply to a browser game.
var pageKeys = []string{"fps", "step", "slow", "refresh", "seed"}

// refuseUnused returns a usage error if a flag was given that has no effect on this kind of game.
func (f *attachFlags) refuseUnused() error {
	if len(f.command) == 0 {
		if err := f.refuse("a game that is not started by a command", "no-probe", "no-pictures"); err != nil {
			return err
		}
	}
	if !f.isProbed() && (f.page == nil || f.browser.Browser == game.NoBrowser) {
		if err := f.refuse("this game; it needs a page in loopscope's browser, or a program with the probe", "input", "no-sampling"); err != nil {
			return err
		}
	}
	if f.page == nil {
		unused := slices.DeleteFunc(notForAttachedGames(), func(name string) bool { return name == "refresh" && f.isProbed() })
		return cmp.Or(
			f.refuse("an attached game, which has its own scene, clock and display", unused...),
			f.refuse("a game that is not a page", browserFlagNames...),
		)
	}
	unused := slices.DeleteFunc(append(settingNames(), "process", "page"), func(name string) bool {
		return name == "param" || slices.Contains(pageKeys, name)
	})
	return f.refuse("a page, which has its own loop", unused...)
}

// connect starts listening for the game. If the user must start the game, it prints the address to connect to.
func (f *attachFlags) connect(observer source.Observer) (*source.Attached, error) {
	attached, err := f.game().Attach(f.cmd.Context(), observer)
	switch {
	case err != nil:
		return nil, err
	case f.page == nil && len(f.command) == 0, f.browser.Browser == game.NoBrowser:
		f.printInvitation(attached.Invitation())
	case f.page != nil && f.page.IsFile():
		warn(f.cmd, "For another browser, open %s", attached.Invitation())
	}
	return attached, nil
}

func (f *attachFlags) printInvitation(line string) {
	out := f.cmd.OutOrStdout()
	if f.printer.json || f.printer.silent {
		out = f.cmd.ErrOrStderr() // Standard output is in use for the JSON or the CSV.
	}
	fmt.Fprintln(out, line)
}

// toFiles writes an attached game's frames to the output files.
type toFiles struct{ *writers.Files }

func (t toFiles) StartRun(game string) { t.Name(game) }

func (toFiles) CutOff() {}
