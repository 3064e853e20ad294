package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
	"github.com/loopscope/loopscope/loopcore"
)

// mostSlots bounds the memory of a comparison's graphs. Up to 8 minutes, a slot is 4 ms or less.
const mostSlots = 1 << 17

// Comparison is two files, or two folders of runs, shown together. Each side is one lane of the source.
type Comparison struct {
	diff.Result
	Sides [2]ComparedSide
	// Slot is the length of time that each entry of a side's BySlot covers.
	Slot time.Duration

	process string
}

// ComparedSide is the "before" or the "after" side of a comparison. The graphs show only the first of its runs.
type ComparedSide struct {
	Path string
	Runs []*diff.Run
	// BySlot is the run resampled to one frame per Slot, so that both sides share a time axis even if their frame rates differ.
	// Each entry is the longest frame that overlaps its slot.
	BySlot loopcore.History
	// Positions gives, for each slot, that frame's position in the lane's history. Unlike BySlot, it is not
	// padded past the end of the run.
	Positions []int64
}

type compared struct {
	comparison *Comparison
	shown      loaded
	err        error
}

// Compare reads two files or folders of runs in the background, and shows them when they are ready.
func (f *Files) Compare(before, after string) error {
	if before == "" || after == "" {
		return errors.New("choose a file from before the change, and one from after it")
	}
	for _, path := range []string{before, after} {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	f.cancel()
	f.notices.Tell("Reading " + before + " and " + after)
	f.comparing.Start(func(ctx context.Context) compared { return compare(ctx, before, after, "") })
	return nil
}

// Comparison returns the comparison that is being shown, or nil.
func (f *Files) Comparison() *Comparison {
	if f.Shown() == nil {
		return nil
	}
	return f.comparison
}

// Paths lists every file that is being shown.
func (f *Files) Paths() (paths []string) {
	if c := f.Comparison(); c != nil {
		for _, run := range slices.Concat(c.Sides[0].Runs, c.Sides[1].Runs) {
			paths = append(paths, run.Path)
		}
	} else if file := f.Shown(); file != nil {
		paths = append(paths, file.Path)
	}
	return paths
}

func (f *Files) showComparison(c compared) {
	f.show(c.shown)
	f.comparison = c.comparison
	f.run.Select(1)
	f.notices.Tell("Compared " + c.comparison.Sides[0].Path + " with " + c.comparison.Sides[1].Path)
}

func compare(ctx context.Context, before, after, process string) compared {
	c := &Comparison{process: process}
	open := func(path string) (*framefile.File, error) { return framefile.Open(ctx, path, process, nil) }
	var warnings []string
	var firstRuns [2]loaded
	for i, path := range []string{before, after} {
		runs, passedOver, err := diff.ReadAll(ctx, path, open)
		if err != nil {
			return compared{err: err}
		}
		c.Sides[i].Path = path
		c.Sides[i].Runs = runs
		warnings = append(warnings, passedOver...)
		file, err := open(runs[0].Path)
		if err != nil {
			return compared{err: err}
		}
		firstRuns[i] = load(file, lanes.Games{})
		if firstRuns[i].err != nil {
			return compared{err: firstRuns[i].err}
		}
		firstRuns[i].source.Close() // No scene is drawn, so no game needs to run.
	}
	c.Result = diff.Compare(c.Sides[0].Runs, c.Sides[1].Runs)
	c.Warnings = slices.Concat(c.Warnings, warnings)
	name := fmt.Sprintf("%.40s and %.40s", filepath.Base(before), filepath.Base(after))
	both := source.Pair(name, firstRuns[0].source, firstRuns[1].source)
	c.resample(both.Lanes())
	return compared{comparison: c, shown: loaded{file: firstRuns[1].file, source: both}}
}

func (c *Comparison) resample(both []*source.Lane) {
	var length time.Duration
	c.Slot = loopcore.Forever
	for _, side := range []*diff.Run{c.Sides[0].Runs[0], c.Sides[1].Runs[0]} {
		length = max(length, time.Duration(float64(side.DurationS)*float64(time.Second)))
		c.Slot = min(c.Slot, time.Duration(side.FrameMS.P50*float64(time.Millisecond)))
	}
	c.Slot = max(c.Slot, length/mostSlots, 1)
	for i, lane := range both {
		c.Sides[i].resample(&lane.History, c.Slot, int(length/c.Slot)+1)
	}
}

func (s *ComparedSide) resample(h *loopcore.History, slot time.Duration, slots int) {
	first, end := h.Bounds()
	var now time.Duration
	for at := first; at < end; at++ {
		span := h.Frame(at).Span()
		firstSlot := min(int((now+slot/2)/slot), slots-1)
		now += span
		endSlot := min(max(int((now+slot/2)/slot), firstSlot+1), slots)
		for i := firstSlot; i < endSlot; i++ {
			if i >= len(s.Positions) {
				s.Positions = append(s.Positions, at)
			} else if span > h.Frame(s.Positions[i]).Span() {
				s.Positions[i] = at
			}
		}
	}
	for _, at := range s.Positions {
		f := *h.Frame(at)
		f.Flags &= loopcore.Captured | loopcore.OwnLoop
		f.Missed = 1 // Otherwise History.Append would recompute idle times, as if these frames were consecutive.
		s.BySlot.Append(&loopcore.Report{Frame: f})
	}
	// Pad the shorter run with empty frames, so that both histories have the same length.
	for range slots - len(s.Positions) {
		s.BySlot.Append(&loopcore.Report{Frame: loopcore.Frame{Missed: 1}})
	}
}

// writeReport writes the comparison as HTML. It reads the files again, because only each side's first run is kept in memory.
func (c *Comparison) writeReport(ctx context.Context, w io.Writer) error {
	var sides [2]report.Side
	for i := range c.Sides {
		sides[i].Name = c.Sides[i].Path
		for _, run := range c.Sides[i].Runs {
			frames := func(each func(*loopcore.Report)) error {
				file, err := framefile.Open(ctx, run.Path, c.process, nil)
				if err != nil {
					return err
				}
				defer file.Close()
				return file.Each(each)
			}
			sides[i].Runs = append(sides[i].Runs, report.Run{Name: run.Path, Summary: run.Summary, Frames: frames})
		}
	}
	return report.OfDiff(w, c.Result, sides[0], sides[1])
}
