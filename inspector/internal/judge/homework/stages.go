package homework

import (
	"fmt"
	"math"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// Each whyNot function in this file says why its stage is not met, or returns "" if it is met. The messages tell
// the student what was seen and what to think about. They never give the solution's code.

// These times are in seconds.
const (
	// speedTolerance must catch a loop that empties its accumulator after each update. Such a loop is at least 4%
	// slow (a 30 Hz step at 144 Hz), and the tolerance is half of that.
	speedTolerance = 0.02
	// wrongUnit is a speed error so large that only mixing up seconds and milliseconds can cause it.
	wrongUnit = 100
	// longestLeap is how far the game may jump after a stall: the half second that the instructions allow, plus one
	// step.
	longestLeap = 0.55
	// The instructions ask for a step from 1/240 to 1/30 s. These limits are a little wider, to allow a step in
	// whole milliseconds.
	shortestStep, longestStep = 1.0 / 260, 1.0 / 28
	// stepTolerance is the share by which rounding may change a fixed step.
	stepTolerance = 0.001
	// largestMoveError is the judder that stage 4 allows. It passes a clock that counts whole milliseconds (1 ms of
	// error), and fails a 240 Hz step with no interpolation (2.8 ms).
	largestMoveError = 0.0015
)

func stageOf(name, whyNot string) Stage {
	return Stage{Name: name, Met: whyNot == "", Why: whyNot}
}

// stageAfter is a stage that cannot be judged until an earlier one is met.
func stageAfter(name string, needed int) Stage {
	return Stage{Name: name, NotJudged: true, Why: fmt.Sprintf("Meet stage %d first.", needed)}
}

func isRealSpeed(speed float64) bool { return math.Abs(speed-1) <= speedTolerance }

// dtGrows reports whether the later frames of a run add more game time than the first ones, on one steady display.
func (e evidence) dtGrows() bool {
	if e.quick == nil {
		return false
	}
	// 48 frames at quickRate span several of the longest steps. So a correct loop's mean over those frames is
	// within a factor of 1.5 of its later mean.
	const firstFrames, leastGrowth = 48, 1.5
	first := e.quick.all[:min(firstFrames, len(e.quick.all))]
	return e.quick.isAtItsCap() && e.quick.settled.gainPerFrame() > leastGrowth*first.gainPerFrame()
}

func whyNotSameSpeed(e evidence) string {
	slow, fast := e.slow, e.fast
	slowSpeed, fastSpeed := slow.settled.speed(), fast.settled.speed()
	if slow.settled.growth().renders == 0 || fast.settled.growth().renders == 0 {
		return "The loop stops drawing. Does every frame ask for the next one?"
	}
	if isRealSpeed(slowSpeed) && isRealSpeed(fastSpeed) {
		return ""
	}
	return fmt.Sprintf("One real second is %s s of game time at %g Hz, and %s s at %g Hz. %s",
		readable.Rounded(slowSpeed, 2), slow.rate, readable.Rounded(fastSpeed, 2), fast.rate, hintOnSpeed(e, slowSpeed, fastSpeed))
}

func hintOnSpeed(e evidence, slowSpeed, fastSpeed float64) string {
	slow, fast := e.slow, e.fast
	addsSameTime := slowSpeed > 0 && isRealSpeed(fastSpeed/slowSpeed*slow.rate/fast.rate)
	const savesTime = "Does each frame save its own time, so that the next one measures from there?"
	switch {
	case e.dtGrows():
		return "Your dt grows from frame to frame, so it is measured from the start, and not from the last frame. " + savesTime
	case addsSameTime && fast.isAtItsCap():
		return fmt.Sprintf("Every frame adds %s, as if dt were always at its cap. %s Is dt in seconds?", milliseconds(fast.settled.gainPerFrame()), savesTime)
	case fastSpeed > wrongUnit || fastSpeed > 0 && fastSpeed < 1.0/wrongUnit:
		return "Look at your units. The browser's clocks count milliseconds, and game.update takes seconds."
	case slowSpeed == 0 && fastSpeed == 0:
		return "Your dt is always 0. " + savesTime
	case addsSameTime && e.quick != nil && e.measuresDT() && hasOneStep(slow, fast) && slow.all.mostUpdates() <= 1:
		return severalSteps
	case addsSameTime:
		return "Each frame adds the same game time, so more frames make a faster game. How much real time has passed since the last frame?"
	}
	return hintOnUpdates(slow, fast, slowSpeed, fastSpeed)
}

// hintOnUpdates gives a hint for a loop that seems to measure dt correctly, but passes the time to game.update
// wrongly.
func hintOnUpdates(slow, fast run, slowSpeed, fastSpeed float64) string {
	isSlowOnlyWhenSlow := slowSpeed < 1 && isRealSpeed(fastSpeed)
	isFixed := hasOneStep(slow, fast)
	switch {
	case isSlowOnlyWhenSlow && isFixed && slow.all.mostUpdates() <= 1:
		return severalSteps
	case isSlowOnlyWhenSlow:
		return "A slow frame loses some of its time. A frame at 30 Hz takes 33 ms. Is your cap on dt, or on updates, lower than that?"
	case isFixed && fastSpeed >= 0 && fastSpeed < 1:
		return "Some time is lost. A frame is seldom a whole number of steps. What happens to the time that is left in the accumulator?"
	case !isFixed && slowSpeed > 1 && slow.all.mostUpdates() > 1:
		return "A slow frame runs several updates, and together they get more time than it took. What dt does each of them get?"
	case isFixed && isRealSpeed(fastSpeed/slowSpeed) && !slow.all.gainVaries():
		return "Each call adds the same game time, but no timer keeps exact time. How much real time has passed since the last call?"
	}
	return "Both must be 1. Is each piece of real time given to game.update once, and only once?"
}

// aroundStall returns the last reading before the stall, and the first after it.
func (r run) aroundStall() (before, after reading) {
	later := r.all.after(0)
	return r.all[max(len(r.all)-len(later)-1, 0)], later[0]
}

// leap returns how much of the stall the game caught up on, in seconds, whether in one frame or over many.
func (r run) leap() float64 {
	before, _ := r.aroundStall()
	return r.settled.last().lead() - before.lead() + Stall.Seconds()
}

func whyNotSurvivesStall(stalled run) (string, check.Outcome) {
	seen := fmt.Sprintf("After a stall of %.0f s, ", Stall.Seconds())
	speed := stalled.settled.speed()
	switch {
	case speed > 1+speedTolerance:
		return seen + fmt.Sprintf("the game runs at %s times its speed, to catch up. Does it need to make up all of that time?",
			readable.Rounded(speed, 2)), check.Behind
	case speed < 1-speedTolerance || stalled.settled.growth().renders == 0:
		return seen + "the game does not go on as before. After a very long frame, does your loop note the time, and ask for the next frame?", check.StallUnknown
	case stalled.leap() > longestLeap:
		return seen + fmt.Sprintf("the game jumps forward by %s s, and half a second is the most allowed. The player cannot react to that. Think about a cap on dt. If you have one, is it in the same unit as dt?",
			readable.Rounded(stalled.leap(), 1)), check.Leaps
	}
	return "", check.Resumes
}

func stepRange(runs ...run) (shortest, longest float64) {
	shortest = math.Inf(1)
	for _, r := range runs {
		shortest = min(shortest, r.all.last().shortestStep)
		longest = max(longest, r.all.last().longestStep)
	}
	return shortest, longest
}

func hasOneStep(runs ...run) bool {
	shortest, longest := stepRange(runs...)
	return longest-shortest <= stepTolerance*longest
}

func milliseconds(seconds float64) string { return readable.Rounded(seconds*1000, 1) + " ms" }

func whyNotFixedStep(slow, fast, stalled run) string {
	shortest, longest := stepRange(slow, fast, stalled)
	// With a 30 Hz step, one update per frame is enough on both displays. So only the stall shows whether the loop
	// can run more.
	_, afterStall := stalled.aroundStall()
	madeUpLater := stalled.settled.mean(reading.lead) - afterStall.lead()
	switch {
	case !hasOneStep(slow, fast, stalled):
		return fmt.Sprintf("The dt of an update changes, from %s to %s, so the physics depends on the display. "+
			"Every update must get the same step. An accumulator can hold the time that is not used yet.", milliseconds(shortest), milliseconds(longest))
	case longest < shortestStep || longest > longestStep:
		return fmt.Sprintf("The step is fixed, but it is %s. Choose one from 1/240 to 1/30 of a second.", milliseconds(longest))
	case stalled.all.mostUpdates() <= 1 && madeUpLater > longest:
		return oneUpdateOnly
	}
	return ""
}

const severalSteps = "No frame runs more than one update. A slow frame can hold several steps. Can your loop run them all, and does your cap on dt let them in?"

const oneUpdateOnly = "After a long frame the accumulator holds several steps, but no frame runs more than one update. Can your loop run them all?"

// leavesWholeSteps reports whether whole steps stay in the accumulator. The sign is an alpha out of range, while no
// frame runs more than one update.
func (r run) leavesWholeSteps() bool {
	return r.all.mostUpdates() <= 1 && r.settled.growth().badAlphas > 0
}

func whyNotSmooth(runs ...run) string {
	for _, r := range runs {
		growth := r.settled.growth()
		worst, _ := r.settled.moveErrors()
		switch {
		case growth.badAlphas > 0:
			return "The loop gives game.render an alpha that is not a number from 0 to 1. What share of a step is left in the accumulator when you draw?"
		case worst <= largestMoveError:
		case growth.renders < float64(len(r.settled)-1):
			return fmt.Sprintf("At %g Hz some frames are not drawn. A frame with no update still needs a new picture, and only requestAnimationFrame calls you for each one.", r.rate)
		default:
			return fmt.Sprintf("At %g Hz the motion is uneven: a frame is off by up to %s. That is judder, and interpolation removes it. "+
				"Alpha goes from 0 to 1. What share of a step is left in the accumulator when you draw?", r.rate, milliseconds(worst))
		}
	}
	return ""
}
