package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

type attachFlags struct {
	*settingFlags
	paths   *writers.Paths
	printer *printer

	headless, paused bool
	length           duration
	command          []string
}

func attachCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach [PRESET] [-- COMMAND...]",
		Short: "Inspect a game that runs in its own process",
		Long: `Inspect a game that runs in its own process, and calls remote.Attach.

With a command, loopscope starts the game, and ends it on closing. Without one,
it prints the address to put in LOOPSCOPE_ADDR. Settings and a preset, if given,
are sent to the game.`,
		Example: `  loopscope attach -- go run ./mygame
  loopscope attach --headless --duration 30s --fail-on any -- ./server`,
	}
	f := &attachFlags{settingFlags: addSettingFlags(cmd), paths: addOutputFlags(cmd), printer: addPrinter(cmd)}
	for _, name := range notForAttachedGames() {
		_ = cmd.Flags().MarkHidden(name) // Each of them exists.
	}
	cmd.Flags().BoolVar(&f.headless, "headless", false, "Open no window; print the figures when the game ends")
	cmd.Flags().BoolVar(&f.paused, "paused", false, "Pause the game when it connects")
	cmd.Flags().Var(&f.length, "duration", "End after this much real time, counted from now")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := f.options(args)
		if err != nil {
			return err
		}
		if f.headless {
			return f.runHeadless(o)
		}
		o.Connect = func(files *writers.Files) (source.Source, error) { return f.connect(toFiles{files}) }
		return openWindow(cmd.Context(), o, time.Duration(f.length))
	}
	return cmd
}

// notForAttachedGames lists the flags that only a run of our own has a use for.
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
	if dash := f.cmd.ArgsLenAtDash(); dash >= 0 {
		f.command = args[dash:]
		args = args[:dash]
	}
	if len(args) > 1 {
		return o, usagef("put -- before the game's command, as in: loopscope attach -- go run ./mygame")
	}
	if !f.headless && (f.printer.json || len(f.printer.failOn) > 0) {
		return o, usagef("--json and --fail-on need --headless")
	}
	err = errors.Join(
		f.printer.besides(f.paths),
		checkOverlap([]string{f.paths.CSV, f.paths.Record}, args...),
		f.refuse("an attached game, which has its own scene, clock and display", notForAttachedGames()...),
	)
	if err != nil {
		return o, err
	}
	o = session.Options{Games: lanes.Games{Title: "attached game"}, PresetDir: f.dir, Paused: f.paused, Output: *f.paths}
	o.Output.NamedLater = true
	if len(args) == 1 {
		o.Preset = args[0]
	}
	o.Flags, err = f.patch()
	return o, err
}

// connect listens for the game. If we are not to start it, it prints the address.
func (f *attachFlags) connect(observer source.Observer) (*source.Attached, error) {
	game, err := source.Attach(f.command, observer)
	if err != nil || len(f.command) > 0 {
		return game, err
	}
	out := f.cmd.OutOrStdout()
	if f.printer.json || f.printer.silent {
		out = f.cmd.ErrOrStderr() // Standard output is taken.
	}
	fmt.Fprintln(out, game.Invitation())
	return game, nil
}

// toFiles writes an attached game's frames to the output files.
type toFiles struct{ *writers.Files }

func (t toFiles) StartRun(game string) { t.Name(game) }

func (toFiles) CutOff() {}
