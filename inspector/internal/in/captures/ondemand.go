package captures

// Chrome and Android draw only when the game asks them to. So the time from one
// frame to the next can be a slow frame, or a pause in which no frame was wanted.
// Each format's reader finds, from the file's events, for how long no frame was
// wanted. This file turns that into frame times and notes.
//
// A game that limits itself to 30 fps also wants no frame for part of the time,
// but the player sees frames of 33 ms. Such a wait comes again and again, which
// tells it from a pause. Time in which a frame was wanted is never a pause.

import (
	"fmt"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

const (
	// assumedRefresh stands in where a file does not tell its display's rate. It is never reported.
	assumedRefresh = time.Second / 60
	// A time is over one refresh when it is nearer to two than to one.
	overOneRefresh = 1.5

	// No game limits itself to less than 10 fps. A longer wait that repeats is a clock or a blinking cursor.
	longestLimiterWait = 100 * time.Millisecond
	// A limit of 50 fps at 60 Hz waits once in five frames, so this many frames on each side show it.
	limiterFramesAround = 6
	// One other wait nearby may be chance.
	limiterRepeats = 2
)

// These stand for a display time that a frame does not have.
const (
	displayUnknown time.Duration = 0
	neverDisplayed time.Duration = -1
)

// drawnFrame is a frame of a platform that draws on demand. Times are on the file's clock.
type drawnFrame struct {
	presented, displayed time.Duration
	refresh              time.Duration
	// idle is for how long since the last frame no frame was wanted. It is 0 if no refresh passed unused.
	idle time.Duration
	// wanted is when the wait for this frame began. It is used only after a pause.
	wanted time.Duration
	// blocked is the longest that the game was busy between the last frame and wanted.
	blocked time.Duration
	// An outlier's own frame time is left out. After missing frames, the time since the last is unknown.
	isOutlier, followsMissing bool
	// The time for shown is filled in later, as it depends on the frames before.
	detail detail
}

// leftOut sums up the times of one kind that gave no frame.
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

// addOnDemand gives a stream the times between frames, which are in the order of presenting.
func (c *Capture) addOnDemand(s *Stream, frames []drawnFrame) error {
	var pauses, missing leftOut
	var longestBlocked, lastDisplayed time.Duration
	limited := 0
	for i, f := range frames {
		// Of two frames with one display time, the later replaced the earlier.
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
			// The player still waited for this frame if it came late.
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
	return length(readable.MS(displayed - before))
}

// isLimiterWait reports whether the idle time before a frame repeats, as that of a frame rate limit does.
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
			// A limiter's waits differ by up to a refresh, so one may be half of another.
			if 2*frames[i].idle >= idle {
				repeats++
			}
		}
	}
	return repeats >= limiterRepeats
}

// refreshOf finds the display's period from times between vsyncs, of which many
// may span several. It returns 0 if there are too few. It sorts its argument.
func refreshOf(steps []time.Duration) time.Duration {
	const (
		leastSteps = 3                // One or two may both span several refreshes.
		shortest   = time.Millisecond // No display is faster than 1000 Hz.
		longest    = time.Second / 20 // Film modes, the slowest, run at 24 Hz.
		tolerance  = 4                // Steps within a quarter of each other span equally many refreshes.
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

// rateOf is in Hz, and 0 for a period of 0.
func rateOf(period time.Duration) float64 {
	if period == 0 {
		return 0
	}
	return 1 / period.Seconds()
}
