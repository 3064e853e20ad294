package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
)

// buildProbeCommand is for whoever packages loopscope. Users need not know of it.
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
