package cli

import (
	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/timestep"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [PRESET]",
		Short: "Feed the same frames to several loops, and print a table",
		Long:  "Feed the same frames to several loops, and print a table. Without --loops it\ncompares the preset's lanes, or else every loop.",
		Example: `  loopscope compare --loops fixed,ebitengine,godot3,smooth --refresh 60 --jitter 1ms
  loopscope compare uncontrolled`,
		Args: arguments(0, 1, "one preset"),
	}
	settings, printer := addSettingFlags(cmd), addPrinter(cmd)
	var loops []string
	var length duration
	cmd.Flags().StringSliceVar(&loops, "loops", nil, "The loops to compare, as `A,B,C`")
	cmd.Flags().Var(&length, "duration", "How long to run (default 10s, or all of --frames)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		setup, err := settings.setup(args)
		if err != nil {
			return err
		}
		if patch, _ := settings.patch(); patch["clock"] == string(loopcore.Live) {
			return usagef("compare gives each loop the same frames, so it cannot use the live clock")
		}
		if len(loops) == 0 && len(setup.Lanes) == 0 {
			loops = timestep.Names()
		}
		if len(loops) > 0 {
			setup.Lanes = nil
		}
		for _, loop := range loops {
			setup.Lanes = append(setup.Lanes, lanes.Lane{Edits: loopcore.Patch{"loop": loop}})
		}
		setup = setup.With(loopcore.Patch{"clock": string(loopcore.Modelled)})
		specs, err := setup.Specs()
		if err != nil {
			return usageError{err}
		}
		results := make([]result, len(specs))
		for i, spec := range specs {
			if results[i], err = runLane(cmd, setup, spec, runLength(length, setup), nil); err != nil {
				return err
			}
			results[i].Lane = spec.Title
		}
		if err := cmd.Context().Err(); err != nil {
			return err // After Ctrl-C, some lanes are shorter than others, so the table would mislead.
		}
		return printer.printTable(results)
	}
	return cmd
}
