package check

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// These comparisons fit a subject's path on one display to its path on the reference display.

const (
	// longestHistory is the most past frames that an engine is expected to compute its delta time from. Matter uses the
	// shortest of its last 100 frames.
	longestHistory = 120
	// settledSpan is how many seconds at the end of a run are used to measure the speed, after longestHistory frames
	// have passed.
	settledSpan = 0.8
	// mostLag is the most seconds that a game may gain or lose while its delta time adapts.
	mostLag = 4
	// leastLag, in seconds, is the smallest lead or lag that counts. It is about two frames at 30 Hz.
	leastLag = 0.06
	// visibleLag, in seconds, is the smallest lead or lag that makes the verdict Unknown. Many cameras close a tenth of
	// their gap in each frame, and those stay below it.
	visibleLag = 0.25
	// leastHeld is how many seconds a speed must stay constant, to be measured without fitting a path.
	leastHeld = 0.5
)

// timeToSettle returns how long to watch a display, so that the game's delta time no longer depends on the 60 Hz
// lead-in. That is 120 frames plus 0.8 s, and at most 6 s.
func timeToSettle(rate float64) time.Duration {
	// The run must not be longer than the reference, which lasts at least stallLength plus LeastDuration.
	return min(time.Duration((longestHistory/rate+settledSpan)*float64(time.Second)), stallLength+LeastDuration)
}

// samePath recognises a thing that follows its 60 Hz path at the correct speed. It is much quicker than searching for a
// speed.
func samePath(s *subject, other run, i int) (difference, bool) {
	watched := other.watched(i)
	return difference{ratio: 1, evidence: exactFit}, s.reference.IsRepeatedBy(watched) || s.reference.IsKeptTo(watched)
}

// samePathFromStart recognises a thing that is correct in the run with no lead-in. Its speed was wrong only because the
// refresh rate changed in mid-run, which does not happen to a real player.
func samePathFromStart(s *subject, other run, i int) (difference, bool) {
	if other.fromStart == nil {
		return difference{}, false
	}
	if d, ok := samePath(s, *other.fromStart, i); ok {
		return d, true
	}
	// An engine that smooths delta time may be a few steps ahead or behind, depending on how it rounds its first
	// frames.
	return difference{ratio: 1, evidence: exactFit}, s.reference.IsRepeatedNearlyBy(other.fromStart.watched(i))
}

// lagsFromStart finds a thing that reaches the correct speed, but stays far ahead of or behind its 60 Hz path, even
// with no lead-in. A camera that is smoothed once per frame does this.
func lagsFromStart(s *subject, other run, i int) (difference, bool) {
	// reach is 0 if the path has a sudden jump. The series may then switch from one thing to another.
	if other.fromStart == nil || s.reach == 0 {
		return difference{}, false
	}
	lag, ok := lagAtEnd(s, *other.fromStart, i)
	// Smoothing ends with the same lag, with or without a lead-in. A thing that only started sooner does not.
	lagAfterLeadIn, _ := lagAtEnd(s, other, i)
	return difference{evidence: noEvidence}, ok && math.Abs(lag) > visibleLag && math.Abs(lag-lagAfterLeadIn) < leastLag
}

// settledSpeeds applies settledSpeed to the subjects. If many of them still had a wrong speed at the start of the
// watch, the game's delta time was wrong then. The run is then unreliable for all the remaining subjects, which get
// noEvidence.
func settledSpeeds(ref *reference, other run, subjects []int) []difference {
	settled := eachFitted(settledSpeed)(ref, other, subjects)
	isSettled := map[int]bool{}
	var late int
	for _, d := range settled {
		isSettled[d.subject] = true
		earlyPace := func(r run) float64 { return r.whole(d.subject).Between(settling, settling+leastHeld).Pace() }
		if !alike(earlyPace(other), earlyPace(ref.run)) {
			late++
		}
	}
	if late == 0 || float64(late) < leastSupportShare*float64(len(ref.subjects)) {
		return settled
	}
	for _, i := range subjects {
		if !isSettled[i] {
			settled = append(settled, difference{subject: i, evidence: noEvidence})
		}
	}
	return settled
}

// settledSpeed finds a thing that has the correct speed at the end of the run, but gained or lost time before that. Its
// engine was still using a delta time from the 60 Hz lead-in, which a real display does not have.
func settledSpeed(s *subject, other run, i int) (difference, bool) {
	// A bouncing ball leaves its 60 Hz path once the timestep changes, so compare its acceleration instead.
	if fall, falls := other.lastPart(i).Fall(); falls && s.fall != 0 && alike(fall/s.fall, 1) {
		if early := fallRatio(s, other, i); early != 0 && !alike(early, 1) {
			return difference{ratio: 1, evidence: looseFit}, true
		}
	}
	_, ok := lagAtEnd(s, other, i)
	return difference{ratio: 1, evidence: looseFit}, ok
}

func (r run) lastPart(i int) motion.Series {
	return r.whole(i).Between(r.end()-settledSpan, math.Inf(1))
}

// lagAtEnd returns how many seconds a thing is ahead of its 60 Hz path at the end of the run; behind is negative. ok is
// true only if the thing is clearly ahead or behind, and moves at the correct speed by then.
func lagAtEnd(s *subject, other run, i int) (seconds float64, ok bool) {
	end := other.lastPart(i)
	// An engine that still uses its 60 Hz delta time runs ahead on a faster display, and falls behind on a slower one.
	leastOffset := 0.0
	if other.rate < probe.ReferenceRate {
		leastOffset = -mostLag
	}
	least, best, most, ok := motion.FitLeap(s.reference, end.Shifted(leastOffset), mostLag)
	if !ok || least+leastOffset < leastLag && most+leastOffset > -leastLag {
		return 0, false
	}
	warp, ok := motion.FitSpeed(s.reference, end.Shifted(leastOffset+best), 1)
	return leastOffset + best, ok && warp.Speed == 1 && warp.Cost < motion.ExactCost
}

// warpedPath finds the playback speed, from 0.2 to 5, at which the 60 Hz path matches the path on the other display.
func warpedPath(s *subject, other run, i int) (difference, bool) {
	warp, ok := fitWarp(s, other, i)
	// A slide that stops a little further on fits as a faster slide, although only its length differs. So for a thing
	// that comes to rest, a speed within 25% of correct is not trusted.
	const smallWarp = 1.25
	if ok && s.comesToRest && !alike(warp.Speed, 1) && ratioError(warp.Speed) < ratioError(smallWarp) && warp.Speed != other.frameRatio() {
		return difference{}, false
	}
	// Even a poor fit is strong evidence if it gives exactly the ratio of the refresh rates, as that is seldom an
	// accident.
	if warp.Cost < motion.ExactCost || warp.Speed == other.frameRatio() {
		return difference{ratio: warp.Speed, evidence: exactFit}, ok
	}
	return difference{ratio: warp.Speed, evidence: looseFit}, ok
}

func fitWarp(s *subject, other run, i int) (motion.Warp, bool) {
	watched := other.watched(i)
	if len(watched.Times) == 0 {
		return motion.Warp{}, false
	}
	likely := []float64{1, other.frameRatio()}
	if warp, ok := motion.FitSpeed(s.reference, watched, likely...); ok {
		return warp, true
	}
	// A move that is rounded down to nothing stops a thing altogether.
	atChange := other.valueAtChange(i)
	stopped := !slices.ContainsFunc(watched.Values, func(v float64) bool { return v != atChange })
	if stopped && s.reference.MovesThroughout(other.duration) {
		return motion.Warp{}, true
	}
	// At another speed the scene may end sooner, as when the player dies. So try the first half alone, and then short
	// pieces.
	half := (settling + other.duration) / 2
	warp, ok := motion.FitSpeed(s.reference, watched.Between(0, half), likely...)
	if ok && warp.Cost < motion.ExactCost {
		return warp, true
	}
	return motion.FitPiece(s.reference, other.whole(i).Between(0, other.duration), other.rate, other.frameRatio())
}

// fallRatio returns a falling thing's acceleration on the other display, divided by its acceleration at 60 Hz. It
// returns 0 if the thing does not fall.
func fallRatio(s *subject, other run, i int) float64 {
	if s.fall == 0 {
		return 0
	}
	if fall, ok := other.drawn(other.Series[i].Values).Fall(); ok {
		return fall / s.fall
	}
	return 0
}

// forceInEachFrame finds a thing whose move is multiplied by delta time, but whose gravity is not.
func forceInEachFrame(s *subject, other run, i int) (difference, bool) {
	ratio := fallRatio(s, other, i)
	return difference{ratio: other.frameRatio(), evidence: exactFit}, !alike(ratio, 1) && alike(ratio, other.frameRatio())
}

// warpedFall gets a speed from a falling thing's acceleration. It accepts only two ratios: 1, which is correct, and the
// square of the frame ratio, which means tied to frames. Any other ratio may come from comparing two different things.
func warpedFall(s *subject, other run, i int) (difference, bool) {
	ratio := fallRatio(s, other, i)
	if alike(ratio, 1) {
		return difference{ratio: 1, evidence: exactFit}, true
	}
	frames := other.frameRatio()
	return difference{ratio: frames, evidence: exactFit}, alike(ratio, frames*frames)
}

// speedFromChange returns the constant speed of a series, from the change until its first sudden jump. It returns 0 if
// the speed is not constant for long enough.
func speedFromChange(r run, i int) float64 {
	opening := r.whole(i).Between(0, r.duration).UntilJump()
	if len(opening.Times) == 0 || opening.Times[len(opening.Times)-1] < leastHeld {
		return 0
	}
	return opening.SteadyPace()
}

// heldSpeed returns the speed of a series, if it is the same before and after the change, in both the reference and the
// control. Otherwise it returns 0.
func heldSpeed(first, control run, i int) float64 {
	speed := speedFromChange(first, i)
	before := first.whole(i).Between(math.Inf(-1), 0).Pace()
	if motion.IsNear(before, speed) && motion.IsNear(speedFromChange(control, i), speed) {
		return speed
	}
	return 0
}

// heldSpeeds compares constant speeds instead of paths. So it can judge a thing whose motion is partly random, or that
// starts from a different position in each run.
func heldSpeeds(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		usual := ref.subjects[i].speed
		if usual == 0 {
			continue
		}
		speed := speedFromChange(other, i)
		// The measurement is rough, so a speed that is only slightly wrong gives no result.
		if speed > 0 && (alike(speed, usual) || !motion.IsNear(speed, usual)) {
			found = append(found, difference{subject: i, ratio: speed / usual, evidence: roughEstimate})
		}
	}
	return found
}
