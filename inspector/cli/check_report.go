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

// writeReport writes the file of -o. The film comes only now, so that the verdict does not wait for it.
func (f *checkFlags) writeReport(results []summary.Check) error {
	if f.page.path == "" {
		return nil
	}
	ctx := f.cmd.Context()
	// Of several games or plays, only the first that fails is filmed.
	shown := &results[max(slices.IndexFunc(results, func(r summary.Check) bool { return r.CanBeFilmed() && !r.Passes() }), 0)]
	if f.page.isGIF() {
		if err := addPair(ctx, shown); err != nil {
			return fmt.Errorf("%s was not written, as the game could not be filmed: %w", f.page.path, err)
		}
		return f.page.write(func(w io.Writer) error { return report.GIFOfCheck(ctx, w, *shown) })
	}
	if shown.CanBeFilmed() && !shown.IsAssignment() && (len(results) == 1 || !shown.Passes()) {
		err := addPair(ctx, shown)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			warn(f.cmd, "The report has no film of the two displays: %v", err)
		}
	}
	return f.page.write(func(w io.Writer) error { return report.OfChecks(w, results) })
}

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
