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

// effect is what a line does to the game on the display that it is told with.
type effect struct {
	rate  float64
	title string     // This is for a line that explains no outcome.
	term  *code.Site // It is nil for a line that only sets a pace.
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
	return effect{rate: a.other.Rate, title: title, term: u.term}
}

// paceLine is a line with no amount of its own.
func (a *Analysis) paceLine(d Diagnostic, title string) Line {
	return Line{Diagnostic: d, Kind: Add, effect: effect{rate: a.other.Rate, title: title}}
}

// Rate is the display whose figures the line is told with, in Hz. It is 0 if that is not known.
func (l Line) Rate() float64 { return l.effect.rate }

// Title says in a few words what a player would notice on that display. It names a jump or a slide
// only if the line changes what that moves, or the velocity that moves it.
func (l Line) Title(outcomes []Outcome) string {
	for _, o := range outcomes {
		usual, _ := o.On(probe.ReferenceRate)
		other, isKnown := o.On(l.effect.rate)
		if o.leg.move == nil || !isKnown || usual == 0 || !differs(usual, other, tolerance) || !l.drives(o.leg.move) {
			continue
		}
		switch {
		case !o.leg.isJump:
			return "The slide is " + timesAs(other/usual, "long")
		case o.leg.move.Property == "y":
			return "The jump is " + timesAs(other/usual, "high")
		}
		return "The jump goes " + timesAs(other/usual, "far")
	}
	return cmp.Or(l.effect.title, readable.Capital(l.Text))
}

// drives asks for the same function too, as many things have an x and a vx.
func (l Line) drives(move *code.Site) bool {
	term := l.effect.term
	if term == nil || term.Function != move.Function {
		return false
	}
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
