package code

import (
	"regexp"
	"strings"
)

// Change is one cure, as edits of the author's source and of the served script. With no source map they are the same.
type Change struct {
	Source, Served []Edit
	// ClockFor is set if the change is the FrameClock of that site.
	ClockFor *Site
}

// Remedy is what is done to an amount.
type Remedy int

// The remedies. Each but Unround leaves the game as it was at 60 Hz.
const (
	// ByFrameTime makes an amount that was meant for a sixtieth of a second follow the frame's time.
	ByFrameTime Remedy = iota
	// OneLessFrameTime puts a sixtieth of a second in place of one use of the frame's time.
	OneLessFrameTime
	Unround
	// RoundAt60 keeps the rounded amount of a 60 Hz frame, and has that follow the frame's time.
	RoundAt60
)

// FrameTime is a variable that holds the frame's time.
type FrameTime struct {
	// Source and Served are its text in each file.
	Source, Served string
	// PerSecond is 1 for seconds, 1000 for milliseconds, and 60 for frames at 60 Hz.
	PerSecond int
}

// FrameTime takes a Clock that was measured to hold the frame's time.
func (s *Site) FrameTime(perSecond int) FrameTime {
	return FrameTime{Source: s.Script.NameAt(s.Whole) + s.Member, Served: s.Script.Text[s.Whole.Start:s.Whole.End] + s.Member, PerSecond: perSecond}
}

// Sees reports whether a Clock can be read at the site.
func (s *Site) Sees(clock *Site) bool {
	if clock.Script != s.Script {
		return clock.IsGlobal
	}
	// A bundle has all its modules in one scope, and their sources do not.
	return clock.Visible.Has(s.Whole.Start) && s.Script.PlaceAt(s.Whole.Start).File == s.Script.PlaceAt(clock.Whole.Start).File
}

// Vector is how a kind of vector is scaled. The probe knows these by their text.
type Vector string

// The kinds of argument. NoVector is a number.
const (
	NoVector    Vector = "number"
	ThreeVector Vector = "multiplyScalar"
	ScaleVector Vector = "scale"
	P5Vector    Vector = "mult"
	PlainVector Vector = "xy"
)

// Fault is an amount to cure: a term's own, or the argument that a call hands to a helper's term.
type Fault struct {
	Site *Site
	// These are for a call. Role is that of the helper's term.
	Argument int
	Role     Role
	Vector   Vector
	// IsLikely is set for a chance of over a half, whose opposite is the rare event.
	IsLikely bool
	// Range is that of a helper's chance.
	Range float64
}

// Rounding is what rounds the amount. It is empty if nothing does in the site's own function.
func (f Fault) Rounding() Span {
	if f.Site.Role == Call {
		return f.Site.Arguments[f.Argument].Rounding
	}
	return f.Site.Rounding
}

func (f Fault) servedOperation(remedy Remedy) (operation, bool) {
	site := f.Site
	whole, amount := site.Whole, site.Amount
	if site.Role == Call {
		amount = site.Arguments[f.Argument].Span
	}
	if remedy == Unround || remedy == RoundAt60 {
		whole = f.Rounding()
		amount = Span{}
	}
	return site.Script.servedOperation(whole, amount)
}

// ServedCure is Cure for the served script alone. It returns nil if it knows no edit.
func (f Fault) ServedCure(remedy Remedy, times []FrameTime) []Edit {
	served, ok := f.servedOperation(remedy)
	if !ok || len(times) == 0 {
		return nil
	}
	return curer{served, f, times, func(t FrameTime) string { return t.Served }}.edits(remedy)
}

// Cure returns false if it knows no edit. The first of the frame times is the one to bring in.
func (f Fault) Cure(remedy Remedy, times []FrameTime) (Change, bool) {
	change := Change{Served: f.ServedCure(remedy, times)}
	change.Source = change.Served
	if f.Site.Script.IsMapped() && len(change.Served) > 0 {
		served, _ := f.servedOperation(remedy) // It has just been found.
		source, ok := f.Site.Script.authorsOperation(served)
		if !ok {
			return Change{}, false
		}
		change.Source = curer{source, f, times, func(t FrameTime) string { return t.Source }}.edits(remedy)
	}
	return change, len(change.Source) > 0 && len(change.Served) > 0
}

// IsComparedExactly reports whether the script tests a term's subject with == or the like. A count that is no longer whole would fail such a test.
func (s *Site) IsComparedExactly() bool {
	// A pattern must be UTF-8, which a file need not be.
	name := regexp.QuoteMeta(strings.ToValidUTF8(s.Property, "\ufffd"))
	exact := regexp.MustCompile(`\b` + name + `(\+\+|--)?\)?\s*(%[^;&|?\n]{1,40}?)?[=!]==?\s*[\w-]|![\s(]*[\w.]*\b` + name + `\s*%`)
	// A minified name means many things, so the source is asked.
	return exact.MatchString(s.Script.PlaceAt(s.Whole.Start).File.Text)
}
