package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
)

const defaultHomeworkFolder = "homework"

func homeworkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "homework [DIR]",
		Short: "Write the course's homework: a game whose loop you fix",
		Long: `Write a small browser game whose loop is wrong, with instructions to fix it in four
stages. DIR is "homework" unless you name another. No file is ever replaced.
"loopscope check DIR" tells which stages are met.`,
		Args: arguments(0, 1, "one folder"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := defaultHomeworkFolder
			if len(args) > 0 {
				dir = filepath.Clean(args[0])
			}
			err := homework.WriteStarter(dir)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%w, so nothing was written; name another folder", err)
			}
			if err != nil {
				return err
			}
			var s sheet
			s.row("Wrote the homework to " + dir + ". Next:")
			s.row()
			s.row("1. Read " + filepath.Join(dir, homework.InstructionsFile) + ". It has the four stages.")
			s.row("2. Watch the game on a fast display:")
			s.row("     loopscope attach " + shellWord(dir) + " --refresh 144")
			s.row("3. Edit " + filepath.Join(dir, homework.LoopFile) + " and save it. The page reloads by itself.")
			s.row("4. See which stages are met:")
			s.row("     loopscope check " + shellWord(dir))
			return s.flush(cmd)
		},
	}
}

func isSubmission(game string) bool {
	_, found := homework.Find(game)
	return found
}
