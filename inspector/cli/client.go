package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/out/clients"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

func clientCommand() *cobra.Command {
	var names []string
	for _, client := range clients.All() {
		names = append(names, client.Name)
	}
	choices := "one of " + strings.Join(names, ", ")

	var path string
	var force bool
	cmd := &cobra.Command{
		Use:   "client " + strings.Join(names, "|"),
		Short: "Write the file that connects a C, C++ or Godot game",
		Long: "Write the file that connects a game to \"loopscope attach\": a header for C and C++, or an autoload for Godot.\n" +
			"The one for Godot 4 is written from that engine's documentation, and is untested.",
		Example:   "  loopscope client c -o loopscope.h\n  loopscope client godot3 -o loopscope.gd",
		Args:      arguments(1, 1, choices),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			client, found := clients.Find(args[0])
			if !found {
				return usagef("there is no client %.60q; use %s", args[0], choices)
			}
			if path == "" || path == "-" {
				_, err := io.WriteString(cmd.OutOrStdout(), client.Source)
				return err
			}
			return saveClient(cmd, client, path, force)
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "The `FILE` to write, in place of standard output")
	cmd.Flags().BoolVar(&force, "force", false, "Replace a file that differs")
	return cmd
}

// saveClient writes the client's file. It does not touch a file that already has the same content, so that the user's
// build system does not rebuild.
func saveClient(cmd *cobra.Command, client clients.Client, path string, force bool) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; give -o the name of the file to write", path)
	}
	if err == nil && info.Size() == int64(len(client.Source)) {
		present, err := os.ReadFile(path)
		if err == nil && string(present) == client.Source {
			warn(cmd, "%s is up to date.", path)
			return nil
		}
	}
	err = writers.WriteFile(path, []byte(client.Source), force)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and differs from this client; --force replaces it", path)
	}
	if err == nil {
		warn(cmd, "Wrote %s.", path)
	}
	return err
}
