package findings

import (
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
)

// These tell a stall from a frame rate that is merely low or uneven.

const (
	// blockLength is how many nearby frames give one median of the frame time.
	blockLength = 64
	// longestBurst, in blocks, is the longest slow patch that counts as stalls. A longer one is a new frame rate.
	longestBurst = 3

	// A stall passes all of these three, so that a small slip at a high frame rate is none.
	shortestStallMS = 20
	stallExcessMS   = 8
	stallRatio      = 1.85 // One missed refresh doubles a frame's time, and this is a little under that.

	// farLateRatio is how many times the usual a frame takes when it has missed more than one refresh.
	farLateRatio = 2.5
	// If more than one frame in cadenceOneIn is late, a missed refresh is the game's cadence.
	cadenceOneIn = 3

	// measuredRefreshMargin allows for the error in a refresh that is known only from the frames.
	measuredRefreshMargin = 1.01
	// skippedRefreshes is how far past the cap a frame may come: one refresh, with some room.
	skippedRefreshes = 1.25
)

// findMedians works out the median frame time of each block of the window.
func (s *stretch) findMedians() {
	s.medians = s.medians[:0]
	intervals := make([]float32, 0, blockLength)
	for start := 0; start < len(s.window); start += blockLength {
		end := min(start+blockLength, len(s.window))
		from := max(end-blockLength, 0) // A short last block borrows from the one before.
		if s.windowStart+from == 0 && s.firstUntimed() && end > 1 {
			from++
		}
		intervals = intervals[:0]
		for _, f := range s.window[from:end] {
			intervals = append(intervals, f.interval)
		}
		slices.Sort(intervals)
		s.medians = append(s.medians, intervals[(len(intervals)-1)/2])
	}
	levelBursts(s.medians)
}

// levelBursts lowers a few far slower blocks to the rate on both sides of them.
// They are a run of stalls, and no new frame rate.
func levelBursts(medians []float32) {
	for from := 1; from < len(medians); from++ {
		for to := from + 1; to <= from+longestBurst && to < len(medians); to++ {
			around := max(medians[from-1], medians[to])
			if slices.Min(medians[from:to]) < farLateRatio*around {
				continue
			}
			for i := from; i < to; i++ {
				medians[i] = around
			}
		}
	}
}

// typical is the usual frame time around a frame of the window: the highest median
// of three blocks, so that a change of frame rate does not pass for a run of stalls.
func (s *stretch) typical(frame int) float32 {
	block := frame / blockLength
	before := max(block-1, 0)
	after := min(block+1, len(s.medians)-1)
	return max(s.medians[before], s.medians[block], s.medians[after])
}

// stalled reports whether a frame of the window came far later than those around it.
func (s *stretch) stalled(i int) bool {
	// A game that chose not to draw was not late.
	interval := s.window[i].interval - s.window[i].waited
	if interval < shortestStallMS {
		return false
	}
	typical := s.typical(i)
	if typical == 0 {
		return false // The frames around it have no times.
	}
	late := interval >= stallRatio*typical && interval >= typical+stallExcessMS
	return late && !s.heldByCap(i)
}

// heldByCap reports whether a frame is late only because the cap skipped a
// refresh, as one a little under the display's rate does now and then.
func (s *stretch) heldByCap(i int) bool {
	if s.last.FPS == 0 {
		return false
	}
	capMS := 1000 / s.last.FPS
	refreshMS := float64(s.typical(i))
	margin := measuredRefreshMargin
	if s.settingsKnown && s.settings.Refresh > 0 {
		refreshMS = 1000 / s.settings.Refresh
		margin = 1
	}
	if s.hasSimpleCap() { // It can miss a refresh even at the display's rate.
		capMS = max(capMS*s.slow, refreshMS)
		margin = 0
	}
	capSkips := capMS > refreshMS*margin
	workFits := float64(s.window[max(i-1, 0)].work()) < capMS
	latest := capMS + skippedRefreshes*refreshMS + 2*readable.MS(s.settings.Jitter)
	return capSkips && workFits && float64(s.window[i].interval) < latest
}

// hasSimpleCap reports whether the loop is known to apply the cap by itself.
func (s *stretch) hasSimpleCap() bool {
	loop := s.kind()
	return s.settingsKnown && loop.OwnCap
}

// stall is a late frame.
type stall struct {
	at            int // It counts from the start of the stretch.
	frame, before sample
	typical       float32
}

// stallTally sums up late frames.
type stallTally struct {
	count     int
	droppedMS float64
	worst     stall
	indexes   []int64 // They are kept only if the stretch has keepStalls.
}

func (s *stretch) readStalls(from, to int) {
	for i := from; i < to; i++ {
		if !s.stalled(i) {
			continue
		}
		late := stall{at: s.windowStart + i, frame: s.window[i], before: s.window[max(i-1, 0)], typical: s.typical(i)}
		s.addStall(&s.late, late)
		if late.frame.interval >= farLateRatio*late.typical {
			s.addStall(&s.farLate, late)
		}
	}
}

func (s *stretch) addStall(tally *stallTally, late stall) {
	tally.count++
	tally.droppedMS += float64(late.frame.dropped)
	if late.frame.interval > tally.worst.frame.interval {
		tally.worst = late
	}
	if s.keepStalls {
		tally.indexes = append(tally.indexes, s.first.Index+int64(late.at))
	}
}

// stalls returns the late frames that count. If a single missed refresh is the
// game's cadence, only worse does.
func (s *stretch) stalls() *stallTally {
	if s.late.count > s.frames/cadenceOneIn {
		return &s.farLate
	}
	return &s.late
}

func countStalls(s *stretch, t *totals) {
	t.lateFrames += s.stalls().count
	t.stallDroppedMS += s.stalls().droppedMS
}

func hitch(s *stretch) *Finding {
	if s.stalls().count == 0 {
		return nil
	}
	worst := s.stalls().worst
	describe := func(t *totals) string {
		evidence := fmt.Sprintf("%s came late. The worst, frame %d, took %s ms, where %s ms is usual.",
			readable.Count(t.lateFrames, "frame"), s.first.Index+int64(worst.at), oneDecimal(worst.frame.interval), oneDecimal(worst.typical))
		if t.stallDroppedMS > 0 {
			evidence += fmt.Sprintf(" In all, %s s was dropped.", readable.Rounded(t.stallDroppedMS/1000, 2))
		}
		return evidence
	}
	return &Finding{
		Cause:    s.causeOf(worst),
		From:     int64(max(worst.at-1, 0)),
		To:       int64(worst.at),
		weight:   float64(worst.frame.interval),
		describe: describe,
	}
}

func (s *stretch) causeOf(late stall) string {
	half := late.frame.interval / 2
	switch {
	case s.captured():
		return "Something held the game up; a capture does not show what."
	case late.before.update > half:
		return fmt.Sprintf("The frame before it spent %s ms updating.", oneDecimal(late.before.update))
	case late.before.render > half:
		return fmt.Sprintf("The frame before it spent %s ms rendering, or stalled there.", oneDecimal(late.before.render))
	case late.before.collected || late.frame.collected:
		return "The time went outside update and render, and a garbage collection ended then."
	default:
		return "The time went outside update and render: to loading, the driver, a debugger or the system."
	}
}
