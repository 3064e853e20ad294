package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
)

// buildProbeCommand returns a hidden command, for people who package loopscope. It builds the probe's library ahead of
// time.
func buildProbeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "build-probe FOLDER",
		Short:  "Build the preloaded library, for lib/loopscope beside the program's bin",
		Hidden: true,
		Args:   arguments(1, 1, "a folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := native.BuildLibrary(args[0])
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
}
