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
	// leastAgreement, in seconds, is how long a series must be free of chance to be fitted.
	leastAgreement = settling + 0.4
	// mostSubjects keeps the fitting to a few seconds for each display. As many again
	// are followed that cannot be fitted, and a survey covers the rest.
	mostSubjects = 800
	// leastChanges keeps out what is merely put in another place, once or twice.
	leastChanges = 3
	// slackFrames keeps a little chance in a thing's moves from hiding its speed. It is well within the offset that a fit allows.
	slackFrames = 3
)

// nature is what two runs on the reference display show of a series.
type nature int

const (
	fittable     nature = iota // It moves, and chance has no part in it.
	seldom                     // It takes too few values for a fit.
	byChance                   // It follows the game's random numbers.
	unrepeatable               // It differs even before those do, so it follows something that we do not control.
)

// subject is a series that is followed on every display.
type subject struct {
	probe.Series
	nature  nature
	isTrail bool
	// isUncertain is set if it may not be one thing, or if the control only came near it. That
	// can be luck, as when two random speeds are alike.
	isUncertain bool
	// speed is the one that it holds from before the change, whatever the random numbers. It is 0 if there is none.
	speed float64

	// Only a fittable subject has these. Its fall and its reach may be 0, for none.
	reference         motion.Reference
	path              path
	pace, fall, reach float64
	comesToRest       bool
}

// path is the same for series that move together, as the corners of a sprite do.
// It is how far the series goes, and how far it ends from its start.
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
	// trailStarts has the series at which each trail starts. The trails are the last of the subjects.
	trailStarts []int

	found run // This has all the series that the probe gave.
	// controlSnapshots are those of the same run with other random numbers.
	controlSnapshots []probe.Snapshot
}

func (ref *reference) has(wanted nature) bool {
	return slices.ContainsFunc(ref.subjects, func(s subject) bool { return s.nature == wanted })
}

func (ref *reference) hasMotion() bool    { return ref.has(fittable) }
func (ref *reference) isRepeatable() bool { return !ref.has(unrepeatable) }

// beginsAs reports whether another run had reached the very same scene at the change.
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

// playReference follows some series, or with nil finds those that move.
func (c *checker) playReference(ctx context.Context, follow []probe.SeriesID) (*reference, error) {
	ref, err := c.playPair(ctx, follow)
	if err == nil && !ref.isRepeatable() {
		// Something that the probe does not wait for may have come late, on a busy machine.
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
	// A game that is tied to frames gets this far on the fastest display, and one that leaps over the stall as far.
	fastest := min(slices.Max(c.options.Displays)/probe.ReferenceRate, motion.Fastest)
	length := max(time.Duration(float64(duration)*fastest), stallLength+duration) + probe.Lead
	plan := probe.Plan{Refresh: probe.ReferenceRate, Watch: length, Search: duration, Follow: follow, SnapshotsAt: snapshotTimes(duration)}
	trace, err := c.play(ctx, "60 Hz", plan)
	if follow == nil {
		// What was said of another input, or another start, no longer holds.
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
		// A search has no value for a series until it has seen that move, so it misses where things come into view.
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
		// A search lacks a series' first values before the change. The control has the same ones.
		values := first.Series[i].Values
		for row := 0; row < min(first.changeRow(), len(control.Times)) && math.IsNaN(values[row]); row++ {
			values[row] = control.Series[i].Values[row]
		}
		if s := newSubject(first, control, i); s.nature == fittable {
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
		s.nature = unrepeatable
	case isNoise(first.watched(i)):
		s.nature = byChance
	case canFitUntil(until):
		s.nature = fittable
	case until < min(first.duration, first.end(), control.end()):
		s.nature = byChance
	default:
		s.nature = seldom
	}
	if s.nature != fittable {
		return s
	}
	watched := first.watched(i)
	s.reference = motion.NewReference(first.whole(i), probe.ReferenceRate, until)
	s.path = pathOf(watched)
	s.pace = watched.Pace()
	half := (settling + first.duration) / 2
	// Friction of 3% a frame leaves about this share of a speed after half the usual watch.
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

// isNoise finds random numbers from a game's own generator, which the control cannot change. A new one
// in each frame would look like motion tied to frames. Noise turns round in two frames of three.
func isNoise(s motion.Series) bool { return 2*s.Turns() > len(s.Values) }

// agreement returns the time up to which a series is the same in two runs. After the change it may be so many frames early or late.
func agreement(a, b motion.Series, slack int) float64 {
	until := math.Inf(-1)
	for row := range min(len(a.Times), len(b.Times)) {
		value := b.Values[row]
		nearby := a.Values[max(row-slack, 0):min(row+slack+1, len(a.Values))]
		least, most := slices.Min(nearby), slices.Max(nearby)
		// One run may catch a turn nearer to its tip, by up to half a move.
		margin := (most - least) / slackFrames / 2
		isNear := a.Times[row] > 0 && value >= least-margin && value <= most+margin
		if !sameValue(a.Values[row], value) && !isNear {
			break
		}
		until = a.Times[row]
	}
	return until
}

// thinned keeps up to mostSubjects. Each kind of call on each line takes its turn, and the
// lines that draw least go first. So one player is not crowded out by a thousand particles.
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
