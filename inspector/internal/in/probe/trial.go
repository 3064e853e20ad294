package probe

import (
	"errors"
	"slices"
)

// TrialPlan runs a page with a different timestep from the moment it loads.
type TrialPlan struct {
	// Step is the value that loopscope.step returns to the page, in seconds. With 0, the page keeps its own step.
	Step float64 `json:"step"`
}

// Trial is the result of a TrialPlan: the time that the page's work took, and the values of its watches.
type Trial struct {
	// OwnStep is the step that the page passed to loopscope.step, or 0 if it never called that function.
	OwnStep float64
	// Totals and each of the Watches have one entry for each refresh of the trace.
	Totals  []Totals
	Watches []Series
}

// Totals is the real time that a page's callbacks have taken so far. UpdateMS and Updates are 0 unless the page calls
// loopscope.updates.
type Totals struct {
	WorkMS   float64 `json:"workMs"`
	UpdateMS float64 `json:"updateMs"`
	Updates  int     `json:"updates"`
}

func (t *Trial) check(refreshes int) error {
	isUneven := func(s Series) bool { return len(s.Values) != refreshes }
	if len(t.Totals) != refreshes || slices.ContainsFunc(t.Watches, isUneven) {
		return errors.New("its costs and watches do not have one value for each refresh")
	}
	return nil
}
