package film

import (
	"fmt"
	"slices"
)

func (m Moment) hasMarks() bool { return len(m.Reference.Marks)+len(m.Other.Marks) > 0 }

// HasGhost reports whether the moment has a ghost: a marked thing from the 60 Hz picture, to draw faintly over the
// other picture. A thing can be cut out only from a background that is plain or stands still.
func (m Moment) HasGhost() bool {
	return slices.ContainsFunc(m.Reference.Marks, func(mark Mark) bool { return mark.IsThing })
}

// Caption says in whole sentences what the marks mean, or why there are none.
func (p *Pair) Caption() string {
	var chance string
	if p.HasChance {
		chance = " Random differences are not marked."
	}
	switch {
	case !p.WasCompared:
		return "Both start from the same state. Nothing is marked."
	case slices.ContainsFunc(p.Moments, Moment.HasGhost):
		return fmt.Sprintf("Boxes show what differs. In the %g Hz picture, a faint ghost shows the position at 60 Hz.%s", p.Rate, chance)
	case slices.ContainsFunc(p.Moments, Moment.hasMarks):
		return "Boxes show what differs." + chance
	case slices.ContainsFunc(p.Moments, func(m Moment) bool { return m.IsAllDifferent }):
		return allDifferent
	case p.HasChance:
		return "The differences in this part of the play may be random, so they are not marked."
	}
	return "In this part of the play, nothing is far enough from its 60 Hz position to be marked."
}

const allDifferent = "Too much differs to mark one thing, as when the view scrolls or the scene changes."

// CaptionAt is Caption for one moment.
func (p *Pair) CaptionAt(moment int) string {
	if p.Moments[moment].IsAllDifferent {
		return allDifferent
	}
	return p.Caption()
}

// ClearestMoment returns the moment to show first. It is the middle one of the moments that have a ghost. If none has,
// it uses the moments with any marks, and then all moments.
func (p *Pair) ClearestMoment() int {
	for _, isClear := range []func(Moment) bool{Moment.HasGhost, Moment.hasMarks} {
		var found []int
		for i, m := range p.Moments {
			if isClear(m) {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			return found[len(found)/2]
		}
	}
	return len(p.Moments) / 2
}
