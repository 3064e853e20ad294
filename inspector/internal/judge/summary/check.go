package summary

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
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

// Fold parts the lines to change into those that are shown in full, and those that are folded under them.
type Fold struct {
	Unfolded, Folded []lines.Line
	Title            string // It stands for the folded lines.
}

// FoldLines leaves so many lines unfolded at most. If the whole game is tied to frames,
// its loop is the only unfolded line, and all the others are folded under it.
func (c Check) FoldLines(mostUnfolded int) Fold {
	if c.Loop != nil {
		loop := lines.Line{Diagnostic: *c.Loop}
		return Fold{Unfolded: []lines.Line{loop}, Folded: c.Lines, Title: readable.Count(len(c.Lines), "line") + " that this loop runs"}
	}
	count := min(len(c.Lines), mostUnfolded)
	return Fold{Unfolded: c.Lines[:count], Folded: c.Lines[count:], Title: readable.Count(len(c.Lines)-count, "more line")}
}
