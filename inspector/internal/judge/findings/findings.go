// Package findings finds the timing problems in a run's frames, and looks for settings that cure them. rules.go lists
// the kinds of finding. The comment on each kind's detect function says when it is reported, and the comment on Prove
// says how a fix is tested.
package findings

import (
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
	"github.com/loopscope/loopscope/loopcore"
)

// Finding is one diagnosed problem. Its JSON is a public format, and must stay compatible.
type Finding struct {
	ID string `json:"id"`
	// Title says what happened, and where. No two findings of a run have the same one.
	Title    string `json:"title"`
	Evidence string `json:"evidence"`
	Cause    string `json:"cause"`
	// Advice starts with the cure, in one sentence. Alternatives follow. The cure must not quote a name from the user's
	// game, because Cure cuts the text at the first ". ".
	Advice  string         `json:"advice"`
	Lesson  string         `json:"lesson"` // This built-in lesson explains it.
	Fix     map[string]any `json:"fix,omitempty"`
	StandIn bool           `json:"stand_in,omitempty"` // The fix was tested on a model made from the game's measured times.
	First   int64          `json:"first_frame"`        // First and Last are the numbers of the frames concerned.
	Last    int64          `json:"last_frame"`

	// These fields are set for a hitch. A garbage finding has Stalls too.
	Stalls  []Stall `json:"stalls,omitempty"`
	PeriodS float64 `json:"period_s,omitempty"`
	Zone    string  `json:"zone,omitempty"`
	Bound   string  `json:"bound,omitempty"` // This is "cpu" or "gpu".
	sampled.Blame
	// Where is a hitch's cause in a few words, for a label. It is empty if the cause is not known.
	Where string `json:"-"`
	// TickMS is the timer's period, for coarse-timer.
	TickMS float64 `json:"tick_ms,omitempty"`

	// FixAssumed is set if the fix works only if the game draws with alpha, and we could not see whether it does.
	FixAssumed bool `json:"fix_assumed,omitempty"`

	// Patch is Fix, ready to apply.
	Patch loopcore.Patch `json:"-"`
	// Loop has the settings of a loop that the user can paste to cure the problem. It is nil if no loop would help, and
	// for built-in scenes.
	Loop loopcore.Patch `json:"-"`
	// From and To are the positions of the frames concerned. The first frame that the Analyzer took is position 0.
	From, To int64 `json:"-"`
	// Focus is the position of the frame to select. For a stall it is the frame
	// that the evidence names. Otherwise it is To.
	Focus int64 `json:"-"`
	// RefreshHz is the refresh rate that the evidence names, in a finding from a check.
	RefreshHz float64 `json:"-"`
	// Share is the fraction of the run that has visibly uneven frame times. It is 0 unless the finding is about such a
	// pattern.
	Share float64 `json:"-"`
	// IsStall is set if the problem is in the timing of the frames themselves, which no timestep cures.
	IsStall bool `json:"-"`
	// OnlyPlayerSees is set if the fault is in the drawing, so that a server cannot have it.
	OnlyPlayerSees bool `json:"-"`

	kind    kind
	weight  float64 // If two stretches have the same kind of finding, the larger weight is reported.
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

// CureLabel says whether the cure is tested, assumed, or only advice.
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

// Details returns the details in the order that the window, the terminal and the report all use.
func (f Finding) Details() []Detail {
	_, alternatives, _ := strings.Cut(f.Advice, ". ")
	all := []Detail{{"Evidence", f.Evidence}, {"Cause", f.Cause}, {"Also", alternatives}}
	return slices.DeleteFunc(all, func(d Detail) bool { return d.Text == "" })
}

// Has reports whether any of the findings has the given ID.
func Has(findings []Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id })
}
