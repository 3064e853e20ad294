package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/loopcore/scenes"
)

// replayVerdict says whether a replay gave the same states as its recording.
type replayVerdict struct {
	Agrees    bool  `json:"agrees"`
	Complete  bool  `json:"complete"` // Every update of the run was checked.
	Checked   int64 `json:"checked_updates"`
	Unchecked int64 `json:"unchecked_updates"`
	Differs   int64 `json:"first_differing_tick,omitempty"`
}

// describe says how much of the run was checked. Call it only if the replay agrees with the recording.
func (v *replayVerdict) describe() string {
	switch {
	case v.Complete:
		return "The replay agrees, in " + readable.Count(v.Checked, "update") + "."
	case v.Unchecked > 0:
		return fmt.Sprintf("The replay agrees in the %d of %d updates that could be checked. The other %d\n"+
			"come after a gap in the recording, with no snapshot to start from.", v.Checked, v.Checked+v.Unchecked, v.Unchecked)
	}
	return "The replay agrees in the " + readable.Count(v.Checked, "update") + " that the recording holds, which is not the whole run."
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Run a recording again, and check that each update gives the same state",
		Long: `Run a recording again, and check that each update gives the same state.
It exits 0 if all agree, and otherwise 1, naming the first tick that differs.
For your own game, call recording.Verify from its tests.`,
		Args: arguments(1, 1, "one recording"),
	}
	paths, printer := addCSVFlag(cmd), addPrinter(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := errors.Join(printer.yieldToCSV(paths), checkOverlap([]string{paths.CSV}, args...)); err != nil {
			return err
		}
		f, err := openFile(cmd, args[0], "")
		if err != nil {
			return fmt.Errorf("%w\nreplay needs a loopscope recording, made with --record", err)
		}
		defer f.Close()
		if f.Recording == nil {
			return fmt.Errorf(`%s %w, but a capture; try "loopscope report"`, f.Path, recording.ErrNotRecording)
		}
		files, err := writers.Open(*paths, false)
		if err != nil {
			return err
		}
		var run summary.Tally
		var player recording.Player
		var fault error
		if f.OfScene() {
			player.New = scenes.New
		} else {
			fault = fmt.Errorf("this is a recording of %.80q, which loopscope does not have, so it was not run again; for a Go game, call recording.Verify from its tests, and give a page's recording to check --input", f.Recording.Title)
		}
		err = f.Each(func(r *loopcore.Report) {
			run.Add(r)
			files.Add(r)
			if fault == nil {
				fault = player.Play(r)
			}
		})
		closeErr := files.Close()
		if err != nil {
			return errors.Join(err, closeErr)
		}
		if fault == nil {
			fault = player.Err()
		}
		r := fileResult(cmd.Context(), &run, f)
		r.Replay = &replayVerdict{Agrees: fault == nil, Checked: player.Checked, Unchecked: player.Unchecked}
		r.Replay.Complete = fault == nil && player.Unchecked == 0 && r.Missed == 0 && f.Recording.Damage == ""
		if mismatch, ok := errors.AsType[*recording.Mismatch](fault); ok {
			r.Replay.Differs = mismatch.Tick
		}
		if fault == nil {
			r.footer = r.Replay.describe()
		}
		if fault == nil && !r.Replay.Complete && printer.silent {
			warn(cmd, "%s", r.footer)
		}
		return errors.Join(printer.print(r), fault, closeErr)
	}
	return cmd
}
