package summary

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
)

// Check is all that is said of a checked game. Its JSON is a promise to users.
type Check struct {
	check.Result
	// Stages is set only for the homework.
	Stages homework.Stages `json:"stages,omitempty"`
}

// IsAssignment reports whether the game is the homework.
func (c Check) IsAssignment() bool { return len(c.Stages) > 0 }

// Passes reports whether an assignment meets every stage, or another game runs the same everywhere.
func (c Check) Passes() bool {
	if c.IsAssignment() {
		return c.Stages.AreAllMet()
	}
	return c.Verdict == check.Same
}

// Outcome is the result in a few words: the verdict, or how many stages are met.
func (c Check) Outcome() string {
	if c.IsAssignment() {
		return fmt.Sprintf("%d of %d stages met", c.Stages.CountMet(), len(c.Stages))
	}
	return string(c.Verdict)
}

// FirstProblem says what first keeps a submission from full marks. It is empty if nothing does.
func (c Check) FirstProblem() string {
	switch {
	case c.IsAssignment():
		return c.Stages.FirstProblem()
	case c.Verdict == check.Unknown:
		return "It was not marked: " + c.Reason
	}
	return "This is another game, and not the assignment."
}
