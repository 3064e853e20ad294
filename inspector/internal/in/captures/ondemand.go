package captures

// Chrome and Android draw only when the game requests a frame. So a long gap between frames can be a slow frame,
// or a pause in which the game requested none. Each format's reader works out how much of each gap was idle.
// This file turns the result into frame times and notes.
//
// A game that caps itself at 30 fps is also idle for part of each gap, but the player really sees frames of 33
// ms. Those waits repeat, and a pause does not, so they can be told apart. Time spent waiting for a requested
// frame is never a pause.

import (
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

const (
	// assumedRefresh is used if a file does not give the refresh rate. It never appears in a report.
	assumedRefresh = time.Second / 60
	// A time counts as more than one refresh when it is closer to two refreshes than to one.
	overOneRefresh = 1.5

	// No game caps itself below 10 fps. A longer wait that repeats comes from something like a clock or a
	// blinking cursor.
	longestLimiterWait = 100 * time.Millisecond
	// This many frames on each side are searched for similar waits. A 50 fps cap on a 60 Hz display waits only
	// once in five frames.
	limiterFramesAround = 6
	// This many similar waits are needed, because a single one may be chance.
	limiterRepeats = 2
)

// These are special values for a frame that has no display time.
const (
	displayUnknown time.Duration = 0
	neverDisplayed time.Duration = -1
)

// drawnFrame is a frame of a platform that draws on demand. Times are on the file's clock.
type drawnFrame struct {
	presented, displayed time.Duration
	refresh              time.Duration
	// idle is how long, since the previous frame, the game had no frame requested. It is 0 if no refresh went unused.
	idle time.Duration
	// wanted is when the game began to wait for this frame. It is used only after a pause.
	wanted time.Duration
	// blocked is the longest time for which the game was busy during the pause before this frame.
	blocked time.Duration
	// isOutlier is set if this frame's time must be left out. followsMissing is set if the file may lack frames
	// before this one.
	isOutlier, followsMissing bool
	// detail.shown is filled in by addOnDemand, because it depends on earlier frames.
	detail detail
}

// leftOut counts the pauses or gaps that are left out of the frame times, and their total length.
type leftOut struct {
	count int
	total time.Duration
}

func (l *leftOut) add(length time.Duration) {
	l.count++
	l.total += length
}

func (l *leftOut) note(s *Stream, noun, which string) {
	if l.count > 0 {
		s.note("%s %s, %s in all, %s left out.", readable.Count(l.count, noun), which, readable.Time(l.total), isOrAre(l.count))
	}
}

func isOrAre(count int) string {
	if count == 1 {
		return "is"
	}
	return "are"
}

// addOnDemand adds the times between frames to a stream, leaving out pauses. The frames must be sorted by present time.
func (c *Capture) addOnDemand(s *Stream, frames []drawnFrame) error {
	var pauses, missing leftOut
	var longestBlocked, lastDisplayed time.Duration
	limited := 0
	for i, f := range frames {
		// If two frames have the same display time, the later one replaced the earlier, which was never seen.
		if i+1 < len(frames) && f.displayed != displayUnknown && f.displayed == frames[i+1].displayed {
			f.displayed = neverDisplayed
		}
		displayedBefore := lastDisplayed
		if f.displayed != neverDisplayed {
			lastDisplayed = f.displayed
		}
		if i == 0 {
			continue
		}
		interval := f.presented - frames[i-1].presented
		isLimited := isLimiterWait(frames, i)
		if f.idle > 0 && !isLimited {
			// Leave the pause out. But if the first frame after it was slow, keep the time from its request to
			// its present.
			late := min(f.presented-f.wanted, interval)
			if float64(late) < overOneRefresh*float64(f.refresh) {
				late = 0
			}
			if f.followsMissing {
				missing.add(interval - late)
			} else {
				pauses.add(interval - late)
			}
			longestBlocked = max(longestBlocked, f.blocked)
			displayedBefore = displayUnknown
			if f.displayed == neverDisplayed {
				lastDisplayed = displayUnknown
			}
			interval = late
		}
		if f.isOutlier || interval <= 0 {
			continue
		}
		if isLimited {
			limited++
		}
		f.detail.shown = shownAfter(displayedBefore, f.displayed)
		s.keepDetail(f.detail)
		if err := c.add(s, readable.MS(interval)); err != nil {
			return err
		}
	}
	pauses.note(s, "pause", "in which no frame was wanted")
	if longestBlocked > 0 {
		s.note("During a pause, the game was busy for up to %s, and drew nothing right after it.", readable.Time(longestBlocked))
	}
	missing.note(s, "gap", "in which the file may lack frames")
	if limited > 0 {
		s.note("Before %s the game waited by choice, as with a frame rate limit. Those waits count as frame time.", readable.Count(limited, "frame"))
	}
	return nil
}

func (s *Stream) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func shownAfter(before, displayed time.Duration) float32 {
	switch {
	case displayed == neverDisplayed:
		return 0
	case displayed == displayUnknown || before == displayUnknown:
		return unknown
	}
	return nonNegativeMS(readable.MS(displayed - before))
}

// isLimiterWait reports whether the idle time before a frame comes from a frame rate cap. It does if nearby
// frames have similar idle times.
func isLimiterWait(frames []drawnFrame, index int) bool {
	endsPlay := func(f drawnFrame) bool { return f.idle > longestLimiterWait || f.idle > 0 && f.followsMissing }
	idle := frames[index].idle
	if idle == 0 || endsPlay(frames[index]) {
		return false
	}
	repeats := 0
	for _, direction := range []int{-1, 1} {
		for distance := 1; distance <= limiterFramesAround; distance++ {
			i := index + direction*distance
			if i < 1 || i >= len(frames) || endsPlay(frames[i]) {
				break
			}
			// A cap's waits can differ by a whole refresh, so a wait that is half as long still counts.
			if 2*frames[i].idle >= idle {
				repeats++
			}
		}
	}
	return repeats >= limiterRepeats
}

// refreshOf estimates the refresh period from the gaps between vsyncs. Many of the gaps may span several
// refreshes. It returns 0 if there are too few gaps. It modifies steps.
func refreshOf(steps []time.Duration) time.Duration {
	const (
		leastSteps = 3                // With fewer gaps, all of them might span several refreshes.
		shortest   = time.Millisecond // No display is faster than 1000 Hz.
		longest    = time.Second / 20 // Film modes, the slowest, run at 24 Hz.
		tolerance  = 4                // Gaps within 1/4 of each other span the same number of refreshes.
	)
	steps = slices.DeleteFunc(steps, func(step time.Duration) bool { return step < shortest || step > longest })
	if len(steps) < leastSteps {
		return 0
	}
	slices.Sort(steps)
	lowerQuartile := steps[len(steps)/4]
	steps = slices.DeleteFunc(steps, func(step time.Duration) bool { return (step - lowerQuartile).Abs() > lowerQuartile/tolerance })
	return medianTime(steps)
}

func medianTime(times []time.Duration) time.Duration {
	return time.Duration(quantile.MedianOf(times, func(t time.Duration) float64 { return float64(t) }))
}

// rateOf converts a period to Hz. It returns 0 for a period of 0.
func rateOf(period time.Duration) float64 {
	if period == 0 {
		return 0
	}
	return 1 / period.Seconds()
}
