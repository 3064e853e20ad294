package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/loopcore"
)

func codeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "code " + strings.Join(loopcode.Names(), "|") + " [PRESET]",
		Short: "Print a loop as code to paste, or an engine's own settings",
		Long: `Print the smooth or the fixed loop, with your step, cap and limits, as code to paste.
The JavaScript is for requestAnimationFrame, the Lua for LÖVE, and the C and the
Python for a main loop of your own. For an engine, print its own settings.
There is no frame cap unless --fps or the preset gives one.`,
		Example: `  loopscope code js --step 120hz > loop.js
  loopscope code lua --loop fixed --fps 60
  loopscope code godot game.toml`,
		Args: arguments(1, 2, "a language or an engine, and perhaps a preset"),
	}
	settings := addSettingFlags(cmd)
	changesCode := func(name string) bool { return slices.Contains(loopcode.Keys, strings.ReplaceAll(name, "-", "_")) }
	// Settings that do not affect the code are hidden but still accepted, so that the user can paste the flags of
	// "loopscope run" unchanged.
	for _, name := range append(slices.DeleteFunc(settingNames(), changesCode), "process") {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.Flags().Lookup("fps").DefValue = ""
	completePreset := cmd.ValidArgsFunction
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return loopcode.Names(), cobra.ShellCompDirectiveNoFileComp
		}
		return completePreset(cmd, args, typed)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		target, err := loopcode.Find(args[0])
		if err != nil {
			return usageError{err}
		}
		setup, err := settings.setup(args[1:])
		if err != nil {
			return err
		}
		if n := len(setup.Lanes); n > 1 {
			warn(cmd, "This preset has %d lanes. The code is that of the first.", n)
		}
		specs, err := setup.Specs()
		if err != nil {
			return err
		}
		chosen := specs[0].Settings
		if _, isCapped := setup.Given(0)["fps"]; !isCapped {
			chosen.FPS = 0
		}
		code, err := target.Code(chosen)
		if err != nil {
			return usageError{err}
		}
		_, err = io.WriteString(cmd.OutOrStdout(), code)
		return withoutClosedPipes(err)
	}
	return cmd
}

// codeOffer prints the "loopscope code" command for these settings. target is the game's language or engine, or empty
// if that is unknown.
func (s *sheet) codeOffer(target string, settings loopcore.Patch) {
	label := "Code to paste: "
	if target == "" {
		label = "Code to paste (or name lua, c, python or an engine): "
	}
	s.row(paragraphIndent + label + loopcode.Command(cmp.Or(target, "js"), settings))
}
