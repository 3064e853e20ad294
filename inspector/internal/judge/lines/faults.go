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
	// Powers are 0, 1 or 2, so the limits lie halfway. Under flatPower, an amount does not move at all as the display changes.
	halfPower, oneAndAHalfPower, flatPower = 0.5, 1.5, 0.03
	// commonChance is the probability from which a test is a toss between two ways, and no wait for an event.
	commonChance = 0.35
	// A scale takes away at most so much in a frame, as |ln k|. A stronger one is a change of unit, or a bounce.
	strongestScale = 1.7
)

func (a *Analysis) findFaults() {
	for _, u := range a.usages {
		u.fault = a.faultOf(u)
	}
	pulls := map[*usage]bool{}
	for _, move := range a.usages {
		if move.fault == unjudged || !a.shrinksWithFrame(move.other.largestAmount(a.other.Rate), move.reference.largestAmount(a.reference.Rate)) {
			continue
		}
		// The amount is right on a steady display, though it may have been made from an earlier frame's time, as a jump's speed is.
		if move.fault == ignoresTime {
			move.fault = followsTime
		}
		for _, pull := range a.usages {
			if a.pullsOnPerFrameVelocity(pull, move) {
				move.fault = followsTime
				pulls[pull] = true
			}
		}
	}
	for _, u := range a.usages {
		switch {
		case pulls[u] && u.fault == usesTimeTwice:
			u.fault = followsTime
		case pulls[u]:
			u.fault = lacksSecondTime
		case u.fault == ignoresTime && a.keepsPace(u), u.fault == usesTimeTwice && a.hasSibling(u):
			u.fault = followsTime
		}
	}
}

// pullsOnPerFrameVelocity reports whether a term adds to the velocity of a move, and that velocity is kept in units a frame.
func (a *Analysis) pullsOnPerFrameVelocity(pull, move *usage) bool {
	isVelocity := slices.Contains(move.term.Reads, pull.term.Property) && pull.term.Property != move.term.Property
	if !isVelocity || pull.term.Role != code.Add || move.term.Role != code.Add || pull.fault == unjudged {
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
	case math.IsNaN(atOnce):
		return unjudged
	case samples >= 2 && (atOnce > oneAndAHalfPower || atOnce > flatPower && atOnce < halfPower && settled > oneAndAHalfPower):
		return usesTimeTwice
	case math.Abs(atOnce) > flatPower && !(atOnce < halfPower && settled < halfPower):
		return followsTime
	case u.term.RoundsTime():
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
	// What is rounded to nothing at 60 Hz has moved in no run but one on a slower display.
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

// shrinksWithFrame reports whether an amount's values on the two steady displays are in proportion to the frame's time.
func (a *Analysis) shrinksWithFrame(other, reference float64) bool {
	return math.Abs(a.powerOf(other, reference)-1) < 0.3 // Rounding to whole pixels makes it so rough.
}

// keepsPace finds an amount that is right by the end of a run, as it is in a game that measures its frame rate once a second.
func (a *Analysis) keepsPace(u *usage) bool {
	// A window has 7 or 8 frames at 30 Hz, and the share allows for that.
	const windows, seconds, share = 4, 0.25, 0.15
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
