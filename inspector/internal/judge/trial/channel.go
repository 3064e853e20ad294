package trial

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// channel is one number of a game, in every run: one that it draws with, watches, or shows in a text.
type channel struct {
	name string
	// isDrawn is set for a number that the page did not choose to show.
	isDrawn bool
	// isText is set for a number on the screen, which may well count updates on purpose.
	isText   bool
	paths    []path // They are in the order of the runs, and the last is the reference.
	valuesIn func(run) []float64
}

// sides counts the ways that a number can go.
const sides = 2

// path sums up what a number did in one run.
type path struct {
	hz      float64
	isKnown bool
	ends    [sides]end // The lowest value is first, and then the highest.
	// usualSpeed is that of its quicker moves, in a second. It is 0 if it hardly moves.
	usualSpeed float64
	usualMove  float64
	topSpeed   float64 // It is that of its second quickest move, as one may be a teleport.
	size       float64 // This is its largest distance from 0.
}

// end is how far a number went one way.
type end struct {
	// reach rises as it goes further: it is the highest value, or minus the lowest.
	reach float64
	// speed is how fast it got there.
	speed     float64
	comesBack bool
}

func (p path) width() float64 { return p.ends[0].reach + p.ends[1].reach }

const (
	// longestGap, in seconds, is over a step at 20 Hz. A number that keeps its value for longer was at rest.
	longestGap = 0.07
	// leastMoves give a usual speed that one teleport cannot set.
	leastMoves = 4
	// settling is left out of a run's start. Until its second update at 20 Hz, a page may draw things where they have never been.
	settling = 0.11
)

// change is a number's new value.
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
	if len(speeds) >= leastMoves {
		// A thing spends long in coming to rest, so the upper quartile is nearer its speed than the median.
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
		// It may have been on its way when it was first seen there. But a teleport away is no speed.
		e.speed = max(e.speed, min(changes[furthest+1].speed, usualSpeed))
	}
	halfway := (e.reach + direction*changes[0].value) / 2
	e.comesBack = furthest > 0 && slices.ContainsFunc(changes[furthest:], func(c change) bool { return direction*c.value < halfway })
	return e
}

func (c channel) pathIn(r run) path { return newPath(r.hz, r.Times, c.valuesIn(r)) }

// channelsOf takes the names from the run that found the drawn numbers. It leaves out those that only tremble.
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

// A drawn number's unit is not known. Its move can be seen if it is a share of its size, as 4 px is of 400.
// It must also pass a floor, which is a few degrees, a few cm, or a few hundredths of a WebGL screen.
const (
	visibleShare = 0.01
	leastVisible = 0.05
)

func (c channel) isVisible(p path) bool {
	if !c.isDrawn {
		return p.width() > 0
	}
	return p.width() >= max(visibleShare*p.size, leastVisible)
}

func (r run) watch(name string) []float64 {
	for _, watch := range r.Trial.Watches {
		if watch.Name == name {
			return watch.Values
		}
	}
	return nil
}

// text gives a text's number at each refresh. In a run that never changes it, it is as it starts in another.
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
