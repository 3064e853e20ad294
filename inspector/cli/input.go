package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/game"
)

func addInputFlag(cmd *cobra.Command) {
	cmd.Flags().String("input", "", "What the player does: a `SCRIPT` such as \"0.2s press Space; 1s click #start\", a file that holds one, or a recording")
}

// withInputFlag returns the play with the input from --input. A recording also has a page size, but --size overrides
// that.
func withInputFlag(cmd *cobra.Command, play game.Play) (game.Play, error) {
	flag := cmd.Flags().Lookup("input")
	if !flag.Changed {
		return play, nil
	}
	input, err := game.ReadInput(cmd.Context(), flag.Value.String(), "")
	switch {
	case err != nil && input.File != "":
		return play, fmt.Errorf("--input: %w", err)
	case err != nil:
		return play, usagef("--input: %w", err)
	case input.Warning != "":
		warn(cmd, "%s", input.Warning)
	}
	if cmd.Flags().Changed("size") {
		input.Width, input.Height = play.Width, play.Height
	}
	return play.With(input), nil
}
