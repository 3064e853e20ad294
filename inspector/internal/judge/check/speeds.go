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
	// longestHistory is how many frames an engine may take its dt from. Matter takes the least of the last hundred.
	longestHistory = 120
	// settledSpan, in seconds, is the end of a run that shows its speed once that history has passed.
	settledSpan = 0.8
	// mostLag, in seconds, is the most that a game gains or loses meanwhile.
	mostLag = 4
	// leastLag, in seconds, is two frames of a 30 Hz display. A thing within that of its reference has gained or lost nothing.
	leastLag = 0.06
	// visibleLag, in seconds, is more than a camera gains or loses that closes a tenth of its gap in each frame, as many do.
	visibleLag = 0.25
	// leastHeld, in seconds, is how long a speed must be held to be measured with no fit.
	leastHeld = 0.5
)

// timeToSettle is how long a display is watched, so that the game has forgotten the frames of the one before.
func timeToSettle(rate float64) time.Duration {
	// The reference must reach further, and it is as long as the stall and the shortest watch.
	return min(time.Duration((longestHistory/rate+settledSpan)*float64(time.Second)), stallLength+LeastDuration)
}

// samePath is the quick way for a thing that is right.
func samePath(s *subject, other run, i int) (difference, bool) {
	watched := other.watched(i)
	return difference{ratio: 1, evidence: exact}, s.reference.IsRepeatedBy(watched) || s.reference.IsKeptTo(watched)
}

// samePathFromStart clears a thing whose speed was wrong only because its display had changed, which no player's does.
func samePathFromStart(s *subject, other run, i int) (difference, bool) {
	if other.fromStart == nil {
		return difference{}, false
	}
	if d, ok := samePath(s, *other.fromStart, i); ok {
		return d, true
	}
	// Such an engine may be a few steps ahead or behind, from how it rounds its first frames.
	return difference{ratio: 1, evidence: exact}, s.reference.IsRepeatedNearlyBy(other.fromStart.watched(i))
}

// lagsFromStart finds a thing that has its speed in the end, but is far behind or ahead even with no lead-in.
func lagsFromStart(s *subject, other run, i int) (difference, bool) {
	// With a jump in its path, it may be several things in turn.
	if other.fromStart == nil || s.reach == 0 {
		return difference{}, false
	}
	lag, ok := lagAtEnd(s, *other.fromStart, i)
	// A smoothing ends at one distance, whatever came before. A thing that merely set off sooner does not.
	lagAfterLeadIn, _ := lagAtEnd(s, other, i)
	return difference{evidence: void}, ok && math.Abs(lag) > visibleLag && math.Abs(lag-lagAfterLeadIn) < leastLag
}

// settledSpeeds also knows what follows if many things were still off their speed as the watch began.
// The game's own clock was off then, so a wrong speed in this run is no evidence against the others.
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
			settled = append(settled, difference{subject: i, evidence: void})
		}
	}
	return settled
}

// settledSpeed finds a thing that has its right speed at the end of the run, but has gained or lost time
// on the way. Its engine was still going by the frames of the lead-in, which a real display does not have.
func settledSpeed(s *subject, other run, i int) (difference, bool) {
	// A ball that bounces keeps to no path once its steps have changed, but it falls as it should.
	if fall, falls := other.lastPart(i).Fall(); falls && s.fall != 0 && alike(fall/s.fall, 1) {
		if early := fallRatio(s, other, i); early != 0 && !alike(early, 1) {
			return difference{ratio: 1, evidence: loose}, true
		}
	}
	_, ok := lagAtEnd(s, other, i)
	return difference{ratio: 1, evidence: loose}, ok
}

func (r run) lastPart(i int) motion.Series {
	return r.whole(i).Between(r.end()-settledSpan, math.Inf(1))
}

// lagAtEnd is the time that a thing has gained, if it has gained or lost any, and has its right speed at the end of the run.
func lagAtEnd(s *subject, other run, i int) (seconds float64, ok bool) {
	end := other.lastPart(i)
	// A fast display gains time, and a slow one loses it.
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

// warpedPath finds the speed at which the reference's path must be played to give this one.
func warpedPath(s *subject, other run, i int) (difference, bool) {
	warp, ok := fitWarp(s, other, i)
	// A slide that ends a little further on fits as a faster one, though only its reach differs.
	const smallWarp = 1.25
	if ok && s.comesToRest && !alike(warp.Speed, 1) && wrongness(warp.Speed) < wrongness(smallWarp) && warp.Speed != other.frameRatio() {
		return difference{}, false
	}
	// A poor fit seldom gives the very ratio of the rates by chance.
	if warp.Cost < motion.ExactCost || warp.Speed == other.frameRatio() {
		return difference{ratio: warp.Speed, evidence: exact}, ok
	}
	return difference{ratio: warp.Speed, evidence: loose}, ok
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
	// The scene may end sooner at another speed, as when the player dies.
	half := (settling + other.duration) / 2
	warp, ok := motion.FitSpeed(s.reference, watched.Between(0, half), likely...)
	if ok && warp.Cost < motion.ExactCost {
		return warp, true
	}
	return motion.FitPiece(s.reference, other.whole(i).Between(0, other.duration), other.rate, other.frameRatio())
}

// fallRatio compares the acceleration of a thing that falls. It is 0 for any other.
func fallRatio(s *subject, other run, i int) float64 {
	if s.fall == 0 {
		return 0
	}
	if fall, ok := other.drawn(other.Series[i].Values).Fall(); ok {
		return fall / s.fall
	}
	return 0
}

// forceInEachFrame finds a thing whose move follows the time, but whose gravity does not.
func forceInEachFrame(s *subject, other run, i int) (difference, bool) {
	ratio := fallRatio(s, other, i)
	return difference{ratio: other.frameRatio(), evidence: exact}, !alike(ratio, 1) && alike(ratio, other.frameRatio())
}

// warpedFall takes only the ratios that have a cause, so that two unlike things in one place give no answer.
func warpedFall(s *subject, other run, i int) (difference, bool) {
	ratio := fallRatio(s, other, i)
	if alike(ratio, 1) {
		return difference{ratio: 1, evidence: exact}, true
	}
	frames := other.frameRatio()
	return difference{ratio: frames, evidence: exact}, alike(ratio, frames*frames)
}

// speedFromChange is the speed that a series holds from the change until it first jumps. It is 0 if there is none.
func speedFromChange(r run, i int) float64 {
	opening := r.whole(i).Between(0, r.duration).UntilJump()
	if len(opening.Times) == 0 || opening.Times[len(opening.Times)-1] < leastHeld {
		return 0
	}
	return opening.SteadyPace()
}

// heldSpeed is the speed that a series has before the change, if it holds that in both runs on the reference display.
func heldSpeed(first, control run, i int) float64 {
	speed := speedFromChange(first, i)
	before := first.whole(i).Between(math.Inf(-1), 0).Pace()
	if motion.IsNear(before, speed) && motion.IsNear(speedFromChange(control, i), speed) {
		return speed
	}
	return 0
}

// heldSpeeds compares speeds, and not paths. So it can judge a thing that has
// some chance in it, or that did not start from the same place in each run.
func heldSpeeds(ref *reference, other run, subjects []int) (found []difference) {
	for _, i := range subjects {
		usual := ref.subjects[i].speed
		if usual == 0 {
			continue
		}
		speed := speedFromChange(other, i)
		// This is too rough to tell a speed that is a little wrong from one that is right.
		if speed > 0 && (alike(speed, usual) || !motion.IsNear(speed, usual)) {
			found = append(found, difference{subject: i, ratio: speed / usual, evidence: rough})
		}
	}
	return found
}
