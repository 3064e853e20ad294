package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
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
	part := addPartFlags(cmd)
	printer := addPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		chosen, err := part.chosen()
		if err != nil {
			return err
		}
		f, err := openFile(cmd, args[0], process)
		if err != nil {
			return err
		}
		defer f.Close()
		f.Part = chosen
		var run tally
		run.analyzer.Start = chosen.From
		if err := f.Each(run.add); err != nil {
			return err
		}
		r := run.fileResult(cmd.Context(), f)
		r.histogram = new(run.collector.Histogram(12))
		if chosen != (framefile.Part{}) {
			r.heading += "\nOnly " + chosen.String()
		}
		if f.Capture != nil {
			r.footer = whatIsMissing(r, f, process)
		}
		return printer.print(r)
	}
	return cmd
}

// whatIsMissing says what a capture or a log cannot show, and how to see it.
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

// partFlags choose a part of a file.
type partFlags struct{ from, to moment }

func addPartFlags(cmd *cobra.Command) *partFlags {
	f := &partFlags{}
	cmd.Flags().Var(&f.from, "from", "Leave out the frames that start before this time, such as a loading screen's")
	cmd.Flags().Var(&f.to, "to", "Leave out the frames that start at this time or later")
	return f
}

func (f *partFlags) chosen() (framefile.Part, error) {
	part := framefile.Part{From: f.from.Duration, To: f.to.Duration}
	if f.to.isSet && part.To <= part.From {
		return part, usagef("--to %v must be later than --from %v", part.To, part.From)
	}
	return part, nil
}

// moment is a flag for a time from a file's start.
type moment struct {
	time.Duration
	isSet bool
}

func (m *moment) Type() string { return "D" }

func (m *moment) String() string {
	if !m.isSet {
		return ""
	}
	return m.Duration.String()
}

// Set takes 0 too, which is no length but is a time.
func (m *moment) Set(text string) error {
	m.isSet = true
	if zero, err := time.ParseDuration(strings.TrimSpace(text)); err == nil && zero == 0 {
		m.Duration = 0
		return nil
	}
	return (*duration)(&m.Duration).Set(text)
}

// shellWord quotes text, if it needs that to be pasted into a shell.
func shellWord(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:+"
	if !strings.ContainsFunc(text, func(r rune) bool { return !strings.ContainsRune(safe, r) }) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
