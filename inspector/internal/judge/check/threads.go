package check

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// A series is one place in a list of draws. When things before it come and go, a thing moves
// from one series to another. A thread goes with it: it starts as one series, and hops to
// whichever goes on from where the thing was.

const (
	// A thing's next move is at most this many times its last ones. A game with steps of its own may make two in place of one.
	mostSpeedUp = 2.2
	// recentMoves is how many moves tell how fast a thing goes. One of them may be cut short by a turn.
	recentMoves = 4
)

// thread is one thing, followed through a run.
type thread struct {
	run
	series int
	value  float64
	moves  []float64 // These are its last ones, without the frames in which it stood still.
}

// threadFrom follows the thing that a series has at the change. It also says whether that ever left the series.
func (r run) threadFrom(i int) (s probe.Series, hops bool) {
	s = r.Series[i]
	start := r.changeRow()
	if start >= len(r.Times) || math.IsNaN(s.Values[start]) {
		return s, false
	}
	t := thread{run: r, series: i, value: s.Values[start]}
	// The lead-in may have jumps too, so its median move stands for the thing's.
	if usual := r.whole(i).Between(math.Inf(-1), 0).UsualMove(); usual != 0 {
		// A slower display's first frames are longer.
		t.moves = []float64{usual * max(1/r.frameRatio(), 1)}
	}
	s.Values = slices.Clone(s.Values)
	for row := start + 1; row < len(r.Times); row++ {
		t.advance(row)
		s.Values[row] = t.value
		hops = hops || t.series != i && r.Times[row] <= r.duration
	}
	return s, hops
}

func (t *thread) advance(row int) {
	var reach float64
	for _, move := range t.moves {
		reach = max(reach, mostSpeedUp*math.Abs(move))
	}
	if !(math.Abs(t.Series[t.series].Values[row]-t.value) <= reach) {
		t.hop(row, reach)
	}
	next := t.Series[t.series].Values[row]
	// A jump that no series explains is a wrap, or another thing. It tells nothing of the speed.
	if move := next - t.value; math.Abs(move) > 0 && (math.Abs(move) <= reach || reach == 0) {
		t.moves = append(t.moves[max(len(t.moves)+1-recentMoves, 0):], move)
	}
	t.value = next
}

// hop goes to the series that has just jumped to where the thing should be, if there is one.
func (t *thread) hop(row int, reach float64) {
	expected := t.value
	if len(t.moves) > 0 {
		expected += t.moves[len(t.moves)-1]
	}
	least := math.Inf(1)
	for i, s := range t.Series {
		distance := math.Abs(s.Values[row] - t.value)
		isOwnMove := math.Abs(s.Values[row]-s.Values[row-1]) <= distance
		// It may also have stood still, between two steps.
		miss := min(distance, math.Abs(s.Values[row]-expected))
		if distance <= reach && !isOwnMove && miss < least {
			least = miss
			t.series = i
		}
	}
}

// addThreads makes a subject of each thing that changes its series. Both runs have the subjects' series.
func (ref *reference) addThreads(control run) {
	for i := range ref.Series {
		if _, hops := ref.threadFrom(i); hops {
			ref.threadStarts = append(ref.threadStarts, i)
		}
	}
	ref.run = ref.withThreads(ref.run)
	control = ref.withThreads(control)
	for i := len(ref.subjects); i < len(ref.Series); i++ {
		s := newSubject(ref.run, control, i)
		s.isThread = true
		ref.subjects = append(ref.subjects, s)
	}
}

// withThreads gives a run that follows the reference's series one more for each thread.
func (ref *reference) withThreads(r run) run {
	all := slices.Clone(r.Series)
	for _, i := range ref.threadStarts {
		s, _ := r.threadFrom(i)
		all = append(all, s)
	}
	r.Series = all
	return r
}
