package writers

import (
	"cmp"
	"io"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

// mostWatchColumns is above one game's limit, because a recording can hold several games, each with its own watches.
const mostWatchColumns = 4 * loopcore.MaxWatches

// Frames calls each for every frame of a run. It may be called more than once.
type Frames func(each func(*loopcore.Report)) error

// WholeCSV writes a row for each frame, with a column for every watch. It reads the frames twice, as the header needs the watches'
// names first.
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
