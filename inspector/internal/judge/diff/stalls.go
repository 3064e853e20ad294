package diff

import (
	"math"
	"slices"
)

// A stall is a frame that is much longer than the frames around it, and that is no part of an uneven pattern.
// So a game can have more stalls without having more long frames. A 25 ms frame is a stall at 120 fps, but at
// 30 fps every frame is longer than that, and none is a stall. This file detects that case.

const (
	// longFrameShare puts the limit for a long frame a little under the shortest stall.
	// Frames that miss the same number of refreshes differ slightly, and must fall on the same side of the limit.
	longFrameShare = 0.9
	// leastConfirmedShare of the extra stalls must also be extra long frames, or else the stall rate is not counted.
	// It is low, so that a few long new stalls among many short ones still count.
	leastConfirmedShare = 0.25
)

// longFrames compares the two sides by one fixed limit, which the stall rate does not.
type longFrames struct {
	limitMS float64
	// These are the frames a minute that took limitMS or more.
	beforeRate, afterRate float64
	// confirmsStalls is false if the side with more stalls has no more long frames than the other side.
	confirmsStalls bool
}

// countLongFrames tests a change in the stall rate against the times in which the stalls were found.
func (c comparison) countLongFrames(stalls Figure) longFrames {
	extraStalls := stalls.After - stalls.Before
	if extraStalls == 0 {
		return longFrames{confirmsStalls: true}
	}
	withMoreStalls, sign := c.after, 1.0
	if extraStalls < 0 {
		withMoreStalls, sign = c.before, -1
	}
	long := longFrames{limitMS: longFrameShare * withMoreStalls.shortestStallMS()}
	before, after := c.before.judgedTimes(), c.after.judgedTimes()
	keys := slices.Concat(before.keys(), after.keys())
	slices.Sort(keys)
	// Every higher limit is tried too, because the short frames of a slow game must not hide the long stalls of a fast game.
	for _, key := range slices.Backward(slices.Compact(keys)) {
		if key < keyOf(long.limitMS) {
			break
		}
		long.beforeRate += before[key].count / c.before.minutes()
		long.afterRate += after[key].count / c.after.minutes()
		if sign*(long.afterRate-long.beforeRate) >= leastConfirmedShare*math.Abs(extraStalls) {
			long.confirmsStalls = true
		}
	}
	return long
}

// judgedTimes returns the display times if the side's runs have them, and otherwise the frame times. The rule for stalls chooses the same way.
func (s *side) judgedTimes() histogram {
	if slices.ContainsFunc(s.runs, hasDisplayTimes) {
		return s.all.shown.times
	}
	return s.all.times
}

func (s *side) minutes() float64 { return s.all.ms / msPerMinute }

func (s *side) shortestStallMS() float64 {
	shortest := math.Inf(1)
	for _, run := range s.runs {
		for _, f := range run.Findings {
			for _, stall := range f.Stalls {
				shortest = min(shortest, stall.MS)
			}
		}
	}
	return shortest
}
