package code

import (
	"regexp"
	"strings"
)

// Change is one fix. It has edits for the author's source, and matching edits for the served script. With no source
// map, the two are the same.
type Change struct {
	Source, Served []Edit
	// ClockFor is set if the change came from that site's FrameClock method.
	ClockFor *Site
}

// Remedy is a way to fix an amount.
type Remedy int

// The remedies. All except Unround keep the game's behaviour at 60 Hz.
const (
	// ByFrameTime scales a per-frame amount by the delta time. The amount is assumed to be tuned for 60 Hz.
	ByFrameTime Remedy = iota
	// OneLessFrameTime replaces one use of the delta time with 1/60 s. It fixes an amount that uses the delta time
	// once too often.
	OneLessFrameTime
	Unround
	// RoundAt60 rounds the amount as in a 60 Hz frame, and then scales the result by the delta time.
	RoundAt60
)

// FrameTime is a variable that holds the delta time.
type FrameTime struct {
	// Source is its text in the author's source, and Served is its text in the served script.
	Source, Served string
	// PerSecond is 1 for seconds, 1000 for milliseconds, and 60 for frames at 60 Hz.
	PerSecond int
}

// FrameTime returns the variable of a Clock site that was measured to hold the delta time.
func (s *Site) FrameTime(perSecond int) FrameTime {
	return FrameTime{Source: s.Script.NameAt(s.Whole) + s.Member, Served: s.Script.Text[s.Whole.Start:s.Whole.End] + s.Member, PerSecond: perSecond}
}

// Sees reports whether a Clock's variable is in scope at the site.
func (s *Site) Sees(clock *Site) bool {
	if clock.Script != s.Script {
		return clock.IsGlobal
	}
	// Also require the same source file. A bundle may put all modules in one scope, but their sources do not share
	// variables.
	return clock.Visible.Has(s.Whole.Start) && s.Script.PlaceAt(s.Whole.Start).File == s.Script.PlaceAt(clock.Whole.Start).File
}

// Vector names the way to scale an argument. The values must match vectorKindOf in the probe's hooks.js.
type Vector string

// The kinds of argument. NoVector is a number.
const (
	NoVector    Vector = "number"
	ThreeVector Vector = "multiplyScalar"
	ScaleVector Vector = "scale"
	P5Vector    Vector = "mult"
	PlainVector Vector = "xy"
)

// Fault is an amount to fix. It is either a term's own amount, or a call's argument that a helper function uses as
// its amount.
type Fault struct {
	Site *Site
	// These fields apply to a call. Argument is the argument's index, and Role is the role of the term inside the
	// helper.
	Argument int
	Role     Role
	Vector   Vector
	// IsLikely is set for a probability above one half. The rare event is then the test being false.
	IsLikely bool
	// Range is the Site.Range of a chance inside the helper.
	Range float64
}

// Rounding returns the expression that rounds the amount. It is empty if the site's own function does not round it.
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

// ServedCure is like Cure, but edits only the served script. It returns nil if it cannot write a fix.
func (f Fault) ServedCure(remedy Remedy, times []FrameTime) []Edit {
	served, ok := f.servedOperation(remedy)
	if !ok || len(times) == 0 {
		return nil
	}
	return curer{served, f, times, func(t FrameTime) string { return t.Served }}.edits(remedy)
}

// Cure returns the edits that apply a remedy, or false if it cannot write them. If the fix needs a delta time, it
// uses times[0].
func (f Fault) Cure(remedy Remedy, times []FrameTime) (Change, bool) {
	change := Change{Served: f.ServedCure(remedy, times)}
	change.Source = change.Served
	if f.Site.Script.IsMapped() && len(change.Served) > 0 {
		served, _ := f.servedOperation(remedy) // ServedCure has just found it.
		source, ok := f.Site.Script.authorsOperation(served)
		if !ok {
			return Change{}, false
		}
		change.Source = curer{source, f, times, func(t FrameTime) string { return t.Source }}.edits(remedy)
	}
	return change, len(change.Source) > 0 && len(change.Served) > 0
}

// IsComparedExactly reports whether the script tests the term's variable with ==, != or %. Such a test would break
// if a fix made the counter fractional.
func (s *Site) IsComparedExactly() bool {
	// A pattern must be UTF-8, which a file need not be.
	name := regexp.QuoteMeta(strings.ToValidUTF8(s.Property, "\ufffd"))
	exact := regexp.MustCompile(`\b` + name + `(\+\+|--)?\)?\s*(%[^;&|?\n]{1,40}?)?[=!]==?\s*[\w-]|![\s(]*[\w.]*\b` + name + `\s*%`)
	// Search the original source, because a minified name is reused for many variables.
	return exact.MatchString(s.Script.PlaceAt(s.Whole.Start).File.Text)
}
