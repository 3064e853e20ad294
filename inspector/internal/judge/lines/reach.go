package lines

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// A jump's height decides which ledge can be reached, so it has the usual tolerance. The end of a slide is less exact.
	slideTolerance = 2 * tolerance
	// leastNoted is the share from which a difference that does not count is still told.
	leastNoted = 0.02
	// leastSlowing is how many frames a leg must slow down for. A collision takes one or two.
	leastSlowing = 4
	// A slide is over at this share of its top speed, when about as small a share of its way is left.
	stoppedShare = 0.02
)

// leg is a move that slows down until it turns round, as a jump does, or until it stops, as a slide does.
type leg struct {
	start  float64 // It began to slow down at this time.
	length float64
	isJump bool
}

// firstLeg looks only at state that is changed once in each frame. That is one thing, and is in no fixed step.
func firstLeg(track *probe.Track, frames []probe.Frame) (leg, bool) {
	move := func(i int) float64 {
		if i >= len(frames) || track.Runs[i] != 1 {
			return 0
		}
		return float64(track.After[i] - track.Before[i])
	}
	speed := func(i int) float64 { return math.Abs(move(i)) / frames[min(i, len(frames)-1)].Length }
	for top := 1; top < len(frames); top++ {
		// A 32-bit float makes a steady speed waver by less than this share.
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
		// A jump counts from its start, and so does a slide that starts with a kick. Any other counts from where it was let go.
		wasKicked := speed(top-1) < speed(top)/2
		for i := top; i >= 0 && move(i)*move(top) > 0 && (found.isJump || wasKicked && i == top); i-- {
			found.length += math.Abs(move(i))
		}
		// A bounce off a wall turns round too, but at speed.
		hasSlowed := speed(end-1) < 2*(speed(end-2)-speed(end-1))
		if found.isJump && hasSlowed || !found.isJump && speed(end-1) < stoppedShare*speed(top) {
			return found, true
		}
		top = end - 1
	}
	return leg{}, false
}

// legsToCompare lists the author's state that has a leg at 60 Hz. A velocity has them too, but no player sees one.
func (a *Analysis) legsToCompare() (tracks []*probe.Track) {
	isVelocity := map[string]bool{}
	for _, u := range a.usages {
		for _, name := range u.term.Reads {
			isVelocity[name] = isVelocity[name] || u.term.Role == code.Add && name != u.term.Property && !isPosition(name)
		}
	}
	for _, u := range a.usages {
		if track := u.reference.first; track != nil && u.term.Role == code.Add && !u.isEngines() && u.isState() && !isVelocity[u.term.Property] && !a.isMeter(u) {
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

// reaches compares each first leg. With no faulty line, what is left can only be the error of the game's own steps.
func (a *Analysis) reaches(runs []Run, hasLines bool) (outcomes []Outcome, notes []string) {
	for _, track := range a.legsToCompare() {
		usual, _ := legIn(a.reference, track)
		lengths := measure(runs, func(r Run) float64 {
			// A right game starts the same move within a few frames of the slowest display.
			const mostDelay = 0.15
			if found, ok := legIn(r, track); ok && found.isJump == usual.isJump && (hasLines || math.Abs(found.start-usual.start) < mostDelay) {
				return found.length
			}
			return math.NaN()
		})
		_, isOnOther := legIn(a.other, track)
		if !isOnOther || !lengths.differsBy(leastNoted) || !lengths.leansWithRate(leastNoted) || !hasLines && !lengths.followsFrameTime() {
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
		isTold := slices.ContainsFunc(outcomes, func(other Outcome) bool { return other.Name == name })
		switch {
		case !lengths.differsBy(limit) && !hasLines && len(notes) == 0:
			notes = append(notes, "A small error is left, which does not count: "+outcome.Text)
		case lengths.differsBy(limit) && !isTold && len(outcomes) < mostOutcomes:
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, notes
}

// nameOfState names a vector's part by the call, as the engine's own name for it is "this.y".
func nameOfState(track *probe.Track) string {
	if len(track.Calls) > 0 && (track.Site.IsLibrary || track.Site.IsHandedIn) {
		return nameOf(track.Site, track.Calls[len(track.Calls)-1]) + "." + track.Site.Property
	}
	return nameOf(track.Site, track.Site)
}

// followsFrameTime reports whether the figures lie on a straight line over the frame's time, as the error of a step does.
func (f figures) followsFrameTime() bool {
	last := len(f.rates) - 1
	for i, rate := range f.rates {
		share := (1/rate - 1/f.rates[0]) / (1/f.rates[last] - 1/f.rates[0])
		expected := f.values[0] + share*(f.values[last]-f.values[0])
		// A jump's top falls between two frames, and a frame is cut for an input. Those bend the line by up to this share of its rise.
		const mostBend = 0.2
		if !(math.Abs(f.values[i]-expected) <= mostBend*math.Abs(f.values[last]-f.values[0])) {
			return false
		}
	}
	return true
}
