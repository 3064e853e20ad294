package findings

import (
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// This file decides which late frames are stalls.

const (
	// mostStalls is the largest number of stalls that are listed. It limits memory use.
	mostStalls = 100_000
	// measuredRefreshMargin allows for error in a refresh period that is estimated from the frame times.
	measuredRefreshMargin = 1.01
	// skippedRefreshes is how long after the cap's deadline a frame may come: one refresh, plus a margin.
	skippedRefreshes = 1.25
)

// heldByCap reports whether a frame is late only because the frame cap skipped a refresh. A cap slightly under the
// refresh rate does that now and then, and it is not a stall.
func (s *stretch) heldByCap(i int) bool {
	if s.last.FPS == 0 {
		return false
	}
	capMS := 1000 / s.last.FPS
	refreshMS := float64(s.window[i].typical)
	margin := measuredRefreshMargin
	if s.hasModelledVsync() {
		refreshMS = 1000 / s.settings.Refresh
		margin = 1
	}
	if s.hasSimpleCap() { // A simple cap can skip a refresh even when it equals the refresh rate.
		capMS = max(capMS*s.slow, refreshMS)
		margin = 0
	}
	capSkips := capMS > refreshMS*margin
	workFits := float64(s.window[max(i-1, 0)].work()) < capMS
	latest := capMS + skippedRefreshes*refreshMS + 2*readable.MS(s.settings.Jitter)
	return capSkips && workFits && float64(s.window[i].interval) < latest
}

// hasSimpleCap reports whether the loop is known to apply the frame cap with its own code, as the throttled loop does.
func (s *stretch) hasSimpleCap() bool { return s.settingsKnown && s.kind().OwnCap }

func (s *stretch) readStalls(from, to int) {
	for i := from; i < to; i++ {
		pattern := s.cadenceAt(i)
		f := &s.window[i]
		if f.excuse == noExcuse && !f.isStepped {
			s.longFrames.add(f)
		}
		if !f.isLate {
			continue
		}
		if s.keepStalls {
			s.lateIndexes = append(s.lateIndexes, s.first.Index+int64(f.at))
		}
		isInPattern := f.excuse != modeChange && pattern.explains(float64(f.interval))
		switch {
		case isInPattern && s.cadences.counts[pattern.kind] >= leastSegments: // The pattern is sure to be reported.
		case len(s.stalls) == mostStalls:
			s.unlistedStalls++
		default:
			late := s.newStall(i)
			if isInPattern {
				late.pattern = pattern.kind
			}
			s.stalls = append(s.stalls, late)
		}
	}
}

// removePatternStalls removes the late frames that are part of a reported pattern. Call it after the whole stretch is read.
func (s *stretch) removePatternStalls() {
	for kind := range cadenceKinds {
		if c, ok := s.cadences.reported(kind); ok {
			// If a pattern covers nearly the whole run, it also explains similar frames in segments where it was too
			// mild to detect.
			fillsRun := s.cadences.share(kind) >= nearlyAll
			s.stalls = slices.DeleteFunc(s.stalls, func(late stall) bool {
				return late.excuse != modeChange && (late.pattern == kind || late.MS < c.grid.Long+c.grid.Unit/2 || fillsRun && c.explains(late.MS))
			})
		}
	}
	// In a very short capture, start-up stalls count too.
	if s.captured() && s.frames <= 2*startUpRows {
		for i := range s.stalls {
			s.stalls[i].excuse = noExcuse
		}
	}
}

// playStalls returns a new list of the stalls that have no excuse.
func (s *stretch) playStalls() []stall {
	return slices.DeleteFunc(slices.Clone(s.stalls), func(late stall) bool { return late.excuse != noExcuse })
}

// hitchTest returns a function that reports whether a stall belongs in a hitch finding. It does if it has no excuse,
// and the garbage collector did not cause it.
func hitchTest(s *stretch) func(stall) bool {
	isGarbage := garbageTest(s)
	return func(late stall) bool { return late.excuse == noExcuse && (isGarbage == nil || !isGarbage(late)) }
}

func countStalls(s *stretch, t *totals) {
	isHitch := hitchTest(s)
	t.unlistedStalls += s.unlistedStalls
	for _, late := range s.stalls {
		switch {
		case isHitch(late) && len(t.stalls) < mostStalls:
			t.stalls = append(t.stalls, late)
		case isHitch(late):
			t.unlistedStalls++
		case late.excuse != noExcuse && len(t.excused[late.excuse]) < mostStalls:
			t.excused[late.excuse] = append(t.excused[late.excuse], late.Stall)
		}
	}
}

// hitch reports stalls. markLate decides which frames are late, newStall finds the cause of each, and hitches makes one
// finding for each cause. A refresh that the cap skips is not a stall, and nor is a frame of a reported pattern.
func hitch(s *stretch) *Finding {
	if !slices.ContainsFunc(s.stalls, hitchTest(s)) {
		return nil
	}
	return &Finding{split: hitches}
}
