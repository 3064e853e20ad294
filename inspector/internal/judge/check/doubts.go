package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// These comparisons look at the subjects that have no speed. They cannot show a fault. They can only turn Same into
// Unknown, or add a warning.

const (
	// In a real game many series cannot be fitted, because things change draw order or collide differently. If under
	// leastFitted of the paths fit, the game passes only if the rough speed of the others changes by less than a factor
	// of mostPaceChange. That factor is halfway, on a log scale, to the factor of 2 that a game tied to frames shows at
	// 30 or 120 Hz.
	leastFitted    = 0.4
	mostPaceChange = 1.4
)

func (d Display) fitsLittle() bool { return d.fittedShare < leastFitted }

// furthestDisplay returns the display whose frame rate is furthest from 60 fps, where a fault shows most clearly.
func furthestDisplay(displays []Display) Display {
	return slices.MaxFunc(displays, func(a, b Display) int {
		return cmp.Compare(ratioError(a.FPS/probe.ReferenceRate), ratioError(b.FPS/probe.ReferenceRate))
	})
}

func anotherPath(d Display) string {
	return fmt.Sprintf("at %g Hz most of what moves takes a different path than at 60 Hz, so speeds cannot be compared", d.Refresh)
}

func doubtOfLag(c *comparison, displays []Display) string {
	for _, d := range slices.Backward(displays) {
		if otherDifferences := d.otherDifferences[c]; len(otherDifferences) > 0 {
			return fmt.Sprintf("at %g Hz %s reaches the right speed, but lags by a different distance than at 60 Hz. Look for smoothing or a trail that is updated once in each frame",
				d.Refresh, placeOf(otherDifferences[0].name, otherDifferences[0].site).thing(false))
		}
	}
	return ""
}

func roughPace(s *subject, other run, i int) (difference, bool) {
	pace := other.watched(i).Pace()
	return difference{ratio: pace / s.pace, evidence: roughEstimate}, pace > 0 && s.pace > 0
}

func doubtOfPace(c *comparison, displays []Display) string {
	far := furthestDisplay(displays)
	var ratios []float64
	for _, d := range far.otherDifferences[c] {
		ratios = append(ratios, d.ratio)
	}
	if len(ratios) > 0 && far.fitsLittle() && ratioError(quantile.Median(ratios)) > ratioError(mostPaceChange) {
		return anotherPath(far)
	}
	return ""
}

// reachOfPath compares the range that a thing covers on the two displays. It skips a path with a sudden jump in it.
func reachOfPath(s *subject, other run, i int) (difference, bool) {
	reach, isSmooth := other.watched(i).Reach()
	return difference{ratio: reach / s.reach, evidence: roughEstimate}, isSmooth && s.reach > 0
}

// doubtOfReach looks for a thing whose range is much larger or smaller on the furthest display. The range must change
// with the refresh rate in the same direction on every display. That rules out a collision that happened to end
// differently.
func doubtOfReach(c *comparison, displays []Display) string {
	growsWithRate := func(on Display, d difference) bool { return (on.Refresh > probe.ReferenceRate) == (d.ratio > 1) }
	far := furthestDisplay(displays)
	for _, d := range far.otherDifferences[c] {
		leansOtherWay := slices.ContainsFunc(displays, func(on Display) bool {
			return slices.ContainsFunc(on.otherDifferences[c], func(there difference) bool {
				return there.subject == d.subject && growsWithRate(on, there) != growsWithRate(far, d)
			})
		})
		if ratioError(d.ratio) > ratioError(mostPaceChange) && !leansOtherWay {
			return fmt.Sprintf(
				"at %g Hz %s takes another path, which reaches %s times as far as at 60 Hz. Look for a force or a smoothing that is applied once in each frame",
				far.Refresh, placeOf(d.name, d.site).thing(false), readable.Rounded(d.ratio, 2))
		}
	}
	return ""
}

// addedThings looks for a kind of draw call that grows much more on this display than at 60 Hz, as when enemies spawn
// by frame count. It returns one difference for each kind. It ignores the list of subjects and looks at all of them,
// because each spawned thing may well move at the correct speed.
func addedThings(ref *reference, other run, _ []int) (found []difference) {
	// Random spawning varies between runs, but seldom both doubles the count and adds six to it.
	const times, more = 2, 6
	told := map[string]bool{}
	for i, s := range ref.subjects {
		usual, count := ref.AddedCalls[s.Key], other.AddedCalls[s.Key]
		if !told[s.Key] && count >= times*usual && count >= usual+more {
			told[s.Key] = true
			found = append(found, difference{subject: i, ratio: float64(count) / float64(max(usual, 1)), evidence: roughEstimate})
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
