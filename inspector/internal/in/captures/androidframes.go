package captures

import (
	"cmp"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// These bits of the Flags column mark rows in which the game drew nothing new.
const (
	// The render thread animated something by itself, such as a button's ripple. It does that even while the
	// game is stalled.
	renderThreadAnimation = 1 << 1
	// Nothing was drawn, and some of the times are left over from an older frame.
	skippedFrame = 1 << 3
)

// androidRow is one row of framestats. A missing time is 0.
type androidRow struct {
	flags int64
	// intendedVsync is the first vsync after the game asked for a frame. If the UI thread was busy then, vsync is a later one.
	intendedVsync, vsync time.Duration
	// The UI thread works from inputStart to syncQueued, and is held until syncStart. The render thread then works until swap.
	inputStart, syncQueued, syncStart, swap time.Duration
	displayed                               time.Duration
	// These two are durations: the render thread's wait for a buffer, and the refresh period.
	dequeue, refresh time.Duration
	// followsLast is set if some dump has both this frame and the previous one, so no frame is missing between them.
	followsLast bool
}

func (r androidRow) isUIFrame() bool { return r.flags&(renderThreadAnimation|skippedFrame) == 0 }

func (r androidRow) isInOrder() bool {
	return r.intendedVsync > 0 && r.intendedVsync <= r.swap && r.syncStart > 0 && r.syncStart <= r.swap && r.swap-r.intendedVsync < maxInterval
}

// cpuMS returns the busy time of the UI thread or the render thread, whichever is longer. They run in parallel,
// so the times are not added.
func (r androidRow) cpuMS() float32 {
	if r.inputStart == 0 || r.syncQueued < r.inputStart {
		return unknown
	}
	busy := r.syncQueued - r.inputStart
	// Without the dequeue time, the render thread's work cannot be separated from its waiting.
	if r.dequeue > 0 {
		busy = max(busy, r.swap-r.syncStart-r.dequeue)
	}
	return nonNegativeMS(readable.MS(busy))
}

// displayTime returns when the frame was displayed. A time before the swap is left over from an older frame, so
// it is unknown. The last rows of each dump have such times.
func (r androidRow) displayTime() time.Duration {
	if r.displayed < r.swap {
		return displayUnknown
	}
	return r.displayed
}

type androidWindow struct{ rows []androidRow }

// distinctRows returns the rows in order, without duplicates. It keeps a frame's row from the latest dump, which
// is the most complete.
func (w *androidWindow) distinctRows() []androidRow {
	compare := func(a, b androidRow) int {
		return cmp.Or(cmp.Compare(a.syncStart, b.syncStart), cmp.Compare(a.intendedVsync, b.intendedVsync))
	}
	slices.SortStableFunc(w.rows, compare)
	rows := w.rows[:0]
	for _, row := range w.rows {
		if last := len(rows) - 1; last >= 0 && compare(rows[last], row) == 0 {
			row.followsLast = row.followsLast || rows[last].followsLast
			rows = rows[:last]
		}
		rows = append(rows, row)
	}
	return rows
}

// androidRefresh returns the typical refresh period, or 0 if it is unknown. Older Android versions do not record
// it, so it is then estimated from the vsync times.
func androidRefresh(rows []androidRow) time.Duration {
	// A longer period more likely means that the game draws on every second vsync than that the display is so slow.
	const slowestPhone = time.Second / 48
	var stated, steps []time.Duration
	for i, row := range rows {
		if isRefresh(row.refresh) {
			stated = append(stated, row.refresh)
		}
		if i > 0 {
			steps = append(steps, row.intendedVsync-rows[i-1].vsync)
		}
	}
	if len(stated) > 0 {
		return medianTime(stated)
	}
	if period := refreshOf(steps); period <= slowestPhone {
		return period
	}
	return 0
}

// isRefresh allows 1 to 1000 Hz. Some phones do slow down to 1 Hz.
func isRefresh(period time.Duration) bool { return period >= time.Millisecond && period <= time.Second }

// addWindow adds a window's frames to a stream. A frame time runs from one SwapBuffers to the next. Rows whose
// Flags are not 0 are left out.
func (c *Capture) addWindow(s *Stream, w *androidWindow) error {
	rows := w.distinctRows()
	flagged := 0
	for _, row := range rows {
		if row.flags != 0 {
			flagged++
		}
	}
	rows = slices.DeleteFunc(rows, func(row androidRow) bool { return !row.isUIFrame() })
	usualRefresh := androidRefresh(rows)
	s.RefreshHz = rateOf(usualRefresh)

	frames := make([]drawnFrame, len(rows))
	var longestOutlier time.Duration
	for i, row := range rows {
		f := drawnFrame{
			presented: row.swap, displayed: row.displayTime(), wanted: row.intendedVsync,
			refresh: cmp.Or(usualRefresh, assumedRefresh), isOutlier: row.flags != 0, followsMissing: !row.followsLast,
			detail: detail{shown: unknown, animationError: unknown, cpu: row.cpuMS(), gpu: unknown},
		}
		if isRefresh(row.refresh) {
			f.refresh = row.refresh
		}
		if i > 0 {
			// A game that draws continuously has requested its next frame by the time its UI thread is free. So
			// a gap of more than one refresh is idle time.
			idle := row.intendedVsync - rows[i-1].syncStart
			if idle > max(f.refresh, frames[i-1].refresh) {
				f.idle = idle
			}
		}
		if f.isOutlier {
			longestOutlier = max(longestOutlier, row.swap-row.intendedVsync)
		}
		frames[i] = f
	}
	if err := c.addOnDemand(s, frames); err != nil {
		return err
	}
	if flagged > 0 {
		s.note("%s whose Flags are not 0 %s left out. Android sets them for a window's first frame, and for animations that it runs itself.",
			readable.Count(flagged, "row"), isOrAre(flagged))
	}
	if longestOutlier > 0 {
		s.note("The slowest flagged frame took %s.", readable.Time(longestOutlier))
	}
	return nil
}
