package lines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// Aside has the faulty lines that are accepted.
type Aside struct {
	Lines []Line
	// Edits evens those lines out in the served scripts. Uneven has the place of each that no edit is known for.
	Edits  []code.Edit
	Uneven []string
	// Used has the Where of each entry that names a faulty line.
	Used     []string
	Warnings []string

	loops []loop // These run the lines.
}

// With adds what another stretch or another judgement has found.
func (a Aside) With(other Aside) Aside {
	for _, line := range other.Lines {
		if !slices.ContainsFunc(a.Lines, func(known Line) bool { return known.Where() == line.Where() }) {
			a.Lines = append(slices.Clip(a.Lines), line)
		}
	}
	a.Edits = union(a.Edits, other.Edits)
	a.Uneven = union(a.Uneven, other.Uneven)
	a.Used = union(a.Used, other.Used)
	a.loops = union(a.loops, other.loops)
	a.Warnings = union(a.Warnings, other.Warnings)
	return a
}

func union[T comparable](known, more []T) []T {
	for _, each := range more {
		if !slices.Contains(known, each) {
			known = append(slices.Clip(known), each)
		}
	}
	return known
}

// ReportAccepting is Report, with the accepted lines set aside. Of a line with several faults, only those in the accepted code are.
func (a *Analysis) ReportAccepting(suspects []*Suspect, isSpeedWrong bool, accepts []Accept) (Report, Aside) {
	var aside Aside
	var others []*Suspect
	for _, s := range suspects {
		if rest := aside.take(s, accepts); len(rest) > 0 {
			others = append(others, s.withOnly(rest))
		}
	}
	r := a.Report(others, isSpeedWrong)
	// A line that only sets a pace has no amount to even out.
	r.Lines = slices.DeleteFunc(r.Lines, func(line Line) bool {
		if line.effect.term != nil {
			return false
		}
		line.Accepted = aside.reasonFor(accepts, line.File, line.Source, func(span code.Span) bool {
			return lineAt(line.Source, span.Start) <= line.Line && line.Line <= lineAt(line.Source, span.End)
		})
		if line.Accepted != "" {
			aside.Lines = append(aside.Lines, line)
			aside.Uneven = append(aside.Uneven, fmt.Sprintf("%s:%d", line.File, line.Line))
			if r.cap != nil && r.cap.Place().File.Path == line.File && r.cap.Place().Line == line.Line {
				r.cap = nil
			}
		}
		return line.Accepted != ""
	})
	return r, aside
}

func (s *Suspect) withOnly(usages []*usage) *Suspect {
	part := *s
	part.usages = usages
	part.site = s.analysis.blamed(usages[0])
	return &part
}

// take sets aside what is accepted of a suspect, and returns the rest.
func (a *Aside) take(s *Suspect, accepts []Accept) (rest []*usage) {
	var accepted []*usage
	var why string
	for _, u := range s.usages {
		place := placeOfFault(s.analysis.blamed(u), u)
		reason := a.reasonFor(accepts, place.File.Path, place.File.Text, func(span code.Span) bool { return span.Has(place.Offset) })
		if reason == "" {
			rest = append(rest, u)
			continue
		}
		why = reason
		accepted = append(accepted, u)
		a.loops = union(a.loops, []loop{loopRunning(u.anyTrack())})
		edits := s.analysis.evenedOut(u)
		a.Edits = union(a.Edits, edits)
		if len(edits) == 0 {
			a.Uneven = union(a.Uneven, []string{s.Where()})
		}
	}
	if len(accepted) > 0 {
		line := s.analysis.lineOf(s.withOnly(accepted))
		line.Accepted = why
		a.Lines = append(a.Lines, line)
	}
	return rest
}

// reasonFor is empty unless an entry accepts a fault. An entry that may mean several places accepts none, as one of them may be the player's.
func (a *Aside) reasonFor(accepts []Accept, file, source string, hasFault func(code.Span) bool) (why string) {
	for _, accept := range accepts {
		if !slices.Contains(accept.Files, file) {
			continue
		}
		places := accept.placesIn(source)
		if !slices.ContainsFunc(places, hasFault) {
			continue
		}
		a.Used = union(a.Used, []string{accept.Where})
		if len(places) == 1 {
			why = accept.Why
			continue
		}
		var numbers []string
		for _, place := range places[:min(len(places), mostPlacesTold)] {
			numbers = union(numbers, []string{fmt.Sprint(lineAt(source, place.Start))})
		}
		a.Warnings = union(a.Warnings, []string{fmt.Sprintf(
			`%s accepts nothing, as %s has its code in %d places (line %s). Add the one that you mean, as in "line = %s"; the nearest is then taken.`,
			accept.Where, file, len(places), readable.List(numbers), numbers[0])})
	}
	return why
}

// mostPlacesTold keeps a warning to a sentence.
const mostPlacesTold = 5

// placesIn keeps only the places that are nearest to the entry's line, if it gives one.
func (a Accept) placesIn(source string) []code.Span {
	places := FindCode(source, a.Code)
	if a.Near == 0 || len(places) == 0 {
		return places
	}
	distance := func(place code.Span) int {
		line := lineAt(source, place.Start)
		return max(line-a.Near, a.Near-line)
	}
	least := distance(slices.MinFunc(places, func(x, y code.Span) int { return distance(x) - distance(y) }))
	return slices.DeleteFunc(places, func(place code.Span) bool { return distance(place) > least })
}

func lineAt(source string, offset int) int { return strings.Count(source[:offset], "\n") + 1 }

// evenedOut returns nil if it knows no edit.
func (a *Analysis) evenedOut(u *usage) []code.Edit {
	fault := a.amountToCure(u)
	if remedy := remedyFor(u.fault, true); remedy != code.ByFrameTime {
		times := append(a.frameTimesAt(fault.Site), code.EvenFrames(nil))
		if edits := fault.ServedCure(remedy, times); len(edits) > 0 {
			return edits
		}
		return fault.ServedCure(remedyFor(u.fault, false), times)
	}
	if u.needsWholeNumbers() && fault.Site == u.term {
		if edits := u.term.EvenedCount(); len(edits) > 0 {
			return edits
		}
	}
	// A count may be an index too. What is drawn where it says must move smoothly.
	isCount := u.reference.isWhole && u.countsFrames() && !isPosition(u.term.Property) && !a.isDrawn(u)
	if isCount || u.needsWholeNumbers() {
		return fault.ServedCure(code.ByFrameTime, []code.FrameTime{code.EvenUpdates})
	}
	return fault.ServedCure(code.ByFrameTime, []code.FrameTime{code.EvenFrames(a.frameTimesAt(fault.Site))})
}
