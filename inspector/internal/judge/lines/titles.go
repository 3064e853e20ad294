package lines

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// effect is what a faulty line does to the game, at the refresh rate that is compared with 60 Hz.
type effect struct {
	rate  float64
	title string     // This title is used if the line explains no outcome.
	term  *code.Site // It is nil for a cap, an engine's timestep or an emitter.
	// isTrigger is set for a timer or a chance.
	isTrigger bool
}

func timesAs(ratio float64, adverb string) string {
	return fmt.Sprintf("%s times as %s", readable.Rounded(ratio, 2), adverb)
}

func (a *Analysis) effectOf(u *usage) effect {
	name := strings.TrimPrefix(nameOf(u.term, a.blamed(u)), "this.")
	ratio := a.frameRatio()
	var title string
	switch kind := u.kind(); {
	case kind == DtTwice:
		title = name + " changes " + timesAs(1/ratio, "fast")
	case kind == Round:
		title = "Rounding changes the speed of " + name
	case kind == Input:
		title = "The mouse moves " + name + " by another amount"
	case kind == Chance:
		title = "A random event comes " + timesAs(ratio, "often")
	case kind == Smooth:
		title = name + " catches up " + timesAs(ratio, "fast")
	case u.fault == lacksSecondTime:
		title = name + " is pulled " + timesAs(ratio, "hard")
	case kind == Add && isPosition(u.term.Property):
		title = name + " moves " + timesAs(ratio, "fast")
	case kind == Add && u.countsFrames():
		title = name + " counts " + timesAs(ratio, "fast")
	default:
		title = name + " changes " + timesAs(ratio, "fast")
	}
	isTimer := u.kind() == Add && u.countsFrames() && !isPosition(u.term.Property)
	return effect{rate: a.other.Rate, title: title, term: u.term, isTrigger: isTimer || u.kind() == Chance}
}

// paceLine makes a Line for a cap, an engine's timestep or an emitter. These have no term.
func (a *Analysis) paceLine(d Diagnostic, title string) Line {
	return Line{Diagnostic: d, Kind: Add, effect: effect{rate: a.other.Rate, title: title}}
}

// Rate returns the refresh rate that the line's message compares with 60 Hz, or 0 if that is not known.
func (l Line) Rate() float64 { return l.effect.rate }

// Title says in a few words what a player would notice at l.Rate(). It mentions an outcome, such as a lower jump, only
// if the code shows that this line causes it.
func (l Line) Title(outcomes []Outcome) string {
	for _, o := range outcomes {
		usual, _ := o.On(probe.ReferenceRate)
		other, isKnown := o.On(l.effect.rate)
		// Names such as x and vx are common, so the line must also be in the same function as the outcome.
		isRelated := o.site != nil && l.effect.term != nil && l.effect.term.Function == o.site.Function
		if !isRelated || !isKnown || usual == 0 || !differs(usual, other, tolerance) {
			continue
		}
		switch {
		case o.What == Rate && l.triggers(o.site):
			things := o.Name[strings.LastIndexByte(o.Name, '.')+1:]
			return "New " + things + " come " + timesAs(other/usual, "often")
		case o.What == Rate || !l.drives(o.site):
		case !o.isJump:
			return "The slide is " + timesAs(other/usual, "long")
		case o.site.Property == "y":
			return "The jump is " + timesAs(other/usual, "high")
		default:
			return "The jump goes " + timesAs(other/usual, "far")
		}
	}
	return cmp.Or(l.effect.title, readable.Capital(l.Text))
}

// triggers reports whether the line is a timer or a chance that stands just before a push.
func (l Line) triggers(push *code.Site) bool {
	const mostLinesApart = 4 // This leaves room for testing the timer and resetting it.
	apart := push.Place().Line - l.Line
	return l.effect.isTrigger && !push.Place().IsMinified() && apart >= 0 && apart <= mostLinesApart
}

// drives reports whether the line is the given move, or changes the velocity that the move uses.
func (l Line) drives(move *code.Site) bool {
	term := l.effect.term
	return term == move || slices.Contains(move.Reads, term.Property) && ownerOf(term) == ownerOf(move)
}

// ownerOf is the "player" of player.velocity.y, and is empty for a plain variable.
func ownerOf(term *code.Site) string {
	owner, _, isMember := strings.Cut(term.Script.NameAt(term.Subject), ".")
	if !isMember {
		return ""
	}
	return owner
}
