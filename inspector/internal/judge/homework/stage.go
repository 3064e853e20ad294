package homework

// The names of the stages, in their order.
const (
	SameSpeed     = "same speed"
	SurvivesStall = "survives a stall"
	FixedStep     = "fixed step"
	SmoothMotion  = "smooth motion"
)

// StageNames lists the stages in their order.
func StageNames() []string { return []string{SameSpeed, SurvivesStall, FixedStep, SmoothMotion} }

// Stage is the result for one stage of the homework. The JSON fields are public, and must not change.
type Stage struct {
	Name string `json:"name"`
	Met  bool   `json:"met"`
	Why  string `json:"why,omitempty"` // Why the stage is not met.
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

// Stages is a submission's marks. It is empty for a game that is not the homework.
type Stages []Stage

// CountMet counts the stages that are met.
func (stages Stages) CountMet() (met int) {
	for _, stage := range stages {
		if stage.Met {
			met++
		}
	}
	return met
}

// AreAllMet is false for a game that is not the homework.
func (stages Stages) AreAllMet() bool { return len(stages) > 0 && stages.CountMet() == len(stages) }

// FirstProblem returns the reason for the first failed stage. It is empty if no stage failed.
func (stages Stages) FirstProblem() string {
	for _, stage := range stages {
		if !stage.Met {
			return stage.Why
		}
	}
	return ""
}

// Cells returns a table cell for each of StageNames: "yes", "no" or "not judged". The cells are empty for a game
// that is not the homework.
func (stages Stages) Cells() []string {
	cells := make([]string, len(StageNames()))
	for i, stage := range stages {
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
