package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// Many series of a real game cannot be fitted, as things swap places or collide
	// otherwise. With under leastFitted of its paths fitted, a game is called the same
	// only if the rest keep their rough pace: within mostPaceChange times, which is
	// halfway to what a display of half or twice the rate does to a frame-tied game.
	leastFitted    = 0.4
	mostPaceChange = 1.4
)

// commonFastRate is the display that players most often name.
const commonFastRate = 144

func (d Display) offGroups() []Group {
	return slices.DeleteFunc(slices.Clone(d.Groups), Group.KeepsSpeed)
}

func (d Display) isOff() bool { return len(d.offGroups()) > 0 }

// offOnlyWhenSlower reports whether the speed is wrong below the reference's rate, and nowhere else.
func offOnlyWhenSlower(displays []Display) bool {
	offWhenFaster := slices.ContainsFunc(displays, func(d Display) bool { return d.Refresh > probe.ReferenceRate && d.isOff() })
	return !offWhenFaster && slices.ContainsFunc(displays, Display.isOff)
}

func verdictOf(displays []Display) (Verdict, error) {
	if slices.ContainsFunc(displays, Display.isOff) {
		if someSeriesKeepsItsSpeed(displays) {
			return Partly, nil
		}
		return Differs, nil
	}
	// Whatever depends on the frame rate shows most where that is furthest from the reference's.
	furthest := slices.MaxFunc(displays, func(a, b Display) int {
		return cmp.Compare(wrongness(a.FPS/probe.ReferenceRate), wrongness(b.FPS/probe.ReferenceRate))
	})
	for _, d := range displays {
		if d.Refresh == probe.ReferenceRate {
			continue
		}
		paceChanges := d.Refresh == furthest.Refresh && wrongness(d.unfittedPace) > wrongness(mostPaceChange)
		if len(d.speeds) == 0 || d.fitsLittle() && paceChanges {
			return Unknown, probe.Undecided{Reason: fmt.Sprintf(
				"at %g Hz most of what moves takes another path than at 60 Hz, and not the same path at another speed", d.Refresh)}
		}
	}
	if s, ok := strayWithTheRate(furthest, displays); ok {
		return Unknown, probe.Undecided{Reason: fmt.Sprintf(
			"at %g Hz %s takes another path, which reaches %s times as far as at 60 Hz. Look for a force or a smoothing that is applied once in each frame",
			furthest.Refresh, Group{Where: s.where}.thing(false), readable.Rounded(s.reach, 2))}
	}
	return Same, nil
}

func (d Display) fitsLittle() bool { return d.fittedShare < leastFitted }

// someSeriesKeepsItsSpeed looks for one that is seen to keep it wherever others do not.
func someSeriesKeepsItsSpeed(displays []Display) bool {
	off := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return !d.isOff() })
	for subject := range off[0].speeds {
		if !slices.ContainsFunc(off, func(d Display) bool { return !alike(d.speeds[subject], 1) }) {
			return true
		}
	}
	return false
}

// telling returns the display to speak of. Of those that show a fault, it is the
// common fast one, or else the one that shows it most. Few players have a display
// slower than the reference, so such a one comes last.
func telling(displays []Display, shows func(Display) float64) (Display, bool) {
	showing := slices.DeleteFunc(slices.Clone(displays), func(d Display) bool { return !(shows(d) > 0) })
	if len(showing) == 0 {
		return Display{}, false
	}
	rank := func(d Display) int {
		switch {
		case d.Refresh == commonFastRate:
			return 2
		case d.Refresh >= probe.ReferenceRate:
			return 1
		}
		return 0
	}
	return slices.MaxFunc(showing, func(a, b Display) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(shows(a), shows(b)))
	}), true
}

// wrongness is how far a speed is from 1. A game at half its speed is as wrong as one at twice.
func wrongness(speed float64) float64 { return math.Abs(math.Log(max(speed, 0.01))) }

func summarise(v Verdict, displays []Display) string {
	if v == Same {
		var rates []string
		for _, d := range displays {
			rates = append(rates, readable.Rounded(d.Refresh, 2))
		}
		if slices.ContainsFunc(displays, Display.fitsLittle) {
			return "All that could be followed keeps its speed at " + list(rates) + " Hz. " +
				"Much else takes another path at about the same pace, as a smoothed camera or things that collide do."
		}
		return "What moves in this scene keeps its speed at " + list(rates) + " Hz."
	}
	d, _ := telling(displays, func(d Display) (most float64) {
		for _, g := range d.offGroups() {
			most = max(most, wrongness(g.Speed))
		}
		return most
	})
	off := d.offGroups()
	slices.SortStableFunc(off, func(a, b Group) int { return cmp.Compare(wrongness(b.Speed), wrongness(a.Speed)) })
	sentences := []string{describeSpeed(d, off[0])}
	// The table has the rest.
	const mostNamed = 3
	for _, g := range off[1:min(len(off), mostNamed)] {
		sentences = append(sentences, fmt.Sprintf("%s moves at %s times.", readable.Capital(g.thing(true)), readable.Rounded(g.Speed, 2)))
	}
	steady := slices.IndexFunc(d.Groups, Group.KeepsSpeed)
	switch {
	case steady < 0:
	case d.Groups[steady].Where == off[0].Where:
		sentences = append(sentences, "Other things that are drawn there keep their speed.")
	default:
		sentences = append(sentences, readable.Capital(d.Groups[steady].thing(true))+" keeps its speed.")
	}
	return strings.Join(sentences, " ")
}

func describeSpeed(d Display, g Group) string {
	how := fmt.Sprintf("moves %s times as fast as at 60 Hz", readable.Rounded(g.Speed, 2))
	if g.fallsByFrames {
		how = fmt.Sprintf("gains speed %s times as fast as at 60 Hz", readable.Rounded(g.Speed, 2))
	}
	if g.Speed == 0 {
		how = "stands still, though it moves at 60 Hz"
	}
	text := fmt.Sprintf("At %g Hz %s %s", d.Refresh, g.thing(false), how)
	if g.Name != "" && g.Where != g.Name {
		text += "; it is drawn at " + g.Where
	}
	return text + "."
}

// thing names what a group draws.
func (g Group) thing(withPlace bool) string {
	switch {
	case g.Name != "" && withPlace && g.Where != g.Name:
		return fmt.Sprintf("%q, at %s,", g.Name, g.Where)
	case g.Name != "":
		return fmt.Sprintf("%q", g.Name)
	case g.Where != "":
		return "what is drawn at " + g.Where
	}
	return "part of the scene"
}

func list(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}
