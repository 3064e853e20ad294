package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/loopscope/loopscope/inspector/internal/captures"
)

// progress returns a bar on standard error, which is silent unless that is a terminal.
func progress(total int64, what string, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(what), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond),
	)...)
}

// reading calls read with a file's content, behind a progress bar and Ctrl-C.
func reading(cmd *cobra.Command, path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size := int64(-1)
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder, not a file", path)
	} else if err == nil && info.Size() > 0 {
		size = info.Size()
	}
	bar := progress(size, "Reading", progressbar.OptionShowBytes(true))
	defer func() { _ = bar.Clear() }()
	err = read(readerFunc(func(p []byte) (int, error) {
		if err := cmd.Context().Err(); err != nil {
			return 0, err
		}
		n, err := file.Read(p)
		_ = bar.Add(n) // a growing file overruns the bar, which does no harm
		return n, err
	}))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func frameTimes(cmd *cobra.Command, path, process string) (times []time.Duration, err error) {
	err = reading(cmd, path, func(r io.Reader) error {
		capture, err := captures.Read(r)
		if err != nil {
			return err
		}
		stream, err := capture.Choose(process)
		if err == nil {
			times = stream.Times()
		}
		return err
	})
	return times, err
}
