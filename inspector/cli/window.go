package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

func windowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "loopscope [PRESET|FILE]",
		Short: "A debugger for time in games",
		Long: `loopscope is a debugger for time in games.

With no command it opens the window, on a preset, a lesson, a recording or a
capture. Flags override the preset. In the window, F1 lists the keys.`,
		Example: `  loopscope
  loopscope judder
  loopscope my-preset.toml --fps 25 --paused`,
		Args:                       arguments(0, 1, "one preset or file"),
		SuggestionsMinimumDistance: 2,
	}
	settings, paths := addSettingFlags(cmd), addOutputFlags(cmd)
	var length duration
	var paused bool
	cmd.Flags().BoolVar(&paused, "paused", false, "Open paused")
	cmd.Flags().Var(&length, "duration", "Close the window after this much real time")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkOverlap([]string{paths.CSV, paths.Record}, append(args, settings.frames)...); err != nil {
			return err
		}
		o := session.Options{
			Games: lanes.Scenes(), PresetDir: settings.dir, Page: settings.page - 1,
			Paused: paused, Past: loopcore.DefaultPast, Output: *paths,
		}
		if len(args) > 0 && framefile.HoldsFrames(args[0], settings.dir) {
			file, err := openFile(cmd, args[0], settings.process)
			if err != nil {
				return err
			}
			defer file.Close()
			o.File = file
			args = nil
		} else if len(args) > 0 {
			o.Preset = args[0]
		}
		setup, err := settings.setup(args)
		if err != nil && len(args) > 0 && len(cmd.SuggestionsFor(args[0])) > 0 {
			return usagef("%w; did you mean the command %q?", err, cmd.SuggestionsFor(args[0])[0])
		} else if err != nil {
			return err
		}
		o.Frames = setup.Frames
		o.Flags, _ = settings.patch() // They were checked with the setup.
		return openWindow(cmd.Context(), o, time.Duration(length))
	}
	return cmd
}
