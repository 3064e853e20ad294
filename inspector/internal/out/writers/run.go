package writers

import (
	"cmp"
	"io"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

// mostWatchColumns allows for a recording of several games, each with its own watches.
const mostWatchColumns = 4 * loopcore.MaxWatches

// Frames hands over all of a run's frames, and can do so again.
type Frames func(each func(*loopcore.Report)) error

// WholeCSV writes a row for each frame, with a column for every watch.
func WholeCSV(w io.Writer, frames Frames) error {
	var watches []string
	err := frames(func(r *loopcore.Report) {
		for _, watch := range r.Watches {
			if len(watches) < mostWatchColumns && !slices.Contains(watches, watch.Name) {
				watches = append(watches, watch.Name)
			}
		}
	})
	csv := NewCSV(w, watches...)
	return cmp.Or(err, frames(csv.Add), csv.Flush())
}

// WholeTrace writes the frames as a trace.
func WholeTrace(w io.Writer, title string, frames Frames) error {
	trace := NewTrace(w, title)
	return cmp.Or(frames(trace.Add), trace.Close())
}
