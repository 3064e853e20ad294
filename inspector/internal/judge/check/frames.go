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
	// framesPerTurn keeps out a number that flips to and fro, as noise does, or a buffer that is used in turn.
	framesPerTurn = 5
	// leastMovingShare is how many of its frames a thing must move in, to be followed from one series to another.
	leastMovingShare = 0.75
	// moveSlack is the share by which a move may differ from the one before it, and be the same thing's.
	moveSlack = 0.25
)

// otherLags are so many frames. None is a multiple of another, so no cycle repeats at them all.
var otherLags = []int{7, 13, 29}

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

// sameFrames finds the things that match for as long as they can be followed.
func sameFrames(ref *reference, other run, subjects []int) (found []difference) {
	drawn := valuesByRow{run: other, rows: map[int]map[float64]bool{}}
	for _, i := range subjects {
		if ref.startsAlike(i, other) && (matchInPlace(ref.run, other, i).lasts() || matchAnywhere(ref.run, drawn, i).lasts()) {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), isExact: true, isProof: true})
		}
	}
	return found
}

// sameFirstFrames takes a match that ends early. An engine that measures its rate
// now and then gives one too, so this comes after the comparison that knows those.
func sameFirstFrames(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		if ref.subjects[i].nature == fittable && ref.startsAlike(i, other) && matchInPlace(ref.run, other, i).isMotion(leastFirstMoves) {
			found = append(found, difference{subject: i, ratio: other.frameRatio(), isExact: true, isProof: true})
		}
	}
	return found
}

// firstMove is the row in which a series first changes, or comes into view, after the change of display.
func (r run) firstMove(i int) int {
	values := r.Series[i].Values
	row := r.changeRow() + 1
	for row < len(values) && sameValue(values[row], values[row-1]) {
		row++
	}
	return min(row, len(values))
}

// matchInPlace counts frames from a series' first move, which a timer may have set off.
func matchInPlace(ref, other run, i int) match {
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

// valuesByRow tells which values a run drew in a frame, in any of its series.
type valuesByRow struct {
	run
	rows map[int]map[float64]bool
}

func (v valuesByRow) has(row int, value float64) bool {
	if v.rows[row] == nil {
		v.rows[row] = map[float64]bool{}
		for _, s := range v.Series {
			v.rows[row][s.Values[row]] = true
		}
	}
	return v.rows[row][value]
}

// matchAnywhere is for a thing that changes its place in the list of draws, as others come and go. It follows
// the thing through the reference by its speed, and looks for each of its values anywhere in the other run.
func matchAnywhere(ref run, other valuesByRow, i int) match {
	start, otherStart := ref.changeRow(), other.changeRow()
	frames := min(len(ref.Times)-start, len(other.Times)-otherStart)
	if start < 1 || frames < 1 {
		return match{}
	}
	thing := follower{run: ref, series: i, value: ref.Series[i].Values[start]}
	thing.move = thing.value - ref.Series[i].Values[start-1]
	m := match{isWhole: true}
	for n := 1; n < frames && thing.advance(start+n); n++ {
		if !other.has(otherStart+n, thing.value) {
			return match{}
		}
		m.values.Times = append(m.values.Times, other.Times[otherStart+n])
		m.values.Values = append(m.values.Values, thing.value)
	}
	if !m.isMotion(max(leastFirstMoves, int(leastMovingShare*float64(len(m.values.Values))))) {
		return match{}
	}
	// In a crowd, every value is drawn by something. That shows as a match with the wrong frames too.
	matchesAt := func(lag int) bool {
		var found int
		for n, value := range m.values.Values {
			if other.has(otherStart+(n+1+lag)%frames, value) {
				found++
			}
		}
		return 2*found > len(m.values.Values)
	}
	if slices.ContainsFunc(otherLags, matchesAt) {
		return match{}
	}
	return m
}

// follower keeps to one thing in a run, whichever series has it.
type follower struct {
	run
	series      int
	value, move float64
}

// advance returns false if no series goes on as the thing did. It has then gone, turned or jumped.
func (f *follower) advance(row int) bool {
	miss := func(series int) float64 { return math.Abs(f.Series[series].Values[row] - (f.value + f.move)) }
	slack := moveSlack * math.Abs(f.move)
	if !(slack > 0) {
		return false
	}
	if !(miss(f.series) <= slack) {
		for series := range f.Series {
			if miss(series) <= slack && !(miss(f.series) <= miss(series)) {
				f.series = series
			}
		}
	}
	if !(miss(f.series) <= slack) {
		return false
	}
	next := f.Series[f.series].Values[row]
	f.move = next - f.value
	f.value = next
	return true
}
