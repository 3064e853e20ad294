package check

import (
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// This file judges the series that no warp of time fits.

// fitFall compares the acceleration of a thing that falls. It takes only the three
// ratios that have a cause, so that two unlike things in one place give no answer.
func (c *checker) fitFall(i int, rate float64, trace probe.Trace) (fit, bool) {
	now, falls := c.drawnFrames(trace, trace.Series[i]).Fall()
	if !falls || c.subjects[i].fall == 0 {
		return fit{}, false
	}
	ratio := now / c.subjects[i].fall
	frames := rate / probe.ReferenceRate
	switch {
	case alike(ratio, 1):
		return fit{subject: i, Warp: motion.Warp{Speed: 1}}, true
	case alike(ratio, frames):
		return fit{subject: i, Warp: motion.Warp{Speed: frames}, fallsByFrames: true}, true
	case alike(ratio, frames*frames):
		return fit{subject: i, Warp: motion.Warp{Speed: frames}}, true
	}
	return fit{}, false
}

// unfittedPace is how fast the series with no speed go, roughly, against the reference.
func (c *checker) unfittedPace(d Display, trace probe.Trace) float64 {
	var ratios []float64
	for i, s := range trace.Series {
		if pace := c.watched(trace, s).Pace(); !d.hasSpeedOf(i) && pace > 0 && c.subjects[i].pace > 0 {
			ratios = append(ratios, pace/c.subjects[i].pace)
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	return motion.Median(ratios)
}

// stray is one thing, with no jump in its path, that has no speed.
type stray struct {
	reach float64 // It goes so many times as far as in the reference.
	where string
}

func (c *checker) strays(d Display, trace probe.Trace) map[int]stray {
	strays := map[int]stray{}
	for i, s := range trace.Series {
		reach, smooth := c.watched(trace, s).Reach()
		if subject := c.subjects[i]; smooth && subject.reach > 0 && !d.hasSpeedOf(i) {
			strays[i] = stray{reach: reach / subject.reach, where: subject.Where}
		}
	}
	return strays
}

func (s stray) growsWithRate(d Display) bool {
	isFaster := d.Refresh > probe.ReferenceRate
	return isFaster == (s.reach > 1)
}

// strayWithTheRate returns a thing that goes much further, or less far, on one display,
// and leans that way with the rate on every other. A collision that happens to end
// otherwise does not lean so.
func strayWithTheRate(far Display, displays []Display) (stray, bool) {
	for _, subject := range slices.Sorted(maps.Keys(far.strays)) {
		s := far.strays[subject]
		leansOtherWay := slices.ContainsFunc(displays, func(d Display) bool {
			other, strays := d.strays[subject]
			return strays && other.growsWithRate(d) != s.growsWithRate(far)
		})
		if wrongness(s.reach) > wrongness(mostPaceChange) && !leansOtherWay {
			return s, true
		}
	}
	return stray{}, false
}
