package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Print the figures and findings of a capture or a recording",
		Long: `Print the figures and findings of a capture or a recording. It reads files from
PresentMon, OCAT, CapFrameX, FrameView, MangoHud and Fraps, and lists of frame
times in ms, and tells them apart by their content.`,
		Args: arguments(1, 1, "one file"),
	}
	var process string
	addProcessFlag(cmd, &process)
	printer := addPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := openFile(cmd, args[0], process)
		if err != nil {
			return err
		}
		defer f.Close()
		var run tally
		if err := f.Each(run.add); err != nil {
			return err
		}
		r := run.fileResult(cmd.Context(), f)
		r.histogram = new(run.collector.Histogram(12))
		if f.Capture != nil {
			try := "  loopscope run --frames " + shellWord(f.Path)
			if process != "" {
				try += " --process " + shellWord(process)
			}
			r.footer = "A capture holds no update counts, so even a clean one can hide judder. To see what\n" +
				"a loop does with these frames, give it your game's step:\n" + try + " --loop fixed --step 1/60 --blend none"
		}
		return printer.print(r)
	}
	return cmd
}

// shellWord quotes text, if it needs that to be pasted into a shell.
func shellWord(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:+"
	if !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune(safe, r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
