// Package code reads a page's JavaScript. It finds the statements that build on their own
// last value, adds hooks that let the probe watch them, leads each place back through
// source maps to the author's own text, and writes the edits that cure one. Start at
// updates.go, which has the shapes that are looked for. terms.go hooks them, cure.go and
// loops.go write the edits, and origins.go reads source maps. It may import only base.
package code

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Has reports whether an offset lies in the span.
func (s Span) Has(offset int) bool { return offset >= s.Start && offset < s.End }

// Role is what a site does. The probe knows these by their text.
type Role string

// The first six roles are those of a term, which is an amount that is applied to the game's state.
const (
	Add     Role = "add"     // This is e in x += e, or the 1 of x++.
	Scale   Role = "scale"   // This is k in x *= k.
	Lerp    Role = "lerp"    // This is k in x += (target - x) * k.
	Divisor Role = "divisor" // This is n in x += (target - x) / n.
	Chance  Role = "chance"  // This is p in Math.random() < p.
	OneIn   Role = "one-in"  // This is n in Math.random() * n < 1.

	Call  Role = "call"  // It tells the callers of one helper apart.
	Clock Role = "clock" // It is a variable whose name suggests the frame's time.
	Gate  Role = "gate"  // It is the test of an if, in a function that asks for a frame.
)

// IsTerm reports whether the role is that of an amount.
func (r Role) IsTerm() bool { return r != Call && r != Clock && r != Gate }

// IsChance reports whether the role is that of a test of a random number.
func (r Role) IsChance() bool { return r == Chance || r == OneIn }

// Site is a place in a script that the probe watches.
type Site struct {
	ID       int
	Role     Role
	Script   *Script
	Function *Function
	// IsLibrary is set for an engine's code, which is not the author's to change.
	IsLibrary bool

	// Whole is the operation, the call or the variable.
	Whole Span
	// Subject is what a term changes, the random number of a chance, or what a call calls.
	Subject Span
	// Amount is a term's own text. It is empty for x++ and x--.
	Amount Span

	// Property is the last name of a term's subject, as "y" is of this.y.
	Property string
	// Reads has the last name of each variable in a term's amount.
	Reads []string
	// Parameter is the place of the function's parameter that makes a term's amount, or -1.
	Parameter int
	// IsHandedIn is set if the amount is made of parameters alone.
	IsHandedIn bool
	// IsReturned is set for a term in a function's result. It changes state only under a call that FeedsBack.
	IsReturned bool
	// Follows is set for a scale that is really a lerp, as in x = x * 0.9 + target * 0.1.
	Follows bool
	// Rounding is what rounds a term's amount or its result, if anything there does.
	Rounding Span
	// Range is how far the random number of a chance goes. It is 0 if that number is a whole one.
	Range float64

	// Arguments are those of a call.
	Arguments []Argument
	IsNew     bool
	// FeedsBack is set if the call's result replaces what it was given, as in position = position.plus(move).
	FeedsBack bool
	// IsOnScratch is set for a method of a list that the function has just made.
	IsOnScratch bool

	// A clock can be read within Visible. With IsGlobal, other scripts can read it too.
	Visible  Span
	IsGlobal bool
	// Member follows the text of a clock that is a property of it, as ".deltaTime" does.
	Member string
}

// Argument is one argument of a call.
type Argument struct {
	Span
	// Parameter is the place of the calling function's own parameter, if that is handed on as it is. Otherwise it is -1.
	Parameter int
	Rounding  Span
}

// Function is the function that holds some sites, or the top level of a script.
type Function struct {
	Script *Script
	Whole  Span
	// Parameters has the name of each, or an empty span for a pattern.
	Parameters []Span
	// Statements has where each statement of its body starts. The parts of "a(), b()" count
	// as statements, as a minifier joins them so. End is the offset of the closing brace.
	Statements []int
	End        int
}

// Place is where the site starts, in the author's own source.
func (s *Site) Place() Place { return s.Script.PlaceAt(s.Whole.Start) }
