package lines

import (
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// An amount that is applied in every frame must be in proportion to the frame's time. The alternating
// run shows whether it is: the game is nearly the same just before and just after the display changes,
// so only the frame time can make the amount leap. That needs no two runs to stay alike. The steady
// runs then clear what takes longer to adapt, and give the figures.

// fault is what is wrong with one use of a term.
type fault int

const (
	unjudged fault = iota // It never ran in frame after frame, as in a fixed step or on an event.
	followsTime
	ignoresTime
	usesTimeTwice
	// lacksSecondTime is for a pull on a velocity that is kept in units a frame. That needs the frame time twice.
	lacksSecondTime
	losesByRounding
	scalesMouse
)

func (f fault) isFault() bool { return f > followsTime }

const (
	// tolerance is how far two amounts may differ, before a player would notice.
	tolerance = 0.05
	// A value is carried if it builds on itself in this share of its frames. A sum that starts afresh does so only by chance.
	leastCarriedShare = 0.3
	// Powers are 0, 1 or 2, so the limits lie halfway.
	halfPower        = 0.5
	oneAndAHalfPower = 1.5
	// Under flatPower, an amount does not move at all as the display changes.
	flatPower = 0.03
	// commonChance is the probability from which a test is a toss between two ways, and no wait for an event.
	commonChance = 0.35
	// A scale takes away at most so much in a frame, as |ln k|. A stronger one is a change of unit, or a bounce.
	strongestScale = 1.7
)

func (a *Analysis) findFaults() {
	for _, u := range a.usages {
		u.fault = a.faultOf(u)
	}
	// Each of these looks at the faults as they were measured, so they are all asked before any is changed.
	verdicts := map[*usage]fault{}
	for _, u := range a.usages {
		if u.fault.isFault() && a.isMadeUpFor(u) {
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

// isMadeUpFor reports whether the steady runs show that an amount does no harm, though it does not follow the frame's time by itself.
func (a *Analysis) isMadeUpFor(u *usage) bool {
	switch {
	case u.fault == scalesMouse:
		return false
	case u.term.Role == code.Add && u.other.keepsToPathOf(u.reference), a.isTakenBack(u):
		return true
	case u.fault == usesTimeTwice:
		// The push out of a floor is as deep as one frame's fall, and names no frame time.
		return a.hasSibling(u) || !u.namesFrameTime()
	}
	// A follower's moves add up as its leader's do, whatever its own faults.
	isDrivenByFrames := slices.ContainsFunc(a.usages, func(driver *usage) bool { return driver.fault == ignoresTime && u.reads(driver) })
	return u.fault == ignoresTime && !isDrivenByFrames && (a.shrinksWithFrame(u) || a.keepsPace(u))
}

// isTakenBack finds either half of a move that is undone in the same frame, as when a thing is shifted only to be drawn.
func (a *Analysis) isTakenBack(u *usage) bool {
	return slices.ContainsFunc(a.usages, func(other *usage) bool {
		return other != u && other.term.Property == u.term.Property &&
			u.reference.mirrors(other.reference) && u.other.mirrors(other.other) && u.alternating.mirrors(other.alternating)
	})
}

// reads reports whether the amount is made from the state that another term changes, as a move is from a velocity.
func (u *usage) reads(other *usage) bool {
	return slices.Contains(u.term.Reads, other.term.Property) && other.term.Property != u.term.Property
}

func (u *usage) namesFrameTime() bool {
	return u.term.NamesTimeIn(u.term.Amount) || u.call != nil && u.call.NamesTimeIn(u.call.Arguments[u.argument].Span)
}

// pullsOnPerFrameVelocity reports whether a term adds to the velocity of a move, and that velocity is kept in units a frame.
func (a *Analysis) pullsOnPerFrameVelocity(pull, move *usage) bool {
	if !move.reads(pull) || pull.term.Role != code.Add || move.term.Role != code.Add || pull.fault == unjudged || pull.fault == ignoresTime {
		return false
	}
	// Then the move is the velocity itself, on both displays.
	const share = 0.25 // The two are taken a frame apart.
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
	// The second frame of a block allows for a game that uses the last frame's time, and the last for one that smooths it.
	atOnce, samples := u.alternating.power(1)
	settled, _ := u.alternating.power(probe.BlockFrames - 1)
	// A timer of a few frames may fall between two changes of display.
	if samples < 2 {
		atOnce = a.powerOf(u.other.usualTotal(), u.reference.usualTotal())
		settled = math.NaN()
	}
	switch {
	case math.IsNaN(atOnce) || atOnce < -halfPower:
		return unjudged // An amount that falls with the frame's time is a rate.
	case samples >= 2 && (atOnce > oneAndAHalfPower || atOnce > flatPower && atOnce < halfPower && settled > oneAndAHalfPower):
		return usesTimeTwice
	case math.Abs(atOnce) > flatPower && !(atOnce < halfPower && settled < halfPower):
		return followsTime
	case u.term.NamesTimeIn(u.term.Rounding):
		return losesByRounding // It is rounded up to the same step on every display.
	}
	return ignoresTime
}

// powerOf is how an amount follows the frame time, from its values on the two steady displays.
func (a *Analysis) powerOf(other, reference float64) float64 {
	return math.Log(other/reference) / math.Log(a.reference.Rate/a.other.Rate)
}

// isState reports whether the term changes something that lasts, or is the chance of a rare event.
func (u *usage) isState() bool {
	largest := u.reference.largestAmount(probe.ReferenceRate)
	if u.term.Role.IsChance() {
		return largest < commonChance
	}
	isCarried := func(h history) bool {
		return h.carried > 0 && float64(h.carried) >= leastCarriedShare*float64(h.activeFrames())
	}
	// Any one run will do, as an amount may be rounded to nothing on some displays.
	return (u.term.Role == code.Add || largest < strongestScale) && slices.ContainsFunc([]history{u.alternating, u.reference, u.other}, isCarried)
}

// isRoundedAway finds whole amounts that follow the frame time, but whose sum over a second does not stay the same.
func (a *Analysis) isRoundedAway(u *usage) bool {
	isWhole := u.reference.isWhole && u.other.isWhole && u.alternating.isWhole
	if u.term.Role != code.Add || !isWhole || !differs(u.reference.usualTotal(), u.other.usualTotal(), tolerance) {
		return false
	}
	short := u.alternating.perSecondAt(probe.AlternateRate)
	long := u.alternating.perSecondAt(probe.ReferenceRate)
	// A whole amount that ignores the frame time adds up in proportion to the frames.
	ignoresTime := short > long*probe.AlternateRate/probe.ReferenceRate*(1-tolerance)
	return !ignoresTime && differs(short, long, tolerance) && differs(u.reference.perSecondAt(a.reference.Rate), u.other.perSecondAt(a.other.Rate), tolerance)
}

// shrinksWithFrame finds an amount that is in proportion to the frame's time on a steady display. It may have been
// made from an earlier frame's time, as a jump's speed is.
func (a *Analysis) shrinksWithFrame(u *usage) bool {
	power := a.powerOf(u.other.largestAmount(a.other.Rate), u.reference.largestAmount(a.reference.Rate))
	return math.Abs(power-1) < 0.3 // Rounding to whole pixels makes it so rough.
}

// keepsPace finds an amount that is right by the end of a run, as it is in a game that measures its frame rate once a second.
func (a *Analysis) keepsPace(u *usage) bool {
	// A window has 7 or 8 frames at 30 Hz, and the share allows for that.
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

// hasSibling finds the v * dt that stands beside a * dt * dt / 2, which makes that right.
func (a *Analysis) hasSibling(u *usage) bool {
	subject := func(site *code.Site) string { return site.Script.Text[site.Subject.Start:site.Subject.End] }
	return slices.ContainsFunc(a.usages, func(other *usage) bool {
		return other.fault == followsTime && other.term != u.term && other.term.Function == u.term.Function && subject(other.term) == subject(u.term)
	})
}
