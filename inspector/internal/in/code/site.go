// Package code reads and rewrites a page's JavaScript. It finds the statements that compute a variable from its old
// value, such as x += speed. It inserts hooks so that the probe can watch them. It maps locations back to the
// author's source through source maps, and writes the edits that fix a statement. It may import only base.
//
// In "x += speed", the statement is an update, x is its subject, and speed is its amount. A term is one amount with
// its Role, and an update can have several. A Site is any place that gets a hook.
//
// Start at updates.go, which lists the patterns that are recognised. terms.go hooks them, cure.go and loops.go
// write the edits, and origins.go reads source maps.
package code

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Has reports whether an offset lies in the span.
func (s Span) Has(offset int) bool { return offset >= s.Start && offset < s.End }

// Role is what a site does. The probe's hooks.js uses the same strings.
type Role string

// The first six roles are for terms. A term is an amount that is applied to the game's state.
const (
	Add     Role = "add"     // The e in x += e, or the 1 of x++.
	Scale   Role = "scale"   // The k in x *= k.
	Lerp    Role = "lerp"    // The k in x += (target - x) * k.
	Divisor Role = "divisor" // The n in x += (target - x) / n.
	Chance  Role = "chance"  // The p in Math.random() < p.
	OneIn   Role = "one-in"  // The n in Math.random() * n < 1.

	Call  Role = "call"  // A call. It is hooked to tell the callers of a helper function apart.
	Clock Role = "clock" // A variable whose name suggests a delta time.
	Gate  Role = "gate"  // An if's condition, in a function that calls requestAnimationFrame.
)

// IsTerm reports whether the site is a term: an amount that is applied to the game's state.
func (r Role) IsTerm() bool { return r != Call && r != Clock && r != Gate }

// IsChance reports whether the site tests a random number.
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
	// Subject is the variable that a term changes. For a chance it is the random number, and for a call it is the
	// callee.
	Subject Span
	// Amount is the term's amount. It is empty for x++ and x--.
	Amount Span

	// Property is the last name in a term's subject: "y" for this.y.
	Property string
	// Reads has the last name of each variable in a term's amount.
	Reads []string
	// Parameter is the index of the function parameter that the amount uses, or -1.
	Parameter int
	// IsHandedIn is set if the amount uses only the function's parameters.
	IsHandedIn bool
	// IsReturned is set for a term in a function's return value. Such a term changes state only if the call has
	// FeedsBack.
	IsReturned bool
	// Follows is set for a scale that is really a lerp, as in x = x * 0.9 + target * 0.1.
	Follows bool
	// Rounding is the expression that rounds the term's amount or result. It is empty if there is none.
	Rounding Span
	// Range is the upper bound of a chance's random number. It is 0 if the random number is an integer.
	Range float64

	// Arguments are those of a call.
	Arguments []Argument
	IsNew     bool
	// FeedsBack is set if the call's result is stored back into its input, as in position = position.plus(move).
	FeedsBack bool
	// IsOnScratch is set for a method call on a temporary array that the same function created.
	IsOnScratch bool

	// Visible is the span in which a Clock's variable is in scope. IsGlobal is set if other scripts can read it
	// too.
	Visible  Span
	IsGlobal bool
	// Member is appended to a Clock's name to read the delta time, such as ".deltaTime" for PixiJS's ticker. It is
	// usually empty.
	Member string
}

// Argument is one argument of a call.
type Argument struct {
	Span
	// Parameter is set if the argument is one of the calling function's own parameters: it is that parameter's
	// index. Otherwise it is -1.
	Parameter int
	Rounding  Span
}

// Function is the function that holds some sites, or the top level of a script.
type Function struct {
	Script *Script
	Whole  Span
	// Parameters has the span of each parameter's name. A destructuring pattern has an empty span.
	Parameters []Span
	// Statements has the start offset of each statement in the body. The parts of "a(), b()" count as statements,
	// because minifiers join statements that way. End is the offset of the closing brace.
	Statements []int
	End        int
}

// Place is where the site starts, in the author's own source.
func (s *Site) Place() Place { return s.Script.PlaceAt(s.Whole.Start) }
