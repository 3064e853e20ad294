package cli

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/presets"
)

func presetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "presets", Short: "List, show, check or write out presets",
		RunE: func(*cobra.Command, []string) error { return usagef("presets needs one of list, show, check and init") },
	}
	var dir string
	var force bool
	list := &cobra.Command{
		Use: "list", Short: "List your presets and the built-in ones", Args: arguments(0, 0, "none"),
		RunE: func(cmd *cobra.Command, _ []string) error { return listPresets(cmd, dir) },
	}
	show := &cobra.Command{
		Use: "show NAME", Short: "Print a preset's file", Args: arguments(1, 1, "one name"),
		RunE: func(cmd *cobra.Command, args []string) error { return showPreset(cmd, args[0], dir) },
	}
	check := &cobra.Command{
		Use: "check FILE...", Short: "Say what is wrong with presets and lessons", Args: arguments(1, 1<<20, "a file"),
		RunE: func(cmd *cobra.Command, args []string) error { return checkPresets(cmd, args, dir) },
	}
	write := &cobra.Command{
		Use: "init [DIR]", Short: "Write out the built-in presets for editing", Args: arguments(0, 1, "one folder"),
		RunE: func(cmd *cobra.Command, args []string) error { return initPresets(cmd, append(args, dir)[0], force) },
	}
	write.Flags().BoolVar(&force, "force", false, "Replace files that are there already")
	for _, sub := range []*cobra.Command{list, show, check, write} {
		addPresetsFlag(sub, &dir)
		cmd.AddCommand(sub)
	}
	return cmd
}

func listPresets(cmd *cobra.Command, dir string) error {
	var s sheet
	for _, e := range append(presets.InDir(dir), presets.Builtin()...) {
		p, err := e.Load(nil)
		where, about := "yours", p.Description
		if about == "" {
			about = p.Title
		}
		if err != nil {
			about = err.Error()
		}
		if e.Path == "" {
			where = "built in"
		}
		s.row(e.Name, where, about)
	}
	return s.flush(cmd)
}

func showPreset(cmd *cobra.Command, name, dir string) error {
	e, err := presets.Find(name, dir)
	if err != nil {
		return err
	}
	data, err := e.Source()
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write([]byte(readable.Lines(string(data))))
	return err
}

func checkPresets(cmd *cobra.Command, names []string, dir string) error {
	var faults []error
	var s sheet
	for _, name := range names {
		e, err := presets.Find(name, dir)
		var p presets.Preset
		if err == nil {
			p, err = e.Load(lanes.Scenes().Params)
		}
		if err == nil {
			err = lessons.Check(cmd.Context(), name, p, lanes.Scenes())
		}
		if err == nil {
			s.row(name + ": ok")
		}
		faults = append(faults, err)
	}
	return errors.Join(append(faults, s.flush(cmd))...)
}

func initPresets(cmd *cobra.Command, dir string, force bool) error {
	if dir == "" {
		return usagef("this system has no configuration folder; name a folder")
	}
	var s sheet
	for _, e := range presets.Builtin() {
		path := filepath.Join(dir, e.Name+".toml")
		data, err := e.Source()
		if err == nil {
			err = writers.WriteFile(path, data, force)
		}
		switch {
		case errors.Is(err, fs.ErrExist):
			s.row("kept", path, "(--force replaces it)")
		case err != nil:
			return errors.Join(s.flush(cmd), err)
		default:
			s.row("wrote", path)
		}
	}
	return s.flush(cmd)
}
