package lines

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// A slide may differ twice as much as a jump. A jump's height decides which ledges can be reached, but the exact
	// end of a slide matters less.
	slideTolerance = 2 * tolerance
	// leastNoted is the smallest relative difference that gets a warning, although it does not fail the check.
	leastNoted = 0.02
	// A jump or slide must slow down for more than leastSlowing frames. This excludes collisions, which take one or
	// two.
	leastSlowing = 4
	// A slide has ended when its speed is below this fraction of its top speed. About the same fraction of its distance
	// is then left.
	stoppedShare = 0.02
)

// leg is one jump or slide. A jump slows down until it reverses, and a slide slows down until it stops.
type leg struct {
	start  float64 // It began to slow down at this time.
	length float64
	isJump bool
}

// firstLeg returns the first jump or slide in a track. It uses only frames in which the term ran exactly once.
// Otherwise the term may be moving several things, or be inside a fixed timestep.
func firstLeg(track *probe.Track, frames []probe.Frame) (leg, bool) {
	move := func(i int) float64 {
		if i >= len(frames) || track.Runs[i] != 1 {
			return 0
		}
		return float64(track.After[i] - track.Before[i])
	}
	speed := func(i int) float64 { return math.Abs(move(i)) / frames[min(i, len(frames)-1)].Length }
	for top := 1; top < len(frames); top++ {
		// Rounding to 32-bit floats makes a constant speed vary by less than this fraction.
		const wavering = 0.002
		end := top + 1
		for end < len(frames) && move(end)*move(top) > 0 && speed(end) < speed(end-1)*(1-wavering) && speed(end) > stoppedShare*speed(top)/10 {
			end++
		}
		if end-top <= leastSlowing {
			continue
		}
		found := leg{start: frames[top].Time, isJump: move(end)*move(top) < 0 || move(end+1)*move(top) < 0}
		for i := top + 1; i < end; i++ {
			found.length += math.Abs(move(i))
		}
		// Measure a jump from take-off, and a slide that starts with a sudden push from that push. Measure any other
		// slide from where it began to slow down.
		wasKicked := speed(top-1) < speed(top)/2
		for i := top; i >= 0 && move(i)*move(top) > 0 && (found.isJump || wasKicked && i == top); i-- {
			found.length += math.Abs(move(i))
		}
		// A bounce off a wall also reverses, but without slowing down first.
		hasSlowed := speed(end-1) < 2*(speed(end-2)-speed(end-1))
		if found.isJump && hasSlowed || !found.isJump && speed(end-1) < stoppedShare*speed(top) {
			return found, true
		}
		top = end - 1
	}
	return leg{}, false
}

// legsToCompare lists the author's variables that make a jump or a slide at 60 Hz. It skips velocities, which can have
// the same shape but are not seen by the player.
func (a *Analysis) legsToCompare() (tracks []*probe.Track) {
	isVelocity := map[string]bool{}
	for _, u := range a.usages {
		for _, name := range u.term.Reads {
			isVelocity[name] = isVelocity[name] || u.term.Role == code.Add && name != u.term.Property && !isPosition(name)
		}
	}
	for _, u := range a.usages {
		if track := u.reference.first; track != nil && u.term.Role == code.Add && !u.isEngineInternal() && u.isState() && !isVelocity[u.term.Property] && !a.isMeter(u) {
			if _, ok := firstLeg(track, u.reference.frames); ok {
				tracks = append(tracks, track)
			}
		}
	}
	return tracks
}

func sameTrackIn(r Run, like *probe.Track) (*probe.Track, bool) {
	i := slices.IndexFunc(r.State.Tracks, func(track probe.Track) bool { return track.Site == like.Site && slices.Equal(track.Calls, like.Calls) })
	if i < 0 {
		return nil, false
	}
	return &r.State.Tracks[i], true
}

func legIn(r Run, like *probe.Track) (leg, bool) {
	if track, ok := sameTrackIn(r, like); ok {
		return firstLeg(track, r.State.Frames)
	}
	return leg{}, false
}

// reaches compares each variable's first jump or slide across the runs. If there is no faulty line, a difference can
// only be integration error, so it must be linear in delta time to count.
func (a *Analysis) reaches(runs []Run, hasLines bool) (outcomes []Outcome, notes []string) {
	for _, track := range a.legsToCompare() {
		usual, _ := legIn(a.reference, track)
		lengths := measure(runs, func(r Run) float64 {
			// A correct game starts the same move at the same time, within a few frames of the slowest display.
			const mostDelay = 0.15
			if found, ok := legIn(r, track); ok && found.isJump == usual.isJump && (hasLines || math.Abs(found.start-usual.start) < mostDelay) {
				return found.length
			}
			return math.NaN()
		})
		_, isOnOther := legIn(a.other, track)
		if !isOnOther || !lengths.differsBy(leastNoted) || !lengths.isMonotonic(leastNoted) || !hasLines && !lengths.followsFrameTime() {
			continue
		}
		name := nameOfState(track)
		outcome, limit := lengths.outcome(Reach, name, name+", length of a slide", "A slide of "+name+" goes"), slideTolerance
		if usual.isJump {
			outcome, limit = lengths.outcome(Reach, name, name+", reach of a jump", "A jump of "+name+" reaches"), tolerance
		}
		outcome.site = track.Site
		outcome.isJump = usual.isJump
		if !hasLines {
			outcome.Text += " Its speed changes once in each frame, so a longer frame makes a larger error. Move it by the mean of its old and its new speed, or update in fixed steps."
		}
		isReported := slices.ContainsFunc(outcomes, func(other Outcome) bool { return other.Name == name })
		switch {
		case !lengths.differsBy(limit) && !hasLines && len(notes) == 0:
			notes = append(notes, "A small error is left, which does not count: "+outcome.Text)
		case lengths.differsBy(limit) && !isReported && len(outcomes) < mostOutcomes:
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, notes
}

// nameOfState returns the name of the variable that a track changes. Inside a helper it would be "this.y", so the name
// comes from the author's call instead, as in "position.y".
func nameOfState(track *probe.Track) string {
	if len(track.Calls) > 0 && (track.Site.IsLibrary || track.Site.IsHandedIn) {
		return nameOf(track.Site, track.Calls[len(track.Calls)-1]) + "." + track.Site.Property
	}
	return nameOf(track.Site, track.Site)
}

// followsFrameTime reports whether the figures are linear in delta time, as integration error is.
func (f figures) followsFrameTime() bool {
	last := len(f.rates) - 1
	for i, rate := range f.rates {
		share := (1/rate - 1/f.rates[0]) / (1/f.rates[last] - 1/f.rates[0])
		expected := f.values[0] + share*(f.values[last]-f.values[0])
		// The top of a jump falls between two frames, and an input event shortens a frame. So a figure may be off the
		// straight line by this fraction of the figures' range.
		const mostBend = 0.2
		if !(math.Abs(f.values[i]-expected) <= mostBend*math.Abs(f.values[last]-f.values[0])) {
			return false
		}
	}
	return true
}
