package lines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// AcceptedLines has the faulty lines that the user accepts.
type AcceptedLines struct {
	Lines []Line
	// Edits temporarily fixes those lines in the served scripts. Unfixable has the file and line of each one for which
	// no fix is known.
	Edits     []code.Edit
	Unfixable []string
	// Used has the Where of each entry that names a faulty line.
	Used     []string
	Warnings []string

	loops []loop // These are the game loops that run the lines.
}

// With returns a plus the lines found in another stretch, or in another round of judging.
func (a AcceptedLines) With(other AcceptedLines) AcceptedLines {
	for _, line := range other.Lines {
		if !slices.ContainsFunc(a.Lines, func(known Line) bool { return known.Where() == line.Where() }) {
			a.Lines = append(slices.Clip(a.Lines), line)
		}
	}
	a.Edits = union(a.Edits, other.Edits)
	a.Unfixable = union(a.Unfixable, other.Unfixable)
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

// ReportAccepting is like Report, but returns the accepted lines separately. If a line has several faults, only the
// faults inside the accepted code are accepted.
func (a *Analysis) ReportAccepting(suspects []*Suspect, isSpeedWrong bool, accepts []Accept) (Report, AcceptedLines) {
	var acceptedLines AcceptedLines
	var others []*Suspect
	for _, s := range suspects {
		if rest := acceptedLines.take(s, accepts); len(rest) > 0 {
			others = append(others, s.withOnly(rest))
		}
	}
	r := a.Report(others, isSpeedWrong)
	// A cap, an engine's timestep or an emitter has no amount to scale, so it can be accepted but not temporarily
	// fixed.
	r.Lines = slices.DeleteFunc(r.Lines, func(line Line) bool {
		if line.effect.term != nil {
			return false
		}
		line.Accepted = acceptedLines.reasonFor(accepts, line.File, line.Source, func(span code.Span) bool {
			return lineAt(line.Source, span.Start) <= line.Line && line.Line <= lineAt(line.Source, span.End)
		})
		if line.Accepted != "" {
			acceptedLines.Lines = append(acceptedLines.Lines, line)
			acceptedLines.Unfixable = append(acceptedLines.Unfixable, fmt.Sprintf("%s:%d", line.File, line.Line))
			if r.cap != nil && r.cap.Place().File.Path == line.File && r.cap.Place().Line == line.Line {
				r.cap = nil
			}
		}
		return line.Accepted != ""
	})
	return r, acceptedLines
}

func (s *Suspect) withOnly(usages []*usage) *Suspect {
	part := *s
	part.usages = usages
	part.site = s.analysis.blamed(usages[0])
	return &part
}

// take adds the accepted usages of a suspect to a, and returns its other usages.
func (a *AcceptedLines) take(s *Suspect, accepts []Accept) (rest []*usage) {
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
		edits := s.analysis.temporaryFix(u)
		a.Edits = union(a.Edits, edits)
		if len(edits) == 0 {
			a.Unfixable = union(a.Unfixable, []string{s.Where()})
		}
	}
	if len(accepted) > 0 {
		line := s.analysis.lineOf(s.withOnly(accepted))
		line.Accepted = why
		a.Lines = append(a.Lines, line)
	}
	return rest
}

// reasonFor returns the user's reason for accepting a fault, or "" if no entry accepts it. An entry whose code appears
// in several places accepts none of them, because one might move the player and not the decoration.
func (a *AcceptedLines) reasonFor(accepts []Accept, file, source string, hasFault func(code.Span) bool) (why string) {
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
		for _, place := range places[:min(len(places), mostPlacesListed)] {
			numbers = union(numbers, []string{fmt.Sprint(lineAt(source, place.Start))})
		}
		a.Warnings = union(a.Warnings, []string{fmt.Sprintf(
			`%s accepts nothing, as %s has its code in %d places (line %s). Add the line that you mean, as in "line = %s"; the nearest match is used.`,
			accept.Where, file, len(places), readable.List(numbers), numbers[0])})
	}
	return why
}

// mostPlacesListed keeps a warning to a sentence.
const mostPlacesListed = 5

// placesIn returns where the entry's code appears in source. If the entry gives a line number, it returns only the
// nearest places.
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

// temporaryFix returns the edits that make an accepted usage independent of the frame rate in the served script. It
// returns nil if no fix is known.
func (a *Analysis) temporaryFix(u *usage) []code.Edit {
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
	// A counter may also be used as an index, so it must stay a whole number. But a value that is drawn as a position
	// must move smoothly.
	isCount := u.reference.isWhole && u.countsFrames() && !isPosition(u.term.Property) && !a.isDrawn(u)
	if isCount || u.needsWholeNumbers() {
		return fault.ServedCure(code.ByFrameTime, []code.FrameTime{code.EvenUpdates})
	}
	return fault.ServedCure(code.ByFrameTime, []code.FrameTime{code.EvenFrames(a.frameTimesAt(fault.Site))})
}
