package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
)

// writeReport writes the HTML report or GIF that -o names. Filming the game is slow, so it is done here, after the
// verdict has been printed.
func (f *checkFlags) writeReport(results []summary.Check) error {
	if f.report.path == "" {
		return nil
	}
	ctx := f.cmd.Context()
	// Only one game or play is filmed: the first that fails, or else the first of all.
	shown := &results[max(slices.IndexFunc(results, func(r summary.Check) bool { return r.CanBeFilmed() && !r.Passes() }), 0)]
	if f.report.isGIF() {
		if err := addPair(ctx, shown); err != nil {
			return fmt.Errorf("%s was not written, as the game could not be filmed: %w", f.report.path, err)
		}
		return f.report.write(func(w io.Writer) error { return report.GIFOfCheck(ctx, w, *shown) })
	}
	if shown.CanBeFilmed() && !shown.IsAssignment() && (len(results) == 1 || !shown.Passes()) {
		err := addPair(ctx, shown)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			warn(f.cmd, "The report has no animation of the two displays: %v", err)
		}
	}
	return f.report.write(func(w io.Writer) error { return report.OfChecks(w, results) })
}

// addPair films the game on two displays, and stores the two films in r.Pair.
func addPair(ctx context.Context, r *summary.Check) (err error) {
	if !r.CanBeFilmed() {
		return errors.New("it got no verdict")
	}
	progress, finish := showProgress("both displays")
	defer finish()
	progress(0, 1, "filming")
	r.Pair, err = r.Camera(ctx, r.FirstShot())
	return err
}
