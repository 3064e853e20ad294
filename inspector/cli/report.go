package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE",
		Short: "Print the figures and findings of a capture or a recording",
		Long: `Print the figures and findings of a capture or a recording. It reads files from
PresentMon, OCAT, CapFrameX, FrameView, MangoHud and Fraps, Chrome's performance
traces, Android's "dumpsys gfxinfo PACKAGE framestats", and lists of frame times
in ms. It tells them apart by their content, and unpacks gzip.`,
		Args: arguments(1, 1, "one file"),
	}
	var process string
	addProcessFlag(cmd, &process)
	part := addPartFlags(cmd)
	page := addReportFlag(cmd)
	printer := addPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		chosen, err := part.chosen()
		if err = cmp.Or(err, page.check(args[0])); err != nil {
			return err
		}
		f, err := openFile(cmd, args[0], process)
		if err != nil {
			return err
		}
		defer f.Close()
		f.Part = chosen
		var run summary.Tally
		run.Analyzer.Start = chosen.From
		if err := f.Each(run.Add); err != nil {
			return err
		}
		r := fileResult(cmd.Context(), &run, f)
		r.histogram = new(run.Collector.Histogram(12))
		if chosen != (framefile.Part{}) {
			r.heading += "\nOnly " + chosen.String()
		}
		if f.Capture != nil {
			r.footer = whatIsMissing(r, f, process)
		}
		written := page.write(func(w io.Writer) error {
			return report.OfRun(w, report.Run{Name: f.Path, Summary: r.Summary, Part: chosen, Frames: f.Each})
		})
		return errors.Join(written, printer.print(r))
	}
	return cmd
}

// whatIsMissing returns a note on what this capture or log cannot show, and how to find that out. It returns "" if
// nothing is missing.
func whatIsMissing(r result, f *framefile.File, process string) string {
	if f.Stream.IsLog() {
		if r.GameS.Known() {
			return ""
		}
		return "The log has no step_ms or game_ms column, so its speed and its judder are unknown."
	}
	if r.Judder != nil {
		return ""
	}
	try := "  loopscope run --frames " + shellWord(f.Path)
	if process != "" {
		try += " --process " + shellWord(process)
	}
	return "A capture holds no update counts, so even a clean one can hide judder. To see what\n" +
		"a loop does with these frames, give it your game's step:\n" + try + " --loop fixed --step 1/60 --blend none"
}

// shellWord quotes text if necessary, so that a shell reads it as one word.
func shellWord(text string) string { return process.Quote(text) }
