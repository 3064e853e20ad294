package classroom

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
)

// Assignment is what the homework's page starts with.
type Assignment struct {
	Starter      string                 `json:"starter"`
	Label        string                 `json:"label"` // "loopscope check" recognises a loop by this text.
	Instructions []homework.Instruction `json:"instructions"`
	Rates        []float64              `json:"rates"` // The student sees the loop on these displays.
	StallMS      int64                  `json:"stallMs"`
}

// Homework returns the assignment.
func Homework() Assignment {
	return Assignment{
		Starter: homework.StarterLoop(), Label: homework.LoopLabel, Instructions: homework.Instructions(),
		Rates: []float64{homework.SlowRate, homework.FastRate}, StallMS: homework.Stall.Milliseconds(),
	}
}

// Plan is a probe.Plan, as the script in a worker plays it. Its times count from the loop's loading.
type Plan struct {
	FirstRefresh float64 `json:"firstRefresh"`
	Refresh      float64 `json:"refresh"`
	KeepFromMS   int64   `json:"keepFromMs"`
	ChangeMS     int64   `json:"changeMs"`
	StallMS      int64   `json:"stallMs"`
	EndMS        int64   `json:"endMs"`
}

// Played is the worker's result for a Plan.
type Played struct {
	// Failure says why the run did not finish, as part of a sentence. Thrown is an error that was thrown outside
	// any frame, such as while loop.js loaded.
	Failure string `json:"failure"`
	Thrown  string `json:"thrown"`
	// Each refresh has a time, in seconds since the change of display, and a row of numbers from recorder.js.
	Times []float64   `json:"times"`
	Rows  [][]float64 `json:"rows"`
}

// Player plays the student's loop in their own browser.
type Player func(Plan) Played

// Play implements probe.Player.
func (p Player) Play(_ context.Context, plan probe.Plan) (probe.Trace, error) {
	played := p(Plan{
		FirstRefresh: plan.FirstRefresh(), Refresh: plan.Refresh, KeepFromMS: (plan.Start - probe.Lead).Milliseconds(),
		ChangeMS: plan.Start.Milliseconds(), StallMS: plan.Stall.Milliseconds(), EndMS: (plan.Start + plan.Stall + plan.Watch).Milliseconds(),
	})
	if played.Failure != "" {
		return probe.Trace{}, probe.Undecided{Reason: played.Failure}
	}
	trace := probe.Trace{Times: played.Times}
	if played.Thrown != "" {
		trace.Unseen = []string{"It throws " + played.Thrown + "."}
	}
	for _, id := range plan.Follow {
		series := probe.Series{SeriesID: id}
		for _, row := range played.Rows {
			if id.Index < len(row) {
				series.Values = append(series.Values, row[id.Index])
			}
		}
		if len(series.Values) == len(trace.Times) {
			trace.Series = append(trace.Series, series)
		}
	}
	return trace, nil
}

// Marked holds a loop's marks, and the text that the page shows for them.
type Marked struct {
	Stages homework.Stages `json:"stages"`
	Ideas  string          `json:"ideas"`
	Score  string          `json:"score"`
	States []string        `json:"states"` // "met", "not met" or "not judged", for each stage.
}

// Mark judges a loop as "loopscope check" does.
func Mark(player Player) (Marked, error) {
	_, marks, err := homework.MarkPlayed(context.Background(), player, nil)
	marked := Marked{Stages: marks.Stages, Ideas: marks.Ideas.Sentence(), Score: marks.Score()}
	for _, stage := range marks.Stages {
		marked.States = append(marked.States, stage.Mark())
	}
	return marked, err
}
