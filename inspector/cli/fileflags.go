package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

// partFlags are --from and --to, which select a time range of a capture or a recording.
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

// moment is a flag for a time, measured from the start of a file.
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

// Set accepts what a duration flag accepts, and also 0, which is the start of the file.
func (m *moment) Set(text string) error {
	m.isSet = true
	if zero, err := time.ParseDuration(strings.TrimSpace(text)); err == nil && zero == 0 {
		m.Duration = 0
		return nil
	}
	return (*duration)(&m.Duration).Set(text)
}

// reportFlag is the -o flag, which names an HTML report to write.
type reportFlag struct {
	cmd  *cobra.Command
	path string
	// takesGIF is set for the check command, which can write a GIF of two displays in place of the report.
	takesGIF bool
}

func addReportFlag(cmd *cobra.Command) *reportFlag {
	f := &reportFlag{cmd: cmd}
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "Also write a report to this `FILE.html`, which opens anywhere with no network")
	return f
}

func addReportOrGIFFlag(cmd *cobra.Command) *reportFlag {
	f := addReportFlag(cmd)
	f.takesGIF = true
	cmd.Flags().Lookup("output").Usage += "; a FILE.gif shows two displays side by side"
	return f
}

func (f *reportFlag) isGIF() bool {
	return f.takesGIF && strings.EqualFold(filepath.Ext(f.path), ".gif")
}

// check validates the path. It runs before the slow work, so that a mistake is reported at once.
func (f *reportFlag) check(inputs ...string) error {
	isPage := slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(f.path)))
	switch {
	case !f.cmd.Flags().Changed("output") || isPage || f.isGIF():
		return checkOverlap([]string{f.path}, inputs...)
	case f.takesGIF:
		return usagef("-o needs a file whose name ends in .html or .gif")
	}
	return usagef("-o needs a file whose name ends in .html")
}

func (f *reportFlag) write(write func(io.Writer) error) error {
	if f.path == "" {
		return nil
	}
	err := writers.Write(f.path, true, write)
	if err == nil {
		warn(f.cmd, "Wrote %s", f.path)
	}
	return err
}
