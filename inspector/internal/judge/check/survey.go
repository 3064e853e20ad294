package check

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Only some hundreds of series can be followed in every frame, but a game may draw thousands of numbers. So every
// number is also compared in four snapshots. A number that moves differently on another display becomes a suspect, and
// is followed in extra runs.

// leastSuspicion is the fraction by which a number's moves must differ, to make it a suspect. A thing that is tied to
// frames differs by 20% even at 75 Hz. A snapshot's timing is accurate to one frame.
const leastSuspicion = 0.1

// snapshotTimes returns when to take the snapshots. The gaps are unequal, so that repeating motion cannot look still in
// all of them.
func snapshotTimes(duration time.Duration) (times []time.Duration) {
	for _, share := range []float64{0, 0.23, 0.52, 0.9} {
		seconds := settling + share*(duration.Seconds()-settling)
		times = append(times, time.Duration(seconds*float64(time.Second)))
	}
	return times
}

// furthestRate returns the refresh rate furthest from 60 Hz, where a fault shows most clearly.
func furthestRate(rates []float64) float64 {
	return slices.MaxFunc(rates, func(a, b float64) int {
		return cmp.Compare(ratioError(a/probe.ReferenceRate), ratioError(b/probe.ReferenceRate))
	})
}

func (o comparedRuns) furthestRun() run {
	var rates []float64
	for _, r := range o.runs {
		rates = append(rates, r.rate)
	}
	return o.runs[slices.Index(rates, furthestRate(rates))]
}

// survey is what the snapshots show of the numbers that move, and are not followed.
type survey struct {
	moving   int
	byChance int
	suspects []probe.SeriesID // The likeliest comes first.
	early    []probe.SeriesID // These move on the other display, but not yet on the reference.
	// cleared counts the suspects that had the correct speed when they were followed.
	cleared int
}

func (ref *reference) survey(other run) (s survey) {
	count := min(len(ref.Snapshots), len(ref.controlSnapshots), len(other.Snapshots))
	isFollowed := map[probe.SeriesID]bool{}
	for _, id := range ref.followed() {
		isFollowed[id] = true
	}
	for _, s := range ref.found.Series {
		// A series that the search recorded, and that hardly moves, needs no more attention.
		isFollowed[s.SeriesID] = isFollowed[s.SeriesID] || !ref.found.changesOften(s)
	}
	lengths := map[string]int{}
	for _, snapshot := range slices.Concat(ref.Snapshots[:count], other.Snapshots[:count]) {
		for key, numbers := range snapshot {
			lengths[key] = max(lengths[key], len(numbers))
		}
	}
	suspicions := map[probe.SeriesID]float64{}
	for _, key := range slices.Sorted(maps.Keys(lengths)) {
		usual := blockIn(ref.Snapshots[:count], key)
		control, there := blockIn(ref.controlSnapshots, key), blockIn(other.Snapshots, key)
		// If a block's length changes, the things at its end keep their index only when it is counted from the end.
		// Negative indexes do that.
		first := 0
		if slices.ContainsFunc(slices.Concat(usual, control, there), func(numbers []float32) bool { return len(numbers) != lengths[key] }) {
			first = -lengths[key]
		}
		for index := first; index < lengths[key]; index++ {
			id := probe.SeriesID{Key: key, Index: index}
			suspicion, moves := suspicionOf(usual, control, there, index)
			if isFollowed[id] {
				continue
			}
			if !moves {
				// A frame counter may start this motion, at a time that the 60 Hz search did not reach.
				if !control[:count].moves(index) && there[:count].moves(index) {
					s.early = append(s.early, id)
				}
				continue
			}
			if suspicion > leastSuspicion {
				suspicions[id] = suspicion
				s.suspects = append(s.suspects, id)
			}
			if index >= 0 {
				s.moving++
			}
			if index >= 0 && math.IsNaN(suspicion) {
				s.byChance++
			}
		}
	}
	// A number that only changed its index differs by 1. A number that is tied to frames differs by tiedShare, so the
	// suspects closest to that come first.
	tiedShare := relativeDifference(1, other.frameRatio())
	slices.SortStableFunc(s.suspects, func(a, b probe.SeriesID) int {
		return cmp.Compare(math.Abs(suspicions[a]-tiedShare), math.Abs(suspicions[b]-tiedShare))
	})
	return s
}

// blockSnapshots holds the numbers of one block, at each snapshot. A block is all the numbers from one kind of draw
// call.
type blockSnapshots [][]float32

func blockIn(snapshots []probe.Snapshot, key string) (block blockSnapshots) {
	for _, snapshot := range snapshots {
		block = append(block, snapshot[key])
	}
	return block
}

// moveInto returns how far a number moved since the previous snapshot. It is NaN if the number is missing from either
// snapshot.
func (m blockSnapshots) moveInto(moment, index int) float64 {
	return probe.ValueAt(m[moment], index) - probe.ValueAt(m[moment-1], index)
}

func (m blockSnapshots) moves(index int) bool {
	for moment := 1; moment < len(m); moment++ {
		if math.Abs(m.moveInto(moment, index)) > 0 {
			return true
		}
	}
	return false
}

// relativeDifference returns how much two moves differ, from 0 to 1. It is 1 if either is NaN.
func relativeDifference(a, b float64) float64 {
	if share := math.Abs(a-b) / max(math.Abs(a), math.Abs(b)); share < 1 {
		return share
	}
	return 1
}

// suspicionOf returns the mean relative difference between a number's moves at 60 Hz and on another display. It skips
// the moves that also differ in the control, as those are random. It is NaN if no move is left.
func suspicionOf(usual, control, there blockSnapshots, index int) (suspicion float64, moves bool) {
	var sum, count float64
	for moment := 1; moment < len(usual); moment++ {
		move := usual.moveInto(moment, index)
		if !(math.Abs(move) > 0) {
			continue
		}
		moves = true
		if relativeDifference(move, control.moveInto(moment, index)) <= leastSuspicion {
			sum += relativeDifference(move, there.moveInto(moment, index))
			count++
		}
	}
	return sum / count, moves
}

// followSuspects follows the survey's suspects on the display furthest from 60 Hz. If any has a wrong speed there, it
// adds them to the subjects and plays every display again.
func (c *checker) followSuspects(ctx context.Context, o comparedRuns) (comparedRuns, error) {
	suspects := slices.Concat(o.survey.suspects, o.survey.early)
	if len(suspects) == 0 {
		return o, nil
	}
	closer, err := c.playReference(ctx, suspects[:min(len(suspects), mostSubjects)])
	if err != nil || len(closer.subjects) == 0 {
		return o, err
	}
	played, err := c.playDisplay(ctx, closer, o.furthestRun().rate, 0)
	if err != nil {
		return o, err
	}
	var wrong []probe.SeriesID
	for _, d := range closer.speedsIn(played) {
		switch s := closer.subjects[d.subject]; {
		case s.isTrail:
		case alike(d.ratio, 1):
			o.survey.cleared = min(o.survey.cleared+1, len(o.survey.suspects))
		case d.evidence > looseFit:
			wrong = append(wrong, s.SeriesID)
		}
	}
	if len(wrong) == 0 {
		return o, nil
	}
	// A few wrong series are enough to name the fault. Some earlier subjects are dropped to make room, so that thinned
	// keeps all the wrong ones.
	const mostWrong = 20
	wrong = wrong[:min(len(wrong), mostWrong)]
	followed := o.reference.followed()
	ref, err := c.playReference(ctx, slices.Concat(followed[:min(len(followed), mostSubjects-len(wrong))], wrong))
	if err != nil || !ref.hasMotion() {
		return o, err
	}
	again, err := c.playDisplays(ctx, ref)
	if err != nil || !slices.ContainsFunc(again.displays, Display.isOff) {
		return o, err
	}
	again.survey = ref.survey(again.furthestRun())
	return again, nil
}
