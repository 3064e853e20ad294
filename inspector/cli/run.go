package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
)

// runLength returns --duration if it was given. The default is the whole of the --frames file, or ten seconds if there
// is none.
func runLength(given duration, setup lanes.Setup) time.Duration {
	switch {
	case given > 0:
		return time.Duration(given)
	case setup.Frames != nil:
		return loopcore.Forever
	}
	return 10 * time.Second
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [PRESET]",
		Short: "Run a loop with no window, and print its figures",
		Long:  "Run a loop with no window, and print its figures. It runs for 10 s on the\nmodelled clock, which takes no real time, unless told otherwise.",
		Example: `  loopscope run --step 50hz --refresh 60 --blend none
  loopscope run --live --fps 144 --duration 3s
  loopscope run --frames capture.csv --loop godot3 --csv -`,
		Args: arguments(0, 1, "one preset"),
	}
	settings := addSettingFlags(cmd)
	paths := addOutputFlags(cmd)
	printer := addPrinter(cmd)
	var length duration
	cmd.Flags().Var(&length, "duration", "How long to run (default 10s, or all of --frames)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(printer.yieldToCSV(paths), checkOverlap([]string{paths.CSV, paths.Record}, append(args, settings.frames)...)); err != nil {
			return err
		}
		setup, err := settings.setup(args)
		if err != nil {
			return err
		}
		if n := len(setup.Lanes); n > 1 {
			warn(cmd, `This preset has %d lanes. Running the first; "loopscope compare" runs them all.`, n)
			setup.Lanes = setup.Lanes[:1]
		}
		specs, err := setup.Specs()
		if err != nil {
			return err
		}
		files, err := writers.Open(*paths, specs[0].Settings.Clock == loopcore.Live)
		if err != nil {
			return err
		}
		r, err := runLane(cmd, setup, specs[0], runLength(length, setup), files)
		closeErr := files.Close()
		if err == nil {
			err = printer.print(r)
		}
		return errors.Join(err, closeErr)
	}
	return cmd
}

// runLane runs one lane for length, or until Ctrl-C, and returns the result for the frames that ran.
func runLane(cmd *cobra.Command, setup lanes.Setup, spec lanes.Spec, length time.Duration, files *writers.Files) (result, error) {
	loop, err := setup.Start(spec)
	if err != nil {
		return result{}, err
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	running, stop := context.WithCancel(ctx)
	defer stop()
	if spec.Settings.Clock == loopcore.Live {
		// Stop the loop a second after it should have ended, in case it is stuck inside one frame.
		defer time.AfterFunc(length+time.Second, stop).Stop()
	} else {
		loop.DrawTo(nil)
	}
	run := summary.Tally{Analyzer: *findings.NewAnalyzer(setup, spec)}
	finishTally := observe(loop, spec.Settings.Clock, run.Add)
	if files != nil {
		if files.Traced() {
			loop.Trace()
			loop.IgnoreMemory()
		}
		hasWarned := false
		loop.Observe(func(r *loopcore.Report) {
			files.Add(r)
			if err := files.Err(); canStopEarly(cmd, err) {
				cancel()
			} else if withoutClosedPipes(err) != nil && !hasWarned && spec.Settings.Clock == loopcore.Live {
				hasWarned = true
				warn(cmd, "%v; the run goes on", err)
			}
		})
	}
	loop.RunUntil(running, length)
	finishTally()
	if err := setup.Frames.Err(); err != nil {
		return result{}, err
	}
	r := result{Summary: run.Summary(ctx, findings.Subject{Scene: true, Setup: &setup, Spec: spec})}
	r.Loop = spec.Settings.Loop
	r.heading = describeRun(setup, spec)
	return r, nil
}

// observe passes each frame to add. It returns a function that waits until add has had the last frame. On the live
// clock, add runs on another goroutine, because it sometimes takes several ms and would delay the loop.
func observe(loop *loopcore.Loop, clock loopcore.Clock, add func(*loopcore.Report)) (finish func()) {
	if clock != loopcore.Live {
		loop.Observe(add)
		return func() {}
	}
	queue := new(loopcore.Queue)
	loop.Observe(queue.Push)
	return queue.Serve(add, func() {})
}
