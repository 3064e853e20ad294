// Package cli is the loopscope command. Built without cgo, or with the tag
// nogui, it has every command but the window.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// version is set by the linker for a release archive.
var version string

// usageError is a mistake on the command line. It gives exit status 2, where other errors give 1.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// cleanupTime is how long further signals are ignored after the first Ctrl-C. After it, another Ctrl-C kills the
// program. Some programs, such as timeout, send two signals at once, and the second must not stop us from removing the
// browser's profile.
const cleanupTime = 2 * time.Second

// Main runs the command. args does not include the program's name. It returns the exit status: 0 for success, 1 for a
// failure, or 2 for wrong usage. Call it from the main goroutine, which the window needs.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(cleanupTime, stop) })
	// Catch SIGPIPE, so that writing to a closed pipe returns an error and does not kill the program. The output files
	// can then still be finished.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// By default, cobra refuses to run a program that was started by a double click on Windows. This turns that off.
	cobra.MousetrapHelpText = ""
	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	err = withoutClosedPipes(err)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	message := readable.Lines(err.Error())
	fmt.Fprintln(os.Stderr, "loopscope:", escapeWorkflowCommands(message))
	showFailure(message)
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(os.Stderr, "See \"%s --help\".\n", cmd.CommandPath())
		return 2
	}
	return 1
}

func rootCommand() *cobra.Command {
	root := windowCommand()
	root.AddCommand(
		runCommand(), compareCommand(), reportCommand(), diffCommand(), tuneCommand(), codeCommand(),
		attachCommand(), checkCommand(), replayCommand(), exportCommand(), presetsCommand(), clientCommand(),
	)
	root.AddCommand(homeworkCommand(), buildProbeCommand())
	root.Version = buildVersion()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	return root
}

// withoutClosedPipes removes broken-pipe errors from err, and keeps the others. A reader such as "head" may close our
// output early, which is not a failure.
func withoutClosedPipes(err error) error {
	if !isClosedPipe(err) {
		return err
	}
	var rest error
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			rest = errors.Join(rest, withoutClosedPipes(each))
		}
	}
	return rest
}

// canStopEarly reports whether a run may stop because nobody reads its output any more. With --fail-on, the run must go
// on, since the exit status depends on all of it.
func canStopEarly(cmd *cobra.Command, err error) bool {
	return isClosedPipe(err) && !cmd.Flags().Changed("fail-on")
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}

// arguments returns a validator that accepts from least to most arguments. what describes them in the error message.
func arguments(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("%s needs %s", cmd.Name(), what)
		case len(args) > most:
			return usagef("%.60q is one argument too many; %s takes %s", args[most], cmd.Name(), what)
		}
		return nil
	}
}

// warn prints a warning or a status message on standard error.
func warn(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), escapeWorkflowCommands(readable.Line(fmt.Sprintf(format, args...))))
}
