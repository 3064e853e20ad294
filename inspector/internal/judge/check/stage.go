package check

import "fmt"

// Stage is one part of the homework. Its JSON is a promise to users.
type Stage struct {
	Name string `json:"name"`
	Met  bool   `json:"met"`
	Why  string `json:"why,omitempty"` // This says why it is not met.
	// NotJudged is set if an earlier problem hides whether the loop would meet the stage.
	NotJudged bool `json:"not_judged,omitempty"`
}

// Mark is the stage's result in words.
func (s Stage) Mark() string {
	switch {
	case s.Met:
		return "met"
	case s.NotJudged:
		return "not judged"
	}
	return "not met"
}

// IsAssignment reports whether the game is the homework.
func (r Result) IsAssignment() bool { return len(r.Stages) > 0 }

// StagesMet counts the stages that are met.
func (r Result) StagesMet() int {
	var met int
	for _, stage := range r.Stages {
		if stage.Met {
			met++
		}
	}
	return met
}

// Passes reports whether an assignment meets every stage, or another game runs the same everywhere.
func (r Result) Passes() bool {
	if r.IsAssignment() {
		return r.StagesMet() == len(r.Stages)
	}
	return r.Verdict == Same
}

// IsCompleteAssignment reports whether the game is the homework, with every stage met.
func (r Result) IsCompleteAssignment() bool { return r.IsAssignment() && r.Passes() }

// Outcome is the result in a few words: the verdict, or how many stages are met.
func (r Result) Outcome() string {
	if r.IsAssignment() {
		return fmt.Sprintf("%d of %d stages met", r.StagesMet(), len(r.Stages))
	}
	return string(r.Verdict)
}

// FirstProblem says what first keeps a submission from full marks. It is empty if nothing does.
func (r Result) FirstProblem() string {
	switch {
	case r.IsAssignment():
	case r.Verdict == Unknown:
		return "The assignment was not found: " + r.Reason
	default:
		return "This is another game, and not the assignment."
	}
	for _, stage := range r.Stages {
		if !stage.Met {
			return stage.Why
		}
	}
	return ""
}

// StageCells has "yes", "no" or "not judged" for each of so many stages. For another game the cells are empty.
func (r Result) StageCells(stages int) []string {
	cells := make([]string, stages)
	for i, stage := range r.Stages {
		switch {
		case stage.Met:
			cells[i] = "yes"
		case stage.NotJudged:
			cells[i] = stage.Mark()
		default:
			cells[i] = "no"
		}
	}
	return cells
}
