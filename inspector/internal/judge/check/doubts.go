package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// These comparisons look at what has no speed. They can only cast doubt on a pass.

const (
	// Many series of a real game cannot be fitted, as things swap places or collide
	// otherwise. With under leastFitted of its paths fitted, a game is called the same
	// only if the rest keep their rough pace: within mostPaceChange times, which is
	// halfway to what a display of half or twice the rate does to a frame-tied game.
	leastFitted    = 0.4
	mostPaceChange = 1.4
)

func (d Display) fitsLittle() bool { return d.fittedShare < leastFitted }

// furthestDisplay is where whatever depends on the frame rate shows most.
func furthestDisplay(displays []Display) Display {
	return slices.MaxFunc(displays, func(a, b Display) int {
		return cmp.Compare(wrongness(a.FPS/probe.ReferenceRate), wrongness(b.FPS/probe.ReferenceRate))
	})
}

func anotherPath(d Display) string {
	return fmt.Sprintf("at %g Hz most of what moves takes another path than at 60 Hz, and not the same path at another speed", d.Refresh)
}

func doubtOfLag(c *comparison, displays []Display) string {
	for _, d := range slices.Backward(displays) {
		if otherDifferences := d.otherDifferences[c]; len(otherDifferences) > 0 {
			return fmt.Sprintf("at %g Hz %s has its speed in the end, but follows at another distance than at 60 Hz. Look for a smoothing or a trail that works once in each frame",
				d.Refresh, placeOf(otherDifferences[0].name, otherDifferences[0].site).thing(false))
		}
	}
	return ""
}

func roughPace(s *subject, other run, i int) (difference, bool) {
	pace := other.watched(i).Pace()
	return difference{ratio: pace / s.pace, evidence: rough}, pace > 0 && s.pace > 0
}

func doubtOfPace(c *comparison, displays []Display) string {
	far := furthestDisplay(displays)
	var ratios []float64
	for _, d := range far.otherDifferences[c] {
		ratios = append(ratios, d.ratio)
	}
	if len(ratios) > 0 && far.fitsLittle() && wrongness(quantile.Median(ratios)) > wrongness(mostPaceChange) {
		return anotherPath(far)
	}
	return ""
}

// reachOfPath compares how far a thing goes, if there is no jump in its path.
func reachOfPath(s *subject, other run, i int) (difference, bool) {
	reach, isSmooth := other.watched(i).Reach()
	return difference{ratio: reach / s.reach, evidence: rough}, isSmooth && s.reach > 0
}

// doubtOfReach looks for a thing that goes much further, or less far, on one display, and leans
// that way with the rate on every other. A collision that happens to end otherwise does not lean so.
func doubtOfReach(c *comparison, displays []Display) string {
	growsWithRate := func(on Display, d difference) bool { return (on.Refresh > probe.ReferenceRate) == (d.ratio > 1) }
	far := furthestDisplay(displays)
	for _, d := range far.otherDifferences[c] {
		leansOtherWay := slices.ContainsFunc(displays, func(on Display) bool {
			return slices.ContainsFunc(on.otherDifferences[c], func(there difference) bool {
				return there.subject == d.subject && growsWithRate(on, there) != growsWithRate(far, d)
			})
		})
		if wrongness(d.ratio) > wrongness(mostPaceChange) && !leansOtherWay {
			return fmt.Sprintf(
				"at %g Hz %s takes another path, which reaches %s times as far as at 60 Hz. Look for a force or a smoothing that is applied once in each frame",
				far.Refresh, placeOf(d.name, d.site).thing(false), readable.Rounded(d.ratio, 2))
		}
	}
	return ""
}

// addedThings looks for a kind of thing of which a display has many more. It gives one difference for each kind.
// It looks at every subject, as each of those things may well keep its speed.
func addedThings(ref *reference, other run, _ []int) (found []difference) {
	// Things that come by chance vary, but seldom by both this many times and this many.
	const times, more = 2, 6
	told := map[string]bool{}
	for i, s := range ref.subjects {
		usual, count := ref.AddedCalls[s.Key], other.AddedCalls[s.Key]
		if !told[s.Key] && count >= times*usual && count >= usual+more {
			told[s.Key] = true
			found = append(found, difference{subject: i, ratio: float64(count) / float64(max(usual, 1)), evidence: rough})
		}
	}
	return found
}

func warningOfThings(c *comparison, displays []Display) string {
	fastest := displays[len(displays)-1]
	if len(fastest.otherDifferences[c]) == 0 {
		return ""
	}
	return fmt.Sprintf("At %g Hz it adds %s times as many of one kind of thing to the scene as at 60 Hz. "+
		"If it makes them by counting frames, or by a chance in each frame, a fast display gets more.",
		fastest.Refresh, readable.Rounded(fastest.otherDifferences[c][0].ratio, 1))
}
