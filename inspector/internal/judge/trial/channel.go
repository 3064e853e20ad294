package trial

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// channel follows one of the game's numbers through every run. The number is a draw call's argument, a watch, or
// a number in on-screen text.
type channel struct {
	name string
	// isDrawn is set for a draw call's argument, such as an x position.
	isDrawn bool
	// isText is set for a number in on-screen text. The speed test skips it, because it may count updates on purpose.
	isText   bool
	paths    []path // There is one path for each run. The last is the reference, at the highest rate.
	valuesIn func(run) []float64
}

// sides is the number of directions in which a value can move: down and up.
const sides = 2

// path summarises how a number moved during one run.
type path struct {
	hz      float64
	isKnown bool
	ends    [sides]end // The lowest value is first, and then the highest.
	// usualSpeed is the upper quartile of the number's speeds, in units per second. It is 0 if the number hardly moves.
	usualSpeed float64
	usualMove  float64
	topSpeed   float64 // topSpeed is the second-highest speed, because the highest may be a teleport.
	size       float64 // size is the largest absolute value.
}

// end describes the furthest value that a number reached in one direction.
type end struct {
	// reach is the highest value, or the lowest value negated. So a larger reach always means further.
	reach float64
	// speed is how fast the number was moving when it reached this value.
	speed     float64
	comesBack bool
}

func (p path) width() float64 { return p.ends[0].reach + p.ends[1].reach }

const (
	// A number that keeps its value for over longestGap seconds was at rest. This is longer than one step at 20 Hz.
	longestGap = 0.07
	// minMoves is the fewest moves to compute a speed from. With fewer, one teleport could decide the result.
	minMoves = 4
	// The first settling seconds of a run are ignored. Until its second update, a page may interpolate from a
	// wrong position. At 20 Hz, that takes 0.1 s.
	settling = 0.11
)

// change records a moment at which a number took a new value.
type change struct{ time, value, move, speed float64 }

func changesIn(times, values []float64) (changes []change) {
	wasKnown := false
	for i, value := range values {
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0) || times[i] < settling:
			wasKnown = false
			continue
		case !wasKnown:
			changes = append(changes, change{time: times[i], value: value})
		case value != changes[len(changes)-1].value:
			last := changes[len(changes)-1]
			move := math.Abs(value - last.value)
			changes = append(changes, change{time: times[i], value: value, move: move, speed: move / (times[i] - last.time)})
		}
		wasKnown = true
	}
	return changes
}

func newPath(hz float64, times, values []float64) path {
	changes := changesIn(times, values)
	p := path{hz: hz, isKnown: len(changes) > 0}
	if !p.isKnown {
		return p
	}
	var speeds, moves []float64
	for _, c := range changes {
		if c.move > 0 && c.move <= c.speed*longestGap {
			speeds = append(speeds, c.speed)
			moves = append(moves, c.move)
		}
	}
	if len(speeds) >= minMoves {
		// An object spends a long time slowing to a stop, which pulls the median down. The upper quartile is
		// closer to its real speed.
		slices.Sort(speeds)
		p.usualSpeed = speeds[(len(speeds)-1)*3/4]
		p.topSpeed = speeds[len(speeds)-2]
		p.usualMove = quantile.Median(moves)
	}
	p.ends = [sides]end{endOf(changes, -1, p.usualSpeed), endOf(changes, 1, p.usualSpeed)}
	p.size = max(math.Abs(p.ends[0].reach), math.Abs(p.ends[1].reach))
	return p
}

func endOf(changes []change, direction, usualSpeed float64) end {
	furthest := 0
	for i, c := range changes {
		if direction*c.value > direction*changes[furthest].value {
			furthest = i
		}
	}
	// The last move may be cut short by a wall, so the one before it counts too.
	e := end{reach: direction * changes[furthest].value, speed: max(changes[furthest].speed, changes[max(furthest-1, 0)].speed)}
	if furthest+1 < len(changes) {
		// The number may have turned between two frames, so the speed at which it leaves counts too. That speed
		// is capped, because the next move may be a teleport.
		e.speed = max(e.speed, min(changes[furthest+1].speed, usualSpeed))
	}
	halfway := (e.reach + direction*changes[0].value) / 2
	e.comesBack = furthest > 0 && slices.ContainsFunc(changes[furthest:], func(c change) bool { return direction*c.value < halfway })
	return e
}

func (c channel) pathIn(r run) path { return newPath(r.hz, r.Times, c.valuesIn(r)) }

// channelsOf builds a channel for each of the game's numbers. found is the first run, which discovered and named
// the numbers. A number that never moves visibly is left out.
func channelsOf(found run, runs []run) (channels []channel) {
	add := func(c channel, valuesIn func(run) []float64) {
		c.valuesIn = valuesIn
		for _, r := range runs {
			c.paths = append(c.paths, c.pathIn(r))
		}
		channels = append(channels, c)
	}
	for _, watch := range found.Trial.Watches {
		add(channel{name: fmt.Sprintf("the watch %q", watch.Name)}, func(r run) []float64 { return r.watch(watch.Name) })
	}
	seen := map[string]bool{}
	for _, r := range runs {
		for _, text := range r.Texts {
			if !seen[text.Key] && len(text.Values) > 0 {
				seen[text.Key] = true
				add(channel{name: fmt.Sprintf("the number in %q", text.Label), isText: true}, func(r run) []float64 { return r.text(text) })
			}
		}
	}
	for i, s := range found.Series {
		add(channel{name: nameOf(s), isDrawn: true}, func(r run) []float64 { return r.Series[i].Values })
	}
	return slices.DeleteFunc(channels, func(c channel) bool { return !slices.ContainsFunc(c.paths, c.isVisible) })
}

// The unit of a draw call's argument is unknown, so two tests decide whether its movement is visible. It must
// move by visibleShare of its size, such as 4 px out of 400. It must also move by minVisible, which is a few
// degrees in radians, a few cm in metres, or a few hundredths of a WebGL screen.
const (
	visibleShare = 0.01
	minVisible   = 0.05
)

func (c channel) isVisible(p path) bool {
	if !c.isDrawn {
		return p.width() > 0
	}
	return p.width() >= max(visibleShare*p.size, minVisible)
}

func (r run) watch(name string) []float64 {
	for _, watch := range r.Trial.Watches {
		if watch.Name == name {
			return watch.Values
		}
	}
	return nil
}

// text returns the number in an on-screen text, for each frame of the run. Where this run has no value for the
// text, it uses the first value of like, which comes from another run.
func (r run) text(like probe.Text) []float64 {
	text := r.TextOf(like.Key)
	values := make([]float64, len(r.Times))
	for i, at := range r.Times {
		value, isShown := text.At(at + r.ChangedAt)
		if !isShown {
			value = like.Values[0]
		}
		values[i] = value
	}
	return values
}

func nameOf(s probe.Series) string {
	place := s.Site.String()
	switch {
	case s.Name != "" && place != "":
		return fmt.Sprintf("%q (%s)", s.Name, place)
	case s.Name != "":
		return fmt.Sprintf("%q", s.Name)
	case place != "":
		return "the object drawn at " + place
	}
	return "an unnamed object"
}
