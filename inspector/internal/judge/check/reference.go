package check

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// leastAgreement, in seconds, is how long a series must be the same in the reference and the control, to be
	// fittable.
	leastAgreement = settling + 0.4
	// mostSubjects limits the fittable subjects, so that fitting takes a few seconds for each display. The same number
	// of other subjects is followed too. survey.go covers all the remaining numbers.
	mostSubjects = 800
	// leastChanges is the fewest changes that count as motion. It excludes a thing that is only repositioned once or
	// twice.
	leastChanges = 3
	// slackFrames is how many frames early or late a series may be in the control, so that slightly random motion can
	// still be fitted. It is well within the time offset that a fit allows.
	slackFrames = 3
)

// seriesKind classifies a series, by comparing the reference with the control.
type seriesKind int

const (
	fittable     seriesKind = iota // It moves, and does not depend on random numbers.
	movesRarely                    // It has too few different values to fit a speed.
	byChance                       // It follows the game's random numbers.
	unrepeatable                   // It differs even with the same random numbers, so it follows something that we do not control.
)

// subject is a series that is followed on every display.
type subject struct {
	probe.Series
	seriesKind seriesKind
	isTrail    bool
	// isUncertain is set if the series may switch from one thing to another, or if it matched the control only roughly.
	// A rough match can be luck, as when two random speeds happen to be similar.
	isUncertain bool
	// speed is its constant speed in units a second, if it has the same one before and after the change, in both the
	// reference and the control. Otherwise it is 0.
	speed float64

	// Only a fittable subject has these. pace is its rough speed, fall its constant acceleration, and reach the range
	// that it covers. fall and reach are 0 if they could not be measured.
	reference         motion.Reference
	path              path
	pace, fall, reach float64
	comesToRest       bool
}

// path identifies series that move together, such as the corners of one sprite, so that they count once. length is the
// total distance moved, and shift is the distance from start to end.
type path struct{ length, shift float64 }

func pathOf(s motion.Series) path {
	var p path
	for i := 1; i < len(s.Values); i++ {
		if move := s.Values[i] - s.Values[i-1]; !math.IsNaN(move) {
			p.length += math.Abs(move)
			p.shift += move
		}
	}
	// Rounding in 32-bit floats must not make one path look like many.
	const parts = 100
	return path{math.Round(p.length * parts), math.Round(math.Abs(p.shift) * parts)}
}

// reference is the run on the reference display, which every other is compared with.
type reference struct {
	run      // Its series are those of the subjects.
	subjects []subject
	// trailStarts has the index of the series at which each trail starts. In subjects, the trails come after all the
	// plain series.
	trailStarts []int

	found run // This has all the series that the probe gave.
	// controlSnapshots are the snapshots from the control run.
	controlSnapshots []probe.Snapshot
}

func (ref *reference) has(wanted seriesKind) bool {
	return slices.ContainsFunc(ref.subjects, func(s subject) bool { return s.seriesKind == wanted })
}

func (ref *reference) hasMotion() bool    { return ref.has(fittable) }
func (ref *reference) isRepeatable() bool { return !ref.has(unrepeatable) }

// beginsAs reports whether every subject has the same value at the change in another run, so that both runs start from
// one scene.
func (ref *reference) beginsAs(other run) bool {
	for i := range ref.subjects {
		if !ref.startsAlike(i, other) {
			return false
		}
	}
	return true
}

func (ref *reference) startsAlike(i int, other run) bool {
	return sameValue(ref.valueAtChange(i), other.valueAtChange(i))
}

func (ref *reference) followed() []probe.SeriesID {
	return idsOf(ref.Series[:len(ref.Series)-len(ref.trailStarts)])
}

func idsOf(series []probe.Series) (ids []probe.SeriesID) {
	for _, s := range series {
		ids = append(ids, s.SeriesID)
	}
	return ids
}

// playReference plays the reference and the control, and records the series in follow. If follow is nil, it searches
// for the series that move.
func (c *checker) playReference(ctx context.Context, follow []probe.SeriesID) (*reference, error) {
	ref, err := c.playPair(ctx, follow)
	if err == nil && !ref.isRepeatable() {
		// On a busy machine, something that the probe does not wait for may have arrived late. So try once more.
		ref, err = c.playPair(ctx, follow)
	}
	if follow == nil {
		c.reference = ref
	}
	return ref, err
}

// playPair plays the reference display twice. The second run, the control, has other random numbers after the change.
func (c *checker) playPair(ctx context.Context, follow []probe.SeriesID) (*reference, error) {
	duration := c.duration
	// The reference must be long enough to contain everything that another run can reach: a game tied to frames on the
	// fastest display, and a game that leaps over the whole stall.
	fastest := min(slices.Max(c.options.Displays)/probe.ReferenceRate, motion.Fastest)
	length := max(time.Duration(float64(duration)*fastest), stallLength+duration) + probe.Lead
	plan := probe.Plan{Refresh: probe.ReferenceRate, Watch: length, Search: duration, Follow: follow, SnapshotsAt: snapshotTimes(duration)}
	trace, err := c.play(ctx, "60 Hz", plan)
	if follow == nil {
		// A new search has a different input or start, so the notes from earlier runs do not apply.
		c.unseen, c.hints = nil, nil
	}
	c.keepNotes(trace)
	ref := &reference{found: run{Trace: trace, rate: probe.ReferenceRate, duration: duration.Seconds()}}
	ref.run = ref.found
	ref.Series = nil
	if err != nil || follow == nil && !ref.found.anyMoves() {
		return ref, err
	}

	changing := ref.found
	changing.Series = slices.DeleteFunc(slices.Clone(trace.Series), func(s probe.Series) bool { return !ref.found.changesOften(s) })
	if len(changing.Series) == 0 {
		return ref, nil
	}
	plan.Follow = idsOf(changing.Series)
	if follow == nil && changing.hasLateSeries() {
		// While the probe looks for drawn numbers that move, it records each one only from its first move. So play
		// again, and record those numbers from the start.
		if changing.Trace, err = c.play(ctx, "60 Hz", plan); err != nil {
			return ref, err
		}
		ref.run = changing
		ref.Series = nil
	}
	plan.Reseed = true
	control := changing
	control.Trace, err = c.play(ctx, "60 Hz again", plan)
	c.keepNotes(control.Trace)
	if err != nil {
		return ref, err
	}
	ref.controlSnapshots = control.Snapshots
	ref.subjects = chooseSubjects(changing, control)
	inControl := map[probe.SeriesID]probe.Series{}
	for i, id := range plan.Follow {
		inControl[id] = control.Series[i]
	}
	control.Series = nil
	for _, s := range ref.subjects {
		ref.Series = append(ref.Series, s.Series)
		control.Series = append(control.Series, inControl[s.SeriesID])
	}
	ref.addTrails(control)
	return ref, nil
}

func (r run) changesOften(s probe.Series) bool {
	return motion.Series{Times: r.Times, Values: s.Values}.Between(0, math.Inf(1)).Changes() >= leastChanges
}

// hasLateSeries reports whether any series has its first value after the change.
func (r run) hasLateSeries() bool {
	for i := range r.Series {
		if math.IsNaN(r.valueAtChange(i)) {
			return true
		}
	}
	return false
}

func (r run) anyMoves() bool {
	for i := range r.Series {
		if r.watched(i).Moves() {
			return true
		}
	}
	return false
}

func chooseSubjects(first, control run) []subject {
	var fitted, others []subject
	for i := range first.Series {
		// A search misses the first values of a series. Before the change the control is identical, so copy them from
		// there.
		values := first.Series[i].Values
		for row := 0; row < min(first.changeRow(), len(control.Times)) && math.IsNaN(values[row]); row++ {
			values[row] = control.Series[i].Values[row]
		}
		if s := newSubject(first, control, i); s.seriesKind == fittable {
			fitted = append(fitted, s)
		} else {
			others = append(others, s)
		}
	}
	return append(thinned(fitted), thinned(others)...)
}

func newSubject(first, control run, i int) subject {
	s := subject{Series: first.Series[i], speed: heldSpeed(first, control, i)}
	canFitUntil := func(until float64) bool {
		return until >= leastAgreement && first.whole(i).Between(settling, min(until, first.duration)).Moves()
	}
	until := agreement(first.whole(i), control.whole(i), 0)
	if roughly := agreement(first.whole(i), control.whole(i), slackFrames); !canFitUntil(until) && canFitUntil(roughly) {
		until = roughly
		s.isUncertain = true
	}
	switch {
	case until < 0:
		s.seriesKind = unrepeatable
	case isNoise(first.watched(i)):
		s.seriesKind = byChance
	case canFitUntil(until):
		s.seriesKind = fittable
	case until < min(first.duration, first.end(), control.end()):
		s.seriesKind = byChance
	default:
		s.seriesKind = movesRarely
	}
	if s.seriesKind != fittable {
		return s
	}
	watched := first.watched(i)
	s.reference = motion.NewReference(first.whole(i), probe.ReferenceRate, until)
	s.path = pathOf(watched)
	s.pace = watched.Pace()
	half := (settling + first.duration) / 2
	// With friction of 3% per frame, about this fraction of the speed is left after half of the default watch.
	const restingShare = 0.25
	s.comesToRest = watched.Between(half, first.duration).Pace() < restingShare*watched.Between(settling, half).Pace()
	if fall, ok := first.drawn(s.Values).Between(0, until).Fall(); ok {
		s.fall = fall
	}
	if reach, ok := watched.Reach(); ok && until >= first.duration {
		s.reach = reach
	}
	return s
}

// isNoise reports whether a series looks like a new random number in each frame. The control cannot detect that if the
// game has its own generator, and it would look like motion tied to frames. Noise changes direction in two frames out
// of three.
func isNoise(s motion.Series) bool { return 2*s.Turns() > len(s.Values) }

// agreement returns the time up to which a series is the same in two runs. After the change, it may be up to slack
// frames early or late.
func agreement(a, b motion.Series, slack int) float64 {
	until := math.Inf(-1)
	for row := range min(len(a.Times), len(b.Times)) {
		value := b.Values[row]
		nearby := a.Values[max(row-slack, 0):min(row+slack+1, len(a.Values))]
		least, most := slices.Min(nearby), slices.Max(nearby)
		// Where the thing turns round, one run may sample it closer to the turning point, by up to half a move.
		margin := (most - least) / slackFrames / 2
		isNear := a.Times[row] > 0 && value >= least-margin && value <= most+margin
		if !sameValue(a.Values[row], value) && !isNear {
			break
		}
		until = a.Times[row]
	}
	return until
}

// thinned keeps up to mostSubjects of the subjects. It shares them equally among the draw calls, starting with the
// source lines that draw least. So a thousand particles cannot push out the player.
func thinned(subjects []subject) []subject {
	if len(subjects) <= mostSubjects {
		return subjects
	}
	type call struct {
		key  string
		site probe.Site
	}
	var order []call
	byCall := map[call][]subject{}
	drawnAt := map[probe.Site]int{}
	for _, s := range subjects {
		made := call{s.Key, s.Site}
		if byCall[made] == nil {
			order = append(order, made)
		}
		byCall[made] = append(byCall[made], s)
		drawnAt[s.Site]++
	}
	slices.SortStableFunc(order, func(a, b call) int { return drawnAt[a.site] - drawnAt[b.site] })
	shares := map[call]int{}
	for given := 0; given < mostSubjects; {
		for _, made := range order {
			if given < mostSubjects && shares[made] < len(byCall[made]) {
				shares[made]++
				given++
			}
		}
	}
	var kept []subject
	for _, made := range order {
		all := byCall[made]
		for i := range shares[made] {
			kept = append(kept, all[len(all)-1-i*len(all)/shares[made]])
		}
	}
	return kept
}
