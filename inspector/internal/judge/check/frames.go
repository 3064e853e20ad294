package check

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
)

// A thing that is moved once in each frame has the very same value in its nth frame on every
// display. Seeing that takes no fit, so it also finds things that move seldom, or by chance.

const (
	// leastSpan, in seconds, is how long a match must last, if the thing is then replaced.
	leastSpan = 0.3
	// leastFirstMoves is how many moves must match, if the runs then part, as they do when a timer turns the thing round.
	leastFirstMoves = 12
	// leastFirstFrames will do instead, for a thing that hops. One that follows the time is 15 frames off by then, even at 75 Hz.
	leastFirstFrames = 60
	// framesPerTurn keeps out a number that flips to and fro, as noise does, or a buffer that is used in turn.
	framesPerTurn = 5
	// leastRegularShare of a thing's hops must be alike, to make a rhythm. The rest allow for a pause, or a jump to the other edge.
	leastRegularShare = 0.6
)

// match is how long one thing has the same values, frame by frame, in two runs.
type match struct {
	values  motion.Series // Its times are those of the other display.
	isWhole bool          // It lasts until a run ends, or until the thing is replaced.
}

// isMotion is false for noise, and for a match too short to tell.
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

// sameFrames finds the things that match for as long as they can be followed.
func sameFrames(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		m := matchOf(ref.run, other, i)
		// All displays draw the same random numbers in their nth frame. So rare events can match, though their chance follows the time.
		isEvents := ref.subjects[i].nature == byChance && !m.isMotion(len(m.values.Values)/2)
		if ref.startsAlike(i, other) && m.lasts() && !isEvents {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: proof})
		}
	}
	return found
}

// seldomInSameFrames is sameFrames for what changes only now and then, which is to be told in other words.
func seldomInSameFrames(ref *reference, other run, subjects []int) []difference {
	return sameFrames(ref, other, slices.DeleteFunc(slices.Clone(subjects), func(i int) bool { return ref.subjects[i].nature != seldom }))
}

// sameFirstFrames takes a match that ends early. An engine that measures its rate
// now and then gives one too, so this comes after the comparison that knows those.
func sameFirstFrames(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		if ref.subjects[i].nature == fittable && ref.startsAlike(i, other) && matchOf(ref.run, other, i).isLongEnough() {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: proof})
		}
	}
	return found
}

// hop is a move, and the frames since the one before it.
type hop struct {
	frames int
	size   float64
}

// usualHop is the one that a series mostly makes, for more frames than any engine remembers. It is zero if there is none.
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

// sameHops finds a thing that goes as far, after as many frames, on both displays. A timer or chance may steer it.
func sameHops(isWanted func(hop) bool) func(*reference, run, []int) []difference {
	return func(ref *reference, other run, subjects []int) (found []difference) {
		// On a display that is near the reference's rate, a right game's steps mostly fall in as many frames.
		if wrongness(other.frameRatio()) < wrongness(2) {
			return nil
		}
		for _, i := range subjects {
			if usual := ref.usualHop(i); isWanted(usual) && usual == other.usualHop(i) {
				found = append(found, difference{subject: i, ratio: other.frameRatio(), evidence: rough})
			}
		}
		return found
	}
}

func (h hop) isInEachFrame() bool { return h.frames == 1 }
func (h hop) followsRest() bool   { return h.frames > 1 }

// firstMove is the row in which a series first changes, or comes into view, after the change of display.
func (r run) firstMove(i int) int {
	values := r.Series[i].Values
	row := r.changeRow() + 1
	for row < len(values) && sameValue(values[row], values[row-1]) {
		row++
	}
	return min(row, len(values))
}

// matchOf counts frames from a series' first move, which a timer may have set off.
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
