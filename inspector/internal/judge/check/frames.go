package check

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
)

// A thing that is tied to frames has exactly the same value in its nth frame on every display. Testing for that needs
// no fit, so it also works for things that move rarely or randomly.

const (
	// leastSpan, in seconds, is the shortest match that counts, among those that end only with the run or the thing.
	leastSpan = 0.3
	// leastFirstMoves is how many moves must match if the two runs diverge later, as when a timer turns the thing
	// round.
	leastFirstMoves = 12
	// leastFirstFrames is enough instead of leastFirstMoves, for a thing that moves only now and then. After 60 frames,
	// a thing that uses delta time is 15 frames off even at 75 Hz.
	leastFirstFrames = 60
	// framesPerTurn is the fewest frames for each change of direction in real motion. It excludes noise, and buffers
	// that are used alternately.
	framesPerTurn = 5
	// leastRegularShare is the fraction of a thing's hops that must be identical. The rest may be pauses, or wraps to
	// the other edge of the screen.
	leastRegularShare = 0.6
)

// match is the sequence of frames in which a series has identical values in two runs.
type match struct {
	values  motion.Series // Its times are those of the other display.
	isWhole bool          // It lasts until a run ends, or until the thing is replaced.
}

// isMotion reports whether the match has at least leastMoves changes, and is not noise.
func (m match) isMotion(leastMoves int) bool {
	return m.values.Changes() >= leastMoves && m.values.Turns()*framesPerTurn <= len(m.values.Values)
}

func (m match) lasts() bool {
	times := m.values.Times
	return m.isWhole && m.isMotion(leastChanges) && times[len(times)-1]-times[0] >= leastSpan
}

func (m match) isLongEnough() bool {
	return m.isMotion(leastFirstMoves) || m.isMotion(leastChanges) && len(m.values.Values) >= leastFirstFrames
}

// sameFrames finds the things that have the same value in their nth frame on both displays, until the run ends or the
// thing is replaced.
func sameFrames(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		m := matchOf(ref.run, other, i)
		// Every display gets the same random numbers in its nth frame. So rare random events can match frame by frame,
		// even if their probability is correctly scaled by delta time.
		isEvents := ref.subjects[i].seriesKind == byChance && !m.isMotion(len(m.values.Values)/2)
		if ref.startsAlike(i, other) && m.lasts() && !isEvents {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: conclusive})
		}
	}
	return found
}

// seldomInSameFrames is sameFrames for the things that change rarely. It is separate so that their finding can speak of
// counting frames instead of moving.
func seldomInSameFrames(ref *reference, other run, subjects []int) []difference {
	return sameFrames(ref, other, slices.DeleteFunc(slices.Clone(subjects), func(i int) bool { return ref.subjects[i].seriesKind != movesRarely }))
}

// sameFirstFrames accepts a frame-by-frame match that ends early. A correct engine that measures its frame rate only
// now and then gives such a match too. So this must come after settledSpeeds, which recognises those engines.
func sameFirstFrames(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		if ref.subjects[i].seriesKind == fittable && ref.startsAlike(i, other) && matchOf(ref.run, other, i).isLongEnough() {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: conclusive})
		}
	}
	return found
}

// hop is the size of one move, and the number of frames since the previous move.
type hop struct {
	frames int
	size   float64
}

// usualHop returns the hop that a series makes most of the time, or zero if there is none. The hops must cover more
// than longestHistory frames, so that delta time smoothing cannot explain them.
func (r run) usualHop(i int) hop {
	values := r.Series[i].Values
	if !(match{values: r.whole(i)}).isMotion(leastChanges) {
		return hop{}
	}
	counts := map[hop]int{}
	var all int
	last := r.firstMove(i)
	for row := last + 1; row < len(values); row++ {
		if size := math.Abs(values[row] - values[row-1]); size > 0 {
			// A 32-bit float holds a position to about a thousandth of a pixel.
			counts[hop{row - last, math.Round(size*100) / 100}]++
			all++
			last = row
		}
	}
	for h, count := range counts {
		isUsual := count >= leastChanges && float64(count) >= leastRegularShare*float64(all)
		if isUsual && h.size > 0 && count*h.frames > longestHistory {
			return h
		}
	}
	return hop{}
}

// sameHops finds a thing that moves the same distance after the same number of frames on both displays. Direction is
// ignored, so this works even if a timer or a random number steers the thing.
func sameHops(isWanted func(hop) bool) func(*reference, run, []int) []difference {
	return func(ref *reference, other run, subjects []int) (found []difference) {
		// Near 60 Hz, a correct fixed timestep also makes mostly the same hops, so a match would show nothing.
		if ratioError(other.frameRatio()) < ratioError(2) {
			return nil
		}
		for _, i := range subjects {
			if usual := ref.usualHop(i); isWanted(usual) && usual == other.usualHop(i) {
				found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: roughEstimate})
			}
		}
		return found
	}
}

func (h hop) isInEachFrame() bool { return h.frames == 1 }
func (h hop) followsRest() bool   { return h.frames > 1 }

// firstMove returns the first row after the change of display in which a series moves or appears.
func (r run) firstMove(i int) int {
	values := r.Series[i].Values
	row := r.changeRow() + 1
	for row < len(values) && sameValue(values[row], values[row-1]) {
		row++
	}
	return min(row, len(values))
}

// matchOf compares series i in two runs, frame by frame. It aligns the runs at the series' first move, because a timer
// may start the motion in a different frame on each display.
func matchOf(ref, other run, i int) match {
	expected := ref.Series[i].Values[ref.firstMove(i):]
	first := other.firstMove(i)
	values := other.Series[i].Values[first:]
	count := 0
	for count < min(len(expected), len(values)) && sameValue(expected[count], values[count]) {
		count++
	}
	m := match{values: motion.Series{Times: other.Times[first : first+count], Values: values[:count]}}
	m.isWhole = count == min(len(expected), len(values)) || m.values.WouldJumpTo(expected[count]) || m.values.WouldJumpTo(values[count])
	return m
}
