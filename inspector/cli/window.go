package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

func windowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "loopscope [PRESET|FILE|BEFORE AFTER]",
		Short: "A debugger for time in games",
		Long: `loopscope is a debugger for time in games.

With no command it opens the window, on a preset, a lesson, a recording or a
capture. With two files or folders of runs, it compares them. Flags override the
preset. In the window, F1 lists the keys.`,
		Example: `  loopscope
  loopscope judder
  loopscope my-preset.toml --fps 25 --paused
  loopscope before.lsr after.lsr`,
		Args:                       arguments(0, 2, "one preset or file, or two files to compare"),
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
		if len(args) == 2 {
			if err := checkComparable(cmd, args, settings.dir); err != nil {
				return err
			}
			o.Before, o.After = args[0], args[1]
			o.Process = settings.process
			args = nil
		} else if len(args) > 0 && framefile.HoldsFrames(args[0], settings.dir) {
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
		o.Flags, _ = settings.patch() // settings.setup has already returned any error.
		return openWindow(cmd.Context(), o, time.Duration(length))
	}
	return cmd
}

// checkComparable returns a usage error unless both arguments are recordings, captures or folders. Two arguments may
// also be a mistyped command and its argument, so the error suggests a similar command.
func checkComparable(cmd *cobra.Command, args []string, presetDir string) error {
	for _, path := range args {
		if info, err := os.Stat(path); err == nil && info.IsDir() || framefile.HoldsFrames(path, presetDir) {
			continue
		}
		if suggestions := cmd.SuggestionsFor(path); len(suggestions) > 0 {
			return usagef("%.60q is not a file to compare; did you mean the command %q?", path, suggestions[0])
		}
		return usagef("%.60q is not a recording or a capture; two arguments must be two runs to compare", path)
	}
	return nil
}
