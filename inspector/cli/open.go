package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
)

// progressBar returns a progress bar on standard error. It is hidden unless standard error is a terminal.
func progressBar(total int64, what string, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(what), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond),
	)...)
}

// openFile reads a recording or a capture, with a progress bar. It prints a warning if part of the file was unusable.
func openFile(cmd *cobra.Command, path, process string) (*framefile.File, error) {
	size := int64(-1)
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		size = info.Size()
	}
	bar := progressBar(size, "Reading", progressbar.OptionShowBytes(true))
	f, err := framefile.Open(cmd.Context(), path, process, func(n int) { _ = bar.Add(n) }) // Overrunning the bar does no harm.
	_ = bar.Finish()
	if err == nil && f.Warning() != "" {
		warn(cmd, "%s: %s", path, f.Warning())
	}
	return f, err
}

func frameTimes(cmd *cobra.Command, path, process string) (*spool.Times, error) {
	f, err := openFile(cmd, path, process)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Capture != nil && len(f.Capture.Streams) > 1 {
		warn(cmd, "%s has %d streams. Taking %s; --process picks another.", path, len(f.Capture.Streams), f.Stream)
	}
	return f.Times()
}
