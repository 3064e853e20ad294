// Package findings names what is wrong with a run from what its frames show,
// and looks for a setting that cures it. rules.go lists the kinds of finding, and
// each kind's detect function says when it is reported.
package findings

import (
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
	"github.com/loopscope/loopscope/loopcore"
)

// Finding is one diagnosed problem. Its JSON is a promise to users.
type Finding struct {
	ID string `json:"id"`
	// Title says what happened, and where. No two findings of a run have the same one.
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	Cause    string `json:"cause"`
	// Advice starts with the cure, in one sentence that has none of the user's text. Alternatives follow it.
	Advice  string         `json:"advice"`
	Lesson  string         `json:"lesson"` // This built-in lesson explains it.
	Fix     map[string]any `json:"fix,omitempty"`
	StandIn bool           `json:"stand_in,omitempty"` // The fix was tried on a model of the game.
	First   int64          `json:"first_frame"`        // First and Last number the frames concerned.
	Last    int64          `json:"last_frame"`

	// These are for a hitch. Garbage has stalls too.
	Stalls  []Stall `json:"stalls,omitempty"`
	PeriodS float64 `json:"period_s,omitempty"`
	Zone    string  `json:"zone,omitempty"`
	Bound   string  `json:"bound,omitempty"` // This is "cpu" or "gpu".
	sampled.Blame
	// Where is a hitch's cause in a few words, for a label. It is empty if that is not known.
	Where string `json:"-"`
	// TickMS is for a coarse timer.
	TickMS float64 `json:"tick_ms,omitempty"`

	// FixAssumed is set if the fix works only if the game draws with alpha, which was not seen.
	FixAssumed bool `json:"fix_assumed,omitempty"`

	// Patch is Fix, ready to apply.
	Patch loopcore.Patch `json:"-"`
	// Loop has the settings of a loop whose code would cure it. It is nil if none would, and for our own scenes.
	Loop loopcore.Patch `json:"-"`
	// From and To are the positions of the frames concerned, counting all that were added from 0.
	From, To int64 `json:"-"`
	// Focus is the position of the frame to select. For a stall it is the frame
	// that the evidence names. Otherwise it is To.
	Focus int64 `json:"-"`
	// RefreshHz is the display that a check's evidence names.
	RefreshHz float64 `json:"-"`
	// Share is how much of the run a visible pattern in the frame times covers. It is 0 for any other finding.
	Share float64 `json:"-"`
	// IsStall is set if the fault is in when the frames came, which no timestep cures.
	IsStall bool `json:"-"`
	// OnlyPlayerSees is set if the fault is in the drawing, so that a server cannot have it.
	OnlyPlayerSees bool `json:"-"`

	kind    kind
	weight  float64 // Of two findings of one kind, the heavier is reported.
	stretch *stretch
	// describe, if set, writes the Evidence once the whole run has been counted.
	describe func(*totals) string
	// split, if set, makes the findings that are reported in place of this one.
	split func(Finding, *totals) []Finding
}

// Cure is the first sentence of the advice.
func (f Finding) Cure() string {
	cure, _, _ := strings.Cut(f.Advice, ". ")
	return strings.TrimSuffix(cure, ".") + "."
}

// IsCureTested reports whether the cure was seen to work on a model of the run.
func (f Finding) IsCureTested() bool { return f.Patch != nil && !f.FixAssumed }

// CureLabel says how sure the cure is.
func (f Finding) CureLabel() string {
	switch {
	case f.IsCureTested():
		return "Tested fix"
	case f.FixAssumed:
		return "Assumed fix"
	}
	return "Fix"
}

// Detail is a part of a finding that is shown after its cure, or on request.
type Detail struct{ Label, Text string }

// Details lists them in the order that the window, the terminal and the report all use.
func (f Finding) Details() []Detail {
	_, alternatives, _ := strings.Cut(f.Advice, ". ")
	all := []Detail{{"Evidence", f.Evidence}, {"Cause", f.Cause}, {"Also", alternatives}}
	return slices.DeleteFunc(all, func(d Detail) bool { return d.Text == "" })
}

// Has reports whether one of the findings is of a kind.
func Has(findings []Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id })
}
