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

// Only some hundreds of series can be followed in each frame, and the faulty one may be any of
// thousands. So every number is also compared at a few moments. Those that move otherwise on
// another display are suspects, and are followed in a second look.

// leastSuspicion is the share by which a number's moves must differ. A thing that is
// tied to frames differs by a fifth even at 75 Hz, and a snapshot is good to one frame.
const leastSuspicion = 0.1

// snapshotTimes has gaps of unlike lengths, so that no cycle hides in them all.
func snapshotTimes(duration time.Duration) (times []time.Duration) {
	for _, share := range []float64{0, 0.23, 0.52, 0.9} {
		seconds := settling + share*(duration.Seconds()-settling)
		times = append(times, time.Duration(seconds*float64(time.Second)))
	}
	return times
}

// furthestRate is the display on which a fault shows most.
func furthestRate(rates []float64) float64 {
	return slices.MaxFunc(rates, func(a, b float64) int {
		return cmp.Compare(wrongness(a/probe.ReferenceRate), wrongness(b/probe.ReferenceRate))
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
	// cleared is how many of the suspects a second look showed to keep their speed.
	cleared int
}

func (ref *reference) survey(other run) (s survey) {
	count := min(len(ref.Snapshots), len(ref.controlSnapshots), len(other.Snapshots))
	isFollowed := map[probe.SeriesID]bool{}
	for _, id := range ref.followed() {
		isFollowed[id] = true
	}
	for _, s := range ref.found.Series {
		// This was followed for long enough to know that it hardly moves.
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
		// If things come and go in a block, those after them keep their place only when counted from its end.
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
				// A count of frames may set it off, later than the reference was searched.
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
	// A number that has merely changed its place differs wholly. One that is tied to frames differs by just this much.
	tiedShare := shareApart(1, other.frameRatio())
	slices.SortStableFunc(s.suspects, func(a, b probe.SeriesID) int {
		return cmp.Compare(math.Abs(suspicions[a]-tiedShare), math.Abs(suspicions[b]-tiedShare))
	})
	return s
}

// moments is one block in each snapshot.
type moments [][]float32

func blockIn(snapshots []probe.Snapshot, key string) (block moments) {
	for _, snapshot := range snapshots {
		block = append(block, snapshot[key])
	}
	return block
}

// moveInto is a number's move from one snapshot to the next. It is NaN if either has no position for it.
func (m moments) moveInto(moment, index int) float64 {
	return probe.ValueAt(m[moment], index) - probe.ValueAt(m[moment-1], index)
}

func (m moments) moves(index int) bool {
	for moment := 1; moment < len(m); moment++ {
		if math.Abs(m.moveInto(moment, index)) > 0 {
			return true
		}
	}
	return false
}

// shareApart is how far two moves differ, from 0 to 1. A number that is not drawn differs wholly.
func shareApart(a, b float64) float64 {
	if share := math.Abs(a-b) / max(math.Abs(a), math.Abs(b)); share < 1 {
		return share
	}
	return 1
}

// suspicionOf is the mean share by which a number's moves differ on another display, from 0 to 1.
// It counts only the moves that chance has little part in, and is NaN if there are none.
func suspicionOf(usual, control, there moments, index int) (suspicion float64, moves bool) {
	var sum, count float64
	for moment := 1; moment < len(usual); moment++ {
		move := usual.moveInto(moment, index)
		if !(math.Abs(move) > 0) {
			continue
		}
		moves = true
		if shareApart(move, control.moveInto(moment, index)) <= leastSuspicion {
			sum += shareApart(move, there.moveInto(moment, index))
			count++
		}
	}
	return sum / count, moves
}

// lookCloser follows the suspects on the furthest display. If any has a wrong speed there,
// every display is played again with those among the subjects.
func (c *checker) lookCloser(ctx context.Context, o comparedRuns) (comparedRuns, error) {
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
		case d.evidence > loose:
			wrong = append(wrong, s.SeriesID)
		}
	}
	if len(wrong) == 0 {
		return o, nil
	}
	// A few are enough to name the fault. Some of the first subjects make way, so that none of those few is thinned out.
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
