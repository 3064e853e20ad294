package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

const noProject = `check needs a game, or a ` + project.FileName + ` in this folder. Name a page, or -- and a command:

  loopscope check ./mygame

To keep a game's plays for CI, attach it, play, and choose "Save my play". Or write ` + project.FileName + ` yourself:

  version = 1
  page = "dist"    # Or: command = ["./game"]

  [[play]]
  name = "first level"
  input = "0.5s press Space; 1s down ArrowRight"
`

// checkProject checks each play of loopscope.toml in the working folder. flagged holds the values of the flags, which
// override the file's values in every play.
func (f *checkFlags) checkProject(flagged game.Play) error {
	p, err := project.Load(f.cmd.Context(), project.FileName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return usagef("%s", noProject)
	case err != nil:
		return err
	case f.cmd.Flags().Changed("input"):
		return usagef("each play of %s has its own input; to use --input, name the game", project.FileName)
	}
	f.isProgram = p.Page == ""
	name := p.Game()
	inUse := []string{p.Path}
	var names []string
	for i, play := range p.Plays {
		p.Plays[i].Play = f.overridden(play.Play, flagged)
		names = append(names, play.Name)
		inUse = append(inUse, play.InputFile)
	}
	err = cmp.Or(f.refuseBrowserFlags(), f.checkPatch([]string{name}), f.checkOutputs(slices.Concat([]string{name}, inUse)), f.report.check())
	if err != nil {
		return err
	}
	g, err := p.FindGame(f.browser.Options)
	if err != nil {
		return err
	}
	for _, warning := range p.Warnings {
		warn(f.cmd, "%s", warning)
	}
	f.browser.Root = g.Root
	f.printer.failOn = append(f.printer.failOn, p.FailOn...)
	checker := p.NewChecker(g, func(play string) (game.Progress, func()) { return showProgress(cmp.Or(play, name)) })
	defer checker.Close()
	return f.checkAll(names, func(play string) (summary.Check, error) {
		return checker.Result(f.cmd.Context(), slices.Index(names, play))
	})
}

// overridden returns a play from loopscope.toml, with its values replaced by those of the flags that the user gave.
func (f *checkFlags) overridden(play, flagged game.Play) game.Play {
	isGiven := f.cmd.Flags().Changed
	play.Timeout = flagged.Timeout
	play.WantsPicture, play.WantsPatch = flagged.WantsPicture, flagged.WantsPatch
	if isGiven("displays") {
		play.Displays = flagged.Displays
	}
	if isGiven("start") {
		play.Start = flagged.Start
		play.From, play.Until = 0, 0
	}
	if isGiven("until") {
		play.Start = 0
		play.From, play.Until = flagged.From, flagged.Until
	}
	if isGiven("duration") {
		play.Duration = flagged.Duration
	}
	if isGiven("seed") {
		play.Seed = flagged.Seed
	}
	if isGiven("size") {
		play.Width, play.Height = flagged.Width, flagged.Height
	}
	return play
}
