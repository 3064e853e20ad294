package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/source"
)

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
	settings, paths, printer := addSettingFlags(cmd), addOutputFlags(cmd), addPrinter(cmd)
	unused := []string{"scene", "clock", "live", "refresh", "jitter", "seed", "frames", "process", "page"}
	for _, name := range unused {
		_ = cmd.Flags().MarkHidden(name) // they exist
	}
	var headless, paused bool
	var length duration
	cmd.Flags().BoolVar(&headless, "headless", false, "Open no window; print the figures when the game ends")
	cmd.Flags().BoolVar(&paused, "paused", false, "Pause the game when it connects")
	cmd.Flags().Var(&length, "duration", "End after this much real time, counted from now")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		o := session.Options{
			Title: "attached game", Attach: true, PresetDir: settings.dir, Paused: paused,
			Duration: time.Duration(length), Output: *paths, Quiet: printer.json,
		}
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, o.Command = args[:dash], args[dash:]
		}
		if len(args) > 1 {
			return usagef("put -- before the game's command, as in: loopscope attach -- go run ./mygame")
		} else if len(args) == 1 {
			o.Preset = args[0]
		}
		if err := errors.Join(printer.besides(paths), checkOverlap([]string{paths.CSV, paths.Record}, args...),
			settings.refuse("an attached game, which has its own scene, clock and display", unused...)); err != nil {
			return err
		}
		if o.Flags, err = settings.patch(); err != nil {
			return err
		}
		if o.Output.NamedLater = true; headless {
			return attachHeadless(cmd, o, printer)
		}
		if printer.json || len(printer.failOn) > 0 {
			return usagef("--json and --fail-on need --headless")
		}
		return openWindow(cmd.Context(), o)
	}
	return cmd
}

func attachHeadless(cmd *cobra.Command, o session.Options, printer *printer) error {
	var run tally
	o.Observe = run.add
	s, err := session.New(o)
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		return err
	}
	game := s.Attached()
	exitErr := followGame(cmd, s, game)
	closeErr := s.Close() // after this, the tally is ours
	if game.Poll(); game.Connections == 0 {
		return errors.Join(exitErr, closeErr, errors.New("no game connected; it must call remote.Attach, with LOOPSCOPE_ADDR set"))
	}
	r := run.result(cmd.Context(), findings.Subject{})
	r.heading = "Attached to " + s.Lane().Title
	return errors.Join(printer.print(r), exitErr, closeErr)
}

// followGame waits for the duration, Ctrl-C, or the end of a game that we started.
func followGame(cmd *cobra.Command, s *session.Session, game *source.Attached) error {
	ctx := cmd.Context()
	if s.Options.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.Options.Duration)
		defer cancel()
	}
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	told := map[string]bool{"": true}
	for sinceExit := 0; ctx.Err() == nil && !unheard(cmd, s.FileErr()); <-ticker.C {
		s.Poll()
		news := []string{game.Refusal, s.Notice.Text, s.Lane().Status.Reason}
		if s.PresetErr != nil {
			news = append(news, s.PresetErr.Error())
		}
		for _, text := range news {
			if !told[text] {
				told[text] = true
				warn(cmd, "%s", text)
			}
		}
		if game.Process() == nil || game.Process().Exit() == nil {
			continue
		}
		// Its last frames may still be on their way, or a child may be the game.
		if sinceExit++; sinceExit > 5 && !game.Connected {
			if exit := game.Process().Exit(); !exit.Success() {
				return fmt.Errorf("the game failed: %s", exit)
			}
			break
		}
	}
	if stuck := s.Lane().Hung; stuck > 0 {
		return fmt.Errorf("the game hangs: it has sent no frame for %.0f s", stuck.Seconds())
	}
	return nil
}
