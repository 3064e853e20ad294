package lines

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// An amount that is applied in every frame must be proportional to delta time. The alternating run tests this. The
// game's state is nearly the same just before and just after the refresh rate switches, so only delta time can make the
// amount jump there. This works even if separate runs drift apart. The two steady runs then excuse amounts that adapt
// more slowly, and supply the numbers for the messages.

// fault is what is wrong with one use of a term.
type fault int

const (
	unjudged fault = iota // It did not run in consecutive frames, as in a fixed timestep or an event handler.
	followsTime
	ignoresTime
	usesTimeTwice
	// lacksSecondTime is for an acceleration that is added to a velocity kept in units per frame. Such an acceleration
	// must be multiplied by delta time twice.
	lacksSecondTime
	losesByRounding
	scalesMouse
)

func (f fault) isFault() bool { return f > followsTime }

const (
	// tolerance is how far two amounts may differ, before a player would notice.
	tolerance = 0.05
	// A variable is lasting state if it builds on its previous value in this fraction of its frames. A sum that is
	// reset in every frame seems to do so only by accident.
	leastCarriedShare = 0.3
	// A measured power should be 0, 1 or 2, so the thresholds lie halfway between those.
	halfPower        = 0.5
	oneAndAHalfPower = 1.5
	// Below flatPower, an amount counts as not reacting at all when the refresh rate switches.
	flatPower = 0.03
	// From a probability of commonChance, a random test is treated as a choice between two branches. Below it, the test
	// is waiting for a rare event, and should be scaled by delta time.
	commonChance = 0.35
	// strongestScale is the largest absolute value of ln k for which x *= k counts as friction. A stronger factor is a
	// unit conversion or a bounce.
	strongestScale = 1.7
)

func (a *Analysis) findFaults() {
	for _, u := range a.usages {
		u.fault = a.faultOf(u)
	}
	// The corrections below read the faults as first measured. So they are collected first, and applied together at the
	// end.
	verdicts := map[*usage]fault{}
	for _, u := range a.usages {
		if u.fault.isFault() && a.isHarmless(u) {
			verdicts[u] = followsTime
		}
	}
	for _, move := range a.usages {
		if move.fault == unjudged || !a.shrinksWithFrame(move) {
			continue
		}
		for _, pull := range a.usages {
			if !a.pullsOnPerFrameVelocity(pull, move) {
				continue
			}
			verdicts[move] = followsTime
			verdicts[pull] = lacksSecondTime
			if pull.fault == usesTimeTwice {
				verdicts[pull] = followsTime
			}
		}
	}
	for u, verdict := range verdicts {
		u.fault = verdict
	}
}

// isHarmless reports whether the steady runs show that an amount does no harm, even though the alternating run found a
// fault in it.
func (a *Analysis) isHarmless(u *usage) bool {
	switch {
	case u.fault == scalesMouse:
		return false
	case u.term.Role == code.Add && u.other.keepsToPathOf(u.reference), a.isUndoneInFrame(u):
		return true
	case u.fault == usesTimeTwice:
		// Pushing a body out of the floor undoes one frame's fall, which is proportional to dt squared. Such correct
		// code does not mention delta time.
		return a.hasVelocityTerm(u) || !u.namesFrameTime()
	}
	// If the amount comes from a variable that is itself tied to frames, its totals reflect that variable and cannot
	// excuse it.
	isDrivenByFrames := slices.ContainsFunc(a.usages, func(driver *usage) bool { return driver.fault == ignoresTime && u.reads(driver) })
	return u.fault == ignoresTime && !isDrivenByFrames && (a.shrinksWithFrame(u) || a.keepsPace(u))
}

// isUndoneInFrame reports whether u is either half of a move that is undone in the same frame, as when a thing is
// shifted only to be drawn.
func (a *Analysis) isUndoneInFrame(u *usage) bool {
	return slices.ContainsFunc(a.usages, func(other *usage) bool {
		return other != u && other.term.Property == u.term.Property &&
			u.reference.mirrors(other.reference) && u.other.mirrors(other.other) && u.alternating.mirrors(other.alternating)
	})
}

// reads reports whether u's amount uses the variable that another term changes, as a move uses a velocity.
func (u *usage) reads(other *usage) bool {
	return slices.Contains(u.term.Reads, other.term.Property) && other.term.Property != u.term.Property
}

func (u *usage) namesFrameTime() bool {
	return u.term.NamesTimeIn(u.term.Amount) || u.call != nil && u.call.NamesTimeIn(u.call.Arguments[u.argument].Span)
}

// pullsOnPerFrameVelocity reports whether pull adds to the velocity that move uses, and that velocity is kept in units
// per frame.
func (a *Analysis) pullsOnPerFrameVelocity(pull, move *usage) bool {
	if !move.reads(pull) || pull.term.Role != code.Add || move.term.Role != code.Add || pull.fault == unjudged || pull.fault == ignoresTime {
		return false
	}
	// With such a velocity, the move equals the velocity on both displays.
	const share = 0.25 // They are sampled one frame apart, so they differ a little.
	return isNear(pull.reference.largestValue(), move.reference.largestAmount(a.reference.Rate), share) &&
		isNear(pull.other.largestValue(), move.other.largestAmount(a.other.Rate), share)
}

func (a *Analysis) faultOf(u *usage) fault {
	if u.term.Role == code.Add && u.reference.followsMouse() && u.other.followsMouse() {
		if a.powerOf(u.other.sumBetween(0, math.Inf(1)), u.reference.sumBetween(0, math.Inf(1))) > halfPower {
			return scalesMouse
		}
		return unjudged
	}
	if !u.isState() {
		return unjudged
	}
	if a.isRoundedAway(u) {
		return losesByRounding
	}
	// Measure at two frames after each switch. The second frame suits a game that uses the previous frame's delta time.
	// The last frame before the next switch suits a game that smooths delta time.
	atOnce, samples := u.alternating.power(1)
	settled, _ := u.alternating.power(probe.BlockFrames - 1)
	// A short timer may never be running when the rate switches. Use the steady runs then.
	if samples < 2 {
		atOnce = a.powerOf(u.other.usualTotal(), u.reference.usualTotal())
		settled = math.NaN()
	}
	switch {
	case math.IsNaN(atOnce) || atOnce < -halfPower:
		return unjudged // An amount that grows as delta time shrinks is a rate, such as 1 / dt.
	case samples >= 2 && (atOnce > oneAndAHalfPower || atOnce > flatPower && atOnce < halfPower && settled > oneAndAHalfPower):
		return usesTimeTwice
	case math.Abs(atOnce) > flatPower && !(atOnce < halfPower && settled < halfPower):
		return followsTime
	case u.term.NamesTimeIn(u.term.Rounding):
		return losesByRounding // The amount uses delta time, but rounds to the same step on every display.
	}
	return ignoresTime
}

// powerOf returns an amount's power of delta time, from its values in the two steady runs.
func (a *Analysis) powerOf(other, reference float64) float64 {
	return math.Log(other/reference) / math.Log(a.reference.Rate/a.other.Rate)
}

// isState reports whether the term changes a variable that lasts from frame to frame, or is the probability of a rare
// event.
func (u *usage) isState() bool {
	largest := u.reference.largestAmount(probe.ReferenceRate)
	if u.term.Role.IsChance() {
		return largest < commonChance
	}
	isCarried := func(h history) bool {
		return h.carried > 0 && float64(h.carried) >= leastCarriedShare*float64(h.activeFrames())
	}
	// One run is enough, because the amount may round to zero on some displays.
	return (u.term.Role == code.Add || largest < strongestScale) && slices.ContainsFunc([]history{u.alternating, u.reference, u.other}, isCarried)
}

// isRoundedAway reports whether an amount uses delta time but is rounded to whole numbers, so that its sum per second
// depends on the display.
func (a *Analysis) isRoundedAway(u *usage) bool {
	isWhole := u.reference.isWhole && u.other.isWhole && u.alternating.isWhole
	if u.term.Role != code.Add || !isWhole || !differs(u.reference.usualTotal(), u.other.usualTotal(), tolerance) {
		return false
	}
	short := u.alternating.perSecondAt(probe.AlternateRate)
	long := u.alternating.perSecondAt(probe.ReferenceRate)
	// An amount such as x += 2 is a whole number too. Its sum is proportional to the frame rate, which is a different
	// fault.
	ignoresTime := short > long*probe.AlternateRate/probe.ReferenceRate*(1-tolerance)
	return !ignoresTime && differs(short, long, tolerance) && differs(u.reference.perSecondAt(a.reference.Rate), u.other.perSecondAt(a.other.Rate), tolerance)
}

// shrinksWithFrame reports whether an amount is proportional to delta time in the steady runs. The alternating run
// misses this if the amount was computed from an earlier frame's delta time, as a jump's speed can be.
func (a *Analysis) shrinksWithFrame(u *usage) bool {
	power := a.powerOf(u.other.largestAmount(a.other.Rate), u.reference.largestAmount(a.reference.Rate))
	return math.Abs(power-1) < 0.3 // The margin is wide to allow for rounding to whole pixels.
}

// keepsPace reports whether an amount adds up correctly in the last second of the steady runs. That is so in a game
// that measures its frame rate only once a second.
func (a *Analysis) keepsPace(u *usage) bool {
	// At 30 Hz a window has either 7 or 8 frames, so the sums may differ by this share.
	const (
		windows = 4
		seconds = 0.25
		share   = 0.15
	)
	for i := range windows {
		to := min(a.reference.end(), a.other.end()) - float64(i)*seconds
		atReference := u.reference.sumBetween(to-seconds, to)
		if atReference == 0 || !isNear(u.other.sumBetween(to-seconds, to), atReference, share) {
			return false
		}
	}
	return true
}

// hasVelocityTerm reports whether the same function also adds a correct term to the same variable. Beside v * dt, the
// term a * dt * dt / 2 is correct.
func (a *Analysis) hasVelocityTerm(u *usage) bool {
	subject := func(site *code.Site) string { return site.Script.Text[site.Subject.Start:site.Subject.End] }
	return slices.ContainsFunc(a.usages, func(other *usage) bool {
		return other.fault == followsTime && other.term != u.term && other.term.Function == u.term.Function && subject(other.term) == subject(u.term)
	})
}
