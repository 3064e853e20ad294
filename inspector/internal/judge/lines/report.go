package lines

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// Report lists a game's faulty lines.
type Report struct {
	Lines []Line
	// Loop is set if the whole game is tied to frames.
	Loop *Diagnostic

	analysis *Analysis
	suspects []*Suspect
	cap      *code.Site // It is nil unless a cap is blamed.
}

// Report makes the report, from the suspects that a player could notice. It blames a frame cap or an engine only if
// isSpeedWrong, which means that something was drawn at a wrong speed.
func (a *Analysis) Report(suspects []*Suspect, isSpeedWrong bool) Report {
	rank(suspects)
	r := Report{Lines: []Line{}, analysis: a, suspects: suspects}
	for _, s := range suspects {
		r.Lines = append(r.Lines, a.lineOf(s))
	}
	if a.isTiedThroughout(suspects) {
		r.Loop = new(diagnosticAt(loopsOf(suspects)[0].place(), "the whole game is updated once in each frame, so it runs "+a.timesAs(a.frameRatio(), "fast")))
	} else {
		r.Lines = append(r.Lines, a.emitterLines()...)
	}
	if isSpeedWrong {
		if line, ok := a.engineLine(); ok && len(r.Lines) == 0 {
			r.Lines = append(r.Lines, line)
		}
		if line, gate := a.capLine(); gate != nil {
			r.Lines = slices.Insert(r.Lines, 0, line)
			r.cap = gate
		}
	}
	return r
}

// With returns r plus the new lines from another stretch of the same play.
func (r Report) With(other Report) Report {
	if len(r.Lines) == 0 && (len(other.Lines) > 0 || r.analysis == nil) {
		return other
	}
	for _, line := range other.Lines {
		if !slices.ContainsFunc(r.Lines, func(known Line) bool {
			return known.File == line.File && known.Line == line.Line && known.Code == line.Code
		}) {
			r.Lines = append(slices.Clip(r.Lines), line)
		}
	}
	for _, s := range other.suspects {
		if !slices.ContainsFunc(r.suspects, func(known *Suspect) bool { return known.line == s.line }) {
			r.suspects = append(slices.Clip(r.suspects), s)
		}
	}
	return r
}

func diagnosticAt(place code.Place, text string) Diagnostic {
	shown := place.Excerpt()
	d := Diagnostic{File: place.File.Path, Line: place.Line, Column: place.Column, Code: place.File.Text[shown.Start:shown.End], Text: text}
	if !place.IsMinified() {
		d.Source = place.File.Text
	}
	return d
}

func (a *Analysis) frameRatio() float64 { return a.other.Rate / a.reference.Rate }

func (a *Analysis) timesAs(ratio float64, adverb string) string {
	return fmt.Sprintf("%s at %g Hz", timesAs(ratio, adverb), a.other.Rate)
}

// isTiedThroughout reports whether the whole game is tied to frames: at least two lines ignore delta time, and few of
// the author's lines are correct.
func (a *Analysis) isTiedThroughout(suspects []*Suspect) bool {
	// Even a game that ignores delta time may have a clock or a fade that is correct. So one correct line is allowed
	// for every four faulty ones.
	const leastLines, linesToOneRight = 2, 4
	var tied int
	for _, s := range suspects {
		if s.usages[0].fault == ignoresTime {
			tied++
		}
	}
	right := map[*code.Site]bool{}
	for _, u := range a.usages {
		if !u.isEngineInternal() && u.term.Role == code.Add && (u.fault == followsTime || u.fault == unjudged && u.isStepped()) {
			right[a.blamed(u)] = true
		}
	}
	return tied >= leastLines && tied >= linesToOneRight*len(right)
}

// isStepped reports whether the term changes lasting state in over a quarter of the frames at 60 Hz. If such a term is
// unjudged, it must be inside a fixed timestep or behind a frame cap.
func (u *usage) isStepped() bool {
	return u.isState() && 4*u.reference.activeFrames() > len(u.reference.frames)
}

var dtWord = regexp.MustCompile(`\bdt\b`)

func (a *Analysis) lineOf(s *Suspect) Line {
	u := s.usages[0]
	place := placeOfFault(a.blamed(u), u)
	line := Line{Diagnostic: diagnosticAt(place, a.textOf(u)), Kind: u.kind(), AtS: u.reference.firstActive(), effect: a.effectOf(u)}
	standIn := "dt"
	if dtWord.MatchString(line.Code) {
		standIn = "frameSeconds" // The line already has a dt, which holds something else.
	}
	changes, needsTime := a.curesOf(s, code.FrameTime{Source: standIn, Served: standIn, PerSecond: 1}, false)
	var edits []code.Edit
	for _, change := range changes {
		edits = append(edits, change.Source...)
	}
	if cured := place.File.Edited(place.Excerpt(), edits); cured != line.Code {
		line.Replacement = cured
		if needsTime {
			line.Text += "; it needs the frame's time in seconds, as " + standIn
		}
		if line.Kind == Round {
			line.Text += "; with no rounding, its speed at 60 Hz may change too"
		}
	}
	return line
}

func (u *usage) kind() Kind {
	switch {
	case u.fault == usesTimeTwice:
		return DtTwice
	case u.fault == losesByRounding:
		return Round
	case u.fault == scalesMouse:
		return Input
	case u.term.Role.IsChance():
		return Chance
	case u.term.Role == code.Add:
		return Add
	case u.term.Role == code.Scale && !u.term.Follows:
		return Scale
	}
	return Smooth
}

// nameOf is the author's name for what a term changes. In a helper such as position.add(v), that is what the helper is called on.
func nameOf(term, blamed *code.Site) string {
	own := term.Script.NameAt(term.Subject)
	if blamed == term {
		return term.Script.TitleAt(term.Subject)
	}
	if root, member, _ := strings.Cut(own, "."); !term.IsLibrary && root != "this" {
		// Inside move(thing, distance) the variable is thing.x. If the caller passes cloud, report it as cloud.x.
		i := slices.IndexFunc(term.Function.Parameters, func(p code.Span) bool { return p != (code.Span{}) && term.Script.WordAt(p.Start) == root })
		if i < 0 || member == "" || len(blamed.Arguments) != len(term.Function.Parameters) {
			return own
		}
		return blamed.Script.TitleAt(blamed.Arguments[i].Span) + "." + member
	}
	called := blamed.Script.TitleAt(blamed.Subject)
	if dot := strings.LastIndexByte(called, '.'); dot > 0 {
		return called[:dot]
	}
	return "the state behind " + called
}

func (a *Analysis) textOf(u *usage) string {
	name := nameOf(u.term, a.blamed(u))
	ratio := a.frameRatio()
	switch u.kind() {
	case DtTwice:
		return fmt.Sprintf("the frame's time is applied twice to %s, so it changes %s", name, a.timesAs(1/ratio, "fast"))
	case Round:
		ratio = u.other.perSecondAt(a.other.Rate) / u.reference.perSecondAt(a.reference.Rate)
		switch {
		case ratio == 0:
			return fmt.Sprintf("the change of %s is rounded in each frame, so it stands still at %g Hz", name, a.other.Rate)
		case ratio < tolerance:
			return fmt.Sprintf("the change of %s is rounded in each frame, so it nearly stands still at %g Hz", name, a.other.Rate)
		case math.IsNaN(ratio) || math.IsInf(ratio, 0):
			return fmt.Sprintf("the change of %s is rounded in each frame, so its speed depends on the display", name)
		}
		return fmt.Sprintf("the change of %s is rounded in each frame, so it changes %s", name, a.timesAs(ratio, "fast"))
	case Input:
		ratio = u.other.sumBetween(0, math.Inf(1)) / u.reference.sumBetween(0, math.Inf(1))
		return fmt.Sprintf("a mouse move is a distance, but is multiplied by the frame's time, so it takes %s %s", name, a.timesAs(ratio, "far"))
	case Chance:
		return "this chance is tried once in each frame, so it comes up " + a.timesAs(ratio, "often")
	case Scale:
		return fmt.Sprintf("%s is multiplied once in each frame, so it changes %s", name, a.timesAs(ratio, "fast"))
	case Smooth:
		return fmt.Sprintf("%s goes a fixed share of the way in each frame, so it catches up %s", name, a.timesAs(ratio, "fast"))
	}
	switch {
	case u.fault == lacksSecondTime:
		return fmt.Sprintf("%s is a distance for each frame, so what is added to it needs the frame's time twice; it pulls %s", name, a.timesAs(ratio, "hard"))
	case u.countsFrames() && !isPosition(u.term.Property):
		return fmt.Sprintf("%s counts frames, so it runs %s", name, a.timesAs(ratio, "fast"))
	}
	return fmt.Sprintf("%s takes one step in each frame, so it changes %s", name, a.timesAs(ratio, "fast"))
}

func isPosition(property string) bool { return property == "x" || property == "y" || property == "z" }
